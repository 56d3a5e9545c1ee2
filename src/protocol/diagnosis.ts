/** What went wrong at a stop. `cuda/diagnosis` and `lanewise triage --json` both give it. */
import type { Dim3, GpuThread } from "./coordinates";
import type { LaunchStack } from "./launches";

export interface CodePlace {
  function?: string;
  path?: string;
  line?: number;
}

export interface Fault {
  /** cuda-gdb's name, such as "Warp Illegal Address". */
  name: string;
  meaning: string;
  causes: string[];
  /** These three are absent when the warp at fault has exited, which leaves no trace of whose it was. */
  kernel?: number;
  kernelName?: string;
  block?: Dim3;
  /** The warp's position in its block, and the threads that it spans. Without it, `block` is only the focus. */
  warp?: { index: number; first: Dim3; last: Dim3 };
  /** Set only when the GPU tells the thread and not just the warp. */
  thread?: Dim3;
  /** Absent when the GPU does not tell which instruction faulted. */
  place?: CodePlace;
  /** Set when `place` is in an inlined function: the calls that lead there, innermost first, with paths as built. */
  inlinedAt?: CodePlace[];
  /** Set when the warp has run on from the fault. Its variables are as they are here. */
  stoppedAt?: CodePlace;
  /** The text of a failed assert. */
  assertion?: string;
  /** Who launched the kernel. It needs the launch hook. */
  launchedBy?: LaunchStack;
  /** compute-sanitizer's memcheck can name the thread. */
  memcheckHelps: boolean;
}

export interface ThreadsAt extends CodePlace {
  threads: number;
  /** The first few of them. */
  examples: GpuThread[];
}

export interface Barrier {
  kernel: number;
  kernelName: string;
  /** The barrier's own line, which is not always where its waiting threads stand. */
  place: CodePlace;
  waiting: number;
  /** The threads of the same blocks that have not arrived, rarest place first. */
  stragglers: ThreadsAt[];
}

export interface Diagnosis {
  fault?: Fault;
  barriers: Barrier[];
  /** The fault or the barriers in plain words; empty when there is neither. */
  summary: string;
}
