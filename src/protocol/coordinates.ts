export type Dim3 = readonly [x: number, y: number, z: number];
/** An index whose y and z may be left out. */
export type PartialDim3 = readonly number[];

export const WARP_SIZE = 32;

/** The focused GPU thread keeps one DAP id while the focus moves, so that editors keep it selected and unfolded. */
export const FOCUS_THREAD_ID = 1_000_000;

/** One GPU thread. Two kernels can run at once with equal indices, so device and kernel are part of it. */
export interface GpuThread {
  readonly device: number;
  readonly kernel: number;
  readonly block: Dim3;
  readonly thread: Dim3;
}

/** What a user typed as a focus; the parts left out keep their value. */
export interface FocusSpec {
  /** A kernel's. */
  name?: string;
  launch?: number;
  device?: number;
  kernel?: number;
  grid?: number;
  block?: PartialDim3;
  thread?: PartialDim3;
  sm?: number;
  /** Beside a block or thread and with no `sm`, the warp's position in its block. Otherwise its hardware slot. */
  warp?: number;
  lane?: number;
}

export function formatDim(index: Dim3): string {
  return `(${index.join(",")})`;
}

export function formatThread({ block, thread }: Pick<GpuThread, "block" | "thread">): string {
  return `block ${formatDim(block)} thread ${formatDim(thread)}`;
}

/** Focus text that names exactly this thread. */
export function focusText(thread: GpuThread): string {
  return `kernel ${thread.kernel} ${formatThread(thread)}`;
}

/** The valid indices of a size, such as "(0..15, 0..15, 0)". */
export function formatRange(size: Dim3): string {
  return `(${size.map((extent) => (extent > 1 ? `0..${extent - 1}` : "0")).join(", ")})`;
}

export function completeDim(given: PartialDim3 | undefined, rest: Dim3): Dim3 {
  return [given?.[0] ?? rest[0], given?.[1] ?? rest[1], given?.[2] ?? rest[2]];
}

export function volume(size: Dim3): number {
  return size[0] * size[1] * size[2];
}

export function isWithin(index: Dim3, size: Dim3): boolean {
  return index[0] < size[0] && index[1] < size[1] && index[2] < size[2];
}

export function sameDim(a: Dim3, b: Dim3): boolean {
  return a[0] === b[0] && a[1] === b[1] && a[2] === b[2];
}

export function sameThread(a: GpuThread, b: GpuThread): boolean {
  return a.device === b.device && a.kernel === b.kernel && sameDim(a.block, b.block) && sameDim(a.thread, b.thread);
}

/** CUDA's own order, x fastest. Warps are runs of 32 in it. */
export function toLinear(index: Dim3, size: Dim3): number {
  return index[0] + size[0] * (index[1] + size[1] * index[2]);
}

export function fromLinear(linear: number, size: Dim3): Dim3 {
  return [linear % size[0], Math.floor(linear / size[0]) % size[1], Math.floor(linear / (size[0] * size[1]))];
}

/** A warp's position in its block, which is not its hardware slot. */
export function warpIndex(thread: Dim3, { blockDim }: { blockDim: Dim3 }): number {
  return Math.floor(toLinear(thread, blockDim) / WARP_SIZE);
}

export function laneOf(thread: Dim3, { blockDim }: { blockDim: Dim3 }): number {
  return toLinear(thread, blockDim) % WARP_SIZE;
}

export function lanesIn(mask: number): number[] {
  return Array.from({ length: WARP_SIZE }, (_, lane) => lane).filter((lane) => (mask >>> lane) & 1);
}
