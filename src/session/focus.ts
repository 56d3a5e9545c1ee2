import { ignoreRefusal } from "../errors/debugging";
import { ignoreUserError } from "../errors/userError";
import { focusErrors } from "../errors/focus";
import type { GpuThread } from "../protocol/coordinates";
import type { Focus } from "../protocol/messages";
import { kernelOf, kernelsAt, locate } from "./grid/residency";
import { resolveFocus } from "./grid/resolveFocus";
import { launchOfKernel } from "./hook/launchNumbers";
import { isGpu, type Owner } from "./scheduler";
import type { Stop } from "./stop";

/** The GPU thread that the user is looking at. Reads never move it. */
export class FocusTracker {
  private current: Promise<GpuThread | undefined> = Promise.resolve(undefined);

  /** At a host stop the focus stays where it was, or goes to any kernel that is on the GPU. */
  reset(stop: Stop, stopped: Owner): void {
    this.current = isGpu(stopped) ? Promise.resolve(stopped) : this.carriedTo(stop);
  }

  carriedTo(stop: Stop): Promise<GpuThread | undefined> {
    return this.current.then((last) => carryOver(stop, last));
  }

  get(): Promise<GpuThread | undefined> {
    return this.current;
  }

  async require(): Promise<GpuThread> {
    const thread = await this.current;
    if (!thread) throw focusErrors.noKernel();
    return thread;
  }

  /** Requests that arrive meanwhile wait for the outcome; a refusal leaves the focus as it was. */
  change(choose: (current: GpuThread) => Promise<GpuThread>): Promise<GpuThread> {
    const before = this.current;
    const after = this.require().then(choose);
    this.current = after.catch(() => before);
    return after;
  }
}

async function carryOver(stop: Stop, last: GpuThread | undefined): Promise<GpuThread | undefined> {
  const kernels = (await kernelsAt(stop).catch(ignoreUserError)) ?? [];
  // A kernel that is queued but has no block on the GPU yet cannot be focused.
  for (const { kernel } of [...kernels.filter((each) => each.kernel === last?.kernel), ...kernels]) {
    const thread = await resolveFocus(stop, { kernel }, last).catch(ignoreUserError);
    if (thread) return thread;
  }
  return undefined;
}

export async function describeFocus(stop: Stop, thread: GpuThread): Promise<Omit<Focus, "threadId">> {
  const [located, kernel] = await Promise.all([locate(stop, thread), kernelOf(stop, thread)]);
  const { launch } = (await launchOfKernel(stop, kernel).catch(ignoreRefusal)) ?? {};
  return {
    ...located,
    kernelName: kernel.name,
    gridDim: kernel.gridDim,
    ...(kernel.isGridSizeUnknown && { isGridSizeUnknown: true }),
    blockDim: kernel.blockDim,
    ...(launch && { launch }),
  };
}
