/** Why an expression has no value. Each is a refusal, so that it costs one value or one thread and no more. */
import { DebuggerRefusal } from "./debugging";

/** A variable that has no value at this instruction. The message is the debugger's, such as "optimized out". */
export class AbsentValue extends DebuggerRefusal {}

export class MissingMember extends DebuggerRefusal {}

/** A name that only some unrelated library has. */
export class ForeignName extends DebuggerRefusal {}

const UNKNOWN_NAME = "No symbol";

export function isUnknownName(error: unknown): error is DebuggerRefusal {
  return (
    error instanceof DebuggerRefusal && (error.message.startsWith(UNKNOWN_NAME) || error.message.startsWith("No type "))
  );
}

const refuse = (message: string): DebuggerRefusal => new DebuggerRefusal(message);

export const valueErrors = {
  unknownName: (name: string) => refuse(`${UNKNOWN_NAME} "${name}" in current context.`),
  foreignName: (name: string, owner: string) =>
    new ForeignName(
      `${UNKNOWN_NAME} "${name}" in current context. The one in ${owner} is not this code's; write ::${name} for it.`,
    ),
  listedTwice: (compiler: string) => new AbsentValue(`not known: ${compiler} lists several values under this name`),
  untyped: (compiler: string) => new AbsentValue(`not known: ${compiler} records no type that tells how to read it`),
  filledArray: () => new AbsentValue("not known: Numba fills an array that is not in use with zeros"),
  doubtfulZero: () => new AbsentValue("0, or not known: Numba also shows 0 for a variable that is not in use"),
  noMember: (type: string, name: string) => new MissingMember(`There is no member named ${name} in ${type}.`),
  ambiguousMember: (name: string, base: string) =>
    refuse(`Several bases have a member named ${name}. Say which, as in ${base}::${name}.`),
  badOperand: (operator: string, type: string) => refuse(`${operator} cannot be applied to ${type}.`),
  badConversion: (from: string, to: string) => refuse(`${from} cannot be converted to ${to}.`),
  notAValue: (name: string) => refuse(`${name} is a type, not a value.`),
  gridSizeAbsent: () => refuse("gridDim is not in this dump. Dump it without skip_constbank_memory."),
  divisionByZero: () => refuse("Division by zero."),
  badShift: (count: bigint, type: string) => refuse(`A shift by ${count} has no defined result for ${type}.`),
  noAddress: () => refuse("That value is not in memory, so it has no address."),
  notWritable: () => refuse("That is a result, not a variable, so it cannot be assigned to."),
  outOfRange: (index: bigint | number, length: number) =>
    refuse(`Index ${index} is out of range: the length is ${length}.`),
  wrongIndexCount: (wanted: number) => refuse(`It takes ${wanted} ${wanted === 1 ? "index" : "indices"}.`),
  wrongItemCount: (wanted: number, given: number) => refuse(`It takes ${wanted} values, and the list has ${given}.`),
  noSuchKey: () => refuse("The container has no such key."),
  isEmpty: (type: string) => refuse(`The ${type} is empty.`),
  notConstructed: (type: string) => refuse(`${type}, not constructed yet`),
  lostReference: (name: string) =>
    refuse(`cuda-gdb loses track of the reference ${name} while another function runs. Step out to its frame.`),
  tooLongToCount: (type: string, limit: number) =>
    refuse(`${type} with more than ${limit} elements, which is the limit`),
  needsCpp: () => refuse("That works in frames of C and C++. Select one, and cast the address there."),
  unknownBase: (name: string) => refuse(`This cuda-gdb cannot find the base ${name}. Version 13.2 can.`),
  falseCast: () => refuse("This cuda-gdb gets that dynamic_cast wrong. Use version 13.2 or newer."),
  notRecorded: (what: string) => refuse(`The compiler did not record ${what}.`),
  wouldCall: (call: string) =>
    refuse(`"${call}" would change the program, by calling into it. Evaluate it in the debug console.`),
  noCallsOnGpu: (call: string) =>
    refuse(`"${call}" is a call, and none can be made on the GPU. Write out what the function computes.`),
  notOnHost: (type: string) => refuse(`That ${type} is in GPU memory, which the host's code cannot be given.`),
  notGeneric: (space: string) =>
    refuse(`The program's own address for ${space} memory is not known. Copy it from a pointer that it holds.`),
  unprintable: (text: string) => refuse(`The value is ${text}.`),
};
