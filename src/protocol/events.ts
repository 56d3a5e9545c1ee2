/** Lanewise's own DAP events. It imports only types, so activation does not load the schemas. */
import type { FindResult, Focus } from "./messages";

/** Sent before the program runs or the dump is shown. */
export const DEBUGGER_EVENT = "cuda/debugger";

export interface DebuggerEvent {
  /** False for a debugger without CUDA's commands, such as stock gdb. */
  knowsCuda: boolean;
}

/** Sent whenever what the views show is out of date. */
export const STATE_EVENT = "cuda/state";

export interface StateEvent {
  cause: "stop" | "focus" | "edit" | "resume";
  /** Absent while running, and at a stop with no kernel on the GPU. */
  focus?: Focus;
  /** False for a dump, which cannot run or be changed. */
  live: boolean;
  /** With `focus`: how many kernels are on the GPU. */
  kernels?: number;
}

/** The matches so far of a `cuda/find` that has an `id`, a few times a second. */
export const FOUND_EVENT = "cuda/found";

export interface FoundEvent extends FindResult {
  id: number;
}

/** Sent when a file here is shown for a dump's source, and may not be the one. `cuda/mapSource` changes it. */
export const SOURCE_EVENT = "cuda/source";

export interface SourceEvent {
  recorded: string;
  local: string;
  /** Set if it is known to differ from the one that was compiled. */
  warning?: string;
}

/** The `origin` of a source that is not on this machine. */
export const MISSING_SOURCE = 'not found here; see "sourceFileMap"';

/** Sent once for a dump's source file that several files in the workspace could be. `cuda/mapSource` settles it. */
export const AMBIGUOUS_SOURCE_EVENT = "cuda/ambiguousSource";

export interface AmbiguousSourceEvent {
  recorded: string;
  candidates: string[];
}
