import { basename } from "node:path";
import { formatDim, lanesIn, volume, WARP_SIZE, type Dim3 } from "../protocol/coordinates";
import type { KernelInfo, LaneInfo, Place, ThreadLocation, WarpInfo } from "../protocol/messages";

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string, plural = "s"): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : plural}`;
}

export function joinParts(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** A size without its trailing ones, such as "16×16". */
function formatSize(size: Dim3): string {
  return size.slice(0, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1).join("×");
}

export function formatShape(grid: Dim3, block: Dim3): string {
  return `<<<${formatSize(grid)}, ${formatSize(block)}>>>`;
}

export function formatPlace({ path, line }: Place): string {
  return path && line ? `${basename(path)}:${line}` : "no source";
}

/** A narrow side bar cuts the end of a row off, so the line leads and its file comes last. */
function withPlace({ path, line }: Place, ...parts: (string | false)[]): string {
  return joinParts(path && line ? `line ${line}` : "no source", ...parts, path && basename(path));
}

export function describeKernel(kernel: KernelInfo): string {
  const { gridDim, blockDim, clusterDim, residentBlocks } = kernel;
  if (kernel.isGridSizeUnknown)
    return joinParts(`<<<?, ${formatSize(blockDim)}>>>`, `${counted(residentBlocks, "block")} resident`);
  return joinParts(
    formatShape(gridDim, blockDim),
    clusterDim && `cluster ${formatSize(clusterDim)}`,
    `${formatCount(residentBlocks)} of ${counted(volume(gridDim), "block")} resident`,
  );
}

/** The last warp of a block may be partial. */
export function lanesOfWarp(warp: WarpInfo, blockDim: Dim3): number {
  return Math.min(WARP_SIZE, volume(blockDim) - warp.index * WARP_SIZE);
}

export function describeWarp(warp: WarpInfo, blockDim: Dim3): string {
  const [active, divergent] = [lanesIn(warp.activeMask).length, lanesIn(warp.divergentMask).length];
  const exited = lanesOfWarp(warp, blockDim) - active - divergent;
  const counts = [`${active} active`, divergent > 0 && `${divergent} divergent`, exited > 0 && `${exited} exited`];
  return withPlace(warp, counts.filter(Boolean).join(", "));
}

export function describeLane(lane: LaneInfo): string {
  const parts = [`thread ${formatDim(lane.thread)}`, lane.state !== "active" && lane.state] as const;
  return lane.state === "exited" ? joinParts(...parts) : withPlace(lane, ...parts);
}

export const LANE_ICONS = { active: "circle-filled", divergent: "circle-outline", exited: "dash" } as const;

export function describeCrowd({ threads, waiting }: Pick<ThreadLocation, "threads" | "waiting">): string {
  const crowd = counted(threads, "thread");
  if (waiting === 0) return crowd;
  return waiting === threads ? `${crowd} at a barrier` : `${crowd}, ${formatCount(waiting)} at a barrier`;
}
