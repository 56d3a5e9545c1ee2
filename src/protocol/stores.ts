/** Stops on a store: data breakpoints on device memory, and the first NaN or infinity. */
import type { Dim3 } from "./coordinates";

export const FORMAT_BITS = { float: 32, double: 64, half: 16, bf16: 16 } as const;
export type FloatFormat = keyof typeof FORMAT_BITS;
export const FORMAT_NAMES = { float: "float", double: "double", half: "half", bf16: "bfloat16" };
const MANTISSA_BITS = { float: 23, double: 52, half: 10, bf16: 7 };

/** These are also the names of their exception filters. */
export const NON_FINITE = ["nan", "inf"] as const;
export type NonFinite = (typeof NON_FINITE)[number];

export const MAX_WATCHES = 8;
export const MAX_WATCHED_BYTES = 16 << 20;

/** A NaN's bits, without the sign, are larger. */
export function infinityBits(format: FloatFormat): bigint {
  return (1n << BigInt(FORMAT_BITS[format] - 1)) - (1n << BigInt(MANTISSA_BITS[format]));
}

export function nonFiniteKind(format: FloatFormat, bits: bigint): NonFinite | undefined {
  const [magnitude, infinity] = [BigInt.asUintN(FORMAT_BITS[format] - 1, bits), infinityBits(format)];
  return magnitude > infinity ? "nan" : magnitude === infinity ? "inf" : undefined;
}

/** With its article, as in "stored a NaN". */
export function nonFiniteName(format: FloatFormat, bits: bigint): string {
  if (nonFiniteKind(format, bits) === "nan") return "a NaN";
  return bits >> BigInt(FORMAT_BITS[format] - 1) ? "minus infinity" : "infinity";
}

/** `p,256` is subscripted as `p`. */
export function operandOf(expression: string): string {
  const base = expression.replace(/(,([^,()[\]<>]|\([^()]*\)|\[[^\]]*\]|(?<=-)>)+)+$/, "").trim();
  return /^[\w:]([\w.:[\]]|->)*$/.test(base) ? base : `(${base})`;
}

export function subscripted(expression: string, at: number[]): string {
  return `${operandOf(expression)}[${at.join("][")}]`;
}

/** A store that is passed over. It is known by its code, which an edit above it leaves the same. */
export interface IgnoredStore {
  kind: NonFinite;
  kernel: string;
  /** Absent for a kernel without lines, all of which is then meant. */
  path?: string;
  code?: string;
}

/** Its body is `{ ignored: IgnoredStore[] }`, the whole list. */
export const IGNORED_EVENT = "cuda/ignoredStores";

/** Sent at the exit, with a `message`, if a filter was on and some kernels ran without its checks. */
export const UNCHECKED_EVENT = "cuda/uncheckedKernels";

/** Sent with the stop. */
export const STORE_EVENT = "cuda/store";

export interface StoreEvent {
  kind: NonFinite | "change";
  text: string;
  launch?: number;
  /** Where a new run would show more: in a -G copy, or at the store itself. */
  rerun?: { path: string; line: number; block: Dim3; thread: Dim3 } | "restart";
}

/** One store of one thread, as Find First NaN names it for a second run. */
export interface FoundStore {
  launch: number;
  block: Dim3;
  thread: Dim3;
  /** Both are mangled. The function is the kernel, or one that it calls. */
  kernel: string;
  function: string;
  /** The instruction's place in the function, and its bytes in hex. */
  offset: number;
  code: string;
  /** The register that holds the value's exponent, and for a 16-bit value whether that is its upper half. */
  register: number;
  isHigh: boolean;
  format: FloatFormat;
  kind: NonFinite;
}
