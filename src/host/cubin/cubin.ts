/** A GPU module as the driver loaded it: an ELF file in which each function has a section, at its real address. */
import { readBodies, type Body } from "./debugInfo";
import { Cursor } from "./cursor";
import { bodiesAround, linesOfBody, linesOfRow, type InlinedLine } from "./inlining";
import { flowAt, INSTRUCTION_BYTES, knowsArchitecture, type Flow } from "./instructions";
import { readLineTable, type LineTable } from "./lineTable";
import { compilerNamedBy, numbaPlace, tritonPlace, type PythonCompiler } from "./pythonLocations";
import { RegisterMap } from "./registerMap";
import { stretchesOfBody, stretchesOfRows, type Stretch } from "./scopes";
import { readSections, SECTION, sectionNamed, SYMBOL_BYTES, type Section } from "./sections";
import { findTraps, type Trap } from "./traps";
import { readLocationList, TrueLocations, type Correction } from "./trueLocations";

const FUNCTION_SYMBOL = 2;
/** The first version of the ELF header that has the architecture in the second byte of its flags. */
const NEWER_ABI = 8;

function filesOf({ declared, inlined }: Body): string[] {
  return [declared?.path ?? "", ...inlined.flatMap(filesOf)];
}

/** One function's section. Optimised code has the functions that it calls in there too. */
export class GpuFunction {
  /** The offsets at which functions start. */
  readonly entries = new Set([0]);
  /** The functions of this module that it calls, by the offset of the call. */
  readonly callees = new Map<number, GpuFunction>();
  private stretches: Stretch[] | undefined;
  private loopHeads: Set<number> | undefined;
  private locations: TrueLocations | undefined;
  private foundTraps: Trap[] | undefined;

  constructor(
    readonly address: bigint,
    private readonly code: Buffer,
    private readonly architecture: number,
    private readonly readStretches: () => Stretch[],
    private readonly readRegisters: () => RegisterMap,
  ) {}

  get trueLocations(): TrueLocations {
    return (this.locations ??= new TrueLocations(
      (offset) => this.flowAt(offset),
      this.code.length,
      this.readRegisters(),
    ));
  }

  get traps(): Trap[] {
    return (this.foundTraps ??= findTraps(this.code, this.address, this.architecture));
  }

  hasTrapAt(address: bigint): boolean {
    return this.traps.some((trap) => trap.address === address);
  }

  holds(address: bigint): boolean {
    return address >= this.address && address < this.address + BigInt(this.code.length);
  }

  flowAt(offset: number): Flow {
    return offset >= 0 && offset < this.code.length
      ? flowAt(this.code, offset, this.architecture)
      : { kind: "unknown" };
  }

  /** Whether a later instruction jumps back to this one. */
  isLoopHead(offset: number): boolean {
    if (!this.loopHeads) {
      this.loopHeads = new Set();
      for (let from = 0; from < this.code.length; from += INSTRUCTION_BYTES) {
        const flow = this.flowAt(from);
        if (flow.kind === "branch" && flow.target < from) this.loopHeads.add(flow.target);
      }
    }
    return this.loopHeads.has(offset);
  }

  entryOf(offset: number): number {
    return Math.max(...[...this.entries].filter((entry) => entry <= offset));
  }

  stretchAt(offset: number): Stretch | undefined {
    const stretches = (this.stretches ??= this.readStretches());
    let [low, high] = [0, stretches.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((stretches[middle]?.offset ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return stretches[low - 1];
  }
}

export class Cubin {
  /** By the index of the section. */
  private readonly functions = new Map<number, GpuFunction>();
  private readonly lines: LineTable;
  private readonly bodies: Map<bigint, Body>;
  private readonly filesWithFunctions: Set<string>;
  private readonly names: { ofRows: Buffer; ofBodies: Buffer };
  private readonly locationLists: Buffer;

  /** Nothing for a file whose architecture or debug information is not understood. */
  static parse(file: Buffer): Cubin | undefined {
    try {
      const architecture = file.readUInt8(file.readUInt8(8) >= NEWER_ABI ? 49 : 48);
      return knowsArchitecture(architecture) ? new Cubin(readSections(file), architecture) : undefined;
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  private constructor(sections: Section[], architecture: number) {
    const named = (wanted: string): Buffer => sectionNamed(sections, wanted);
    this.names = { ofRows: named(".debug_str"), ofBodies: named(".debug_info") };
    this.locationLists = named(".debug_loc");
    this.lines = readLineTable(named(".debug_line"));
    const bodies = readBodies(named(".debug_info"), named(".debug_abbrev"), this.lines.files);
    this.bodies = new Map(bodies.map((body) => [body.start, body]));
    this.filesWithFunctions = new Set(bodies.flatMap(filesOf));
    for (const [index, { name, type, address, bytes }] of sections.entries()) {
      if (type !== SECTION.code || !name.startsWith(".text.")) continue;
      const registers = (): RegisterMap => new RegisterMap(sections, name.slice(".text.".length));
      this.functions.set(
        index,
        new GpuFunction(address, bytes, architecture, () => this.stretchesAt(address), registers),
      );
    }
    this.link(sections);
  }

  /** A function that is not loaded yet has the address 0. */
  functionAt(address: bigint): GpuFunction | undefined {
    return [...this.functions.values()].find((each) => each.address !== 0n && each.holds(address));
  }

  /** Those of the functions that are loaded. */
  get traps(): Trap[] {
    return [...this.functions.values()].flatMap((each) => (each.address === 0n ? [] : each.traps));
  }

  /** Innermost first; none where the code has no line. */
  linesAt(address: bigint): InlinedLine[] {
    const start = this.functionAt(address)?.address ?? 0n;
    const row = this.lines.sequences.get(start)?.findLast(({ offset }) => offset <= address - start);
    if (start === 0n || !row?.line) return [];
    const body = this.bodies.get(start);
    return body ? linesOfBody(body, address, row, this.names.ofBodies) : linesOfRow(row, this.names.ofRows);
  }

  /**
   * Where a variable of so many bytes really is, if the debug information names another register. `isInFrame` tells the
   * frame's own function from others that are inlined there, by its recorded name.
   */
  correctedPlace(
    name: string,
    size: number,
    address: bigint,
    isInFrame: (symbol: string) => boolean,
  ): Correction | undefined {
    const code = this.functionAt(address);
    const root = code && this.bodies.get(code.address);
    if (!root) return undefined;
    const around = bodiesAround(root, address);
    const body = around.length === 1 ? root : around.find(({ nameAt }) => isInFrame(this.textAt(nameAt)));
    const variable = body?.moving.findLast(
      ({ nameAt, scope }) =>
        (!scope || (scope.start <= address && address < scope.end)) && this.textAt(nameAt) === name,
    );
    if (!variable) return undefined;
    const entries = readLocationList(this.locationLists, variable.listAt, code.address);
    const [offset, compiler] = [Number(address - code.address), this.pythonCompilerAt(address)];
    if (compiler === "Triton") return tritonPlace(entries, offset);
    if (entries.some(({ register }) => !register)) return compiler && "lost";
    const locations = code.trueLocations;
    if (compiler) return numbaPlace(locations, { entries, size, isArgument: variable.isArgument }, offset);
    return locations.correct(entries, size, offset);
  }

  pythonCompilerAt(address: bigint): PythonCompiler | undefined {
    return compilerNamedBy(this.textAt(this.bodies.get(this.functionAt(address)?.address ?? -1n)?.producerAt));
  }

  private textAt(at: number | undefined): string {
    return at === undefined ? "" : new Cursor(this.names.ofBodies, at).text();
  }

  private stretchesAt(address: bigint): Stretch[] {
    const [rows, body] = [this.lines.sequences.get(address) ?? [], this.bodies.get(address)];
    return body ? stretchesOfBody(body, rows, this.filesWithFunctions) : stretchesOfRows(rows);
  }

  private link(sections: Section[]): void {
    const symbols = sectionNamed(sections, ".symtab");
    const functionOf = (at: number): GpuFunction | undefined =>
      (symbols.readUInt8(at + 4) & 15) === FUNCTION_SYMBOL
        ? this.functions.get(symbols.readUInt16LE(at + 6))
        : undefined;
    for (let at = 0; at < symbols.length; at += SYMBOL_BYTES) {
      const [owner, value] = [functionOf(at), symbols.readBigUInt64LE(at + 8)];
      owner?.entries.add(Number(value < owner.address ? value : value - owner.address));
    }
    for (const { type, bytes, info } of sections) {
      const caller = this.functions.get(info);
      const size = type === SECTION.addendRelocations ? 24 : type === SECTION.relocations ? 16 : 0;
      for (let at = 0; caller && size > 0 && at < bytes.length; at += size) {
        const callee = functionOf(bytes.readUInt32LE(at + 12) * SYMBOL_BYTES);
        if (callee) caller.callees.set(bytes.readUInt32LE(at), callee);
      }
    }
  }
}
