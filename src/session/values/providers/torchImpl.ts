/**
 * What a PyTorch tensor points to. A program built against libtorch has no description of `TensorImpl`, so it is read
 * by its known layout, and believed only if its parts agree with each other.
 */
import { ignoreRefusal } from "../../../errors/debugging";
import { parseTypeName } from "../../../gdb/typeNames";
import { evaluate } from "../../../gdb/variables";
import { formatAddress } from "../../../protocol/hex";
import { sessionFacts } from "../knowledge";
import type { Reader } from "../reader";
import { findWitness } from "../types/hostLookup";

/** In 8-byte words. The sizes come later where the slot for the Python object has two. */
const IMPL = { storage: 2, version: 5, sizes: [7, 8], length: 23 };
/** From the sizes on. */
const SIZES = { inline: 5, offset: 11, count: 12, typeAndDevice: 13, keys: 14 };
const STORAGE = { data: 2, device: 5, bytes: 6, length: 7 };
const MAX_RANK = 64n;
/** A tensor has its device's key, Dense and Autocast. Outside inference mode, which counts no versions, it has two of autograd's. */
const PLAIN_KEYS = { inference: 3, usual: 5 };

export interface TensorImpl {
  shape: number[];
  strides: number[];
  /** In elements. */
  offset: number;
  /** The numbers of c10's `ScalarType` and `DeviceType`. */
  dtype: number;
  device: { type: number; index: number };
  keys: bigint;
  isOfInference?: boolean;
  storage?: { data: bigint; bytes: bigint };
}

async function wordsAt({ memory }: Reader, address: bigint, count: number): Promise<bigint[]> {
  const bytes = await memory.read({ space: "host", address }, count * 8).catch(ignoreRefusal);
  return bytes ? Array.from({ length: count }, (_, at) => bytes.readBigInt64LE(at * 8)) : [];
}

/** Such as `c10::TensorImpl` or `at::SparseTensorImpl`. Nothing where there is no such object. */
export async function classOfImpl(reader: Reader, address: bigint): Promise<string | undefined> {
  const [table] = await wordsAt(reader, address, 1);
  const named = table && (await evaluate(reader.gdb, `(void*)${formatAddress(BigInt.asUintN(64, table))}`));
  return /<vtable for (.*Tensor\w*)\+16>/.exec(named || "")?.[1];
}

async function implFrom(reader: Reader, words: bigint[], storage: bigint[]): Promise<TensorImpl | undefined> {
  const [[rank = -1n, outside = 0n], typeAndDevice = 0n] = [words, words[SIZES.typeAndDevice]];
  const device = (typeAndDevice >> 16n) & 0xffffn;
  const hasDevice = ((typeAndDevice >> 32n) & 0xffn) === 1n;
  const storageDevice = (storage[STORAGE.device] ?? device) & 0xffffn;
  if (rank < 0n || rank > MAX_RANK || !hasDevice || storageDevice !== device) return undefined;
  const count = Number(rank);
  const [both, gap] =
    count > SIZES.inline ? [await wordsAt(reader, outside, 2 * count), count] : [words.slice(1), SIZES.inline];
  const [shape, strides, offset = -1n] = [both.slice(0, count), both.slice(gap, gap + count), words[SIZES.offset]];
  const isSound = strides.length === count && [...shape, ...strides, offset].every((each) => each >= 0n);
  if (!isSound || shape.reduce((product, extent) => product * extent, 1n) !== words[SIZES.count]) return undefined;
  const [data, bytes] = [storage[STORAGE.data], storage[STORAGE.bytes]];
  return {
    ...{ shape: shape.map(Number), strides: strides.map(Number), offset: Number(offset) },
    dtype: Number(typeAndDevice & 0xffffn),
    device: { type: Number(device & 0xffn), index: Number(BigInt.asIntN(8, device >> 8n)) },
    keys: words[SIZES.keys] ?? 0n,
    storage: data && bytes ? { data, bytes } : undefined,
  };
}

export async function readImpl(reader: Reader, address: bigint): Promise<TensorImpl | undefined> {
  const words = await wordsAt(reader, address, IMPL.length);
  const storageAt = words[IMPL.storage];
  const storage = storageAt ? await wordsAt(reader, storageAt, STORAGE.length) : [];
  if (storageAt && storage.length === 0) return undefined;
  const fitting = await Promise.all(IMPL.sizes.map((at) => implFrom(reader, words.slice(at), storage)));
  const [only, other] = fitting.filter(Boolean);
  return only && !other ? { ...only, isOfInference: words[IMPL.version] === 0n } : undefined;
}

async function enumerator({ gdb, types }: Reader, enumeration: string, name: string): Promise<bigint | undefined> {
  const typeName = parseTypeName(enumeration);
  const witness = await findWitness(gdb, typeName);
  const type = witness && (await types.read(typeName, witness));
  return type && type.kind === "enum" ? type.enumerators.get(`${enumeration}::${name}`) : undefined;
}

/** Whether its elements are stored with the other sign. The key's number differs between versions, and may be unknown. */
export async function isNegated(reader: Reader, { keys, isOfInference }: TensorImpl): Promise<boolean | undefined> {
  const count = BigInt.asUintN(64, keys).toString(2).replaceAll("0", "").length;
  if (count === PLAIN_KEYS[isOfInference ? "inference" : "usual"]) return false;
  const find = (): Promise<(bigint | undefined)[]> =>
    Promise.all([
      enumerator(reader, "c10::DispatchKey", "Negative"),
      enumerator(reader, "c10::BackendComponent", "EndOfBackendKeys"),
    ]);
  const [key, backends] =
    (await sessionFacts(reader.context.stop).once("torch's keys", find).catch(ignoreRefusal)) ?? [];
  return key && backends ? ((keys >> (key + backends - 1n)) & 1n) === 1n : undefined;
}
