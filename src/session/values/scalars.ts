/** Numbers as the bits that a program holds, and as text. */
import { decodeSmallFloat, SMALL_FLOATS } from "../../protocol/elements";
import type { FloatFormat, FloatType, NumberType, ScalarType } from "./types/type";

export type Radix = 2 | 8 | 10 | 16;

const scratch = new DataView(new ArrayBuffer(8));
const FRACTION_BITS = (format: FloatFormat): number =>
  format === "double" ? 52 : format === "float" ? 23 : SMALL_FLOATS[format].fractionBits;

export function bitsOfBytes(bytes: Buffer): bigint {
  return bytes.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
}

export function bytesOfBits(bits: bigint, size: number): Buffer {
  return Buffer.from(Array.from({ length: size }, (_, index) => Number((bits >> BigInt(8 * index)) & 255n)));
}

export function decodeInteger(type: Exclude<ScalarType, FloatType>, bits: bigint): bigint {
  return type.kind !== "pointer" && type.isSigned ? BigInt.asIntN(type.size * 8, bits) : bits;
}

export function decodeFloat({ format }: FloatType, bits: bigint): number {
  scratch.setBigUint64(0, bits, true);
  if (format === "double") return scratch.getFloat64(0, true);
  return format === "float" ? scratch.getFloat32(0, true) : decodeSmallFloat(Number(bits), format);
}

export function decode(type: ScalarType, bits: bigint): number | bigint {
  return type.kind === "float" ? decodeFloat(type, bits) : decodeInteger(type, bits);
}

/** Rounds to the nearest, ties to even. As in CUDA, the fp8 formats saturate. */
function encodeSmallFloat(value: number, { format, size }: FloatType & { format: keyof typeof SMALL_FLOATS }): bigint {
  const { exponentBits, fractionBits, hasInfinity } = SMALL_FLOATS[format];
  const signBit = 1 << (exponentBits + fractionBits);
  if (Number.isNaN(value)) return BigInt(signBit - 1);
  const infinity = hasInfinity ? signBit - (1 << fractionBits) : signBit - 1;
  const lowest = 2 - 2 ** (exponentBits - 1);
  const magnitude = Math.min(Math.abs(value), Number.MAX_VALUE);
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), lowest);
  const steps = magnitude / 2 ** (exponent - fractionBits);
  const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  const bits = Math.min((exponent - lowest) * 2 ** fractionBits + rounded, size === 1 ? infinity - 1 : infinity);
  return BigInt(bits + (value < 0 || Object.is(value, -0) ? signBit : 0));
}

/** A double on the way would round a long integer twice, so what it drops is kept as one sticky bit. */
function roundableNumber(value: bigint, format: FloatFormat): number {
  const magnitude = value < 0n ? -value : value;
  const excess = BigInt(Math.max(magnitude.toString(2).length - 53, 0));
  if (format === "double" || excess === 0n) return Number(value);
  const kept = (magnitude >> excess) | BigInt((magnitude >> excess) << excess !== magnitude);
  return Number(kept << excess) * (value < 0n ? -1 : 1);
}

/** Converts as C++ does. A float that no integer of the type can hold saturates, as on the GPU. */
export function encode(type: ScalarType, value: number | bigint): bigint {
  if (type.kind === "float") {
    const { format } = type;
    const number = typeof value === "bigint" ? roundableNumber(value, format) : value;
    if (format !== "double" && format !== "float") return encodeSmallFloat(number, { ...type, format });
    scratch.setBigUint64(0, 0n);
    scratch[format === "double" ? "setFloat64" : "setFloat32"](0, Number.isNaN(number) ? NaN : number, true);
    return scratch.getBigUint64(0, true);
  }
  const width = type.size * 8;
  if (type.kind === "integer" && type.shows === "boolean") return BigInt(value !== 0 && value !== 0n);
  if (typeof value === "bigint") return BigInt.asUintN(width, value);
  const isSigned = type.kind !== "pointer" && type.isSigned;
  const limit = 1n << BigInt(width - Number(isSigned));
  const whole = Number.isNaN(value) ? 0n : BigInt(Math.trunc(Math.max(Math.min(value, 2 ** 128), -(2 ** 128))));
  const least = isSigned ? -limit : 0n;
  return BigInt.asUintN(width, whole < least ? least : whole >= limit ? limit - 1n : whole);
}

/** As C's `%g`, with the digits that tell any two values apart. */
function formatFloat(type: FloatType, bits: bigint): string {
  const value = decodeFloat(type, bits);
  const sign = bits >> BigInt(type.size * 8 - 1) ? "-" : "";
  if (Number.isNaN(value)) return `${sign}nan(0x${BigInt.asUintN(FRACTION_BITS(type.format), bits).toString(16)})`;
  if (!Number.isFinite(value)) return `${sign}inf`;
  const digits = type.format === "double" ? 17 : 9;
  const [mantissa = "", power] = Math.abs(value)
    .toExponential(digits - 1)
    .split("e");
  const exponent = Number(power);
  const trimmed = (text: string): string => (text.includes(".") ? text.replace(/\.?0*$/, "") : text);
  if (exponent >= -4 && exponent < digits) return sign + trimmed(Math.abs(value).toFixed(digits - 1 - exponent));
  return `${sign}${trimmed(mantissa)}e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

const ESCAPES = new Map(Object.entries({ 7: "a", 8: "b", 9: "t", 10: "n", 11: "v", 12: "f", 13: "r", 92: "\\" }));

/** A character as it stands between quotes. `isByte`: above ASCII it is no character by itself. */
export function escapeCharacter(code: number, quote: string, isByte: boolean): string {
  const escape = ESCAPES.get(String(code)) ?? (code === quote.charCodeAt(0) ? quote : undefined);
  if (escape) return `\\${escape}`;
  const isUnprintable = code < 32 || (code > 126 && (isByte || code < 160)) || code > 0x10ffff;
  return isUnprintable ? `\\${code.toString(8).padStart(3, "0")}` : String.fromCodePoint(code);
}

export function formatBits(bits: bigint, radix: Radix): string {
  return { 2: "0b", 8: "0", 10: "", 16: "0x" }[radix] + bits.toString(radix);
}

/** Without a radix, each type is shown in its own way. Floats are decimal in any. */
export function formatNumber(type: NumberType, bits: bigint, radix?: Radix): string {
  if (type.kind === "float") return formatFloat(type, bits);
  if (radix !== undefined && radix !== 10) return formatBits(bits, radix);
  const value = decodeInteger(type, bits);
  if (radix !== undefined || type.kind === "enum" || !type.shows) return String(value);
  if (type.shows === "boolean") return bits > 1n ? String(bits) : String(bits === 1n);
  return `${value} '${escapeCharacter(Number(bits), "'", type.size === 1)}'`;
}

/** The bits behind what the debugger printed for a scalar, in whatever radix the user has set it to. */
export function parsePrinted(type: ScalarType, text: string): bigint | undefined {
  if (type.kind === "float") {
    const [, minus, payload] = /^(-?)nan\((0x[\da-f]+)\)$/.exec(text) ?? [];
    if (payload) {
      const fraction = BigInt(FRACTION_BITS(type.format));
      const exponent = (1n << BigInt(type.size * 8 - 1)) - (1n << fraction);
      return (BigInt(minus === "-") << BigInt(type.size * 8 - 1)) | exponent | BigInt(payload);
    }
    return /^-?(inf|[\d.]+(e[-+]?\d+)?)$/.test(text)
      ? encode(type, Number(text.replace("inf", "Infinity")))
      : undefined;
  }
  if (text === "true" || text === "false") return BigInt(text === "true");
  const enumerator = type.kind === "enum" ? type.enumerators.get(text) : undefined;
  if (enumerator !== undefined) return encode(type, enumerator);
  const [, minus, digits] = /^(?:\(.*?\) )?@?(-?)(0x[\da-f]+|\d+)(?=$|[ :])/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  return BigInt.asUintN(type.size * 8, BigInt(digits.replace(/^0(?=\d)/, "0o")) * (minus ? -1n : 1n));
}
