/** A value as the user sees it, in any language. */
import type { GpuThread } from "../../protocol/coordinates";
import type { AddressSpace } from "../../protocol/messages";
import { keepRefusal } from "../../errors/debugging";
import type { Radix } from "./scalars";

/** Shared and local addresses mean nothing without the thread that holds them. */
export interface MemoryPlace {
  address: bigint;
  space: AddressSpace;
  owner?: GpuThread;
}

export interface Page {
  start: number;
  count?: number;
  /** Only the elements, or only the other children. */
  filter?: "indexed" | "named";
}

/** Reads a variable's children, in the context that it came from. */
export type Children = (page: Page, radix?: Radix) => Promise<Variable[]>;

export interface Variable {
  name: string;
  text: string;
  type?: string;
  /** Where the data lives; for a pointer, the data that it points to. */
  space?: string;
  /** Evaluates to this value in its frame. Absent for a shadowed variable, whose name means another. */
  expression?: string;
  children?: Children;
  /** Set when this many of the children are elements, and how many others there then are. */
  length?: number;
  namedChildren?: number;
  memory?: MemoryPlace;
  unreadable?: boolean;
}

export function pageOf<Item>(items: Item[], { start, count, filter }: Page): Item[] {
  return filter === "indexed" ? [] : items.slice(start, count === undefined ? undefined : start + count);
}

/** Children that need no further reading. */
export function fixedChildren(variables: Variable[]): Children {
  return (page) => Promise.resolve(pageOf(variables, page));
}

/** One unreadable member costs one value, not the view. */
export function unreadable(name: string, error: unknown, type?: string): Variable {
  return { name, text: `<${keepRefusal(error).message}>`, type, unreadable: true };
}

/** Arguments first, then variables from the innermost block outwards. `hiders` counts the inner ones of its name. */
export function inShownOrder<Local extends { name: string; isArgument: boolean }>(
  locals: Local[],
): (Local & { label: string; isHidden: boolean })[] {
  const seen = new Map<string, number>();
  const labelled = locals.map((local) => {
    const hiders = seen.get(local.name) ?? 0;
    seen.set(local.name, hiders + 1);
    const label = hiders === 0 ? local.name : `${local.name} (shadowed${hiders > 1 ? ` ${hiders}` : ""})`;
    return { ...local, label, isHidden: hiders > 0 };
  });
  return labelled.sort((a, b) => Number(b.isArgument) - Number(a.isArgument));
}
