/** C++ types as data. */
import { parseTypeName, spellType, type Derivation, type TypeName } from "../../../gdb/typeNames";
import type { AddressSpace } from "../../../protocol/messages";

interface Named {
  /** As the program declares it, so a typedef keeps its name. */
  name: string;
  size: number;
}

export interface IntegerType extends Named {
  kind: "integer";
  isSigned: boolean;
  /** `text` is a plain `char` or a wide one, whose arrays are strings. */
  shows?: "boolean" | "character" | "text";
}

export type FloatFormat = "double" | "float" | "half" | "bf16" | "fp8_e4m3" | "fp8_e5m2";

export interface FloatType extends Named {
  kind: "float";
  format: FloatFormat;
}

export interface EnumType extends Named {
  kind: "enum";
  isSigned: boolean;
  /** nvcc mangles the names of all but global, unscoped ones. */
  enumerators: Map<string, bigint>;
}

export interface PointerType extends Named {
  kind: "pointer";
  isReference: boolean;
  /** Where it points, if the type says so. */
  space?: AddressSpace;
  targetName: TypeName;
  /** Read on first use, since types refer to each other. */
  target?: Type;
}

export interface ArrayType extends Named {
  kind: "array";
  element: Type;
  /** 0 when it is not known. */
  length: number;
}

export interface Member {
  /** Empty for an anonymous one. */
  name: string;
  type: Type;
  bitOffset: number;
  bitWidth?: number;
}

export interface Base {
  type: Type;
  isVirtual?: boolean;
  /** Absent where virtual bases make it a question for each object. */
  offset?: number;
  /** On the host. Absent for a base that the debugger cannot be asked for by name. */
  witness?: string;
  /** On the GPU a base is a member, whose name holds the base's mangled type. */
  member?: string;
}

export interface RecordType extends Named {
  kind: "record";
  /** The name behind any typedef. */
  tag: string;
  isUnion: boolean;
  bases: Base[];
  members: Member[];
}

/** An opaque type is one that only the debugger can compute with and print, such as `long double`. */
export interface OtherType extends Named {
  kind: "void" | "function" | "opaque";
}

export type NumberType = IntegerType | FloatType | EnumType;
export type ScalarType = NumberType | PointerType;
export type Type = ScalarType | ArrayType | RecordType | OtherType;

export function isNumber(type: Type): type is NumberType {
  return type.kind === "integer" || type.kind === "float" || type.kind === "enum";
}

export function isScalar(type: Type): type is ScalarType {
  return isNumber(type) || type.kind === "pointer";
}

function derivedName(derivation: Derivation, { name }: Type): string {
  const inner = parseTypeName(name);
  return spellType({ ...inner, derivations: [derivation, ...inner.derivations] });
}

export function pointerTo(target: Type, size: number, space?: AddressSpace): PointerType {
  const name = derivedName({ kind: "pointer", sign: "*", qualifiers: "" }, target);
  return { kind: "pointer", name, size, isReference: false, space, targetName: parseTypeName(target.name), target };
}

export function arrayOf(element: Type, length: number): ArrayType {
  const name = derivedName({ kind: "array", length }, element);
  return { kind: "array", name, size: element.size * length, element, length };
}

const SPACES = new Map<string | undefined, AddressSpace>([
  ...(["global", "shared", "local", "constant", "parameter", "generic"] as const).map((word) => [word, word] as const),
  ["managed_global", "global"],
]);

/** Nothing for `register`, which has no addresses. */
export function asSpace(word: string | undefined): AddressSpace | undefined {
  return SPACES.get(word);
}
