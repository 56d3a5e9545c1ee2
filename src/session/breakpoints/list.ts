import { EventEmitter } from "node:events";
import type { CodeTarget, DataTarget } from "../../gdb/breakpoints";
import type { Type } from "../values/types/type";

/** Device memory, for which the debugger has no watchpoints. */
export interface DeviceTarget {
  kind: "device";
  expression: string;
  address: bigint;
  size: number;
  access: DataTarget["access"];
  /** A function, since types refer to each other and a target is compared as JSON. */
  type: () => Type;
  /** The process that `address` is of. */
  run: string;
  /** For another run: the first launch that it is to see, and where it lies in which allocation. */
  since: number;
  allocation?: { serial: bigint; size: bigint; offset: bigint };
  /** The host frame that it was set in, counted from the outermost. A condition may use its names. */
  setIn?: { thread: number; callers: number; function?: string };
}

export interface BreakpointSpec {
  target: CodeTarget | DataTarget | DeviceTarget;
  condition?: string;
  hitCondition?: string;
  logMessage?: string;
  /** Ours, for one run; the client never hears of it. */
  internal?: boolean;
}

export type BreakpointStatus =
  | { state: "bound"; line?: number; path?: string }
  | { state: "pending" | "failed"; message: string };

export interface Breakpoint {
  readonly id: number;
  readonly spec: BreakpointSpec;
  status: BreakpointStatus;
  /** A caveat for a breakpoint that binds all the same. */
  note?: string;
  /** Where it is tested, and in what code it stops. */
  copyNote?: string;
}

const NOT_STARTED: BreakpointStatus = { state: "pending", message: "Pending: the debugger has not started." };

function identity(part: unknown): string {
  return JSON.stringify(part, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value || undefined));
}

/** The breakpoints that the user wants, in groups that the client replaces whole. It outlives a restart. */
export class BreakpointList extends EventEmitter<{
  changed: [Breakpoint];
  added: [Breakpoint];
  removed: [Breakpoint];
}> {
  private readonly groups = new Map<string, Breakpoint[]>();
  private readonly announced = new WeakSet<Breakpoint>();
  private readonly explained = new Set<Breakpoint>();
  private nextId = 1;

  get all(): Breakpoint[] {
    return [...this.groups.values()].flat();
  }

  membersOf(group: string): Breakpoint[] {
    return this.groups.get(group) ?? [];
  }

  /** An unchanged breakpoint stays the same object, so it keeps its hits; an edited one keeps its id. */
  replace(group: string, specs: BreakpointSpec[]): Breakpoint[] {
    const before = new Map((this.groups.get(group) ?? []).map((each) => [identity(each.spec.target), each]));
    const breakpoints = specs.map((spec) => {
      const existing = before.get(identity(spec.target));
      before.delete(identity(spec.target));
      if (existing && identity(existing.spec) === identity(spec)) return existing;
      return { id: existing?.id ?? this.nextId++, spec, status: NOT_STARTED };
    });
    this.groups.set(group, breakpoints);
    return breakpoints;
  }

  /** Marks a breakpoint as known to the client, which is told of its changes from then on. */
  announce(breakpoint: Breakpoint): Breakpoint {
    this.announced.add(breakpoint);
    return breakpoint;
  }

  /** Takes in a breakpoint that a console command made. */
  adopt(group: string, spec: BreakpointSpec, status: BreakpointStatus): Breakpoint {
    const breakpoint = { id: this.nextId++, spec, status };
    this.groups.set(group, [...(this.groups.get(group) ?? []), breakpoint]);
    this.emit("added", this.announce(breakpoint));
    return breakpoint;
  }

  /** Drops a breakpoint that a console command deleted. */
  drop(breakpoint: Breakpoint): void {
    for (const [group, members] of this.groups) {
      this.groups.set(
        group,
        members.filter((member) => member !== breakpoint),
      );
    }
    this.emit("removed", breakpoint);
  }

  /** Says why a breakpoint will not be hit. The reason stays until the breakpoint binds, or is explained anew. */
  explain(breakpoint: Breakpoint, message: string): void {
    this.explained.delete(breakpoint);
    this.setStatus(breakpoint, { state: "failed", message });
    this.explained.add(breakpoint);
  }

  annotate(breakpoint: Breakpoint, note: string, kind: "note" | "copyNote" = "note"): void {
    breakpoint[kind] = note;
    if (this.announced.has(breakpoint)) this.emit("changed", breakpoint);
  }

  /** For a new run, in which the program may have been rebuilt. */
  forgetExplanations(): void {
    this.explained.clear();
    for (const breakpoint of this.all) breakpoint.note = breakpoint.copyNote = undefined;
  }

  setStatus(breakpoint: Breakpoint, status: BreakpointStatus): void {
    if (status.state === "bound") this.explained.delete(breakpoint);
    else if (this.explained.has(breakpoint)) return;
    if (identity(breakpoint.status) === identity(status)) return;
    breakpoint.status = status;
    if (this.announced.has(breakpoint)) this.emit("changed", breakpoint);
  }
}

export const fileGroup = (path: string): string => `file ${path}`;
