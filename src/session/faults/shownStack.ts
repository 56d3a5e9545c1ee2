import type { Frame } from "../../gdb/frames";
import type { StopReport } from "../client";
import { isGpu, type Owner } from "../scheduler";
import { frameOf, readStack, topFrameOf } from "../stack";
import type { Stop } from "../stop";
import { faultingFrame, isSamePlace } from "./fault";

export interface ShownFrame extends Frame {
  /** Set on the row for a faulting instruction, which the warp has left: where the warp is now, with its variables. */
  variablesFrom?: Frame;
}

/** A page of the stack as the user sees it: at an exception, the line at fault is on top. */
export async function shownStack(
  stop: Stop,
  report: StopReport,
  owner: Owner,
  first = 0,
  count?: number,
): Promise<{ frames: ShownFrame[]; depth: number }> {
  const hidden = await topFrameOf(stop, report, owner);
  const faulting = report.fault && isGpu(owner) ? await faultingFrame(stop, owner) : undefined;
  const now = faulting && (await frameOf({ stop, owner, frame: 0 }));
  if (!faulting || isSamePlace(faulting, now)) {
    const { frames, depth } = await readStack(stop, owner, first + hidden, count);
    return { frames, depth: depth - hidden };
  }
  const frames = [{ ...faulting, variablesFrom: now }, ...(await readStack(stop, owner)).frames];
  return { frames: frames.slice(first, count === undefined ? undefined : first + count), depth: frames.length };
}
