/** Where every resident thread is, grouped by source line. */
import { listActiveSms, listThreadRuns, type Kernel, type ThreadRun } from "../../gdb/cuda";
import type { Frame } from "../../gdb/frames";
import { frameAt } from "../../gdb/symbols";
import { toLinear, type Dim3, type GpuThread } from "../../protocol/coordinates";
import type { Place, ThreadLocation } from "../../protocol/messages";
import { frameOf } from "../stack";
import type { Stop } from "../stop";
import { sessionFacts } from "../values/knowledge";
import { atCallers } from "./callers";
import { crowdsOf } from "./crowds";
import { kernelOf, kernelsAt, threadsOf, warpHolding, warpsOf } from "./residency";

export type ThreadGroup = Omit<ThreadLocation, "waiting"> & { runs: ThreadRun[] };

/** Other reads get a turn this often. */
const SLICE_MS = 20;

/** Goes SM by SM, because one listing of a divergent GPU holds the debugger for seconds. */
async function runsOnDevice(stop: Stop, device: number): Promise<ThreadRun[]> {
  const sms = await stop.read((gdb) => listActiveSms(gdb, device));
  const listings: ThreadRun[][] = [];
  while (sms.length > 0) {
    await stop.read(async (gdb) => {
      const deadline = performance.now() + SLICE_MS;
      const work = async (): Promise<void> => {
        for (let sm; !stop.isOver && performance.now() < deadline && (sm = sms.shift()) !== undefined;) {
          listings.push(await listThreadRuns(gdb, { device, sm }));
        }
      };
      // Two in flight keep the debugger busy while we parse.
      await Promise.all([work(), work()]);
    });
  }
  return listings.flat();
}

function comesBefore(a: GpuThread, b: GpuThread): boolean {
  const order = ({ block, thread }: GpuThread): number[] => [...block.toReversed(), ...thread.toReversed()];
  const [left, right] = [order(a), order(b)];
  return (left.map((index, at) => index - (right[at] ?? 0)).find((difference) => difference !== 0) ?? 0) < 0;
}

function groupRuns(runs: ThreadRun[], kernels: Kernel[]): ThreadGroup[] {
  const groups = new Map<string, ThreadGroup>();
  for (const run of runs) {
    const { path, line, block, thread } = run;
    const { kernel, name, device } = kernels.find((each) => each.kernel === run.kernel) ?? {
      ...run,
      name: "",
      device: 0,
    };
    const representative = { device, kernel, block, thread };
    const key = `${kernel} ${line} ${path}`;
    const group = groups.get(key) ?? { kernel, kernelName: name, path, line, threads: 0, representative, runs: [] };
    groups.set(key, group);
    group.threads += run.count;
    group.runs.push(run);
    if (comesBefore(representative, group.representative)) group.representative = representative;
  }
  return [...groups.values()].sort(
    (a, b) => a.kernel - b.kernel || (a.path ?? "").localeCompare(b.path ?? "") || (a.line ?? 0) - (b.line ?? 0),
  );
}

export function threadGroups(stop: Stop): Promise<ThreadGroup[]> {
  return stop.once("thread groups", async () => {
    const kernels = await kernelsAt(stop);
    const devices = [...new Set(kernels.map(({ device }) => device))];
    return groupRuns(
      await atCallers(stop, (await Promise.all(devices.map((device) => runsOnDevice(stop, device)))).flat()),
      kernels,
    );
  });
}

export function placeOfThread(thread: Dim3, { blockDim }: Kernel, runs: ThreadRun[]): Place {
  const linear = toLinear(thread, blockDim);
  const run = runs.find(
    (each) => toLinear(each.thread, blockDim) <= linear && linear <= toLinear(each.lastThread, blockDim),
  );
  return { path: run?.path, line: run?.line };
}

export function runsInBlock(stop: Stop, { kernel, block }: Pick<GpuThread, "kernel" | "block">): Promise<ThreadRun[]> {
  return stop.once(`runs ${kernel} ${block.join()}`, () =>
    stop.list((gdb) => listThreadRuns(gdb, { kernel, block })).then((runs) => atCallers(stop, runs)),
  );
}

/** Nothing if a warp has diverged, or its address is an offset, as in older debuggers. */
async function runsOfWholeWarps(stop: Stop, focus: GpuThread, kernel: Kernel): Promise<ThreadRun[] | undefined> {
  const { block } = focus;
  const [warps, here] = await Promise.all([warpsOf(stop, kernel, block), frameOf({ stop, owner: focus, frame: 0 })]);
  const isWhole = warps.every(({ divergentMask }) => divergentMask === 0);
  if (!isWhole || warpHolding(focus.thread, kernel, warps)?.address !== here.address) return undefined;
  const placeOf = (address: bigint): Promise<Frame> =>
    sessionFacts(stop).once(`place ${kernel.kernel} ${address}`, () => stop.list((gdb) => frameAt(gdb, address)));
  return Promise.all(
    warps.map(async (warp) => {
      const { address, firstActive: thread } = warp;
      const { path, line } = address === here.address ? here : await placeOf(address);
      const threads = threadsOf(warp, kernel);
      const last = { lastBlock: block, lastThread: threads.at(-1)?.thread ?? thread };
      return { kernel: kernel.kernel, block, thread, ...last, count: threads.length, address, path, line };
    }),
  );
}

/** Listing a block's threads takes several times as long as listing its warps. */
export async function threadGroupsInBlock(stop: Stop, focus: GpuThread): Promise<ThreadGroup[]> {
  const kernel = await kernelOf(stop, focus);
  return groupRuns((await runsOfWholeWarps(stop, focus, kernel)) ?? (await runsInBlock(stop, focus)), [kernel]);
}

export async function readLocations(stop: Stop): Promise<ThreadLocation[]> {
  return (await crowdsOf(stop, await threadGroups(stop))).map(({ location }) => location);
}
