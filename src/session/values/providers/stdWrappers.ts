/** libstdc++'s types that hold one value, or a few. */
import type { Reader } from "../reader";
import { builtinType } from "../types/builtins";
import type { PointerType, RecordType } from "../types/type";
import { hasKind, reinterpreted, type Value } from "../value";
import {
  asScalar,
  complexView,
  indexedLeaves,
  integerAt,
  leavesOf,
  listed,
  optionalView,
  parametersOf,
  plainName,
  pointerAt,
  sizeValue,
} from "./parts";
import type { Provider, View } from "./view";

const TUPLE_LEAF = /^_Head_base$/;

async function ownerView(reader: Reader, heading: string, scalar: Value<PointerType>): Promise<View> {
  if ((await reader.load(scalar)) === 0n) return { heading: "nullptr", scalar, content: {} };
  return { heading, scalar, content: { value: await reader.target(scalar) } };
}

async function uniquePointer(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const [pointer] = await indexedLeaves(reader, value, TUPLE_LEAF);
  return pointer && hasKind(pointer, "pointer") ? ownerView(reader, "std::unique_ptr", pointer) : undefined;
}

async function sharedPointer(value: Value<RecordType>, reader: Reader): Promise<View> {
  const [pointer, counts] = [
    await pointerAt(reader, value, "_M_ptr"),
    await pointerAt(reader, value, "_M_refcount._M_pi"),
  ];
  const uses =
    (await reader.load(counts)) === 0n ? 0n : await integerAt(reader, await reader.target(counts), "_M_use_count");
  const name = plainName(value);
  const methods = { use_count: (): Value => sizeValue(uses) };
  if (uses === 0n && name.endsWith("weak_ptr")) return { heading: `${name}, expired`, content: {}, methods };
  return { ...(await ownerView(reader, `${name} (use count ${uses})`, pointer)), methods };
}

function complex(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const type = builtinType(parametersOf(value)[0] ?? "", reader.types.platform);
  const [real, imag] = type ? [reinterpreted(value, type), reinterpreted(value, type, type.size)] : [];
  return Promise.resolve(real && imag && complexView(real, imag));
}

async function onlyScalar(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const [leaf, other] = plainName(value).startsWith("std::") ? await leavesOf(reader, value) : [];
  const scalar = leaf && !other ? asScalar(leaf) : undefined;
  return scalar && { scalar };
}

export const stdWrappers: Provider[] = [
  { template: /^unique_ptr$/, member: "_M_t", view: uniquePointer },
  { template: /^(shared|weak)_ptr$/, member: "_M_refcount", view: sharedPointer },
  { template: /^complex$/, member: "_M_value", view: complex },
  { template: /^atomic$/, view: onlyScalar },
  {
    template: /^__normal_iterator$/,
    member: "_M_current",
    view: async (value, reader) => ({ scalar: await pointerAt(reader, value, "_M_current") }),
  },
  {
    template: /^optional$/,
    member: "_M_payload",
    view: (value, reader) =>
      optionalView(reader, value, "std", "_M_payload._M_engaged", "_M_payload._M_payload._M_value"),
  },
  {
    template: /^tuple$/,
    member: "_M_head_impl",
    view: async (value, reader) => {
      const leaves = await indexedLeaves(reader, value, TUPLE_LEAF);
      return leaves.filter(Boolean).length === parametersOf(value).length ? { elements: listed(leaves) } : undefined;
    },
  },
];
