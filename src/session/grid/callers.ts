/** A thread inside assert, __trap, printf or malloc has no line, so the views give it its caller's, as the editor does. */
import { ignoreUserError } from "../../errors/userError";
import type { ThreadRun } from "../../gdb/cuda";
import { frameAt } from "../../gdb/symbols";
import { fromLinear, sameDim, toLinear } from "../../protocol/coordinates";
import { isInEndingCall, isUserCode, readStack } from "../stack";
import type { Stop } from "../stop";
import { driverCallIn } from "../values/lostRegisters";
import { kernelById } from "./residency";

/** Each costs an unwinding, since threads at one address may have come from different lines. */
const MOST_THREADS = 256;
/** More mean a build without lines. */
const MOST_ADDRESSES = 4;

async function byThread(stop: Stop, run: ThreadRun): Promise<ThreadRun[]> {
  const { address, block, kernel } = run;
  const code = await stop.once(`code at ${address}`, () => stop.list((gdb) => frameAt(gdb, address)));
  if (!(driverCallIn(code) ?? isInEndingCall(code)) || !sameDim(block, run.lastBlock)) return [run];
  const { blockDim, device } = await kernelById(stop, kernel);
  const first = toLinear(run.thread, blockDim);
  if (toLinear(run.lastThread, blockDim) - first + 1 !== run.count) return [run];
  const singles = Array.from({ length: run.count }, async (_, offset): Promise<ThreadRun> => {
    const owner = { device, kernel, block, thread: fromLinear(first + offset, blockDim) };
    const { path, line } = (await readStack(stop, owner)).frames.find((frame) => isUserCode(stop, owner, frame)) ?? {};
    return { ...run, thread: owner.thread, lastThread: owner.thread, count: 1, path, line };
  });
  return Promise.all(singles);
}

export async function atCallers(stop: Stop, runs: ThreadRun[]): Promise<ThreadRun[]> {
  const placeless = runs.filter(({ path }) => !path);
  const threads = placeless.reduce((sum, { count }) => sum + count, 0);
  if (threads === 0 || threads > MOST_THREADS || new Set(placeless.map(({ address }) => address)).size > MOST_ADDRESSES)
    return runs;
  const placed = runs.map(async (run) =>
    run.path ? run : ((await byThread(stop, run).catch(ignoreUserError)) ?? run),
  );
  return (await Promise.all(placed)).flat();
}
