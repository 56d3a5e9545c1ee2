/** libstdc++'s containers of linked nodes. A node is some pointers, and then the element. */
import { valueErrors } from "../../../errors/values";
import { parseTypeName } from "../../../gdb/typeNames";
import { evaluateInteger } from "../../../gdb/variables";
import type { Reader } from "../reader";
import { bitsOfBytes } from "../scalars";
import type { RecordType, Type } from "../types/type";
import { findWitness } from "../types/hostLookup";
import type { Value } from "../value";
import { checkedLength, counted, hasMember, integerAt, parametersOf, plainName } from "./parts";
import type { Provider, View } from "./view";

/** Those that keep no count of their nodes are followed this far. */
const MAX_COUNTED = 10_000;
/** A balanced tree that fits in memory is not this deep. */
const MAX_DEPTH = 128;
const [PARENT, LEFT, RIGHT] = [1, 2, 3];

type Link = (node: bigint, index: number) => Promise<bigint>;

interface Chain {
  /** Has the element's type among its template arguments. */
  elementType: string | undefined;
  /** How many pointers come before the element. */
  links: number;
  length: bigint;
  first: bigint;
  next(node: bigint): Promise<bigint>;
}

function linksOf({ memory, types: { platform }, isDry }: Reader): Link {
  return async (node, index) => {
    const size = platform.pointerSize;
    return isDry ? 0n : bitsOfBytes(await memory.read({ space: "host", address: node + BigInt(index * size) }, size));
  };
}

const elementTypes = new WeakMap<RecordType, { type: Type; witness: string; alignment: number }>();

async function chainView(reader: Reader, value: Value<RecordType>, chain: Chain): Promise<View | undefined> {
  if (!chain.elementType || reader.onGpu) return undefined;
  const name = parseTypeName(chain.elementType);
  const witness = elementTypes.get(value.type)?.witness ?? (await findWitness(reader.gdb, name));
  if (!witness) return undefined;
  const { type, alignment } = elementTypes.get(value.type) ?? {
    type: await reader.types.read(name, witness),
    alignment: Number(await evaluateInteger(reader.gdb, `alignof(__typeof__(${witness}))`)) || 1,
  };
  elementTypes.set(value.type, { type, witness, alignment });
  const offset = BigInt(Math.ceil((chain.links * reader.types.platform.pointerSize) / alignment) * alignment);
  const nodes = [Promise.resolve(chain.first)];
  const at = async (index: number): Promise<Value> => {
    while (nodes.length <= index) nodes.push((nodes.at(-1) as Promise<bigint>).then((node) => chain.next(node)));
    return { type, witness, place: { kind: "memory", space: "host", address: ((await nodes[index]) ?? 0n) + offset } };
  };
  const container = plainName(value);
  return counted(container, {
    length: checkedLength(reader, value, chain.length),
    at,
    isMap: container.endsWith("map"),
    hasUniqueKeys: !container.includes("multi"),
  });
}

async function tree(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const [link, inner] = [linksOf(reader), await reader.path(value, "_M_t")];
  const next = async (start: bigint): Promise<bigint> => {
    let node = await link(start, RIGHT);
    const goesDown = node !== 0n;
    if (!goesDown) node = start;
    for (let depth = 0; depth < MAX_DEPTH; depth++) {
      const neighbour = await link(node, goesDown ? LEFT : PARENT);
      if (goesDown && neighbour === 0n) return node;
      if (!goesDown && (await link(neighbour, RIGHT)) !== node) return neighbour;
      node = neighbour;
    }
    throw valueErrors.notConstructed(plainName(value));
  };
  const [length, first] = [
    await integerAt(reader, inner, "_M_impl._M_node_count"),
    await integerAt(reader, inner, "_M_impl._M_header._M_left"),
  ];
  return chainView(reader, value, { elementType: parametersOf(inner)[1], links: 4, length, first, next });
}

async function hashTable(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const [link, inner] = [linksOf(reader), await reader.path(value, "_M_h")];
  const [length, first] = [
    await integerAt(reader, inner, "_M_element_count"),
    await integerAt(reader, inner, "_M_before_begin._M_nxt"),
  ];
  return chainView(reader, value, {
    elementType: parametersOf(inner)[1],
    links: 1,
    length,
    first,
    next: (node) => link(node, 0),
  });
}

async function list(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const isDouble = plainName(value) === "std::list";
  const [link, head] = [linksOf(reader), await reader.path(value, isDouble ? "_M_impl._M_node" : "_M_impl._M_head")];
  const first = await integerAt(reader, head, "_M_next");
  let length = hasMember(head.type, "_M_size") ? await integerAt(reader, head, "_M_size") : undefined;
  if (length === undefined) {
    const end = isDouble ? (await reader.addressIn(head))?.address : 0n;
    length = 0n;
    for (let node = first; node !== end && !reader.isDry; node = await link(node, 0)) {
      if (++length > MAX_COUNTED) throw valueErrors.tooLongToCount(plainName(value), MAX_COUNTED);
    }
  }
  const chain = { elementType: parametersOf(value)[0], links: isDouble ? 2 : 1, length, first };
  return chainView(reader, value, { ...chain, next: (node) => link(node, 0) });
}

export const stdNodes: Provider[] = [
  { template: /^(multi)?(map|set)$/, member: "_M_t", view: tree },
  { template: /^unordered_(multi)?(map|set)$/, member: "_M_h", view: hashTable },
  { template: /^(forward_)?list$/, member: "_M_impl", view: list },
];
