/** Which launch a thread belongs to. The debugger's grid ids also count what the driver launches for itself. */
import { launchNumberErrors } from "../../errors/copies";
import { ignoreRefusal } from "../../errors/debugging";
import type { Kernel } from "../../gdb/cuda";
import { firstArgumentOf } from "../../gdb/launchConstants";
import { splitName } from "../../host/copies/names";
import { formatDim } from "../../protocol/coordinates";
import { isLaunchName, LAUNCH_NAMES } from "../../protocol/launches";
import { kernelById, kernelsAt } from "../grid/residency";
import { isGpu, type Owner } from "../scheduler";
import type { Stop } from "../stop";
import { tokenize } from "../values/syntax/tokens";
import { recentLaunches, streamHeads, type LaunchRecord } from "./records";

const MOST_KNOWN = 256;

const shapeOf = (grid: Kernel["gridDim"], block: Kernel["blockDim"]): string => formatDim(grid) + formatDim(block);

/**
 * Streams take turns, so more launches of one kernel and size may be due than are on the GPU. They seldom share their
 * first pointer.
 */
async function byFirstArgument(stop: Stop, { kernel }: Kernel, due: LaunchRecord[]): Promise<LaunchRecord | undefined> {
  const own = await stop.read((gdb) => firstArgumentOf(gdb, kernel)).catch(ignoreRefusal);
  const isPointer = (word = 0n): boolean => word >= 1n << 40n && word < 1n << 48n;
  if (!isPointer(own) || due.some(({ name }) => name === 0n)) return undefined;
  const possible = due.filter(({ firstArgument }) => firstArgument === own || !isPointer(firstArgument));
  return possible.length === 1 ? possible[0] : undefined;
}

async function findLaunch(stop: Stop, kernel: Kernel): Promise<LaunchRecord | undefined> {
  const [records, kernels] = await Promise.all([recentLaunches(stop), kernelsAt(stop)]);
  const [oldest] = records;
  // What runs may be older than the record.
  if (!oldest || (oldest.launch > 1 && oldest.progress === "unfinished")) return undefined;
  const heads = streamHeads(records);
  const names = await Promise.all(
    heads.map(async ({ name }) => (name ? stop.target.hook.text(stop, name) : undefined)),
  );
  const shape = shapeOf(kernel.gridDim, kernel.blockDim);
  const fitting = heads.filter(({ grid, block }, index) => {
    const name = names[index];
    return name === undefined || (shapeOf(grid, block) === shape && kernel.name.includes(splitName(name).name));
  });
  if (fitting.some(({ progress }) => progress === "unknown")) return undefined;
  const alike = kernels.filter((each) => each.name === kernel.name && shapeOf(each.gridDim, each.blockDim) === shape);
  if (fitting.length === 1 && fitting[0]?.name === 0n) return fitting[0];
  // On one GPU, grid ids rise with the launches.
  const isPaired = fitting.length === alike.length && fitting.every(({ name }) => name !== 0n);
  if (alike.some(({ device, grid }) => device !== kernel.device || grid < 0)) return undefined;
  if (!isPaired) return fitting.length > 1 ? byFirstArgument(stop, kernel, fitting) : undefined;
  return fitting[alike.filter(({ grid }) => grid < kernel.grid).length];
}

export async function launchOfKernel(
  stop: Stop,
  kernel: Kernel,
): Promise<Pick<LaunchRecord, "launch" | "kernelLaunch"> | undefined> {
  if (stop.target.hook.whyAbsent) return undefined;
  const launches = stop.target.hook.launchesOfGrids;
  const key = `${kernel.device} ${kernel.kernel} ${kernel.grid}`;
  const launch = launches.get(key) ?? (await findLaunch(stop, kernel));
  if (launches.size === MOST_KNOWN) launches.clear();
  if (launch) launches.set(key, { launch: launch.launch, kernelLaunch: launch.kernelLaunch });
  return launch;
}

/** The text with numbers for `$launch` and `$kernelLaunch`. For a host thread they are those of the latest launch. */
export async function withLaunchNumbers(text: string, stop: Stop, owner: Owner): Promise<string> {
  const uses = text.includes("$") ? tokenize(text).filter((token) => isLaunchName(token.text)) : [];
  if (uses.length === 0) return text;
  const { whyAbsent } = stop.target.hook;
  if (whyAbsent) throw launchNumberErrors.notCounted(whyAbsent);
  const record = isGpu(owner)
    ? await launchOfKernel(stop, await kernelById(stop, owner.kernel))
    : ((await recentLaunches(stop, 1))[0] ?? { launch: 0, kernelLaunch: 0 });
  return uses.reduceRight((result, { text: name, start }) => {
    const number = isLaunchName(name) ? record?.[LAUNCH_NAMES[name]] : undefined;
    if (number === undefined || (number === 0 && isGpu(owner))) throw launchNumberErrors.unknown(name);
    return `${result.slice(0, start)}${number}${result.slice(start + name.length)}`;
  }, text);
}
