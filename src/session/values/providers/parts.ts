/** What providers build their views from. */
import { valueErrors } from "../../../errors/values";
import { demangle } from "../../../gdb/symbols";
import { parseTemplate } from "../../../gdb/typeNames";
import type { Reader } from "../reader";
import { SIZE } from "../types/builtins";
import {
  arrayOf,
  isScalar,
  type ArrayType,
  type PointerType,
  type RecordType,
  type ScalarType,
  type Type,
} from "../types/type";
import { GPU_BASE } from "../types/typeReader";
import { computed, hasKind, type Value } from "../value";
import type { Elements, Tensor, View } from "./view";

/** A longer container holds what was in its memory before it was constructed. */
const MAX_LENGTH = 2n ** 40n;

export function hasMember(type: Type, name: string): boolean {
  if (type.kind !== "record") return false;
  const inside = [...type.bases, ...type.members.filter((member) => !member.name)];
  return type.members.some((member) => member.name === name) || inside.some((part) => hasMember(part.type, name));
}

export function parametersOf({ type }: Value): string[] {
  return parseTemplate(type.kind === "record" ? type.tag : type.name).parameters;
}

/** `std::vector`, without arguments and inline namespaces. */
export function plainName({ type }: Value<RecordType>): string {
  const { scope, template } = parseTemplate(type.tag);
  return scope.replace(/\b(__\w+|THRUST_\w+)::/g, "") + template;
}

export async function memberOfKind<Kind extends Type["kind"]>(
  reader: Reader,
  value: Value,
  path: string,
  kind: Kind,
): Promise<Value<Type & { kind: Kind }>> {
  const member = await reader.path(value, path);
  if (!hasKind(member, kind)) throw valueErrors.noMember(value.type.name, path);
  return member;
}

export function pointerAt(reader: Reader, value: Value, path: string): Promise<Value<PointerType>> {
  return memberOfKind(reader, value, path, "pointer");
}

export async function integerAt(reader: Reader, value: Value, path: string): Promise<bigint> {
  return reader.integer(await reader.path(value, path));
}

export function asScalar(value: Value): Value<ScalarType> | undefined {
  const { type } = value;
  return isScalar(type) ? { ...value, type } : undefined;
}

export function sizeValue(size: number | bigint): Value<ScalarType> {
  return computed(SIZE, BigInt(size));
}

export function checkedLength(reader: Reader, container: Value<RecordType>, length: bigint): number {
  if (!reader.isDry && (length < 0n || length > MAX_LENGTH)) throw valueErrors.notConstructed(plainName(container));
  return reader.isDry ? 1 : Number(length);
}

/** `length` elements from `first` on, as an array. */
export function runFrom(first: Value, length: number): Value<ArrayType> {
  return { type: arrayOf(first.type, length), witness: `(&${first.witness})`, place: first.place };
}

export function elementsOf(reader: Reader, run: Value<ArrayType>): Elements {
  return { length: run.type.length, run, at: (index) => Promise.resolve(reader.element(run, index)) };
}

export function listed(values: Value[]): Elements {
  return { length: values.length, at: (index) => Promise.resolve(values[index] ?? sizeValue(0)) };
}

export function counted(name: string, elements: Elements): View {
  return { heading: `${name} of length ${elements.length}`, elements };
}

export async function countedFrom(
  reader: Reader,
  container: Value<RecordType>,
  start: Value<PointerType>,
  length: bigint,
  name = plainName(container),
): Promise<View> {
  return counted(
    name,
    elementsOf(reader, runFrom(await reader.target(start), checkedLength(reader, container, length))),
  );
}

export function tensorView(reader: Reader, heading: string, tensor: Required<Tensor>): View {
  const length = tensor.shape.reduce((product, extent) => product * extent, 1);
  const at = (index: number): Promise<Value> =>
    reader.target(tensor.start, tensor.offsetOf(tensor.coordinatesOf(index)));
  return { heading, tensor, elements: { length, at } };
}

/** The bases and members that it has itself, as they are stored. */
export async function partsOf(reader: Reader, record: Value<RecordType>): Promise<Value[]> {
  const bases = await Promise.all(record.type.bases.map((base) => reader.base(record, base)));
  return [...bases, ...record.type.members.map((member) => reader.stored(record, member))];
}

/** All that is not a record, in the order of declaration. */
export async function leavesOf(reader: Reader, value: Value): Promise<Value[]> {
  if (!hasKind(value, "record")) return [value];
  return (await Promise.all((await partsOf(reader, value)).map((part) => leavesOf(reader, part)))).flat();
}

const exactNames = new WeakMap<RecordType, string | undefined>();

/** The first base's name. nvcc spells a GPU type with any typedefs in its arguments, but mangles its bases exactly. */
export async function exactBaseName({ gdb }: Reader, type: RecordType): Promise<string | undefined> {
  const [base] = type.bases;
  if (!base?.member) return base?.type.name;
  if (!exactNames.has(type)) exactNames.set(type, await demangle(gdb, base.member.slice(GPU_BASE.length)));
  return exactNames.get(type);
}

/** The elements of a tuple that has a base for each, named `leaf<INDEX, …>`. The GPU's types leave out empty ones. */
export async function indexedLeaves(reader: Reader, value: Value, leaf: RegExp, found: Value[] = []): Promise<Value[]> {
  if (!hasKind(value, "record")) return found;
  const { template, parameters } = parseTemplate(value.type.tag);
  const parts = await partsOf(reader, value);
  const held = parts.at(-1);
  if (leaf.test(template) && held)
    found[parseInt(parameters[0]?.replace(/^\(.*\)/, "") ?? "")] = await reader.referent(held);
  else for (const part of parts) await indexedLeaves(reader, part, leaf, found);
  return found;
}

export function complexView(real: Value, imag: Value): View {
  const fields = Object.entries({ real, imag }).map(([name, value]) => ({ name, value, suffix: `.${name}()` }));
  return { fields, methods: { real: () => real, imag: () => imag } };
}

export async function optionalView(
  reader: Reader,
  value: Value,
  library: string,
  flag: string,
  payload: string,
): Promise<View> {
  const isEngaged = await integerAt(reader, value, flag);
  if (isEngaged > 1n) throw valueErrors.notConstructed(`${library}::optional`);
  if (!isEngaged) return { heading: `${library}::nullopt`, content: {} };
  return { heading: `${library}::optional`, content: { value: await reader.path(value, payload) } };
}

/** The extent of a span whose length is known only when it runs. */
export const DYNAMIC_EXTENT = /^(\(.*\))?(18446744073709551615|4294967295|-1)/;
