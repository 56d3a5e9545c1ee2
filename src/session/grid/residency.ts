/** What is on the GPU at a stop: kernels, their resident blocks, and those blocks' warps and lanes. */
import { focusErrors } from "../../errors/focus";
import { ignoreUserError } from "../../errors/userError";
import type { Commands } from "../../gdb/commands";
import {
  clusterSize,
  listBlockRuns,
  listDevices,
  listKernels,
  listWarps,
  queryFocus,
  switchFocus,
} from "../../gdb/cuda";
import type { CudaFocus, Kernel, Warp } from "../../gdb/cuda";
import { hiddenGridSize, leastGridSize } from "../../gdb/launchConstants";
import {
  focusText,
  formatDim,
  fromLinear,
  laneOf,
  lanesIn,
  sameThread,
  toLinear,
  volume,
  WARP_SIZE,
  warpIndex,
} from "../../protocol/coordinates";
import type { Dim3, GpuThread } from "../../protocol/coordinates";
import type { DeviceInfo, LaneState } from "../../protocol/messages";
import type { Stop } from "../stop";
import { sessionFacts } from "../values/knowledge";

async function withTrueGrid(stop: Stop, kernel: Kernel): Promise<Kernel> {
  if (volume(kernel.gridDim) > 1) return kernel;
  const find = async (gdb: Commands): Promise<Dim3 | undefined> => {
    const isFocused = (await queryFocus(gdb))?.kernel === kernel.kernel;
    // One that has no block on the GPU yet is asked again at the next stop.
    if (!isFocused && (await switchFocus(gdb, `kernel ${kernel.kernel}`)).focus?.kernel !== kernel.kernel)
      throw focusErrors.noKernel();
    return (await hiddenGridSize(gdb))?.size;
  };
  const size = await sessionFacts(stop)
    .once(`grid size ${kernel.kernel}`, () => stop.read(find))
    .catch(ignoreUserError);
  if (size || stop.target.live) return { ...kernel, gridDim: size ?? kernel.gridDim };
  // Only the constant banks hold the size, and a dump may lack them.
  const least = await stop.read((gdb) => leastGridSize(gdb, kernel.kernel));
  return least ? { ...kernel, gridDim: least, isGridSizeUnknown: true } : kernel;
}

export function kernelsAt(stop: Stop): Promise<Kernel[]> {
  const { knowsCuda, usesCuda } = stop.target;
  const list = async (): Promise<Kernel[]> =>
    Promise.all((await stop.list(listKernels)).map((kernel) => withTrueGrid(stop, kernel)));
  return knowsCuda && usesCuda ? stop.once("kernels", list) : Promise.resolve([]);
}

/** After a step these may be the last stop's. A kernel's name and sizes never change, but others may have come or gone. */
export function kernelsForLabels(stop: Stop): Promise<Kernel[]> {
  return stop.once("kernels for labels", () => kernelsAt(stop));
}

export function assumeKernels(stop: Stop, kernels: Kernel[]): void {
  void stop.once("kernels for labels", () => Promise.resolve(kernels));
}

/** For a thread that is known to be live. */
export async function kernelOf(stop: Stop, { kernel: id }: GpuThread): Promise<Kernel> {
  return (await kernelsForLabels(stop)).find(({ kernel }) => kernel === id) ?? kernelById(stop, id);
}

export function devicesAt(stop: Stop): Promise<DeviceInfo[]> {
  const { knowsCuda, usesCuda } = stop.target;
  return knowsCuda && usesCuda ? stop.once("devices", () => stop.read(listDevices)) : Promise.resolve([]);
}

export function describeKernels(kernels: Kernel[]): string {
  return (
    kernels.map(({ kernel, name, device }) => `kernel ${kernel} (${name}) on device ${device}`).join(", ") || "none"
  );
}

export async function kernelById(stop: Stop, id: number): Promise<Kernel> {
  const kernels = await kernelsAt(stop);
  const kernel = kernels.find((candidate) => candidate.kernel === id);
  if (!kernel) throw focusErrors.unknownKernel(`Kernel ${id}`, describeKernels(kernels));
  return kernel;
}

/** In grid order. */
export function residentBlocks(stop: Stop, { kernel, gridDim }: Kernel): Promise<Dim3[]> {
  return stop.once(`blocks ${kernel}`, async () =>
    (await stop.read((gdb) => listBlockRuns(gdb, kernel)))
      .flatMap(({ first, count }) => Array.from({ length: count }, (_, offset) => toLinear(first, gridDim) + offset))
      .sort((a, b) => a - b)
      .map((linear) => fromLinear(linear, gridDim)),
  );
}

export function warpsInBlock(stop: Stop, { kernel, block }: Pick<GpuThread, "kernel" | "block">): Promise<Warp[]> {
  return stop.once(`warps ${kernel} ${formatDim(block)}`, () => stop.list((gdb) => listWarps(gdb, { kernel, block })));
}

export function allWarpsOf(stop: Stop, { kernel }: Kernel): Promise<Warp[]> {
  return stop.once(`all warps ${kernel}`, () => stop.read((gdb) => listWarps(gdb, { kernel })));
}

/** The warps of a block that have not finished, in block order. */
export async function warpsOf(stop: Stop, kernel: Kernel, block: Dim3): Promise<Warp[]> {
  const warps = await warpsInBlock(stop, { kernel: kernel.kernel, block });
  return warps.toSorted((a, b) => warpIndex(a.firstActive, kernel) - warpIndex(b.firstActive, kernel));
}

export function warpHolding(thread: Dim3, kernel: Kernel, warps: Warp[]): Warp | undefined {
  return warps.find((warp) => warpIndex(warp.firstActive, kernel) === warpIndex(thread, kernel));
}

export function laneState(thread: Dim3, kernel: Kernel, warps: Warp[]): LaneState {
  const warp = warpHolding(thread, kernel, warps);
  const bit = 1 << laneOf(thread, kernel);
  if (warp && warp.activeMask & bit) return "active";
  return warp && warp.divergentMask & bit ? "divergent" : "exited";
}

/** The threads of a warp in the given lanes; by default all that have not finished. */
export function threadsOf(warp: Warp, kernel: Kernel, mask = warp.activeMask | warp.divergentMask): GpuThread[] {
  const first = warpIndex(warp.firstActive, kernel) * WARP_SIZE;
  return lanesIn(mask).map((lane) => ({
    device: kernel.device,
    kernel: kernel.kernel,
    block: warp.block,
    thread: fromLinear(first + lane, kernel.blockDim),
  }));
}

/** Nothing if the kernel has no block on the GPU. */
export async function anyThreadOf(stop: Stop, kernel: Kernel): Promise<GpuThread | undefined> {
  const [block] = await residentBlocks(stop, kernel);
  const [warp] = block ? await warpsOf(stop, kernel, block) : [];
  return warp && threadsOf(warp, kernel)[0];
}

function hardwareOf(stop: Stop, thread: GpuThread | CudaFocus): Promise<CudaFocus> {
  if ("sm" in thread) return Promise.resolve(thread);
  return stop.once(`locate ${focusText(thread)}`, async () => {
    const { focus } = await stop.read((gdb) => switchFocus(gdb, focusText(thread)));
    if (!focus || !sameThread(focus, thread)) throw focusErrors.notSelected(focusText(thread));
    return focus;
  });
}

export interface Located extends CudaFocus {
  cluster?: Dim3;
  clusterDim?: Dim3;
}

/** Adds a thread's hardware coordinates and cluster. */
export async function locate(stop: Stop, thread: GpuThread): Promise<Located> {
  const [focus, clusterDim] = await Promise.all([
    hardwareOf(stop, thread),
    sessionFacts(stop).once(`cluster size ${thread.kernel}`, () => stop.read(clusterSize, { owner: thread, frame: 0 })),
  ]);
  if (!clusterDim) return focus;
  const along = (axis: 0 | 1 | 2): number => Math.floor(focus.block[axis] / clusterDim[axis]);
  return { ...focus, clusterDim, cluster: [along(0), along(1), along(2)] };
}
