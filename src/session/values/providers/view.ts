/** What a provider makes of a library's type. Showing, indexing and methods all follow from it. */
import type { Reader } from "../reader";
import type { ArrayType, PointerType, RecordType, ScalarType } from "../types/type";
import type { Value } from "../value";

export interface Elements {
  length: number;
  at(index: number): Promise<Value>;
  /** All of them, where they lie one after another. */
  run?: Value<ArrayType>;
  /** They are pairs, and a subscript is a key. */
  isMap?: boolean;
  hasUniqueKeys?: boolean;
}

export interface Tensor {
  shape: number[];
  /** The first element, from which `offsetOf` counts. */
  start: Value<PointerType>;
  offsetOf(coordinates: number[]): number;
  /** Those of the element that a single index means. Absent where that means a slice. */
  coordinatesOf?(index: number): number[];
}

export interface ShownField {
  name: string;
  value: Value;
  /** What follows the object in an expression for it. */
  suffix: string;
}

/** Gives nothing for arguments that it cannot take. */
export type Method = (indices: number[]) => Value | undefined;

export interface View {
  /** What is shown before the contents, or instead of them if there are none. */
  heading?: string;
  /** The heading says it all. */
  isBare?: boolean;
  /** It can be used as this number or pointer. */
  scalar?: Value<ScalarType>;
  /** Its characters. */
  text?: Value<ArrayType>;
  elements?: Elements;
  tensor?: Tensor;
  fields?: ShownField[];
  /** The one value that it may hold, which `*` gives. */
  content?: { value?: Value };
  methods?: Record<string, Method | undefined>;
}

export interface Provider {
  /** Matches a type's own name, without scope or template arguments. */
  template: RegExp;
  /** A member that tells the library's type from another of that name, since the GPU's types have no scopes. */
  member?: string;
  /** Nothing for a variant that it does not know. */
  view(value: Value<RecordType>, reader: Reader): Promise<View | undefined>;
}
