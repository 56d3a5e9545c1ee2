/** The shapes in Lanewise's own DAP requests. docs/protocol.md describes them for other clients. */
import type { Dim3, GpuThread } from "./coordinates";
import type { ElementStatistics, ElementType } from "./elements";

export interface Place {
  path?: string;
  line?: number;
}

export interface Focus extends GpuThread {
  /** The DAP thread that shows the focused GPU thread. */
  threadId: number;
  sm: number;
  /** The hardware slot on the SM; not the warp's index in its block. */
  warp: number;
  lane: number;
  kernelName: string;
  gridDim: Dim3;
  /** A dump lacks the size, and `gridDim` is the least that holds the blocks in it. */
  isGridSizeUnknown?: true;
  blockDim: Dim3;
  cluster?: Dim3;
  clusterDim?: Dim3;
  /** The launch that the thread belongs to, counted from 1. Absent when unknown. */
  launch?: number;
}

export interface DeviceInfo {
  device: number;
  name: string;
  architecture: string;
  sms: number;
  warpsPerSm: number;
}

export interface KernelInfo {
  device: number;
  kernel: number;
  name: string;
  gridDim: Dim3;
  /** A dump lacks the size, and `gridDim` is the least that holds the blocks in it. */
  isGridSizeUnknown?: true;
  blockDim: Dim3;
  clusterDim?: Dim3;
  residentBlocks: number;
}

export interface GpuListing {
  devices: DeviceInfo[];
  kernels: KernelInfo[];
}

/** The place is that of the active lanes. */
export interface WarpInfo extends Place {
  /** Position in the block: this warp holds threads 32 × index and up. */
  index: number;
  /** The hardware slot on the SM. */
  warp: number;
  activeMask: number;
  divergentMask: number;
  /** The first active thread. */
  thread: Dim3;
}

export type LaneState = "active" | "divergent" | "exited";

export interface LaneInfo extends Place {
  lane: number;
  thread: Dim3;
  state: LaneState;
}

/** Exactly one of `value` and `error` is set. */
export interface LaneValue {
  thread: Dim3;
  state: LaneState;
  value?: string;
  /** Where `value` is shortened: equal for equal values, and `null` for one that is too large to compare. */
  digest?: string | null;
  error?: string;
  /** The value when this expression was read at an earlier stop, where it differs. */
  previous?: string;
}

export interface AcrossResult {
  kernel: number;
  block: Dim3;
  blockDim: Dim3;
  /** In thread order, one for every thread of the warp or block. */
  values: LaneValue[];
  /** Such as "uniform 7", "0..31" or "min 2, max 9.5". */
  summary: string;
  /** The function that it was read in, which is a caller if the frame asked for lacks a name. Absent if any would do. */
  frame?: string;
}

export interface FindResult {
  matches: GpuThread[];
  searched: number;
  /** Threads among the searched in which the predicate could not be evaluated. */
  unreadable: number;
  resident: number;
  ended: "complete" | "limit" | "cancelled";
  /** The function that each thread was read in, if one counted. */
  frame?: string;
}

export interface ThreadLocation extends Place {
  kernel: number;
  kernelName: string;
  threads: number;
  /** How many of `threads` wait at a barrier for others of their block. */
  waiting: number;
  representative: GpuThread;
}

/** Threads that follow one another in a block. */
export interface ThreadSpan {
  block: Dim3;
  first: Dim3;
  last: Dim3;
  count: number;
}

/** A generic address may fall in global, shared or local memory; the GPU thread that holds it decides. */
export type AddressSpace = "host" | "global" | "shared" | "local" | "constant" | "parameter" | "generic";

/** Each extent is a number, or an expression to evaluate in the frame. */
export interface ArrayRequest {
  expression: string;
  /** Outermost first, as in NumPy. An array's own shape is the default. */
  shape?: (number | string)[];
  /** Bytes from one row to the next, and from one slice to the next. */
  pitch?: number | string;
  slicePitch?: number | string;
  elementType?: ElementType;
}

export interface ArrayResult {
  shape: number[];
  elementType: ElementType;
  space: AddressSpace;
  address: string;
  /** Set when the frame asked for lacks a name, to the caller that has it. */
  frame?: string;
  /** Base64 of the elements, row-major and without the padding that a pitch skips. */
  data: string;
  statistics: ElementStatistics;
}

export const MAX_ARRAY_BYTES = 64 * 1024 * 1024;
