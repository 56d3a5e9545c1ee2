/** Lanewise's own DAP requests. docs/protocol.md describes them for other clients. */
import * as z from "zod";
import type { Dim3, GpuThread } from "./coordinates";
import type { Diagnosis } from "./diagnosis";
import { ELEMENT_TYPES, type ElementStatistics, type ElementType } from "./elements";
import { expressionText, MAX_MATCHES } from "./limits";

const index = z.number().int().nonnegative();
const dim3 = z.tuple([index, index, index]).readonly();
/** Without a frame, a request reads the innermost frame of the focused thread. */
const frameId = z.number().int().optional();
/** A number, or an expression to evaluate in the frame. */
const extent = z.union([z.number(), expressionText]);

export const customArguments = {
  "cuda/focus": z.object({
    focus: z.string().optional(),
    /** Goes to the next or previous live lane, warp or resident block, and wraps around. */
    move: z.object({ unit: z.enum(["lane", "warp", "block"]), by: z.union([z.literal(1), z.literal(-1)]) }).optional(),
    /** Answers, or refuses, without changing the focus. */
    dryRun: z.boolean().optional(),
    /** Also makes the client select the GPU thread. */
    reveal: z.boolean().optional(),
  }),
  "cuda/kernels": z.object({}),
  "cuda/blocks": z.object({ kernel: index }),
  "cuda/warps": z.object({ kernel: index, block: dim3 }),
  "cuda/lanes": z.object({ kernel: index, block: dim3, index }),
  "cuda/across": z.object({ expression: expressionText, frameId, scope: z.enum(["warp", "block"]).default("warp") }),
  "cuda/find": z.object({
    predicate: expressionText,
    frameId,
    limit: z.number().int().min(1).max(MAX_MATCHES).default(100),
  }),
  "cuda/locations": z.object({}),
  "cuda/array": z.object({
    expression: expressionText,
    frameId,
    /** Outermost first, as in NumPy. An array's own shape is the default. */
    shape: z.array(extent).min(1).max(3).optional(),
    /** Bytes from one row to the next, and from one slice to the next. */
    pitch: extent.optional(),
    slicePitch: extent.optional(),
    elementType: z.enum(ELEMENT_TYPES).optional(),
  }),
  "cuda/runToThread": z.object({ path: z.string(), line: z.number().int().positive(), focus: z.string() }),
  "cuda/diagnosis": z.object({}),
  /** Refuses a path that exists, unless `overwrite` is set. */
  "cuda/saveDump": z.object({ path: z.string().min(1), overwrite: z.boolean().default(false) }),
  /** Says which file on this machine a recorded source path means. */
  "cuda/mapSource": z.object({ recorded: z.string(), local: z.string() }),
};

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
  blockDim: Dim3;
  cluster?: Dim3;
  clusterDim?: Dim3;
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
  blockDim: Dim3;
  clusterDim?: Dim3;
  residentBlocks: number;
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
}

export interface FindResult {
  matches: GpuThread[];
  searched: number;
  /** Threads among the searched in which the predicate could not be evaluated. */
  unreadable: number;
  resident: number;
  ended: "complete" | "limit" | "cancelled";
}

export interface ThreadLocation extends Place {
  kernel: number;
  kernelName: string;
  threads: number;
  /** How many of `threads` wait at a barrier for others of their block. */
  waiting: number;
  representative: GpuThread;
}

/** A generic address may fall in global, shared or local memory; the GPU thread that holds it decides. */
export type AddressSpace = "host" | "global" | "shared" | "local" | "constant" | "parameter" | "generic";

export interface ArrayResult {
  shape: number[];
  elementType: ElementType;
  space: AddressSpace;
  address: string;
  /** Base64 of the elements, row-major and without the padding that a pitch skips. */
  data: string;
  statistics: ElementStatistics;
}

export const MAX_ARRAY_BYTES = 64 * 1024 * 1024;

export interface CustomResults {
  "cuda/focus": Focus;
  "cuda/kernels": { devices: DeviceInfo[]; kernels: KernelInfo[] };
  "cuda/blocks": { blocks: Dim3[] };
  "cuda/warps": { warps: WarpInfo[] };
  "cuda/lanes": { lanes: LaneInfo[] };
  "cuda/across": AcrossResult;
  "cuda/find": FindResult;
  "cuda/locations": { locations: ThreadLocation[] };
  "cuda/array": ArrayResult;
  "cuda/runToThread": Record<string, never>;
  "cuda/diagnosis": Diagnosis;
  "cuda/saveDump": { path: string; bytes: number };
  "cuda/mapSource": Record<string, never>;
}

export type CustomCommand = keyof CustomResults;
export type CustomRequest<Command extends CustomCommand> = z.input<(typeof customArguments)[Command]>;
export type CustomArguments<Command extends CustomCommand> = z.output<(typeof customArguments)[Command]>;
