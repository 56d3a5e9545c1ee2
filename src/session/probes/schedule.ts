/**
 * A breakpoint whose condition rules out a launch by its number is not set while that launch runs. The hook holds the
 * program at the launches where this changes.
 */
import type { Breakpoint } from "../breakpoints/list";
import { launchFilter, type LaunchFilter } from "../breakpoints/coordinateFilter";
import type { Window } from "../hook/hook";
import { WINDOWS } from "../hook/layout";
import type { LaunchRecord } from "../hook/records";

/** How far ahead a condition is tried. The hook holds there, and the search goes on. */
const HORIZON = 1 << 16;
/** Stands for every number that is larger than those in the condition. */
const VERY_LATE = 2 ** 30;
/** When to look again whether an earlier launch has finished. */
const RETRY_LAUNCHES = 32;
/** The others are kept for a capture, a stop at a launch, and data breakpoints from an earlier run. */
const MAX_SCHEDULED = WINDOWS - 3;

export const fromLaunch = (first: number): Window => ({
  first,
  last: Infinity,
  firstOfKernel: 0,
  lastOfKernel: Infinity,
});

type Numbers = Pick<LaunchRecord, "launch" | "kernelLaunch">;

interface Entry {
  filter: LaunchFilter;
  ofKernel: Pick<Window, "firstOfKernel" | "lastOfKernel">;
  isDue: boolean;
  wasDue: boolean;
  /** Absent until the launches so far have been looked at. */
  window?: Window;
}

function rangeOfKernel(filter: LaunchFilter, condition: string): Entry["ofKernel"] {
  const named = (condition.match(/\d+/g) ?? []).flatMap((digits) => [-1, 0, 1].map((by) => Number(digits) + by));
  const tried = [...Array(condition.includes("$kernelLaunch") ? HORIZON : 1).keys(), ...named, VERY_LATE];
  const passing = tried.filter((kernelLaunch) => kernelLaunch >= 0 && filter({ kernelLaunch }));
  const [first, last] = [Math.min(VERY_LATE, ...passing), Math.max(0, ...passing)];
  return { firstOfKernel: first, lastOfKernel: last >= HORIZON - 1 && !named.includes(last + 1) ? Infinity : last };
}

function nextWhere(after: number, holds: (launch: number) => boolean): number {
  let launch = after + 1;
  while (launch < after + HORIZON && !holds(launch)) launch++;
  return launch;
}

export class Schedule {
  private readonly entries = new Map<Breakpoint, Entry | undefined>();

  /** False for a breakpoint that is not to be set now. */
  isDue(breakpoint: Breakpoint): boolean {
    return this.entryOf(breakpoint)?.isDue ?? true;
  }

  /** Those that depend on the launch, and whether one that they allow has come. */
  outcomeOf(breakpoint: Breakpoint): "came" | "never came" | undefined {
    const entry = this.entries.get(breakpoint);
    return entry && (entry.wasDue ? "came" : "never came");
  }

  get windows(): Window[] {
    return [...this.entries.values()].flatMap((entry) => (entry ? (entry.window ?? fromLaunch(0)) : []));
  }

  /** Returns whether any is new, and so waits for `update`. */
  follow(breakpoints: Breakpoint[]): boolean {
    for (const known of this.entries.keys()) if (!breakpoints.includes(known)) this.entries.delete(known);
    return breakpoints.map((each) => this.entryOf(each)).some((entry) => entry && !entry.window);
  }

  /** `records` end with the latest launch, which a host thread's condition is about. */
  update(records: LaunchRecord[]): void {
    const latest: Numbers = records.at(-1) ?? { launch: 0, kernelLaunch: 0 };
    const pending = records.filter(({ progress }) => progress === "unfinished" || progress === "unknown");
    for (const entry of this.entries.values()) {
      if (!entry) continue;
      const { filter, ofKernel } = entry;
      const allowsLatest = filter(latest);
      entry.isDue = allowsLatest || pending.some(filter);
      entry.wasDue ||= entry.isDue && latest.launch > 0;
      const now = latest.launch;
      if (!entry.isDue) entry.window = { ...fromLaunch(nextWhere(now, (launch) => filter({ launch }))), ...ofKernel };
      else if (!allowsLatest) entry.window = fromLaunch(now + RETRY_LAUNCHES);
      else if (ofKernel.lastOfKernel < Infinity) entry.window = fromLaunch(now + 1);
      else entry.window = fromLaunch(nextWhere(now, (launch) => !filter({ launch })));
    }
  }

  private entryOf(breakpoint: Breakpoint): Entry | undefined {
    if (this.entries.has(breakpoint)) return this.entries.get(breakpoint);
    const { condition = "", target } = breakpoint.spec;
    const hasRoom = [...this.entries.values()].filter(Boolean).length < MAX_SCHEDULED;
    const filter = hasRoom && target.kind !== "data" ? launchFilter(condition) : undefined;
    const isDue = filter?.({ launch: 0, kernelLaunch: 0 }) ?? true;
    this.entries.set(
      breakpoint,
      filter && { filter, ofKernel: rangeOfKernel(filter, condition), isDue, wasDue: false },
    );
    return this.entries.get(breakpoint);
  }
}
