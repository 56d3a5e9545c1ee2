import { basename } from "node:path";
import type { Kernel } from "../../gdb/cuda";
import { volume, type GpuThread } from "../../protocol/coordinates";
import type { StopReport } from "../client";
import { frameOf } from "../stack";
import type { Stop } from "../stop";
import { threadGroups, threadGroupsInBlock } from "./locations";
import { kernelsForLabels } from "./residency";

const MAX_REPRESENTATIVES = 8;
/** Grids up to this many threads are surveyed in a few milliseconds. */
const SMALL_GRID = 4096;

export interface Representative {
  thread: GpuThread;
  label: string;
}

/** Whether every thread is listed at a stop. Until the kernels are known, only its reason can tell. */
export function isSurveyed({ reason }: Pick<StopReport, "reason">, kernels: Kernel[]): boolean {
  const launched = kernels.reduce((sum, { gridDim, blockDim }) => sum + volume(gridDim) * volume(blockDim), 0);
  return (launched > 0 && launched <= SMALL_GRID) || reason === "pause" || reason === "exception";
}

/**
 * One thread for each place where the focused thread is not, rarest place first. Surveying a full GPU would double
 * the time of a step, so while stepping through a large grid only the focused block is looked at.
 */
export async function representatives(stop: Stop, report: StopReport, focus: GpuThread): Promise<Representative[]> {
  const everywhere = isSurveyed(report, await kernelsForLabels(stop));
  const groups = await (everywhere ? threadGroups(stop) : threadGroupsInBlock(stop, focus));
  if (groups.length < 2) return [];
  const here = await frameOf({ stop, owner: focus, frame: 0 });
  return groups
    .filter(({ kernel, path, line }) => kernel !== focus.kernel || path !== here.path || line !== here.line)
    .sort((a, b) => a.threads - b.threads)
    .slice(0, MAX_REPRESENTATIVES)
    .map(({ representative, threads, path, line }) => ({
      thread: representative,
      label: `${threads}${everywhere ? "" : " in this block"} at ${path ? `${basename(path)}:${line}` : "code without source"}`,
    }));
}
