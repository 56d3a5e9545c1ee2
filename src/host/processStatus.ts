/** What Linux says of a process on the debugger's machine. */
import { constants } from "node:os";
import type { Site } from "./site";

/** A line of the process's status file; nothing when there is no such process. */
export async function statusOf(site: Site, pid: number, field: string): Promise<string | undefined> {
  const status = await site.read(`/proc/${pid}/status`).catch(() => "");
  return new RegExp(`^${field}:\\s*(.*)$`, "m").exec(status.toString())?.[1];
}

function includes(mask: string | undefined, signal: NodeJS.Signals): boolean {
  return ((BigInt(`0x${mask ?? 0}`) >> BigInt(constants.signals[signal] - 1)) & 1n) === 1n;
}

export async function hasPendingSignal(site: Site, pid: number, signal: NodeJS.Signals): Promise<boolean> {
  return includes(await statusOf(site, pid, "ShdPnd"), signal);
}

/** Whether a debugger holds the main thread, and that does not block the signal. Only then is its mask the true one. */
export async function isHeldAndTakes(site: Site, pid: number, signal: NodeJS.Signals): Promise<boolean> {
  const [state, blocked] = await Promise.all([statusOf(site, pid, "State"), statusOf(site, pid, "SigBlk")]);
  return /^t/i.test(state ?? "") && !includes(blocked, signal);
}
