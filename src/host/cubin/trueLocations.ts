/**
 * nvcc lists a variable's registers in the order of the code's addresses, as if it had no branches. So in an `else` a
 * variable has the register that the `if` gave it, and after `m = a > b ? a : b`, `b` has that of `m`. This reads each
 * entry as an assignment, and follows the branches back to the one that counts.
 */
import { Cursor } from "./cursor";
import { INSTRUCTION_BYTES, type Flow } from "./instructions";
import type { RegisterMap, RegisterPart } from "./registerMap";

export interface Entry {
  start: number;
  end: number;
  register: string;
}

/** `lost`: no register is known to hold the value. `doubtsZero`: a zero there may not be the variable's. */
export type Correction = { parts: RegisterPart[]; doubtsZero?: boolean } | "lost";

const IN_REGISTER = 0x90;

/** Offsets from `base`. `register` is empty unless the place is a plain PTX register, whose name is written as one number. */
export function readLocationList(section: Buffer, at: number, base: bigint): Entry[] {
  const [cursor, entries]: [Cursor, Entry[]] = [new Cursor(section, at), []];
  for (let start, end; ([start, end] = [cursor.address(), cursor.address()]), start || end;) {
    const length = cursor.fixed(2);
    const [operation, ...digits] = section.subarray(cursor.at, (cursor.at += length));
    const isPlain = operation === IN_REGISTER && digits.findIndex((digit) => digit < 0x80) === digits.length - 1;
    const name = digits.reduceRight((number, digit) => (number << 7n) | BigInt(digit & 0x7f), 0n);
    entries.push({
      start: Math.max(0, Number(start - base)),
      end: Number(end - base),
      register: isPlain ? Buffer.from(name.toString(16), "hex").toString() : "",
    });
  }
  return entries;
}

export class TrueLocations {
  /** The branches to each instruction. */
  private readonly jumps = new Map<number, number[]>();
  private readonly computedJumps: number[] = [];

  constructor(
    private readonly flowAt: (offset: number) => Flow,
    size: number,
    readonly registers: RegisterMap,
  ) {
    for (let offset = 0; offset < size; offset += INSTRUCTION_BYTES) {
      const flow = flowAt(offset);
      if (flow.kind === "branch") this.jumps.set(flow.target, [...(this.jumps.get(flow.target) ?? []), offset]);
      if (flow.kind === "unknown") this.computedJumps.push(offset);
    }
  }

  /** Nothing where the list is right at this offset. */
  correct(entries: Entry[], size: number, offset: number): Correction | undefined {
    const { registers } = this;
    const entry = entries.find(({ start, end }) => start <= offset && offset < end);
    const listed = entry?.register;
    const { real, isAssigned } = this.holderAt(entries, offset);
    // Before its first assignment a variable has no value to get wrong.
    if (real === listed || !isAssigned) return undefined;
    const parts = real && this.partsOf(real, size, offset);
    if (parts) return { parts };
    const isCopied = entry && (this.isOnlyWay(entry.start, offset) || (real && registers.carrierOf(real) === listed));
    return !entry || isCopied ? undefined : "lost";
  }

  /** `real` is missing where the ways that lead here disagree. */
  holderAt(entries: Entry[], offset: number): { real?: string; isAssigned: boolean } {
    const assignments = new Map(
      entries.flatMap(({ start, register }) => (this.registers.isCarrier(register) ? [] : [[start, register]])),
    );
    const [only, other] = this.reaching(assignments, offset);
    return { real: other === undefined ? only : this.carrierAhead(assignments, offset), isAssigned: !!only };
  }

  partsOf(register: string, size: number, offset: number): RegisterPart[] | undefined {
    return this.registers.partsOf(register, size, offset, this.jumps.has(offset) || !this.fallsInto(offset));
  }

  private isOnlyWay(from: number, to: number): boolean {
    for (let at = from; at <= to; at += INSTRUCTION_BYTES) if (this.jumps.has(at) || !this.fallsInto(at)) return false;
    return true;
  }

  private fallsInto(offset: number): boolean {
    const before = this.flowAt(offset - INSTRUCTION_BYTES);
    const isJump = before.kind === "branch" || before.kind === "return" || before.kind === "exit";
    return isJump ? before.isConditional : before.kind !== "unknown";
  }

  /** An entry begins just after the instruction that assigns, and does not count for a jump to that place. */
  private reaching(assignments: Map<number, string>, offset: number): Set<string> {
    const [found, visited] = [new Set<string>(), new Set([offset])];
    for (const at of visited) {
      const [assigned, fallsInto] = [assignments.get(at), this.fallsInto(at)];
      if (assigned) found.add(assigned);
      else if (fallsInto) visited.add(at - INSTRUCTION_BYTES);
      if (assigned && !fallsInto) continue;
      for (const from of this.jumps.get(at) ?? (fallsInto || at === 0 ? [] : this.computedJumps)) visited.add(from);
    }
    return found;
  }

  /** Where ways have just joined, the value is on its way from a carrier to the register of the next entry. */
  private carrierAhead(assignments: Map<number, string>, offset: number): string | undefined {
    for (let at = offset + INSTRUCTION_BYTES; this.fallsInto(at); at += INSTRUCTION_BYTES) {
      const assigned = assignments.get(at);
      if (assigned) return this.registers.carrierOf(assigned);
    }
    return undefined;
  }
}
