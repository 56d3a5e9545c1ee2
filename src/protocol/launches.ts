/** The shapes of what needs the launch hook: launches, reloaded kernels and captures of a whole grid. */
import type { Dim3 } from "./coordinates";
import type { ElementStatistics, ElementType } from "./elements";

/** In a kernel's copy, a line that has a gate is recorded under its file's name plus this. */
export const GATE_SUFFIX = ".lanewise";

export function withoutGateSuffix(path: string): string {
  return path.endsWith(GATE_SUFFIX) ? path.slice(0, -GATE_SUFFIX.length) : path;
}

/** What expressions call the numbers of a launch. */
export const LAUNCH_NAMES = { $launch: "launch", $kernelLaunch: "kernelLaunch" } as const;

export function isLaunchName(name: string): name is keyof typeof LAUNCH_NAMES {
  return Object.hasOwn(LAUNCH_NAMES, name);
}

export function namesLaunch(expression: string): boolean {
  return /\$(launch|kernelLaunch)\b/.test(expression);
}

export interface LaunchInfo {
  /** Counted from 1 over the process. A graph's launch counts once. */
  launch: number;
  kernel: string;
  /** Counted from 1 over the kernel. Absent for a graph, whose `grid` and `block` are zeros. */
  kernelLaunch?: number;
  grid: Dim3;
  block: Dim3;
  /** `default`, `per-thread` or the handle. */
  stream: string;
  /** The host runs ahead of the GPU, so a launch may be `queued`. */
  state: "finished" | "running" | "queued" | "failed" | "unknown";
  callSite?: { function?: string; path?: string; line?: number };
}

export interface LaunchFrame {
  function: string;
  path?: string;
  line?: number;
  /** False in the toolkit's headers and in installed Python packages. */
  isUserCode: boolean;
}

/** The host's stack as it was at a launch, innermost first. */
export interface LaunchStack {
  launch: number;
  /** The frames replayed a graph, and are not those that captured the kernel. */
  isGraph: boolean;
  frames: LaunchFrame[];
  /** Why frames are missing at the end. */
  gap?: string;
  /** For a thread that runs no Python, such as autograd's: the latest launch before it that Python made. */
  lastOfPython?: { launch: number; frames: LaunchFrame[] };
}

export interface LaunchesResult {
  /** The most recent ones, oldest first. */
  launches: LaunchInfo[];
  total: number;
  /** Why launches are not counted in this session. */
  unavailable?: string;
}

export interface CompileProblem {
  path: string;
  line: number;
  column?: number;
  severity: "error" | "warning";
  message: string;
}

export interface ReloadResult {
  /** Empty when there are errors, and the old code stays. */
  kernels: string[];
  /** The first launch that can run the new code. Earlier ones were queued already. */
  fromLaunch: number;
  problems: CompileProblem[];
  /** The outcome in a sentence. */
  message: string;
}

export interface CaptureRequest {
  expression: string;
  path: string;
  line: number;
  /** By default, the next launch that can reach the line. */
  launch?: number;
}

/** Sent with a `CaptureSummary` just before the stop that ends a capture. `cuda/captured` has the values. */
export const CAPTURED_EVENT = "cuda/captured";

export interface CaptureSummary extends CaptureRequest {
  launch: number;
  kernel: string;
  grid: Dim3;
  block: Dim3;
  /** How many threads gave a value, and how many got to the line but would have read invalid memory. */
  reached: number;
  unreadable: number;
  elementType: ElementType;
  /** Over the threads that gave a value. */
  statistics: ElementStatistics;
}

/** What a thread's byte in `CaptureResult.states` means. */
export const CAPTURE_STATES = { absent: 0, captured: 1, unreadable: 2 } as const;

export interface CaptureResult extends CaptureSummary {
  /** Base64 of one element for each thread, at its first arrival: block after block, x fastest in both. */
  data: string;
  /** Base64 of one byte for each thread, in the same order. */
  states: string;
}

export const MAX_CAPTURED_THREADS = 16 * 1024 * 1024;
