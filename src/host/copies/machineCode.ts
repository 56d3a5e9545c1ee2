/** What a cubin runs and stores, for comparing two of them. */
import { Cursor } from "../cubin/cursor";
import { readSections, sectionNamed, SYMBOL_BYTES } from "../cubin/sections";
import { stableName } from "./names";

export interface Variable {
  name: string;
  size: number;
}

const [OBJECT_SYMBOL, FUNCTION_SYMBOL, IS_KERNEL] = [1, 2, 0x10];
const BEHAVIOUR = /^\.(text\.|nv\.constant[1-9]|nv\.global\.init)/;
/** Strings and tables that the compiler makes. They are never written, so a copy may have its own. */
const COMPILERS_OWN =
  /^(\$|__const|__unnamed|__T\d|__cudart_|__nv_static_.*__(const|T\d))|\$str|__(PRETTY_)?func(tion)?__/i;

/** Any file that includes these libraries has dozens of their empty objects, such as `thrust::seq`. */
const LIBRARY_CONSTANT = /^_ZN1\$(4cuda|6thrust|3cub|4cute)/;

/** By the functions' places in the symbol table. Each attribute has a form, a kind and, in one form, a size. */
function registerCounts(attributes: Buffer): Map<number, number> {
  const [SIZED, REGISTER_COUNT] = [4, 0x2f];
  const counts = new Map<number, number>();
  for (
    let at = 0;
    at + 4 <= attributes.length;
    at += 4 + (attributes[at] === SIZED ? attributes.readUInt16LE(at + 2) : 0)
  )
    if (attributes[at + 1] === REGISTER_COUNT)
      counts.set(attributes.readUInt32LE(at + 4), attributes.readUInt32LE(at + 8));
  return counts;
}

export class MachineCode {
  /** The mangled names, by their stable ones. */
  readonly kernels = new Map<string, string>();
  /** The program's `__device__`, `__managed__` and `__constant__` variables, by their stable names. */
  readonly variables = new Map<string, Variable>();
  private readonly parts = new Map<string, Buffer>();
  private readonly registers = new Map<string, number>();

  constructor(readonly cubin: Buffer) {
    const sections = readSections(cubin);
    const [symbols, names] = [sectionNamed(sections, ".symtab"), sectionNamed(sections, ".strtab")];
    for (const { name, bytes } of sections) if (BEHAVIOUR.test(name)) this.parts.set(stableName(name), bytes);
    const registers = registerCounts(sectionNamed(sections, ".nv.info"));
    for (let at = 0; at < symbols.length; at += SYMBOL_BYTES) {
      const name = new Cursor(names, symbols.readUInt32LE(at)).text();
      const [kind, home] = [symbols.readUInt8(at + 4) & 15, sections[symbols.readUInt16LE(at + 6)]?.name ?? ""];
      if (kind === FUNCTION_SYMBOL && symbols.readUInt8(at + 5) & IS_KERNEL) this.kernels.set(stableName(name), name);
      if (kind === FUNCTION_SYMBOL) this.registers.set(stableName(name), registers.get(at / SYMBOL_BYTES) ?? 0);
      const size = Number(symbols.readBigUInt64LE(at + 16));
      const holdsNothing = COMPILERS_OWN.test(name) || (size === 1 && LIBRARY_CONSTANT.test(stableName(name)));
      if (kind === OBJECT_SYMBOL && /^\.nv\.(global|constant3)/.test(home) && !holdsNothing)
        this.variables.set(stableName(name), { name, size });
    }
  }

  /** `name` is stable. */
  registersOf(name: string): number | undefined {
    return this.registers.get(name);
  }

  equals(other: MachineCode): boolean {
    const sizes = ({ variables }: MachineCode): string =>
      [...variables].map(([name, { size }]) => `${name} ${size}`).join();
    return (
      this.parts.size === other.parts.size &&
      [...this.parts.keys()].every((name) => this.hasSamePart(other, name)) &&
      sizes(this) === sizes(other)
    );
  }

  /** `name` is stable. It says nothing of the functions that this one calls. */
  hasSameFunction(other: MachineCode, name: string): boolean {
    return this.hasSamePart(other, `.text.${name}`);
  }

  private hasSamePart(other: MachineCode, name: string): boolean {
    const [own, others] = [this.parts.get(name), other.parts.get(name)];
    return own && others ? own.equals(others) : own === others;
  }
}
