/** The types that are known by their names alone. */
import { bareName } from "../../../gdb/typeNames";
import type { FloatFormat, FloatType, IntegerType, Type } from "./type";

/** What differs between the platforms that a program may be built for. */
export interface Platform {
  longSize: number;
  pointerSize: number;
  charIsSigned: boolean;
}

const INTEGER_NAMES: Record<number, string> = { 1: "char", 2: "short", 4: "int", 8: "long", 16: "__int128" };

export function integerType(size: number, isSigned: boolean): IntegerType {
  return { kind: "integer", name: `${isSigned ? "" : "unsigned "}${INTEGER_NAMES[size]}`, size, isSigned };
}

const float = (name: string, format: FloatFormat, size: number): FloatType => ({ kind: "float", name, format, size });

export const INT = integerType(4, true);
export const LONG = integerType(8, true);
export const SIZE = integerType(8, false);
export const BOOL: IntegerType = { kind: "integer", name: "bool", size: 1, isSigned: false, shows: "boolean" };
export const VOID: Type = { kind: "void", name: "void", size: 1 };
export const FLOATS = {
  double: float("double", "double", 8),
  float: float("float", "float", 4),
  half: float("__half", "half", 2),
  bf16: float("__nv_bfloat16", "bf16", 2),
  fp8_e4m3: float("__nv_fp8_e4m3", "fp8_e4m3", 1),
  fp8_e5m2: float("__nv_fp8_e5m2", "fp8_e5m2", 1),
} satisfies Record<FloatFormat, FloatType>;

const FIXED = new Map<string, Type>([
  ...[BOOL, VOID, ...Object.values(FLOATS)].map((type) => [type.name, type] as const),
  ["_Bool", BOOL],
  ["_Float16", FLOATS.half],
  ["__bf16", FLOATS.bf16],
  ["char8_t", { ...integerType(1, false), shows: "text" }],
  ["char16_t", { ...integerType(2, false), shows: "text" }],
  ["char32_t", { ...integerType(4, false), shows: "text" }],
]);

function integerNamed(name: string, { longSize, charIsSigned }: Platform): IntegerType | undefined {
  if (!/^(?:(?:(?:un)?signed|char|short|int|long|__int128)\b\s*)+$/.test(name)) return undefined;
  const isSigned = !name.includes("unsigned");
  if (name === "char") return { ...integerType(1, charIsSigned), shows: "text" };
  if (name.includes("char")) return { ...integerType(1, isSigned), shows: "character" };
  const longs = name.split("long").length - 1;
  const size = name.includes("128") ? 16 : name.includes("short") ? 2 : ([4, longSize][longs] ?? 8);
  return integerType(size, isSigned);
}

export function builtinType(base: string, platform: Platform): Type | undefined {
  const name = bareName(base);
  // Only Windows has a short long, and it has a short wchar_t too.
  const wide = name === "wchar_t" ? integerType(platform.longSize === platform.pointerSize ? 4 : 2, true) : undefined;
  const type = FIXED.get(name) ?? (wide ? { ...wide, shows: "text" as const } : integerNamed(name, platform));
  return type && { ...type, name: base };
}

/** Numba's basic types. In C++ these names are typedefs, and may mean anything. */
export function numbaType(name: string): Type | undefined {
  const [, prefix, bits] = /^(u?int|i)(8|16|32|64)$/.exec(name) ?? [];
  if (bits) return { ...integerType(Number(bits) / 8, prefix === "int"), name };
  return /^float(32|64)$/.test(name) ? { ...FLOATS[name === "float32" ? "float" : "double"], name } : undefined;
}

/** For casts. A module describes only the typedefs that it uses, and people type these anywhere. */
export function commonTypedef(base: string): Type | undefined {
  const name = bareName(base).replace(/^(cuda::)?std::/, "");
  const [, unsigned, bits] = /^(u?)int(8|16|32|64)_t$/.exec(name) ?? [];
  if (bits) return { ...integerType(Number(bits) / 8, !unsigned), name: base };
  if (/^(size_t|uintptr_t|ptrdiff_t|intptr_t)$/.test(name))
    return { ...integerType(8, /^[pi]/.test(name)), name: base };
  return name === "half" || name === "nv_bfloat16" ? { ...FLOATS[name === "half" ? name : "bf16"], name } : undefined;
}
