/** What Linux says of a process on the debugger's machine. */
import { constants } from "node:os";
import type { Site } from "./site";

/** A line of the process's status file; nothing when there is no such process. */
export async function statusOf(site: Site, pid: number, field: string): Promise<string | undefined> {
  const status = await site.read(`/proc/${pid}/status`).catch(() => "");
  return new RegExp(`^${field}:\\s*(.*)$`, "m").exec(status.toString())?.[1];
}

export async function hasPendingSignal(site: Site, pid: number, signal: NodeJS.Signals): Promise<boolean> {
  const pending = BigInt(`0x${(await statusOf(site, pid, "ShdPnd")) ?? 0}`);
  return ((pending >> BigInt(constants.signals[signal] - 1)) & 1n) === 1n;
}
