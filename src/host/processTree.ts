import { readdirSync, readFileSync } from "node:fs";

export interface RunningProcess {
  pid: number;
  /** The kernel cuts it at 15 characters. */
  name: string;
  parent: number;
  group: number;
}

function readProcess(pid: string | number): RunningProcess[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [, name, state, parent, group] = /^\d+ \((.*)\) (\S) (\d+) (\d+) /s.exec(stat) ?? [];
    if (name === undefined || state === "Z") return [];
    return [{ pid: Number(pid), name, parent: Number(parent), group: Number(group) }];
  } catch {
    return [];
  }
}

export function isRunning(pid: number): boolean {
  return readProcess(pid).length > 0;
}

export function nameOfProcess(pid: number): string {
  return readProcess(pid)[0]?.name ?? "A child";
}

/** Looks up the variables that it was started with. Throws if they cannot be read. */
export function environmentOf(pid: number): (name: string) => string | undefined {
  const entries = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
  return (name) => entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** A process and its parents below `ancestor`. None if it does not descend from that. */
export function lineageBelow(ancestor: number, pid: number): number[] {
  const parent = readProcess(pid)[0]?.parent;
  if (parent === ancestor) return [pid];
  const above = parent ? lineageBelow(ancestor, parent) : [];
  return above.length > 0 ? [pid, ...above] : [];
}

export function descendsFrom(pid: number, ancestor: number): boolean {
  return lineageBelow(ancestor, pid).length > 0;
}

/** A group's processes and all their descendants, some of which may have left the group. */
export function processesUnder(group: number): RunningProcess[] {
  const all = readdirSync("/proc").flatMap((entry) => (/^\d+$/.test(entry) ? readProcess(entry) : []));
  const found = new Set(all.filter((each) => each.group === group));
  // A set's iterator also visits what is added on the way.
  for (const { pid } of found) for (const child of all) if (child.parent === pid) found.add(child);
  return [...found];
}

/** Sends a signal to a process, or with a negative id to a group, that may be gone already. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended, which is no failure.
  }
}
