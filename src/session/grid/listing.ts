/** The levels of the GPU view, each read only when it is asked for. */
import type { Kernel } from "../../gdb/cuda";
import { fromLinear, volume, WARP_SIZE, warpIndex, type Dim3 } from "../../protocol/coordinates";
import type { GpuListing, KernelInfo, LaneInfo, WarpInfo } from "../../protocol/messages";
import type { Stop } from "../stop";
import { placeOfThread, runsInBlock } from "./locations";
import { anyThreadOf, devicesAt, kernelById, kernelsAt, laneState, locate, residentBlocks, warpsOf } from "./residency";

async function describeKernel(stop: Stop, listed: Kernel): Promise<KernelInfo> {
  const { device, kernel, name, gridDim, isGridSizeUnknown, blockDim } = listed;
  const blocks = await residentBlocks(stop, listed);
  // Only a focus tells the cluster size.
  const thread = await anyThreadOf(stop, listed);
  const clusterDim = thread && (await locate(stop, thread)).clusterDim;
  return { device, kernel, name, gridDim, isGridSizeUnknown, blockDim, clusterDim, residentBlocks: blocks.length };
}

export async function listGpu(stop: Stop): Promise<GpuListing> {
  const [devices, kernels] = await Promise.all([devicesAt(stop), kernelsAt(stop)]);
  return { devices, kernels: await Promise.all(kernels.map((kernel) => describeKernel(stop, kernel))) };
}

export async function listBlockWarps(stop: Stop, id: number, block: Dim3): Promise<WarpInfo[]> {
  const kernel = await kernelById(stop, id);
  const [warps, runs] = await Promise.all([warpsOf(stop, kernel, block), runsInBlock(stop, { kernel: id, block })]);
  return warps.map(({ slot, activeMask, divergentMask, firstActive }) => ({
    ...{ index: warpIndex(firstActive, kernel), warp: slot, activeMask, divergentMask, thread: firstActive },
    ...placeOfThread(firstActive, kernel, runs),
  }));
}

/** Nothing for a block that is not resident: its threads have not all exited, they may be yet to come. */
export async function listWarpLanes(stop: Stop, id: number, block: Dim3, index: number): Promise<LaneInfo[]> {
  const kernel = await kernelById(stop, id);
  const [warps, runs] = await Promise.all([warpsOf(stop, kernel, block), runsInBlock(stop, { kernel: id, block })]);
  const length = warps.length === 0 ? 0 : Math.min(WARP_SIZE, volume(kernel.blockDim) - index * WARP_SIZE);
  return Array.from({ length }, (_, lane) => {
    const thread = fromLinear(index * WARP_SIZE + lane, kernel.blockDim);
    const state = laneState(thread, kernel, warps);
    return { lane, thread, state, ...(state !== "exited" && placeOfThread(thread, kernel, runs)) };
  });
}
