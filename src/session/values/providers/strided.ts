/** Arrays of any rank with a stride for each axis. A subscript takes one axis away, as it does in the program. */
import type { Reader } from "../reader";
import { LONG } from "../types/builtins";
import type { PointerType, RecordType } from "../types/type";
import { computed, type Value } from "../value";
import type { Provider, View } from "./view";

const SLICE = "slice";

interface Strided {
  start: Value<PointerType>;
  shape: number[];
  strides: number[];
}

/** A slice is no object of the program's, so it gets a type of its own that stands for it. */
const slices = new WeakMap<RecordType, (reader: Reader) => View>();

export function sliceValue(view: (reader: Reader) => View): Value<RecordType> {
  const type: RecordType = { kind: "record", name: SLICE, tag: SLICE, size: 0, isUnion: false, members: [], bases: [] };
  slices.set(type, view);
  return { type, witness: "0" };
}

export function sizeMethods(shape: number[], strides: number[]): View["methods"] {
  const long = (number?: number): Value | undefined =>
    number === undefined ? undefined : computed(LONG, BigInt(number));
  return {
    size: ([axis]) => (axis === undefined ? undefined : long(shape.at(axis))),
    stride: ([axis]) => (axis === undefined ? undefined : long(strides.at(axis))),
    dim: () => long(shape.length),
    numel: () => long(shape.reduce((product, extent) => product * extent, 1)),
  };
}

export function stridedView(reader: Reader, { start, shape, strides }: Strided, heading?: string): View {
  const [[length = 1, ...inner], [stride = 0, ...innerStrides]] = [shape, strides];
  const at = async (index: number): Promise<Value> => {
    const first = await reader.target(start, index * stride);
    if (inner.length === 0) return first;
    const row = { start: await reader.addressOf(first), shape: inner, strides: innerStrides };
    return sliceValue((later) => stridedView(later, row));
  };
  const offsetOf = (coordinates: number[]): number =>
    coordinates.reduce((sum, each, axis) => sum + each * (strides[axis] ?? 0), 0);
  return {
    heading,
    elements: { length, at },
    tensor: { shape: [length, ...inner], start, offsetOf },
    methods: { ...sizeMethods(shape, strides), data: () => start, data_ptr: () => start },
  };
}

export const listOf = (numbers: number[]): string => `[${numbers.join(", ")}]`;

export const stridedSlices: Provider[] = [
  { template: new RegExp(`^${SLICE}$`), view: ({ type }, reader) => Promise.resolve(slices.get(type)?.(reader)) },
];
