import { debuggingErrors, ignoreRefusal } from "../errors/debugging";
import { numberOf, textOf, tupleOf, tuplesOf, type MiTuple, type MiValue } from "../mi/records";
import { formatDim, volume, type Dim3, type GpuThread } from "../protocol/coordinates";
import type { DeviceInfo } from "../protocol/messages";
import type { Commands } from "./commands";
import { addressOf, parseFrame, pathOf, withoutArguments, type Frame } from "./frames";
import { evaluate } from "./variables";

export interface CudaFocus extends GpuThread {
  readonly sm: number;
  readonly warp: number;
  readonly lane: number;
}

export interface Kernel {
  device: number;
  kernel: number;
  grid: number;
  name: string;
  gridDim: Dim3;
  /** The true size is unknown, and `gridDim` is the least that holds the blocks on the GPU. */
  isGridSizeUnknown?: true;
  blockDim: Dim3;
}

export interface Warp {
  /** The hardware slot on its SM. */
  slot: number;
  kernel: number;
  block: Dim3;
  firstActive: Dim3;
  activeMask: number;
  divergentMask: number;
  /** Where the active lanes are. */
  address: bigint;
}

/** Threads at one address. With a filter on one block, they are consecutive from `thread` on. */
export interface ThreadRun {
  kernel: number;
  block: Dim3;
  thread: Dim3;
  lastBlock: Dim3;
  lastThread: Dim3;
  count: number;
  address: bigint;
  path?: string;
  line?: number;
}

/** Listings are always filtered: without a filter they depend on the hidden focus. `all` fails in 13.0. */
export type Filter = { kernel: number; block?: Dim3 } | { device: number; sm?: number };

function filterText(filter: Filter): string {
  return Object.entries<number | Dim3 | undefined>(filter)
    .flatMap(([name, value]) =>
      value === undefined ? [] : [name, typeof value === "number" ? value : formatDim(value)],
    )
    .join(" ");
}

function dimOf(value: MiValue | undefined): Dim3 | undefined {
  const match = /^\((\d+),(\d+),(\d+)\)$/.exec(textOf(value) ?? "");
  return match ? [Number(match[1]), Number(match[2]), Number(match[3])] : undefined;
}

/** A guess would show another thread's values under this one's name. */
function required<Parsed>(parsed: Parsed | undefined, value: MiValue | undefined): Parsed {
  if (parsed === undefined) throw debuggingErrors.unreadableCoordinate(textOf(value) ?? "");
  return parsed;
}

const dim = (value: MiValue | undefined): Dim3 => required(dimOf(value), value);
const count = (value: MiValue | undefined): number => required(numberOf(value), value);

export function parseCudaFocus(fields: MiTuple): CudaFocus | undefined {
  const focus = tupleOf(fields.CudaFocus);
  const [block, thread] = [dimOf(focus?.blockIdx), dimOf(focus?.threadIdx)];
  if (!focus || !block || !thread) return undefined;
  return {
    device: count(focus.device),
    kernel: count(focus.kernel),
    block,
    thread,
    sm: count(focus.sm),
    warp: count(focus.warp),
    lane: count(focus.lane),
  };
}

/** Nothing comes back when cuda-gdb refuses; `frame` is missing when the focus was there already. */
export async function switchFocus(gdb: Commands, coordinates: string): Promise<{ focus?: CudaFocus; frame?: Frame }> {
  const reply = await gdb.mi(`-cuda-focus-switch ${coordinates}`).catch(ignoreRefusal);
  const frame = tupleOf(reply?.frame);
  return { focus: reply && parseCudaFocus(reply), frame: frame && parseFrame(frame, gdb.paths) };
}

export async function queryFocus(gdb: Commands): Promise<CudaFocus | undefined> {
  const reply = await gdb.mi("-cuda-focus-query device sm warp lane kernel block thread").catch(ignoreRefusal);
  return reply && parseCudaFocus(reply);
}

/** Nothing for a kernel launched without clusters. A focus tells it only from 13.0 on. */
export async function clusterSize(gdb: Commands): Promise<Dim3 | undefined> {
  const printed = await evaluate(gdb, "clusterDim").catch(ignoreRefusal);
  const size = dimOf(printed?.replace(/^\{x = (\d+), y = (\d+), z = (\d+)\}$/, "($1,$2,$3)"));
  return size && volume(size) > 0 ? size : undefined;
}

/** A table's name depends on version and coalescing, but a reply holds only one. */
async function rows(gdb: Commands, command: string): Promise<MiTuple[]> {
  return Object.values(await gdb.mi(command)).flatMap((table) => tuplesOf(tupleOf(table)?.body));
}

export async function listKernels(gdb: Commands): Promise<Kernel[]> {
  // Before the program has touched CUDA, some versions refuse instead of listing nothing.
  return ((await rows(gdb, "-cuda-info-kernels").catch(ignoreRefusal)) ?? [])
    .map((row) => ({
      device: count(row.device),
      kernel: count(row.kernel),
      // Negative for a kernel that another kernel has launched.
      grid: Number(textOf(row.grid)),
      name: withoutArguments(textOf(row.invocation) ?? ""),
      gridDim: dim(row.gridDim),
      blockDim: dim(row.blockDim),
    }))
    .sort((a, b) => a.kernel - b.kernel);
}

export async function listDevices(gdb: Commands): Promise<DeviceInfo[]> {
  return ((await rows(gdb, "-cuda-info-devices").catch(ignoreRefusal)) ?? []).map((row) => ({
    device: count(row.device),
    name: textOf(row.name) ?? "",
    architecture: textOf(row.sm_type) ?? "",
    sms: count(row.num_sms),
    warpsPerSm: count(row.num_warps),
  }));
}

export async function listActiveSms(gdb: Commands, device: number): Promise<number[]> {
  return (await rows(gdb, `-cuda-info-sms device ${device}`)).map((row) => count(row.sm));
}

/** Runs of consecutive resident blocks. */
export async function listBlockRuns(
  gdb: Commands,
  kernel: number,
): Promise<{ first: Dim3; last: Dim3; count: number }[]> {
  return (await rows(gdb, `-cuda-info-blocks kernel ${kernel}`)).map((row) => ({
    first: dim(row.from ?? row.blockIdx),
    last: dim(row.to ?? row.blockIdx),
    count: numberOf(row.count) ?? 1,
  }));
}

export async function listWarps(gdb: Commands, filter: Filter): Promise<Warp[]> {
  return (await rows(gdb, `-cuda-info-warps ${filterText(filter)}`))
    .filter((row) => dimOf(row.threadIdx))
    .map((row) => ({
      slot: count(row.warp),
      kernel: count(row.kernel),
      block: dim(row.blockIdx),
      firstActive: dim(row.threadIdx),
      activeMask: count(row.active_lanes_mask),
      divergentMask: count(row.divergent_lanes_mask),
      address: addressOf(row.active_physical_pc) ?? 0n,
    }));
}

/** The exception of the selected lane. An assert's dump tells it nowhere else. */
export async function exceptionOfFocus(gdb: Commands): Promise<string | undefined> {
  const name = textOf((await rows(gdb, "-cuda-info-lanes")).find((row) => row.current === "*")?.exception);
  return name === "None" ? undefined : name;
}

export async function listThreadRuns(gdb: Commands, filter: Filter): Promise<ThreadRun[]> {
  return (await rows(gdb, `-cuda-info-threads ${filterText(filter)}`)).map((row) => ({
    kernel: count(row.kernel),
    block: dim(row.from_blockIdx ?? row.blockIdx),
    thread: dim(row.from_threadIdx ?? row.threadIdx),
    lastBlock: dim(row.to_blockIdx ?? row.blockIdx),
    lastThread: dim(row.to_threadIdx ?? row.threadIdx),
    count: numberOf(row.count) ?? 1,
    address: addressOf(row.virtual_pc) ?? 0n,
    path: pathOf(row.filename, gdb.paths),
    line: numberOf(row.line) || undefined,
  }));
}
