import type { DataTarget } from "../../gdb/breakpoints";
import type { ElementType } from "../../protocol/elements";
import type { Expression } from "./syntax/tree";
import type { Type } from "./types/type";
import type { MemoryPlace, Variable } from "./variable";

export type HostWatchable = Omit<DataTarget, "kind" | "access">;
export type Watchable = HostWatchable | { onDevice: bigint; type: Type };

/** A value for comparing with other threads'. */
export interface Reading {
  text: string;
  /** Where the text leaves something out: equal for equal values. `null` for one that is too large to compare. */
  digest?: string | null;
}

/** What the array viewer needs to know of a pointer, array, container or tensor. */
export interface ArrayShape {
  place: MemoryPlace;
  /** Of one number, where it is of a kind that the viewer reads. */
  elementType?: ElementType;
  elementName: string;
  /** Absent for a pointer. */
  shape?: number[];
  /** In numbers from `place`. Absent where they lie one after another, row by row. */
  offsetOf?: (coordinates: number[]) => number;
}

/** Reads values in one frame, in that frame's language. It lives for one job. All text is the user's. */
export interface Language {
  /** Whether it has assigned or called. */
  readonly hasChangedProgram: boolean;
  evaluate(expression: string): Promise<Variable>;
  /** As shown, without a label. It fails for a value that is absent. */
  read(expression: string): Promise<Reading>;
  /** With its elements, up to `WHOLE_LIMITS`. */
  copy(expression: string): Promise<string>;
  holds(condition: string): Promise<boolean>;
  assign(target: string, text: string): Promise<void>;
  /** `what` names the number in an error. */
  count(what: string, expression: string): Promise<number>;
  /** Fails if the frame lacks a name that the expression has. Nothing is read. */
  checkNames(expression: string): Promise<void>;
  /** Whether the debugger gives this part of a condition the value that we do, in every thread. */
  isPlain(term: Expression): Promise<boolean>;
  /** Arguments first, then variables from the innermost block outwards. */
  locals(): Promise<Variable[]>;
  /** Where a pointer points, or where an array is. */
  placeOf(expression: string): Promise<MemoryPlace>;
  shapeOf(expression: string): Promise<ArrayShape>;
  watchable(expression: string): Promise<Watchable>;
}
