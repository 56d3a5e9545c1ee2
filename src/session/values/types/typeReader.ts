/**
 * Reads types from the debugger. A type's name is no way to ask for it: nvcc leaves out scopes, and calls many types
 * `Layout<type, type>`. So each question goes through a witness.
 */
import { ignoreRefusal } from "../../../errors/debugging";
import type { Commands } from "../../../gdb/commands";
import { parseLayout, printLayout, type Declared, type EnumLayout, type RecordLayout } from "../../../gdb/layouts";
import { demangle } from "../../../gdb/symbols";
import { bareName, innerType, parseTypeName, spellType, storageOf, type TypeName } from "../../../gdb/typeNames";
import { evaluateInteger } from "../../../gdb/variables";
import { formatAddress } from "../../../protocol/hex";
import { builtinType, commonTypedef, numbaType, type Platform } from "./builtins";
import { findWitness, membersOfBase } from "./hostLookup";
import { asSpace, type Base, type Member, type PointerType, type Type } from "./type";
import { isIdentifier, witnessOfMember, witnessOfTarget } from "./witnesses";

/** Any address will do to find where a base lies, unless some base is virtual. */
const SOME_ADDRESS = 4096n;
export const GPU_BASE = "__b_";
export const LAMBDA = "<lambda>";

/** Where a base lies in an object of the host. Both types are given by their witnesses. */
export async function offsetOfBase(gdb: Commands, derived: string, base: string, object: bigint): Promise<number> {
  const cast = `(__typeof__(&${base}))(__typeof__(&${derived}))`;
  const address = await evaluateInteger(gdb, `(long long)${cast}${formatAddress(object)}`);
  return Number(address - object);
}

function hasData(type: Type): boolean {
  return type.kind !== "record" || type.members.length > 0 || type.bases.some((base) => hasData(base.type));
}

export class TypeReader {
  constructor(
    private readonly gdb: Commands,
    readonly platform: Platform,
    /** The types that have been read in this function, by what the debugger printed for them. */
    private readonly known: Map<string, Type>,
    private readonly onGpu: boolean,
    private readonly onGenericPointer: (witness: string) => Promise<void>,
  ) {}

  read(type: TypeName, witness: string): Promise<Type> {
    return this.build({ type }, witness);
  }

  /** From what `ptype` has printed. */
  fromLayout(printed: string, witness: string): Promise<Type> {
    return this.build(parseLayout(printed), witness, true);
  }

  async targetOf(pointer: PointerType, witness: string): Promise<Type> {
    return (pointer.target ??= await this.read(pointer.targetName, witnessOfTarget(pointer, witness)));
  }

  /** `isResolved`: the debugger has no more to say about the base than is here. */
  private async build({ type, body }: Declared, witness: string, isResolved = false): Promise<Type> {
    const [name, derivation, inner] = [spellType(type), type.derivations[0], innerType(type)];
    if (derivation?.kind === "function") return { kind: "function", name, size: 1 };
    if (derivation?.kind === "array") {
      const element = await this.build({ type: inner, body }, `${witness}[0]`, isResolved);
      // The length of a variable-length array is not in its name.
      const isMeasured = derivation.length === undefined && !this.onGpu && element.size > 0;
      const length = isMeasured ? Math.floor((await this.sizeOf(witness)) / element.size) : (derivation.length ?? 0);
      return { kind: "array", name, size: length * element.size, element, length };
    }
    if (derivation && !derivation.sign.includes("::")) {
      const [size, space, isReference] = [
        this.platform.pointerSize,
        asSpace(storageOf(inner)),
        derivation.sign !== "*",
      ];
      if (space === "generic") await this.onGenericPointer(isReference ? `&${witness}` : witness);
      return { kind: "pointer", name: await this.readable(name), size, isReference, space, targetName: inner };
    }
    const builtin = derivation ? undefined : builtinType(type.base, this.platform);
    if (builtin) return builtin;
    // A register has one of the debugger's own types, such as uint32_t, which is no typedef.
    const fixed = !derivation && isResolved && !body ? (commonTypedef(type.base) ?? numbaType(type.base)) : undefined;
    if (fixed) return fixed;
    if (derivation || (isResolved && !body)) return { kind: "opaque", name, size: await this.sizeOf(witness) };
    const shown = await this.readable(name);
    if (body?.kind === "record") return this.record(shown, body, witness);
    if (body?.kind === "enum") return this.enumeration(shown, body, witness);
    return { ...(await this.resolve(witness)), name: shown };
  }

  private async resolve(witness: string): Promise<Type> {
    const printed = await printLayout(this.gdb, witness);
    // On the GPU, equal prints can hide different types behind their members' typedefs.
    const key = this.onGpu ? `${witness}\n${printed}` : printed;
    const type = this.known.get(key) ?? (await this.fromLayout(printed, witness));
    this.known.set(key, type);
    return type;
  }

  /** nvcc records some types by their mangled names. */
  private async readable(declared: string): Promise<string> {
    const name = declared.replace(/\b(struct|class|union|enum) (?!\{)/, "");
    const [recorded, mangled] = /(?<=^(?:const |volatile )*)(?:_Z|__SO__)([NZ]\w+)/.exec(name) ?? [];
    if (!recorded || !mangled) return name;
    const plain = /Ul\w*E\d*_E?$/.test(mangled) ? LAMBDA : await demangle(this.gdb, mangled);
    return name.replace(recorded, () => plain ?? recorded);
  }

  async sizeOf(witness: string): Promise<number> {
    return Number((await evaluateInteger(this.gdb, `sizeof(${witness})`).catch(ignoreRefusal)) ?? 0);
  }

  private async enumeration(name: string, { underlying, enumerators }: EnumLayout, witness: string): Promise<Type> {
    const integer = builtinType(underlying ?? "", this.platform);
    if (integer?.kind === "integer")
      return { kind: "enum", name, size: integer.size, isSigned: integer.isSigned, enumerators };
    const size = (await this.sizeOf(witness)) || 4;
    return { kind: "enum", name, size, isSigned: [...enumerators.values()].some((value) => value < 0n), enumerators };
  }

  private async record(name: string, layout: RecordLayout, witness: string): Promise<Type> {
    const stored = layout.members.filter(({ name, bitWidth }) => (name || !bitWidth) && !/^_+vptr/.test(name));
    const [hostBases, all] = await Promise.all([
      Promise.all(layout.bases.map((base) => this.base(base, witness))),
      Promise.all(
        stored.map(async ({ name, bitOffset, bitWidth, ...declared }): Promise<Member> => {
          const unknown: Type = { kind: "opaque", name: spellType(declared.type), size: 0 };
          const own = witnessOfMember(witness, { name, type: unknown });
          // Without a witness of its own, a member could only be asked for as its owner.
          const canBeRead = own !== witness || declared.body || declared.type.derivations[0]?.kind === "pointer";
          const type = canBeRead && (await this.build(declared, own).catch(ignoreRefusal));
          return { name, type: type || unknown, bitOffset, bitWidth };
        }),
      ),
    ]);
    const members = all.filter((member) => !member.name.startsWith(GPU_BASE));
    const gpuBases = all
      .filter((member) => member.name.startsWith(GPU_BASE))
      .map(({ name: member, type, bitOffset }): Base => ({ type, offset: bitOffset / 8, member }));
    const { isUnion, size } = layout;
    return { kind: "record", name, tag: bareName(name), size, isUnion, bases: [...hostBases, ...gpuBases], members };
  }

  private async base({ name, isVirtual }: RecordLayout["bases"][number], derived: string): Promise<Base> {
    const named = parseTypeName(name);
    const witness = await findWitness(this.gdb, named);
    const [type, offset] = await Promise.all([
      witness && this.read(named, witness).catch(ignoreRefusal),
      isVirtual || !witness ? undefined : offsetOfBase(this.gdb, derived, witness, SOME_ADDRESS).catch(ignoreRefusal),
    ]);
    if (type && type.kind === "record") return { type, witness, isVirtual, offset: hasData(type) ? offset : 0 };
    return { type: await this.listedBase(name, derived), isVirtual };
  }

  /** Its members have no offsets, so the debugger reads them, as members of the derived class. */
  private async listedBase(name: string, derived: string): Promise<Type> {
    const listed = await membersOfBase(this.gdb, derived, name).catch(ignoreRefusal);
    if (!listed || listed.some((member) => member.isHidden || !isIdentifier(member.name)))
      return { kind: "opaque", name, size: 0 };
    const members = listed.map(async ({ name, type }) => ({
      name,
      type: await this.read(parseTypeName(type), `${derived}.${name}`),
      bitOffset: 0,
    }));
    return { kind: "record", name, tag: name, size: 0, isUnion: false, bases: [], members: await Promise.all(members) };
  }
}
