/** Sorts the dumps of a job's ranks into those that are alike, and puts the ones that differ first. */
import { basename } from "node:path";
import type { CodePlace, Diagnosis } from "../protocol/diagnosis";
import { describePlace } from "./summary";

export interface Reading<Report> {
  path: string;
  /** When it was written, in milliseconds. */
  time: number;
  /** Absent if no kernel was on the GPU. */
  report?: Report;
}

export interface DumpGroup<Report> {
  kind: "fault" | "barrier" | "running" | "idle";
  /** What they have in common. */
  title: string;
  /** Earliest first. */
  dumps: string[];
  /** These two are the first dump's. */
  time: string;
  report?: Report;
}

type Comparable = Diagnosis & { locations: { kernelName: string }[] };
type Likeness = Pick<DumpGroup<unknown>, "kind" | "title">;

const distinct = (texts: string[]): string => [...new Set(texts)].sort().join(", ");

/** Where running threads happen to stand, and which thread is at fault, differ by chance. */
function likenessOf(report: Comparable | undefined): Likeness {
  if (!report) return { kind: "idle", title: "No kernel was on the GPU" };
  const { fault, barriers, locations } = report;
  const kernels = fault?.kernelName ?? distinct(locations.map(({ kernelName }) => kernelName));
  const at = (place: CodePlace | undefined): string => (place ? ` at ${describePlace(place)}` : "");
  if (fault) return { kind: "fault", title: `${fault.name}${at(fault.place)}, kernel ${kernels}` };
  if (barriers.length === 0) return { kind: "running", title: `Running ${kernels}` };
  const places = distinct(barriers.map(({ place }) => describePlace(place)));
  return { kind: "barrier", title: `Waiting at the barrier at ${places}, kernel ${kernels}` };
}

const byName = new Intl.Collator("en", { numeric: true });

/** It keeps one report for each group, however many dumps there are. */
export class DumpGroups<Report extends Comparable> {
  private readonly groups = new Map<string, Likeness & { first: Reading<Report>; all: Reading<never>[] }>();

  add(reading: Reading<Report>): void {
    const likeness = likenessOf(reading.report);
    const group = this.groups.get(likeness.title) ?? { ...likeness, first: reading, all: [] };
    this.groups.set(likeness.title, group);
    group.all.push({ path: reading.path, time: reading.time });
    if (byTime(reading, group.first) < 0) group.first = reading;
  }

  /** The largest group is last. Before it come the faults, earliest first, and then the others, rarest first. */
  inOrder(): DumpGroup<Report>[] {
    const groups = [...this.groups.values()].sort((a, b) => a.all.length - b.all.length || byTime(a.first, b.first));
    const crowd = groups.at(-1)?.all.length === groups.at(-2)?.all.length ? [] : groups.splice(-1);
    const faults = groups.filter(({ kind }) => kind === "fault").sort((a, b) => byTime(a.first, b.first));
    return [...faults, ...groups.filter(({ kind }) => kind !== "fault"), ...crowd].map(
      ({ first, all, ...likeness }) => ({
        ...likeness,
        dumps: all.sort(byTime).map(({ path }) => path),
        time: new Date(first.time).toISOString(),
        report: first.report,
      }),
    );
  }
}

function byTime(a: Reading<unknown>, b: Reading<unknown>): number {
  return a.time - b.time || byName.compare(basename(a.path), basename(b.path)) || byName.compare(a.path, b.path);
}
