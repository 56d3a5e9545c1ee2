import type { AddressSpace } from "../../protocol/messages";
import { encode } from "./scalars";
import type { ScalarType, Type } from "./types/type";

/** A generic address is any that a plain pointer holds: on the host it may be the GPU's, and on the GPU in any space. */
export interface Address {
  space: AddressSpace;
  address: bigint;
}

/** A register, a variable that the compiler has scattered, or a result: only the debugger can get at it. */
export interface DebuggerPlace {
  kind: "debugger";
  expression: string;
  /** cuda-gdb's word for where it lives, or `result`. */
  storage?: string;
}

export type Place = ({ kind: "memory"; field?: { offset: number; width: number } } & Address) | DebuggerPlace;

export interface Value<Of extends Type = Type> {
  type: Of;
  /** An expression that the debugger gives the same type. See `TypeReader`. */
  witness: string;
  /** Absent for a scalar that was computed. */
  place?: Place;
  /** The data of a computed scalar. */
  bits?: bigint;
  /** What the debugger has just printed for it, which saves asking. */
  printed?: string;
  /** The debugger would read another variable's register for it. */
  isCorrected?: boolean;
  /** The width of a bit-field, which decides what it is promoted to. */
  bitWidth?: number;
}

export function hasKind<Kind extends Type["kind"]>(value: Value, kind: Kind): value is Value<Type & { kind: Kind }> {
  return value.type.kind === kind;
}

export function computed<Of extends ScalarType>(type: Of, value: number | bigint, witness = "0"): Value<Of> {
  return { type, witness, bits: encode(type, value) };
}

/** The same memory, or a part of it further on, as another type. */
export function reinterpreted<Of extends Type>(value: Value, type: Of, offset = 0): Value<Of> | undefined {
  const { place, witness } = value;
  if (place?.kind !== "memory") return undefined;
  return { type, witness, place: { kind: "memory", space: place.space, address: place.address + BigInt(offset) } };
}
