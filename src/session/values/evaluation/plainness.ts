/** Which conditions the debugger can be trusted with. It tests one many times faster than we can ask it for values. */
import type { Names } from "../names/names";
import { providersOf } from "../providers/providers";
import { emit } from "../syntax/emit";
import { operandsOf, type Expression } from "../syntax/tree";
import type { Value } from "../value";
import type { Evaluator } from "./evaluator";

function isPlainValue({ type, bitWidth }: Value, onGpu: boolean): boolean {
  if (type.kind === "record") return providersOf(type).length === 0 && !(onGpu && type.bases.length > 0);
  return type.kind === "float"
    ? type.size >= 4
    : bitWidth === undefined && type.kind !== "opaque" && type.size <= (type.kind === "array" ? Infinity : 8);
}

/** `dry` is a dry evaluator. `mayReachDevice`: on the host, a pointer may lead to the GPU's memory. */
export async function isPlain(
  node: Expression,
  dry: Evaluator,
  names: Names,
  mayReachDevice: boolean,
): Promise<boolean> {
  const { reader } = dry;
  const plain = async (part: Expression, isObject: boolean): Promise<boolean> => {
    if (part.kind === "name" && !part.name.startsWith("$") && (await names.value(part.name, reader)).isImplicit)
      return false;
    const value = await dry.evaluate(part);
    // Any operator on a class would be a call.
    if (!isPlainValue(value, reader.onGpu) || (value.type.kind === "record" && !isObject)) return false;
    const isBehindPointer = value.place?.kind === "memory" && value.place.space === "generic";
    if (isBehindPointer && !reader.onGpu && mayReachDevice) return false;
    if (part.kind === "member" && !part.isArrow) {
      const { type } = await dry.evaluate(part.object);
      const stored = type.kind === "record" && type.members.find(({ name }) => name === part.name)?.type;
      if (reader.onGpu && stored && stored.kind === "pointer" && stored.isReference) return false;
    }
    const below = part.kind === "call" ? part.operands : operandsOf(part);
    return (await Promise.all(below.map((each) => plain(each, part.kind === "member" && !part.isArrow)))).every(
      Boolean,
    );
  };
  return emit(node) !== undefined && plain(node, false);
}
