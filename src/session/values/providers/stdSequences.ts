/** libstdc++'s arrays, strings and adaptors. */
import { valueErrors } from "../../../errors/values";
import type { Reader } from "../reader";
import { bitsOfBytes } from "../scalars";
import { BOOL } from "../types/builtins";
import type { PointerType, RecordType } from "../types/type";
import type { Value } from "../value";
import {
  checkedLength,
  counted,
  countedFrom,
  DYNAMIC_EXTENT,
  elementsOf,
  integerAt,
  memberOfKind,
  parametersOf,
  plainName,
  pointerAt,
  runFrom,
  sizeValue,
} from "./parts";
import type { Provider, View } from "./view";

const DEQUE_BLOCK_BYTES = 512;

async function bitVector(value: Value<RecordType>, reader: Reader): Promise<View> {
  const at = (path: string): Promise<bigint> => integerAt(reader, value, `_M_impl._M_${path}`);
  const [start, finish, offset] = await Promise.all([at("start._M_p"), at("finish._M_p"), at("finish._M_offset")]);
  const length = checkedLength(reader, value, (finish - start) * 8n + offset);
  const bit = (index: number): Value => {
    const field = { offset: index % 8, width: 1 };
    return {
      type: BOOL,
      witness: "true",
      place: { kind: "memory", space: "generic", address: start + BigInt(Math.floor(index / 8)), field },
    };
  };
  return counted("std::vector", { length, at: (index) => Promise.resolve(bit(index)) });
}

async function vector(value: Value<RecordType>, reader: Reader): Promise<View> {
  if (parametersOf(value)[0] === "bool") return bitVector(value, reader);
  const start = await pointerAt(reader, value, "_M_impl._M_start");
  const at = (name: string): Promise<bigint> => integerAt(reader, value, `_M_impl._M_${name}`);
  const [first, from, to, end] = await Promise.all([
    reader.target(start),
    at("start"),
    at("finish"),
    at("end_of_storage"),
  ]);
  const size = BigInt(first.type.size || 1);
  const isSound = to <= end && (to - from) % size === 0n && (from !== 0n || end === 0n);
  const view = await countedFrom(reader, value, start, isSound ? (to - from) / size : -1n, "std::vector");
  return { ...view, methods: { capacity: () => sizeValue((end - from) / size) } };
}

async function deque(value: Value<RecordType>, reader: Reader): Promise<View> {
  const cursor = await pointerAt(reader, value, "_M_impl._M_start._M_cur");
  const size = BigInt((await reader.target(cursor)).type.size || 1);
  const perBlock = BigInt(DEQUE_BLOCK_BYTES) / size || 1n;
  const position = async (end: string): Promise<[node: bigint, offset: bigint]> => {
    const at = (name: string): Promise<bigint> => integerAt(reader, value, `_M_impl._M_${end}._M_${name}`);
    return [await at("node"), ((await at("cur")) - (await at("first"))) / size];
  };
  const [[node, skipped], [lastNode, used]] = await Promise.all([position("start"), position("finish")]);
  const pointerSize = BigInt(cursor.type.size);
  const length = checkedLength(reader, value, ((lastNode - node) / pointerSize) * perBlock + used - skipped);
  const at = async (index: number): Promise<Value> => {
    const slot = skipped + BigInt(index);
    const entry = reinterpretedAt(cursor, node + (slot / perBlock) * pointerSize);
    return reader.target(entry, slot % perBlock);
  };
  return counted("std::deque", { length, at });
}

function reinterpretedAt(pointer: Value<PointerType>, address: bigint): Value<PointerType> {
  return { type: pointer.type, witness: pointer.witness, place: { kind: "memory", space: "generic", address } };
}

async function textView(
  reader: Reader,
  value: Value<RecordType>,
  start: Value<PointerType>,
  length: bigint,
): Promise<View> {
  const text = runFrom(await reader.target(start), checkedLength(reader, value, length));
  return { text, elements: elementsOf(reader, text) };
}

async function string(value: Value<RecordType>, reader: Reader): Promise<View> {
  const start = await pointerAt(reader, value, "_M_dataplus._M_p");
  const { space, address } = await reader.pointee(start);
  if (address === 0n) throw valueErrors.notConstructed(plainName(value));
  const stored = await reader.member(value, "_M_string_length");
  if (stored || reader.isDry) return textView(reader, value, start, stored ? await reader.integer(stored) : 1n);
  // The old ABI keeps the length, the capacity and a count of owners before the characters.
  const { size } = start.type;
  return textView(
    reader,
    value,
    start,
    bitsOfBytes(await reader.memory.read({ space, address: address - BigInt(3 * size) }, size)),
  );
}

async function span(value: Value<RecordType>, reader: Reader): Promise<View> {
  const extent = parametersOf(value)[1] ?? "";
  const length = DYNAMIC_EXTENT.test(extent)
    ? await integerAt(reader, value, "_M_extent._M_extent_value")
    : BigInt(parseInt(extent));
  return countedFrom(reader, value, await pointerAt(reader, value, "_M_ptr"), length);
}

/** `viewOf` shows the container inside. */
export function stdAdaptors(viewOf: (value: Value, reader: Reader) => Promise<View | undefined>): Provider[] {
  const view: Provider["view"] = async (value, reader) => {
    const name = plainName(value);
    const elements = name.startsWith("std::") && (await viewOf(await reader.path(value, "c"), reader))?.elements;
    if (!elements) return undefined;
    // A stack's top is its last element, and a heap's its first.
    const top = elements.length > 0 ? await elements.at(name === "std::stack" ? elements.length - 1 : 0) : undefined;
    return { ...counted(name, elements), methods: { top: () => top } };
  };
  return [{ template: /^(stack|queue|priority_queue)$/, member: "c", view }];
}

export const stdSequences: Provider[] = [
  { template: /^vector$/, member: "_M_impl", view: vector },
  { template: /^deque$/, member: "_M_impl", view: deque },
  { template: /^basic_string$/, member: "_M_dataplus", view: string },
  { template: /^span$/, member: "_M_ptr", view: span },
  {
    template: /^array$/,
    member: "_M_elems",
    view: async (value, reader) => ({
      elements: elementsOf(reader, await memberOfKind(reader, value, "_M_elems", "array")),
    }),
  },
  {
    template: /^basic_string_view$/,
    member: "_M_str",
    view: async (value, reader) =>
      textView(reader, value, await pointerAt(reader, value, "_M_str"), await integerAt(reader, value, "_M_len")),
  },
  {
    template: /^initializer_list$/,
    member: "_M_array",
    view: async (value, reader) =>
      countedFrom(reader, value, await pointerAt(reader, value, "_M_array"), await integerAt(reader, value, "_M_len")),
  },
];
