/** Turns typed or relative coordinates into a live thread. cuda-gdb gives one refusal for every cause; this names it. */
import { focusErrors } from "../../errors/focus";
import { listWarps, type Kernel, type Warp } from "../../gdb/cuda";
import { isNamed } from "../../input/place";
import {
  completeDim,
  formatDim,
  formatRange,
  formatThread,
  fromLinear,
  isWithin,
  laneOf,
  warpIndex,
} from "../../protocol/coordinates";
import { sameDim, toLinear, volume, WARP_SIZE } from "../../protocol/coordinates";
import type { Dim3, FocusSpec, GpuThread } from "../../protocol/coordinates";
import { launchOfKernel } from "../hook/launchNumbers";
import type { Stop } from "../stop";
import { describeKernels, devicesAt, kernelById, kernelsAt, laneState, locate } from "./residency";
import { residentBlocks, threadsOf, warpHolding, warpsOf } from "./residency";

const ORIGIN: Dim3 = [0, 0, 0];

function requireBelow(name: string, index: number | undefined, count: number): void {
  if (index !== undefined && index >= count) throw focusErrors.outOfRange(`${name} ${index}`, `0..${count - 1}`);
}

function requireWithin(name: string, index: Dim3, size: Dim3): void {
  if (!isWithin(index, size)) throw focusErrors.outOfRange(`${name} ${formatDim(index)}`, formatRange(size));
}

async function chooseKernel(stop: Stop, spec: FocusSpec, current: GpuThread | undefined): Promise<Kernel> {
  const kernels = await kernelsAt(stop);
  if (kernels.length === 0) throw focusErrors.noKernel();
  if (spec.device !== undefined) requireBelow("Device", spec.device, (await devicesAt(stop)).length);
  const asked = (["kernel", "grid", "device"] as const).filter((part) => spec[part] !== undefined);
  const launches = await Promise.all(
    kernels.map(async (each) => spec.launch && (await launchOfKernel(stop, each))?.launch),
  );
  const matching = kernels.filter(
    (kernel, at) =>
      asked.every((part) => kernel[part] === spec[part]) && isNamed(kernel, spec.name) && launches[at] === spec.launch,
  );
  const kernel =
    matching.find((candidate) => candidate.kernel === current?.kernel) ??
    matching.find((candidate) => candidate.device === current?.device) ??
    matching[0];
  if (kernel) return kernel;
  const given = ([...asked, "name", "launch"] as const).filter((part) => spec[part] !== undefined);
  const description = given.map((part) => `${part} ${spec[part]}`).join(", ");
  throw focusErrors.unknownKernel(`A kernel with ${description}`, describeKernels(kernels));
}

async function refuseAbsentBlock(stop: Stop, kernel: Kernel, block: Dim3): Promise<never> {
  const resident = await residentBlocks(stop, kernel);
  const [first = ORIGIN, last = ORIGIN] = [resident[0], resident.at(-1)];
  const span = `${resident.length} of ${volume(kernel.gridDim)} blocks are resident, from ${formatDim(first)} to ${formatDim(last)}`;
  const passed = toLinear(block, kernel.gridDim) < toLinear(last, kernel.gridDim);
  throw (passed ? focusErrors.blockPassed : focusErrors.blockNotStarted)(formatDim(block), span);
}

/** A thread that the user named must be live; one that was only carried over gives way to the first that is. */
function chooseThread(kernel: Kernel, warps: [Warp, ...Warp[]], near: Dim3, spec: FocusSpec): GpuThread {
  const { block } = warps[0];
  let thread = completeDim(spec.thread, near);
  if (spec.lane !== undefined && !spec.thread) {
    const firstOfWarp = warpIndex(near, kernel) * WARP_SIZE;
    requireBelow("Lane", spec.lane, Math.min(WARP_SIZE, volume(kernel.blockDim) - firstOfWarp));
    thread = fromLinear(firstOfWarp + spec.lane, kernel.blockDim);
  }
  const named = spec.thread !== undefined || spec.lane !== undefined;
  if (named) requireWithin("Thread", thread, kernel.blockDim);
  if (!isWithin(thread, kernel.blockDim) || laneState(thread, kernel, warps) === "exited") {
    if (named) throw focusErrors.finished(formatThread({ block, thread }));
    thread = (warpHolding(thread, kernel, warps) ?? warps[0]).firstActive;
  }
  return { device: kernel.device, kernel: kernel.kernel, block, thread };
}

async function resolveLogical(stop: Stop, spec: FocusSpec, current: GpuThread | undefined): Promise<GpuThread> {
  const kernel = await chooseKernel(stop, spec, current);
  const kept = (index: Dim3 | undefined, size: Dim3): Dim3 => (index && isWithin(index, size) ? index : ORIGIN);
  const block = completeDim(spec.block, kept(current?.block, kernel.gridDim));
  requireWithin("Block", block, kernel.gridDim);
  let [first, ...others] = await warpsOf(stop, kernel, block);
  if (!first && !spec.block) {
    [first, ...others] = await warpsOf(stop, kernel, (await residentBlocks(stop, kernel))[0] ?? ORIGIN);
  }
  if (!first) return refuseAbsentBlock(stop, kernel, block);
  const near = kept(current?.thread, kernel.blockDim);
  if (spec.warp === undefined || spec.thread) return chooseThread(kernel, [first, ...others], near, spec);
  requireBelow("Warp", spec.warp, Math.ceil(volume(kernel.blockDim) / WARP_SIZE));
  const warp = [first, ...others].find(({ firstActive }) => warpIndex(firstActive, kernel) === spec.warp);
  if (!warp) throw focusErrors.finished(`block ${formatDim(block)} warp ${spec.warp}`);
  return chooseThread(kernel, [warp], sameLaneIn(warp, kernel, laneOf(near, kernel)), spec);
}

/** The status bar and the console write more of a thread than it takes to name it. */
async function requireConsistent(stop: Stop, thread: GpuThread, spec: FocusSpec): Promise<GpuThread> {
  if (!spec.thread || (spec.lane ?? spec.warp ?? spec.sm) === undefined) return thread;
  const [located, kernel] = await Promise.all([locate(stop, thread), kernelById(stop, thread.kernel)]);
  const actual = { ...located, ...(spec.sm === undefined && { warp: warpIndex(thread.thread, kernel) }) };
  const wrong = (["lane", "warp", "sm"] as const).find((part) => (spec[part] ?? actual[part]) !== actual[part]);
  if (wrong) throw focusErrors.contradicts(formatThread(thread), wrong, actual[wrong]);
  return thread;
}

function sameLaneIn(warp: Warp, kernel: Kernel, lane: number): Dim3 {
  return fromLinear(warpIndex(warp.firstActive, kernel) * WARP_SIZE + lane, kernel.blockDim);
}

async function resolveHardware(stop: Stop, spec: FocusSpec, current: GpuThread): Promise<GpuThread> {
  const here = await locate(stop, current);
  const { device } = await chooseKernel(stop, spec, current);
  const limits = (await devicesAt(stop)).find((candidate) => candidate.device === device);
  requireBelow("SM", spec.sm, limits?.sms ?? Infinity);
  requireBelow("Warp", spec.warp, limits?.warpsPerSm ?? Infinity);
  const sm = spec.sm ?? here.sm;
  const warps = await stop.read((gdb) => listWarps(gdb, { device, sm }));
  const warp =
    warps.find(({ slot }) => slot === (spec.warp ?? here.warp)) ?? (spec.warp === undefined ? warps[0] : undefined);
  if (!warp) {
    const slots = warps.map(({ slot }) => slot).join(", ") || "none";
    throw focusErrors.slotNotResident(`sm ${sm} warp ${spec.warp ?? here.warp}`, slots);
  }
  const kernel = await kernelById(stop, warp.kernel);
  return chooseThread(kernel, [warp], sameLaneIn(warp, kernel, here.lane), spec);
}

export async function resolveFocus(stop: Stop, spec: FocusSpec, current: GpuThread | undefined): Promise<GpuThread> {
  const isHardware = (spec.sm ?? spec.warp) !== undefined && !spec.block && !spec.thread;
  if (isHardware && current) return resolveHardware(stop, spec, current);
  return requireConsistent(stop, await resolveLogical(stop, spec, current), spec);
}

export interface FocusMove {
  unit: "lane" | "warp" | "block";
  by: 1 | -1;
}

export async function moveFocus(stop: Stop, { unit, by }: FocusMove, current: GpuThread): Promise<GpuThread> {
  const neighbour = <Item>(items: Item[], isCurrent: (item: Item) => boolean): Item | undefined =>
    items.at((items.findIndex(isCurrent) + by) % items.length);
  const kernel = await kernelById(stop, current.kernel);
  if (unit === "block") {
    const block = neighbour(await residentBlocks(stop, kernel), (index) => sameDim(index, current.block));
    return resolveLogical(stop, { block }, current);
  }
  const warps = await warpsOf(stop, kernel, current.block);
  const here = warpHolding(current.thread, kernel, warps);
  if (!here) return current;
  if (unit === "lane")
    return neighbour(threadsOf(here, kernel), ({ thread }) => sameDim(thread, current.thread)) ?? current;
  const warp = neighbour(warps, (candidate) => candidate === here) ?? here;
  return chooseThread(kernel, [warp], sameLaneIn(warp, kernel, laneOf(current.thread, kernel)), {});
}
