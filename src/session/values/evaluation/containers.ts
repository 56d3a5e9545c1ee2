/** Subscripts and methods of library types, computed from their views with no call into the program. */
import { valueErrors } from "../../../errors/values";
import { sizeValue } from "../providers/parts";
import { viewOf } from "../providers/providers";
import type { Elements, View } from "../providers/view";
import type { Reader } from "../reader";
import { hasKind, type Value } from "../value";
import { binary } from "./arithmetic";
import { boolean, integerOf, scalarOf, truthOf } from "./conversions";
import { bytesOfLiteral } from "./literals";

/** A key is looked for by going through the elements. */
const MAX_SEARCHED = 10_000;

function indicesOf(reader: Reader, operands: Value[]): Promise<number[]> {
  return Promise.all(operands.map(async (operand) => Number(await integerOf(reader, operand))));
}

function inRange(reader: Reader, index: number, length: number): number {
  if (reader.isDry) return 0;
  if (index < 0 || index >= length) throw valueErrors.outOfRange(index, length);
  return index;
}

/** The characters of a library's string or a literal, and how many bytes they are. */
async function textOf(reader: Reader, value: Value): Promise<{ size: number; read(): Promise<Buffer> } | undefined> {
  if (value.place?.kind === "debugger" && /^".*"$/s.test(value.place.expression)) {
    const bytes = bytesOfLiteral(value.place.expression);
    return { size: bytes.length, read: () => Promise.resolve(bytes) };
  }
  const { type, place } = (await viewOf(value, reader))?.text ?? {};
  return type && place?.kind === "memory"
    ? { size: type.size, read: () => reader.memory.read(place, type.size) }
    : undefined;
}

/** Nothing for values that only the program can compare. */
export async function areEqual(reader: Reader, left: Value, right: Value): Promise<boolean | undefined> {
  const [a, b] = [await textOf(reader, left), await textOf(reader, right)];
  if (a && b) return !reader.isDry && a.size === b.size && (await a.read()).equals(await b.read());
  const [x, y] = a || b ? [] : [await scalarOf(reader, left), await scalarOf(reader, right)];
  return x && y && truthOf(reader, await binary(reader, "==", x, y));
}

/** The elements that have this key. */
async function withKey(reader: Reader, elements: Elements, key: Value, most: number): Promise<Value[] | undefined> {
  if (elements.length > MAX_SEARCHED) throw valueErrors.tooLongToCount("A container", MAX_SEARCHED);
  const found: Value[] = [];
  for (let index = 0; index < elements.length && found.length < most; index++) {
    const element = await elements.at(index);
    const isSame = await areEqual(reader, elements.isMap ? await reader.path(element, "first") : element, key);
    if (isSame === undefined) return undefined;
    if (isSame || reader.isDry) found.push(element);
  }
  return found;
}

/** Nothing where the view has no such operator. */
export async function subscript(
  reader: Reader,
  { elements, tensor }: View,
  operands: Value[],
): Promise<Value | undefined> {
  const [only, other] = operands;
  if (!elements || !only) return undefined;
  if (elements.isMap) {
    const found = await withKey(reader, elements, only, 1);
    if (found?.length === 0) throw valueErrors.noSuchKey();
    return found?.[0] && reader.path(found[0], "second");
  }
  const indices = await indicesOf(reader, operands);
  if (!other) return elements.at(inRange(reader, indices[0] ?? 0, elements.length));
  if (tensor?.shape.length !== indices.length) throw valueErrors.wrongIndexCount(tensor?.shape.length ?? 1);
  return reader.target(
    tensor.start,
    tensor.offsetOf(indices.map((index, axis) => inRange(reader, index, tensor.shape[axis] ?? 0))),
  );
}

async function elementsMethod(
  reader: Reader,
  view: View,
  elements: Elements,
  name: string,
  operands: Value[],
): Promise<Value | undefined> {
  const [{ length, run }, [key]] = [elements, operands];
  if (name === "at" || (name === "()" && view.tensor)) return subscript(reader, view, operands);
  if (key && (name === "count" || name === "contains")) {
    const found = view.text ? undefined : await withKey(reader, elements, key, name === "count" ? Infinity : 1);
    return found && (name === "count" ? sizeValue(found.length) : boolean(found.length > 0));
  }
  if (key) return undefined;
  if (name === "size" || name === "length") return sizeValue(length);
  if (name === "empty") return boolean(length === 0);
  if (name === "front" || name === "back")
    return elements.at(inRange(reader, name === "front" ? 0 : length - 1, length));
  return run && (name === "data" || name === "c_str") ? reader.decay(run) : undefined;
}

export function contentOf(object: Value, { content }: View): Value | undefined {
  if (content && !content.value) throw valueErrors.isEmpty(object.type.name);
  return content?.value;
}

/** `()` names the call operator. Nothing for a method that the view does not know. */
export async function callMethod(
  reader: Reader,
  object: Value,
  name: string,
  operands: Value[],
): Promise<Value | undefined> {
  const view = await viewOf(object, reader);
  if (!view) return undefined;
  const { elements, content, scalar, methods } = view;
  const own = methods && Object.hasOwn(methods, name) && methods[name]?.(await indicesOf(reader, operands));
  if (own) return own;
  if (elements) return elementsMethod(reader, view, elements, name, operands);
  if (operands.length > 0) return undefined;
  if (content && name === "has_value") return boolean(content.value !== undefined);
  if (name === "value") return contentOf(object, view);
  return scalar && (name === "load" || (name === "get" && hasKind(scalar, "pointer"))) ? scalar : undefined;
}
