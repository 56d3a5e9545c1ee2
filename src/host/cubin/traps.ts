/** A function's trap instructions. `__trap()`, `__brkpt()` and the stack check of a -G build are all the same one. */
import { conditionsAt, flowAt, INSTRUCTION_BYTES, isTrapAt, readsStackLimitAt, type Predicate } from "./instructions";

/** A stack check reads the limit, compares, and jumps over its trap. */
const STACK_CHECK_BYTES = 3 * INSTRUCTION_BYTES;

export interface Trap {
  address: bigint;
  isStackCheck: boolean;
  /** For each jump that may lead to the next instruction, what holds in a thread that has just taken it. */
  bypasses: Predicate[][];
}

export function findTraps(code: Buffer, start: bigint, architecture: number): Trap[] {
  const offsets = Array.from({ length: code.length / INSTRUCTION_BYTES }, (_, index) => index * INSTRUCTION_BYTES);
  const traps = offsets.filter((offset) => isTrapAt(code, offset));
  const jumps = (traps.length > 0 ? offsets : []).flatMap((from) => {
    const flow = flowAt(code, from, architecture);
    if (flow.kind === "unknown") return { from, to: undefined };
    return "target" in flow && flow.target !== from ? { from, to: flow.target } : [];
  });
  return traps.map((offset) => ({
    address: start + BigInt(offset),
    isStackCheck: offset >= STACK_CHECK_BYTES && readsStackLimitAt(code, offset - STACK_CHECK_BYTES),
    bypasses: jumps
      .filter(({ to }) => to === undefined || to === offset + INSTRUCTION_BYTES)
      .map(({ from }) => conditionsAt(code, from)),
  }));
}
