/** The element types that the array viewer can read, with their size in bytes. */
export const ELEMENT_SIZES = {
  int8: 1,
  uint8: 1,
  int16: 2,
  uint16: 2,
  int32: 4,
  uint32: 4,
  int64: 8,
  uint64: 8,
  float: 4,
  double: 8,
  half: 2,
  bf16: 2,
  fp8_e4m3: 1,
  fp8_e5m2: 1,
} as const;

export type ElementType = keyof typeof ELEMENT_SIZES;
export const ELEMENT_TYPES = Object.keys(ELEMENT_SIZES) as [ElementType, ...ElementType[]];

export type Elements =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

export const SMALL_FLOATS = {
  half: { exponentBits: 5, fractionBits: 10, hasInfinity: true },
  bf16: { exponentBits: 8, fractionBits: 7, hasInfinity: true },
  fp8_e4m3: { exponentBits: 4, fractionBits: 3, hasInfinity: false },
  fp8_e5m2: { exponentBits: 5, fractionBits: 2, hasInfinity: true },
};

export function decodeSmallFloat(bits: number, format: keyof typeof SMALL_FLOATS): number {
  const { exponentBits, fractionBits, hasInfinity } = SMALL_FLOATS[format];
  const sign = bits >> (exponentBits + fractionBits) ? -1 : 1;
  const topExponent = (1 << exponentBits) - 1;
  const steps = 1 << fractionBits;
  const exponent = (bits >> fractionBits) & topExponent;
  const fraction = bits & (steps - 1);
  if (exponent === topExponent) {
    if (hasInfinity) return fraction === 0 ? sign * Infinity : NaN;
    if (fraction === steps - 1) return NaN;
  }
  const significand = exponent === 0 ? fraction / steps : 1 + fraction / steps;
  return sign * significand * 2 ** (Math.max(exponent, 1) - (topExponent >> 1));
}

function widen(raw: Uint8Array | Uint16Array, format: keyof typeof SMALL_FLOATS): Elements {
  const table = new Float32Array(1 << (8 * raw.BYTES_PER_ELEMENT));
  for (let bits = 0; bits < table.length; bits++) table[bits] = decodeSmallFloat(bits, format);
  const widened = new Float32Array(raw.length);
  for (let index = 0; index < raw.length; index++) widened[index] = table[raw[index] ?? 0] ?? NaN;
  return widened;
}

const DECODERS: Record<ElementType, (buffer: ArrayBuffer) => Elements> = {
  int8: (buffer) => new Int8Array(buffer),
  uint8: (buffer) => new Uint8Array(buffer),
  int16: (buffer) => new Int16Array(buffer),
  uint16: (buffer) => new Uint16Array(buffer),
  int32: (buffer) => new Int32Array(buffer),
  uint32: (buffer) => new Uint32Array(buffer),
  int64: (buffer) => new BigInt64Array(buffer),
  uint64: (buffer) => new BigUint64Array(buffer),
  float: (buffer) => new Float32Array(buffer),
  double: (buffer) => new Float64Array(buffer),
  half: (buffer) => widen(new Uint16Array(buffer), "half"),
  bf16: (buffer) => widen(new Uint16Array(buffer), "bf16"),
  fp8_e4m3: (buffer) => widen(new Uint8Array(buffer), "fp8_e4m3"),
  fp8_e5m2: (buffer) => widen(new Uint8Array(buffer), "fp8_e5m2"),
};

/** Reads little-endian bytes as elements. The small floats widen to 32 bits, which is exact. */
export function decodeElements(bytes: Uint8Array, type: ElementType): Elements {
  const fillsItsBuffer = bytes.byteLength === bytes.buffer.byteLength;
  return DECODERS[type]((fillsItsBuffer ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer);
}

/** The shortest text that reads back as the same element. */
export function formatElement(value: number | bigint, type: ElementType): string {
  if (typeof value === "bigint") return value.toString();
  if (Object.is(value, -0)) return "-0";
  if (type === "double" || type.includes("int") || !Number.isFinite(value)) return String(value);
  for (let digits = 1; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
}

/** Minimum, maximum and mean cover the finite elements, and are absent when there are none. */
export interface ElementStatistics {
  min?: string;
  max?: string;
  mean?: number;
  nans: number;
  infinities: number;
}

function extremesOf(integers: BigInt64Array | BigUint64Array): [min: bigint, max: bigint] {
  let [min = 0n, max = 0n] = [integers[0], integers[0]];
  for (const integer of integers) {
    if (integer < min) min = integer;
    if (integer > max) max = integer;
  }
  return [min, max];
}

export function elementStatistics(elements: Elements, type: ElementType): ElementStatistics {
  const isWide = elements instanceof BigInt64Array || elements instanceof BigUint64Array;
  const values = isWide ? Float64Array.from(elements, Number) : elements;
  let min = Infinity;
  let max = -Infinity;
  let sum = 0;
  let nans = 0;
  let infinities = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    if (Number.isFinite(value)) {
      if (value < min) min = value;
      if (value > max) max = value;
      sum += value;
    } else if (Number.isNaN(value)) nans++;
    else infinities++;
  }
  const finite = values.length - nans - infinities;
  if (finite === 0) return { nans, infinities };
  const [least, greatest] = isWide ? extremesOf(elements) : [min, max];
  return { min: formatElement(least, type), max: formatElement(greatest, type), mean: sum / finite, nans, infinities };
}
