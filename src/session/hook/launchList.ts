/** The recent launches, as the user sees them. */
import { launchNumberErrors } from "../../errors/copies";
import { formatAddress } from "../../protocol/hex";
import type { LaunchesResult, LaunchInfo } from "../../protocol/launches";
import { kernelsAt } from "../grid/residency";
import type { Stop } from "../stop";
import { launchOfKernel } from "./launchNumbers";
import { callSiteOf } from "./launchStack";
import { kernelName, recentLaunches, type LaunchRecord } from "./records";

const [DEFAULT_STREAM, PER_THREAD_STREAM] = [1n, 2n];

function streamName(stream: bigint): string {
  return stream === DEFAULT_STREAM
    ? "default"
    : stream % 256n === PER_THREAD_STREAM
      ? "per-thread"
      : formatAddress(stream);
}

/** The host may be a thousand launches ahead, so the list also has those on the GPU and the ones just before them. */
export async function listLaunches(stop: Stop, most: number): Promise<LaunchesResult> {
  const unavailable = stop.target.hook.whyAbsent;
  if (unavailable) return { launches: [], total: 0, unavailable: launchNumberErrors.notCounted(unavailable).message };
  const records = await recentLaunches(stop);
  const onGpu = await Promise.all((await kernelsAt(stop)).map((kernel) => launchOfKernel(stop, kernel)));
  const running = onGpu.flatMap((record) => record?.launch ?? []);
  const total = records.at(-1)?.launch ?? 0;
  const isListed = ({ launch }: LaunchRecord): boolean =>
    launch > total - most || running.some((each) => launch <= each && launch > each - most / running.length);
  const launches: LaunchInfo[] = [];
  for (const record of records.filter(isListed)) {
    const { launch, kernelLaunch, grid, block, stream, progress } = record;
    const kernel = await kernelName(stop, record);
    const waiting = onGpu.includes(undefined) ? "unknown" : "queued";
    launches.push({
      ...{ launch, kernel, kernelLaunch: kernelLaunch || undefined, grid, block, stream: streamName(stream) },
      state: running.includes(launch) ? "running" : progress === "unfinished" ? waiting : progress,
      callSite: await callSiteOf(stop, record),
    });
  }
  return { launches, total };
}
