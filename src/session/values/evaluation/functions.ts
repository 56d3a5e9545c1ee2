/** The functions that Lanewise computes itself, so that they work on the GPU and in a dump, and change nothing. */
import { parseTemplate } from "../../../gdb/typeNames";
import { sizeValue } from "../providers/parts";
import { viewOf } from "../providers/providers";
import type { Reader } from "../reader";
import { mathFunction } from "../syntax/emit";
import { FLOATS, INT, integerType } from "../types/builtins";
import type { ScalarType } from "../types/type";
import { hasKind, type Value } from "../value";
import { math } from "./arithmetic";
import { callMethod, subscript } from "./containers";
import { convert, scalarOf } from "./conversions";

const CONVERSIONS = new Map(
  Object.entries({
    __half2float: FLOATS.float,
    __bfloat162float: FLOATS.float,
    __float2half: FLOATS.half,
    __float2bfloat16: FLOATS.bf16,
  }),
);
const BIT_CASTS = new Map<string, [from: ScalarType, to: ScalarType]>([
  ["__float_as_int", [FLOATS.float, INT]],
  ["__float_as_uint", [FLOATS.float, integerType(4, false)]],
  ["__int_as_float", [INT, FLOATS.float]],
  ["__uint_as_float", [INT, FLOATS.float]],
]);

/** Whether the name is that of a function of numbers. */
export function isKnownFunction(name: string): boolean {
  return mathFunction({ kind: "name", name }) !== undefined || CONVERSIONS.has(name) || BIT_CASTS.has(name);
}

/** `fabs` takes a double and `fabsf` a float, whatever they are given. */
async function asDeclared(reader: Reader, name: string, operand: Value<ScalarType>): Promise<Value<ScalarType>> {
  if (/^f(abs|min|max)f$/.test(name)) return convert(reader, operand, FLOATS.float);
  return /^f(abs|min|max)$/.test(name) && operand.type.kind !== "float"
    ? convert(reader, operand, FLOATS.double)
    : operand;
}

/** Nothing for any other function, and for arguments that are not of the kinds that it knows. */
export async function callKnown(reader: Reader, name: string, operands: Value[]): Promise<Value | undefined> {
  const { template, parameters } = parseTemplate(name);
  const operation = mathFunction({ kind: "name", name });
  if (operation) {
    const scalars = await Promise.all(operands.map((operand) => scalarOf(reader, operand)));
    if (!scalars.every((scalar) => scalar !== undefined)) return undefined;
    return math(reader, operation, await Promise.all(scalars.map((scalar) => asDeclared(reader, template, scalar))));
  }
  const [operand, other] = operands;
  if (!operand || other) return undefined;
  const [conversion, [from, to] = []] = [CONVERSIONS.get(name), BIT_CASTS.get(name)];
  if (conversion) return convert(reader, operand, conversion);
  if (from && to) return { ...(await convert(reader, operand, from)), type: to };
  if (template === "raw_pointer_cast") return scalarOf(reader, operand);
  const indices = parameters.map((parameter) => parseInt(parameter));
  if (indices.some(Number.isNaN)) return undefined;
  if (template === "size") {
    return hasKind(operand, "array")
      ? sizeValue(operand.type.length)
      : callMethod(reader, operand, "size", indices.map(sizeValue));
  }
  if (template !== "get" || indices.length !== 1 || !hasKind(operand, "record")) return undefined;
  const view = await viewOf(operand, reader);
  if (view) return view.tensor ? undefined : subscript(reader, view, indices.map(sizeValue));
  return parseTemplate(operand.type.tag).template === "pair"
    ? reader.member(operand, ["first", "second"][indices[0] ?? 0] ?? "")
    : undefined;
}
