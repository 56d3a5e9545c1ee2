/** The hook's structures. src/hook/protocol.h describes them. */
import { MAX_WATCHES } from "../../protocol/stores";

export const VERSION = 1;
export const [WORD, RECORDS, CALLERS, WINDOWS, MAX_RANGES] = [8, 4096, 11, 16, 1024];

export const EVENTS = [
  "none",
  "forked",
  "held",
  "unit",
  "swapping",
  "unfit",
  "finished",
  "changed",
  "freed",
  "done",
] as const;
export const ORDERS = [
  "none",
  "go",
  "goAndWait",
  "ignoreOrigin",
  "drop",
  "locate",
  "load",
  "loadBeside",
  "share",
  "unshare",
] as const;
export const ASKS = ["none", "optimised", "all"] as const;

export type HookEvent = (typeof EVENTS)[number];
export type Order = (typeof ORDERS)[number];

export const HOOK = [
  ...(["version", "started", "launches", "event", "subject", "result", "unit", "units", "records"] as const),
  ...(["ranges", "rangeCount", "moment", "settled", "seenBytes", "isManaged"] as const),
  ...(["isMuted", "order", "generation", "asks", "credit", "holdsCopies", "windowCount"] as const),
] as const;
export const WINDOW = ["first", "last", "firstOfKernel", "lastOfKernel"] as const;
export const WATCH = ["id", "start", "size"] as const;
/** Their count comes first. */
export const WATCHES_AT = WORD * (HOOK.length + WINDOWS * WINDOW.length);
export const TEXT_AT = WATCHES_AT + WORD * (1 + MAX_WATCHES * WATCH.length);
const TEXT_BYTES = 1024;
export const TAIL_AT = TEXT_AT + TEXT_BYTES;
export const TAIL = ["origins", "python", "stage"] as const;
export const STAGES = ["unclaimed", "welcomed", "dismissed"] as const;
export const PYTHONS = ["none", "known", "unknown"] as const;
export const MOMENTS = ["any time", "after launch", "after copy"] as const;
export const RANGE = ["start", "end", "context", "serial"] as const;

export const UNIT = ["next", "image", "origin", "context", "architecture", "isOptimised", "generation"] as const;

export const RECORD = [
  ...(["launch", "name", "kernelLaunch", "stream", "finished", "failed"] as const),
  ...(["gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "context", "firstArgument"] as const),
] as const;
export const RECORD_BYTES = WORD * (RECORD.length + CALLERS);

export const [FURTHER_CALLERS, PLACES] = [21, 100];
export const ORIGIN = ["launch", "depth", "lastOfPython", "places"] as const;
export const PLACE = ["function", "file", "line"] as const;
export const ORIGIN_BYTES = WORD * (ORIGIN.length + FURTHER_CALLERS);
export const PLACE_BYTES = WORD * PLACE.length;

export type Fields<Names extends readonly string[]> = Record<Names[number], bigint>;

export function fieldsOf<Names extends readonly string[]>(names: Names, bytes: Buffer): Fields<Names> {
  return Object.fromEntries(names.map((name, at) => [name, bytes.readBigUInt64LE(WORD * at)])) as Fields<Names>;
}

export function wordsAt(bytes: Buffer, first: number, count: number): bigint[] {
  return Array.from({ length: count }, (_, index) => bytes.readBigUInt64LE(WORD * (first + index)));
}

export function offsetOf<Name extends string>(names: readonly Name[], name: Name): bigint {
  return BigInt(WORD * names.indexOf(name));
}

export function bytesOfWords(words: (number | bigint)[]): Buffer {
  const values = words.map((word) => (word === Infinity ? 2n ** 64n - 1n : BigInt(word)));
  return Buffer.from(BigUint64Array.from(values).buffer);
}
