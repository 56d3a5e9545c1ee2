/** The rows of Where Is Everyone. A barrier lets a warp run on a little before it holds it, and is still one row. */
import type { ThreadRun } from "../../gdb/cuda";
import { fromLinear, type GpuThread } from "../../protocol/coordinates";
import type { ThreadLocation } from "../../protocol/messages";
import type { Stop } from "../stop";
import { findWaits, sharesOf, type Share } from "./barriers";
import { kernelById } from "./residency";

export interface Crowd {
  location: ThreadLocation;
  /** Enough of its threads to name the first few. */
  shares: Share[];
}

const lineKey = ({ kernel, path, line }: { kernel: number; path?: string; line?: number }): string =>
  `${kernel} ${line} ${path}`;

async function firstThreadOf(stop: Stop, { run, block, first }: Share): Promise<GpuThread> {
  const { device, kernel, blockDim } = await kernelById(stop, run.kernel);
  return { device, kernel, block, thread: fromLinear(first, blockDim) };
}

function byPlace({ location: a }: Crowd, { location: b }: Crowd): number {
  return a.kernel - b.kernel || (a.path ?? "").localeCompare(b.path ?? "") || (a.line ?? 0) - (b.line ?? 0);
}

/** Threads by line, with those that wait at a barrier on the barrier's line. */
export async function crowdsOf(
  stop: Stop,
  groups: (Omit<ThreadLocation, "waiting"> & { runs: ThreadRun[] })[],
): Promise<Crowd[]> {
  const waits = await findWaits(
    stop,
    groups.flatMap(({ runs }) => runs),
  );
  const shareKey = ({ run, block, first }: Share): string => `${run.kernel} ${block.join()} ${first}`;
  const barriers = new Map(waits.flatMap(({ barrier, waiting }) => waiting.map((share) => [shareKey(share), barrier])));
  const crowds = new Map<string, Crowd>();
  const moved: { from: ThreadLocation; share: Share; path?: string; line: number }[] = [];
  for (const { runs, ...group } of groups) {
    const { blockDim } = await kernelById(stop, group.kernel);
    const crowd: Crowd = { location: { ...group, waiting: 0 }, shares: [] };
    for (const share of runs.flatMap((run) => sharesOf(run, blockDim))) {
      const barrier = barriers.get(shareKey(share));
      if (
        barrier?.line !== undefined &&
        lineKey({ ...group, path: barrier.path, line: barrier.line }) !== lineKey(group)
      ) {
        moved.push({ from: crowd.location, share, path: barrier.path, line: barrier.line });
        crowd.location.threads -= share.count;
      } else {
        crowd.shares.push(share);
        if (barrier) crowd.location.waiting += share.count;
      }
    }
    const [stays] = crowd.shares;
    if (stays && crowd.location.threads < group.threads)
      crowd.location.representative = await firstThreadOf(stop, stays);
    if (crowd.location.threads > 0) crowds.set(lineKey(group), crowd);
  }
  for (const { from, share, path, line } of moved) {
    const key = lineKey({ ...from, path, line });
    const crowd = crowds.get(key) ?? {
      location: { ...from, path, line, threads: 0, waiting: 0, representative: await firstThreadOf(stop, share) },
      shares: [],
    };
    crowds.set(key, crowd);
    crowd.shares.push(share);
    crowd.location.threads += share.count;
    crowd.location.waiting += share.count;
  }
  return [...crowds.values()].sort(byPlace);
}
