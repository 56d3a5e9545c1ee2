/** CuTe's layouts. A layout's type has its static integers; the others are stored, in the order of the type's name. */
import { parseTemplate } from "../../../gdb/typeNames";

/** `value` is absent for what is no plain integer, or was not recorded. */
export type IntTuple = { text: string; value?: number } | IntTuple[];

export interface Layout {
  /** As CuTe prints it. */
  text: string;
  /** Absent if some of it is unknown. */
  mapping?: {
    /** The size of each outermost mode. */
    shape: number[];
    offsetOf(coordinates: number[]): number;
  };
}

const integerIn = (argument = ""): number => parseInt(argument.replace(/^\(.*\)/, ""));
const STORED = /^((un)?signed|char|short|int|long|\s)+$|^u?int\d+_t$|^size_t$/;

/** Takes the integers that it needs from the front of `stored`. */
export function intTupleOf(name: string, stored: bigint[]): IntTuple {
  const { template, parameters } = parseTemplate(name);
  if (/^(tuple|Shape|Stride|Coord|Step|Tile|ArithmeticTuple)$/.test(template))
    return parameters.map((each) => intTupleOf(each, stored));
  if (template === "ScaledBasis") {
    const [scale = "", ...axes] = parameters;
    return { text: [print(intTupleOf(scale, stored)), ...axes.map(integerIn).reverse()].join("@") };
  }
  const fixed = /^(C|Int)$/.test(template)
    ? integerIn(parameters[0])
    : Number(/^_(m?\d+)$/.exec(template)?.[1]?.replace("m", "-"));
  if (!Number.isNaN(fixed)) return { text: `_${fixed}`, value: fixed };
  const value = STORED.test(template) ? stored.shift() : undefined;
  return value === undefined
    ? { text: template === "Underscore" ? "_" : "?" }
    : { text: String(value), value: Number(value) };
}

export function print(tuple: IntTuple): string {
  return Array.isArray(tuple) ? `(${tuple.map(print).join()})` : tuple.text;
}

function flatten(tuple: IntTuple | undefined): number[] {
  return Array.isArray(tuple) ? tuple.flatMap(flatten) : [tuple?.value ?? NaN];
}

/** `Swizzle<BITS, BASE, SHIFT>` XORs one group of an offset's bits into another. */
export function swizzleOf(name: string): { text: string; apply(offset: bigint): bigint } | undefined {
  const { template, parameters } = parseTemplate(name);
  const numbers = parameters.map(integerIn);
  if (template !== "Swizzle" || numbers.some(Number.isNaN)) return undefined;
  const [bits = 0n, base = 0n, shift = bits] = numbers.map(BigInt);
  const mask = ((1n << bits) - 1n) << (base + (shift > 0n ? shift : 0n));
  return { text: `Sw<${bits},${base},${shift}>`, apply: (offset) => offset ^ ((offset & mask) >> shift) };
}

function plainLayout(shape: IntTuple, stride: IntTuple): Layout {
  const text = `${print(shape)}:${print(stride)}`;
  const [shapes, strides] = Array.isArray(shape) && Array.isArray(stride) ? [shape, stride] : [[shape], [stride]];
  const modes = shapes.map((mode, index) => ({ extents: flatten(mode), steps: flatten(strides[index]) }));
  const isSound = modes.every(
    ({ extents, steps }) =>
      extents.length === steps.length && extents.every((extent) => extent >= 0) && !steps.some(Number.isNaN),
  );
  if (!isSound) return { text };
  // Within a mode the leftmost part varies fastest.
  const offsetOf = (coordinates: number[]): number => {
    let offset = 0;
    for (const [index, { extents, steps }] of modes.entries()) {
      let rest = coordinates[index] ?? 0;
      for (const [part, extent] of extents.entries()) {
        offset += (rest % extent) * (steps[part] ?? 0);
        rest = Math.floor(rest / extent);
      }
    }
    return offset;
  };
  return {
    text,
    mapping: { shape: modes.map(({ extents }) => extents.reduce((size, extent) => size * extent, 1)), offsetOf },
  };
}

export function layoutOf(name: string, stored: bigint[]): Layout {
  const { template, parameters } = parseTemplate(name);
  const [first = "", second = "", third = ""] = parameters;
  if (template === "Layout") return plainLayout(intTupleOf(first, stored), intTupleOf(second, stored));
  if (template !== "ComposedLayout") return { text: "?" };
  const swizzle = swizzleOf(first);
  const outer = swizzle ?? layoutOf(first, stored);
  const flag = /smem_ptr_flag_bits<(\d+)>/.exec(second)?.[1];
  const offset = flag ? { text: `smem_ptr[${flag}b](unset)` } : intTupleOf(second, stored);
  const { text, mapping: inner } = layoutOf(third, stored);
  const [shift = NaN, ...more] = flatten(offset);
  const isKnown = swizzle && inner && !Number.isNaN(shift) && more.length === 0;
  return {
    text: `${outer.text} o ${print(offset)} o ${text}`,
    mapping: isKnown
      ? { shape: inner.shape, offsetOf: (at) => Number(swizzle.apply(BigInt(shift + inner.offsetOf(at)))) }
      : undefined,
  };
}
