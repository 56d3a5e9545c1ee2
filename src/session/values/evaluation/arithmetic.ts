/** C++'s operators on numbers and pointers. */
import { valueErrors } from "../../../errors/values";
import type { Reader } from "../reader";
import { decode, encode } from "../scalars";
import { FLOATS, INT, integerType } from "../types/builtins";
import type { FloatType, IntegerType, NumberType, PointerType, ScalarType } from "../types/type";
import { computed, hasKind, type Address, type Value } from "../value";
import { boolean } from "./conversions";

type Numeric = number | bigint;
type Scalar = Value<ScalarType>;
type Arithmetic = IntegerType | FloatType;

const COMPARISONS: Record<string, ((a: Numeric, b: Numeric) => boolean) | undefined> = {
  ...{ "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  ...{ "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b },
};

const ON_FLOATS: Record<string, ((a: number, b: number) => number) | undefined> = {
  ...{ "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b },
};

const ON_INTEGERS: Record<string, ((a: bigint, b: bigint) => bigint) | undefined> = {
  ...{ "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b, "%": (a, b) => a % b },
  ...{ "&": (a, b) => a & b, "|": (a, b) => a | b, "^": (a, b) => a ^ b },
};

function isNumeric(value: Scalar): value is Value<NumberType> {
  return value.type.kind !== "pointer";
}

/** fp8 has no arithmetic of its own. */
function promoted({ type, bitWidth = type.size * 8 }: Value<NumberType>): Arithmetic {
  if (type.kind === "float") return FLOATS[type.size === 1 ? "float" : type.format];
  if (bitWidth < 32) return INT;
  return integerType(bitWidth === 32 ? 4 : type.size, type.isSigned);
}

/** Two halves, or two bfloat16s, give one of their own kind, as CUDA's operators do. Any mixture is at least a float. */
export function commonType(left: Value<NumberType>, right: Value<NumberType>): Arithmetic {
  const [a, b] = [promoted(left), promoted(right)];
  if (a === b) return a;
  if (a.kind === "float" || b.kind === "float") return [a, b].includes(FLOATS.double) ? FLOATS.double : FLOATS.float;
  if (a.size !== b.size) return a.size > b.size ? a : b;
  return a.isSigned ? b : a;
}

async function numberAs(reader: Reader, value: Scalar, type: ScalarType): Promise<Numeric> {
  return decode(type, encode(type, await reader.number(value)));
}

export async function unary(reader: Reader, operator: string, operand: Scalar): Promise<Value> {
  if (!isNumeric(operand)) {
    if (operator === "+") return operand;
    throw valueErrors.badOperand(operator, operand.type.name);
  }
  const type = promoted(operand);
  const value = await numberAs(reader, operand, type);
  if (operator !== "~") return computed(type, operator === "-" ? -value : value);
  if (typeof value !== "bigint") throw valueErrors.badOperand(operator, type.name);
  return computed(type, ~value);
}

async function shift(reader: Reader, operator: string, left: Value<NumberType>, right: Scalar): Promise<Value> {
  const type = promoted(left);
  const [value, count] = await Promise.all([reader.integer(left), reader.integer(right)]);
  if (reader.isDry) return computed(type, 1n);
  if (count < 0n || count >= type.size * 8) throw valueErrors.badShift(count, type.name);
  return computed(type, operator === "<<" ? value << count : value >> count);
}

/** The same memory has one address as `shared` or `local`, and another as a generic pointer holds it. */
async function comparable(reader: Reader, left: Scalar, right: Scalar): Promise<[bigint, bigint]> {
  const address = async (value: Scalar): Promise<Address> =>
    hasKind(value, "pointer") ? reader.pointee(value) : { space: "generic", address: await reader.integer(value) };
  let both = await Promise.all([address(left), address(right)]);
  const isOffset = ({ space }: Address): boolean => space === "shared" || space === "local";
  if (both.some(isOffset) && !reader.isDry)
    both = await Promise.all([reader.memory.locate(both[0]), reader.memory.locate(both[1])]);
  const apart = both.some(isOffset) && both[0].space !== both[1].space ? 1n << 64n : 0n;
  return [both[0].address + apart, both[1].address];
}

async function advanced(reader: Reader, pointer: Value<PointerType>, count: bigint): Promise<Value> {
  const address = await reader.addressIn(await reader.target(pointer, count));
  return computed(pointer.type, address?.address ?? 0n, pointer.witness);
}

async function onPointers(reader: Reader, operator: string, left: Scalar, right: Scalar): Promise<Value> {
  const compare = COMPARISONS[operator];
  if (compare) return boolean(compare(...(await comparable(reader, left, right))));
  if (hasKind(left, "pointer") && hasKind(right, "pointer") && operator === "-") {
    const [[a, b], { size }] = await Promise.all([
      comparable(reader, left, right),
      reader.types.targetOf(left.type, left.witness),
    ]);
    return computed(integerType(left.type.size, true), (a - b) / BigInt(size || 1));
  }
  if (hasKind(left, "pointer") && isNumeric(right) && "+-".includes(operator))
    return advanced(reader, left, (await reader.integer(right)) * (operator === "-" ? -1n : 1n));
  if (hasKind(right, "pointer") && isNumeric(left) && operator === "+")
    return advanced(reader, right, await reader.integer(left));
  throw valueErrors.badOperand(operator, (isNumeric(left) ? right : left).type.name);
}

export async function binary(reader: Reader, operator: string, left: Scalar, right: Scalar): Promise<Value> {
  if (!isNumeric(left) || !isNumeric(right)) return onPointers(reader, operator, left, right);
  if (operator === "<<" || operator === ">>") return shift(reader, operator, left, right);
  const type = commonType(left, right);
  const [a, b] = await Promise.all([numberAs(reader, left, type), numberAs(reader, right, type)]);
  const [compare, onFloats, onIntegers] = [COMPARISONS[operator], ON_FLOATS[operator], ON_INTEGERS[operator]];
  if (compare) return boolean(compare(a, b));
  if (typeof a === "number" && typeof b === "number" && onFloats) return computed(type, onFloats(a, b));
  if (typeof a !== "bigint" || typeof b !== "bigint" || !onIntegers) throw valueErrors.badOperand(operator, type.name);
  if (reader.isDry) return computed(type, 1n);
  if (b === 0n && "/%".includes(operator)) throw valueErrors.divisionByZero();
  return computed(type, onIntegers(a, b));
}

/** Nothing for arguments that it does not take. As CUDA's do, `min` and `max` pass over a NaN. */
export async function math(reader: Reader, name: string, operands: Scalar[]): Promise<Value | undefined> {
  const [first, second = first] = operands;
  const takesTwo = name === "min" || name === "max";
  if (operands.length !== (takesTwo ? 2 : 1) || !first || !second || !isNumeric(first) || !isNumeric(second))
    return undefined;
  const type = commonType(first, second);
  const [a, b] = await Promise.all([numberAs(reader, first, type), numberAs(reader, second, type)]);
  if (takesTwo) return computed(type, (name === "min" ? b < a : b > a) || Number.isNaN(a) ? b : a);
  if (name === "abs") return computed(type, typeof a === "number" ? Math.abs(a) : a < 0n ? -a : a);
  const [isNan, isFinite] = [Number.isNaN(a), Number.isFinite(Number(a))];
  return boolean(name === "isnan" ? isNan : name === "isinf" ? !isNan && !isFinite : isFinite);
}
