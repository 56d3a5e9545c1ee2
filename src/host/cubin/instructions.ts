/**
 * Where control goes after a GPU instruction. The disassembler takes seconds on a large kernel, and this needs only
 * a few bits. A test compares it with nvdisasm on every architecture that nvcc knows.
 */

export const INSTRUCTION_BYTES = 16;

export type Flow =
  /** To the next instruction. A `join` gathers lanes of the warp first, and a `barrier` waits for other warps. */
  | { kind: "plain" | "join" | "barrier" }
  /** `target` is an offset in the same section. A relative call may also be a jump. */
  | { kind: "branch" | "relativeCall"; target: number; isConditional: boolean }
  | { kind: "call" }
  | { kind: "return" | "exit"; isConditional: boolean }
  /** Such as a jump to a computed address. */
  | { kind: "unknown" };

/** The low nine bits of an instruction. The next three choose among forms of its operands. */
const OP = { call: 0x143, relativeCall: 0x144, branch: 0x147, exit: 0x14d, return: 0x150 };
const FIRST_CONTROL = 0x140;
const LAST_CONTROL = 0x15f;
/** BSYNC, BREAK, BSSY, YIELD, WARPSYNC, LEPC, three forms of BMOV, BPT and NANOSLEEP. */
const JOINS = new Set([0x141, 0x142, 0x145, 0x146, 0x148, 0x14e, 0x155, 0x156, 0x157, 0x15c, 0x15d]);
const BARRIER = 0x11d;
const CLUSTER_WAIT = 0xdc7;
const UNIFORM_BRANCH = 0x547;
/** The form whose one operand is in the instruction itself, and the predicate that is always true. */
const IMMEDIATE = 4;
const ALWAYS = 7;

/** An unguarded BPT, and the S2R and the special register of a stack check. */
const TRAP = 0x795c;
const [READ_SPECIAL, STACK_LIMIT] = [0x7919, 0x37];

export interface Predicate {
  register: string;
  isSet: boolean;
}

export function knowsArchitecture(architecture: number): boolean {
  return architecture >= 70 && architecture < 130;
}

function distance(code: Buffer, offset: number, architecture: number): number {
  const field = BigInt.asIntN(48, (code.readBigUInt64LE(offset + 4) >> 2n) & 0xffff_ffff_ffffn);
  return 4 * Number(architecture < 90 ? field : (field << 8n) | BigInt(code.readUInt8(offset + 2)));
}

export function flowAt(code: Buffer, offset: number, architecture: number): Flow {
  const head = code.readUInt16LE(offset);
  const [op, form, guard] = [head & 0x1ff, (head >> 9) & 7, head >> 12];
  if (op === BARRIER || (head & 0xfff) === CLUSTER_WAIT) return { kind: "barrier" };
  if (op < FIRST_CONTROL || op > LAST_CONTROL) return { kind: "plain" };
  if (JOINS.has(op)) return { kind: "join" };
  if (op === OP.call || (op === OP.relativeCall && form !== IMMEDIATE)) return { kind: "call" };
  // Beside the guard there is a second predicate, and a branch may depend on whether the warp has diverged.
  const isGuarded = guard !== ALWAYS || ((code.readUInt32LE(offset + 8) >> 23) & 15) !== ALWAYS;
  if (op === OP.return || op === OP.exit) return { kind: op === OP.exit ? "exit" : "return", isConditional: isGuarded };
  if (op !== OP.branch && op !== OP.relativeCall) return { kind: "unknown" };
  return {
    kind: op === OP.branch ? "branch" : "relativeCall",
    target: offset + INSTRUCTION_BYTES + distance(code, offset, architecture),
    isConditional: isGuarded || form !== IMMEDIATE || (code.readUInt8(offset + 4) & 3) !== 0,
  };
}

export function isTrapAt(code: Buffer, offset: number): boolean {
  return code.readUInt16LE(offset) === TRAP;
}

export function readsStackLimitAt(code: Buffer, offset: number): boolean {
  return code.readUInt16LE(offset) === READ_SPECIAL && code.readUInt8(offset + 9) === STACK_LIMIT;
}

/** Some of what must hold for a jump to be taken: its guard, and a branch's uniform predicate. */
export function conditionsAt(code: Buffer, offset: number): Predicate[] {
  const head = code.readUInt16LE(offset);
  const named = (file: string, bits: number): Predicate[] =>
    (bits & 7) === ALWAYS ? [] : [{ register: `${file}${bits & 7}`, isSet: (bits & 8) === 0 }];
  const isUniform = (head & 0xfff) === UNIFORM_BRANCH;
  return [...named("P", head >> 12), ...(isUniform ? named("UP", code.readUInt8(offset + 3)) : [])];
}
