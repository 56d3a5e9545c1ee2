/** Numba's arrays, whose strides count bytes. */
import { valueErrors } from "../../../errors/values";
import type { Reader } from "../reader";
import type { RecordType } from "../types/type";
import type { Value } from "../value";
import { checkedLength, integerAt, memberOfKind, pointerAt } from "./parts";
import { listOf, stridedView } from "./strided";
import type { Provider, View } from "./view";

async function array(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const axes = async (name: string): Promise<bigint[]> => {
    const list = await memberOfKind(reader, value, name, "array");
    return Promise.all(
      Array.from({ length: list.type.length }, (_, axis) => reader.integer(reader.element(list, axis))),
    );
  };
  const [extents, steps, itemSize, start] = await Promise.all([
    axes("shape"),
    axes("strides"),
    integerAt(reader, value, "itemsize"),
    pointerAt(reader, value, "data"),
  ]);
  if (itemSize === 0n) throw valueErrors.filledArray();
  if (extents.length === 0 || steps.some((step) => step % itemSize !== 0n)) return undefined;
  const shape = extents.map((extent) => checkedLength(reader, value, extent));
  const strides = steps.map((step) => Number(step / itemSize));
  return stridedView(reader, { start, shape, strides }, `${start.type.targetName.base} ${listOf(shape)}`);
}

export const numba: Provider[] = [{ template: /^(\w+ )*array\(/, member: "meminfo", view: array }];
