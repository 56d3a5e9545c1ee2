/** PyTorch's tensors and accessors. */
import type { Reader } from "../reader";
import { BOOL, FLOATS, integerType, LONG } from "../types/builtins";
import { pointerTo, type PointerType, type RecordType, type ScalarType } from "../types/type";
import { computed, hasKind, type Value } from "../value";
import { checkedLength, parametersOf, pointerAt } from "./parts";
import { listOf, sizeMethods, sliceValue, stridedView } from "./strided";
import { classOfImpl, isNegated, readImpl, type TensorImpl } from "./torchImpl";
import type { Provider, View } from "./view";

const whole = (bits: number, isSigned: boolean): [string, ScalarType] => [
  `${isSigned ? "" : "u"}int${bits}`,
  integerType(bits / 8, isSigned),
];

/** By c10's `ScalarType`, whose numbers never change. */
const DTYPES: Record<number, [name: string, type?: ScalarType] | undefined> = {
  ...[whole(8, false), whole(8, true), whole(16, true), whole(32, true), whole(64, true)],
  ...{ 5: ["float16", FLOATS.half], 6: ["float32", FLOATS.float], 7: ["float64", FLOATS.double] },
  ...{ 8: ["complex32"], 9: ["complex64"], 10: ["complex128"], 11: ["bool", BOOL], 15: ["bfloat16", FLOATS.bf16] },
  ...{ 23: ["float8_e5m2", FLOATS.fp8_e5m2], 24: ["float8_e4m3fn", FLOATS.fp8_e4m3] },
  ...{ 27: whole(16, false), 28: whole(32, false), 29: whole(64, false) },
};
const DEVICES: Record<number, string | undefined> = { 0: "cpu", 1: "cuda", 14: "meta" };
const SPACES = ["host", "global"] as const;

/** Where only types are wanted, a tensor's rank is not known, and any slice of it may be a number. */
function viewOfAnyRank(): View {
  const one = (): Value => computed(LONG, 1n);
  return {
    scalar: computed(FLOATS.double, 1),
    elements: { length: 1, at: () => Promise.resolve(sliceValue(viewOfAnyRank)) },
    methods: { size: one, stride: one, dim: one, numel: one },
  };
}

/** The first element, or why there is none to show. */
async function startOf(reader: Reader, impl: TensorImpl): Promise<Value<PointerType> | string> {
  const { shape, strides, offset, storage } = impl;
  const [[, type] = [], space] = [DTYPES[impl.dtype], SPACES[impl.device.type]];
  if (shape.includes(0)) return "no elements";
  if (!space || !storage) return "its data is not in memory that can be read";
  if (!type) return "elements of this type are not shown";
  const last = shape.reduce((sum, extent, axis) => sum + (extent - 1) * (strides[axis] ?? 0), offset);
  if (BigInt((last + 1) * type.size) > storage.bytes) return `its storage has only ${storage.bytes} bytes`;
  const negated = await isNegated(reader, impl);
  if (negated === undefined) return "its elements need c10::DispatchKey, which the debug information lacks here";
  if (negated) return "it is a negated view, whose elements are not stored";
  return computed(pointerTo(type, 8, space), storage.data + BigInt(offset * type.size));
}

async function tensor(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  if (reader.onGpu) return undefined;
  if (reader.isDry) return viewOfAnyRank();
  const address = await reader.load(await pointerAt(reader, value, "impl_.target_"));
  const kind = await classOfImpl(reader, address);
  const bare = (heading: string, methods?: View["methods"]): View => ({ heading, isBare: true, methods });
  if (!kind) return bare("tensor, not constructed yet");
  if (kind === "c10::UndefinedTensorImpl") return bare("undefined tensor");
  const impl = await readImpl(reader, address);
  if (!impl) return bare(`tensor, whose ${kind} is laid out in a way that Lanewise does not know`);
  const { shape, strides, dtype, device } = impl;
  const place = `${DEVICES[device.type] ?? `device type ${device.type}`}${device.index < 0 ? "" : `:${device.index}`}`;
  const named = `${DTYPES[dtype]?.[0] ?? `dtype ${dtype}`} ${listOf(shape)}`;
  if (kind !== "c10::TensorImpl") return bare(`${named} on ${place}: the elements of an ${kind} are not shown`);
  const [heading, start] = [`${named}, strides ${listOf(strides)}, on ${place}`, await startOf(reader, impl)];
  if (typeof start === "string") return bare(`${heading}: ${start}`, sizeMethods(shape, strides));
  return stridedView(reader, { start, shape, strides }, heading);
}

async function accessor(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const [rank] = parametersOf(value).flatMap((each) => /^(?:\(.*\))?(\d+)[ul]*$/i.exec(each)?.[1] ?? []);
  const numbers = async (name: string): Promise<number[]> => {
    const member = await reader.path(value, name);
    const length = hasKind(member, "array") ? member.type.length : Number(rank);
    const each = async (axis: number): Promise<Value> =>
      hasKind(member, "array")
        ? reader.element(member, axis)
        : reader.target(await pointerAt(reader, value, name), axis);
    const read = async (_: unknown, axis: number): Promise<number> =>
      checkedLength(reader, value, await reader.integer(await each(axis)));
    return Promise.all(Array.from({ length }, read));
  };
  const [shape, strides] = [await numbers("sizes_"), await numbers("strides_")];
  if (shape.length === 0) return undefined;
  const start = await pointerAt(reader, value, "data_");
  return stridedView(reader, { start, shape, strides }, `accessor ${listOf(shape)}, strides ${listOf(strides)}`);
}

export const torchTensors: Provider[] = [
  { template: /^Tensor(Base)?$/, member: "impl_", view: tensor },
  { template: /^(Generic)?(Packed)?TensorAccessor$/, member: "strides_", view: accessor },
];
