/**
 * assert, printf and malloc run driver code whose frames cuda-gdb hides. It does not restore the registers that this
 * code has used, and shows whatever they hold now as the callers' variables.
 */
import { listFrames, type Frame } from "../../gdb/frames";
import type { Commands } from "../../gdb/commands";
import { isGpu } from "../scheduler";
import type { Context } from "../stop";

const DRIVER_CALL = /^(__assert_?fail|vprintf|malloc|free|__cuda_syscall\w*|cnp\w+)$/;

/** The driver function that a thread with this innermost frame is in, if any. */
export function driverCallIn(innermost: Frame | undefined): string | undefined {
  return innermost?.line === undefined ? DRIVER_CALL.exec(innermost?.function ?? "")?.[0] : undefined;
}

/** Call it inside a job that has the context selected. */
export async function driverCallAbove(gdb: Commands, { owner, frame }: Context): Promise<string | undefined> {
  return isGpu(owner) && frame > 0 ? driverCallIn((await listFrames(gdb, 0, 1))[0]) : undefined;
}
