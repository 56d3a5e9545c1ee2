/** CuTe's tuples, layouts and tensors. */
import { parseTemplate } from "../../../gdb/typeNames";
import { formatAddress } from "../../../protocol/hex";
import type { Reader } from "../reader";
import { LONG } from "../types/builtins";
import type { RecordType } from "../types/type";
import { computed, hasKind, type Value } from "../value";
import { intTupleOf, layoutOf, print, swizzleOf, type Layout } from "./cuteLayout";
import {
  checkedLength,
  exactBaseName,
  hasMember,
  leavesOf,
  listed,
  parametersOf,
  sizeValue,
  tensorView,
} from "./parts";
import type { Provider, View } from "./view";

/** The arguments of a `tuple`, or of the `tuple` that is its base, as exactly as they were recorded. */
async function tupleArguments(reader: Reader, value: Value<RecordType>): Promise<string[]> {
  const { template, parameters } = parseTemplate((await exactBaseName(reader, value.type)) ?? "");
  if (template === "ESO") return parameters.slice(2);
  return template === "tuple" ? parameters : parametersOf(value);
}

function integersAmong(reader: Reader, leaves: Value[]): Promise<bigint[]> {
  return Promise.all(leaves.filter(({ type }) => type.kind === "integer").map((leaf) => reader.integer(leaf)));
}

/** A type that stores nothing is told from others of its name by the static integers among its arguments. */
function isCutes({ type }: Value<RecordType>): boolean {
  if (hasMember(type, "first_") || hasMember(type, "rest_")) return true;
  return type.members.length === 0 && type.size === 1 && /\b(C<|Int<|_\d+\b)/.test(type.tag);
}

async function tuple(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  if (!isCutes(value)) return undefined;
  const stored = await integersAmong(reader, await leavesOf(reader, value));
  const whole = intTupleOf(`tuple<${(await tupleArguments(reader, value)).join()}>`, stored);
  if (stored.length > 0 || !Array.isArray(whole) || print(whole).includes("?")) return undefined;
  const parts = whole.flatMap((part) =>
    Array.isArray(part) || part.value === undefined ? [] : computed(LONG, BigInt(part.value)),
  );
  const isFlat = parts.length === whole.length;
  return { heading: print(whole), isBare: true, elements: isFlat ? listed(parts) : undefined };
}

function sizeMethod({ mapping }: Layout): View["methods"] {
  return {
    size: ([mode]) => {
      const extents = mode === undefined ? mapping?.shape : mapping?.shape.slice(mode, mode + 1);
      return extents?.length ? sizeValue(extents.reduce((size, extent) => size * extent)) : undefined;
    },
  };
}

async function layout(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  if (!isCutes(value)) return undefined;
  const stored = await integersAmong(reader, await leavesOf(reader, value));
  const found = layoutOf(
    `${parseTemplate(value.type.tag).template}<${(await tupleArguments(reader, value)).join()}>`,
    stored,
  );
  const { mapping } = found;
  const call = (coordinates: number[]): Value | undefined => {
    const at = coordinates.length === 1 && mapping ? coordinatesIn(mapping.shape, coordinates[0] ?? 0) : coordinates;
    const isInside =
      mapping?.shape.length === at.length && at.every((each, mode) => each >= 0 && each < (mapping.shape[mode] ?? 0));
    return isInside || (mapping && reader.isDry) ? computed(LONG, BigInt(mapping.offsetOf(at) || 0)) : undefined;
  };
  return stored.length > 0 ? undefined : { heading: found.text, methods: { ...sizeMethod(found), "()": call } };
}

/** The first mode varies fastest, and the last takes what is left. */
function coordinatesIn(shape: number[], index: number): number[] {
  return shape.map((extent, mode) => {
    const coordinate = mode === shape.length - 1 ? index : index % extent;
    index = Math.floor(index / extent);
    return coordinate;
  });
}

async function tensor(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const rep = await reader.path(value, "rep_");
  if (!hasKind(rep, "record")) return undefined;
  const [[layoutName = "", engine = ""], leaves] = await Promise.all([
    tupleArguments(reader, rep),
    leavesOf(reader, rep),
  ]);
  const found = layoutOf(layoutName, await integersAmong(reader, leaves));
  const data = leaves.at(-1);
  const start = data && (hasKind(data, "array") ? await reader.decay(data) : data);
  // Other engines compute their elements, or pack several into a byte.
  const isPlain = /^(\w+::)*(ViewEngine|ArrayEngine)</.test(engine) && !/subbyte|sparse|iterator</i.test(engine);
  if (!isPlain || !start || !hasKind(start, "pointer"))
    return { heading: `tensor o ${found.text}`, methods: sizeMethod(found) };
  const [address, { type }] = [await reader.load(start), await reader.target(start)];
  const swizzle = swizzleOf(/Swizzle<[^<>]*>/.exec(engine)?.[0] ?? "");
  const tag = /\b[gsrt]mem_(?=ptr<)/.exec(engine)?.[0] ?? "";
  const heading = `${swizzle ? `${swizzle.text}_` : ""}${tag}ptr[${type.size * 8}b](${formatAddress(address)}) o ${found.text}`;
  const methods = { ...sizeMethod(found), data: (): Value => start };
  const { mapping } = found;
  if (!mapping || tag === "tmem_") return { heading, methods };
  checkedLength(
    reader,
    value,
    BigInt(
      Math.min(
        mapping.shape.reduce((size, extent) => size * extent, 1),
        2 ** 53,
      ),
    ),
  );
  // A swizzled pointer swizzles the address itself.
  const offsetOf = (coordinates: number[]): number => {
    const offset = mapping.offsetOf(coordinates);
    return swizzle ? Number(swizzle.apply(address + BigInt(offset * type.size)) - address) / type.size : offset;
  };
  const { shape } = mapping;
  return {
    ...tensorView(reader, heading, { shape, start, offsetOf, coordinatesOf: (index) => coordinatesIn(shape, index) }),
    methods,
  };
}

export const cute: Provider[] = [
  { template: /^tuple$/, view: tuple },
  { template: /^(Composed)?Layout$/, view: layout },
  { template: /^Tensor$/, member: "rep_", view: tensor },
  {
    template: /^C$/,
    view(value) {
      const constant = value.type.members.length === 0 ? intTupleOf(value.type.tag, []) : [];
      const isKnown = !Array.isArray(constant) && constant.value !== undefined && /^(cute::)?C</.test(value.type.tag);
      return Promise.resolve(
        isKnown
          ? { heading: constant.text, isBare: true, scalar: computed(LONG, BigInt(constant.value ?? 0)) }
          : undefined,
      );
    },
  },
];
