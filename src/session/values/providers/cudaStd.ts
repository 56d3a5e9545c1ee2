/** libcu++, the `cuda::std` types. */
import { parseTemplate } from "../../../gdb/typeNames";
import type { Reader } from "../reader";
import type { RecordType } from "../types/type";
import { hasKind, type Value } from "../value";
import {
  checkedLength,
  complexView,
  countedFrom,
  DYNAMIC_EXTENT,
  elementsOf,
  exactBaseName,
  hasMember,
  indexedLeaves,
  integerAt,
  leavesOf,
  listed,
  memberOfKind,
  optionalView,
  parametersOf,
  pointerAt,
  sizeValue,
  tensorView,
} from "./parts";
import type { Provider, View } from "./view";

const numberIn = (argument: string): number => parseInt(argument.replace(/^\(.*\)/, ""));

async function span(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const length = hasMember(value.type, "__size_")
    ? Number(await integerAt(reader, value, "__size_"))
    : numberIn(parametersOf(value)[1] ?? "");
  if (Number.isNaN(length)) return undefined;
  return countedFrom(reader, value, await pointerAt(reader, value, "__data_"), BigInt(length), "cuda::std::span");
}

/** It stores its pointer, the extents that are not in its type, and for `layout_stride` the strides. */
async function mdspan(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const name = (await exactBaseName(reader, value.type)) ?? "";
  const [, order, extents] = /\blayout_(left|right|stride)::mapping<[\w:]*(extents<[^<>]*>)/.exec(name) ?? [];
  const [start, ...arrays] = await leavesOf(reader, value);
  if (!extents || !name.includes("default_accessor<") || !start || !hasKind(start, "pointer")) return undefined;
  const leaves = arrays.flatMap((array) =>
    hasKind(array, "array")
      ? Array.from({ length: array.type.length }, (_, index) => reader.element(array, index))
      : [],
  );
  const stored = (await Promise.all(leaves.map((leaf) => reader.integer(leaf)))).map(Number);
  const shape = parseTemplate(extents)
    .parameters.slice(1)
    .map((extent) => (DYNAMIC_EXTENT.test(extent) ? (stored.shift() ?? NaN) : numberIn(extent)));
  if (shape.some(Number.isNaN) || stored.length !== (order === "stride" ? shape.length : 0)) return undefined;
  const product = (some: number[]): number => some.reduce((all, extent) => all * extent, 1);
  checkedLength(reader, value, shape.some((extent) => extent < 0) ? -1n : BigInt(Math.min(product(shape), 2 ** 53)));
  const strides = shape.map(
    (_, axis) => stored[axis] ?? product(order === "left" ? shape.slice(0, axis) : shape.slice(axis + 1)),
  );
  const view = tensorView(reader, `cuda::std::mdspan ${shape.join("×")}`, {
    shape,
    start,
    offsetOf: (coordinates) => coordinates.reduce((sum, at, axis) => sum + at * (strides[axis] ?? 0), 0),
    coordinatesOf: (index) => shape.map((extent, axis) => Math.floor(index / product(shape.slice(axis + 1))) % extent),
  });
  const along =
    (list: number[]) =>
    ([axis = -1]: number[]): Value | undefined =>
      list[axis] === undefined ? undefined : sizeValue(list[axis]);
  return {
    ...view,
    methods: {
      extent: along(shape),
      stride: along(strides),
      rank: () => sizeValue(shape.length),
      data_handle: () => start,
    },
  };
}

async function tuple(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const leaves = await indexedLeaves(reader, value, /^__tuple_leaf$/);
  return leaves.filter(Boolean).length === parametersOf(value).length ? { elements: listed(leaves) } : undefined;
}

export const cudaStd: Provider[] = [
  { template: /^span$/, member: "__data_", view: span },
  { template: /^mdspan$/, member: "__elem_", view: mdspan },
  { template: /^tuple$/, member: "__base_", view: tuple },
  {
    // CuTe's arrays are built the same way.
    template: /^array(_aligned)?$/,
    member: "__elems_",
    view: async (value, reader) => ({
      elements: elementsOf(reader, await memberOfKind(reader, value, "__elems_", "array")),
    }),
  },
  {
    template: /^optional$/,
    member: "__engaged_",
    view: (value, reader) =>
      optionalView(
        reader,
        value,
        "cuda::std",
        "__engaged_",
        hasMember(value.type, "__val_") ? "__val_" : "__storage_.__val_",
      ),
  },
  {
    template: /^complex$/,
    member: "__re_",
    view: async (value, reader) => complexView(await reader.path(value, "__re_"), await reader.path(value, "__im_")),
  },
];
