/** What the program is doing. Everything that a request may do follows from this. */
import { debuggingErrors } from "../../errors/debugging";
import type { StopReport } from "../client";
import type { Stop } from "../stop";
import type { Motion } from "./motions";

/** The user sees the program stopped. A dump stays so. */
export interface Stopped {
  readonly kind: "stopped";
  readonly stop: Stop;
  readonly report: StopReport;
}

/** The user sees it running, which includes the halts on its way. */
export interface Running {
  readonly kind: "running";
  readonly motion: Motion;
  /** `interrupted`: it moves, and has been told to halt. */
  phase: "halted" | "moving" | "interrupted";
  /** What the latest move lets go. */
  moves: "everything" | "one warp";
  pauseWanted: boolean;
}

/** The debugger runs one of the program's functions, and reads no command until that returns. */
export interface Calling {
  readonly kind: "calling";
  readonly from: Stopped | Running;
  /** Someone waits, so the call is given up unless it returns soon. */
  hurry(): void;
}

export type RunState =
  | { readonly kind: "loaded" }
  | { readonly kind: "attaching"; pauseWanted: boolean }
  | Running
  | Stopped
  | Calling
  /** The program has gone, and the client has yet to hear its last output and why. */
  | { readonly kind: "exiting" }
  | { readonly kind: "ended" };

export function runOf(motion: Motion): Running {
  return { kind: "running", motion, phase: "halted", moves: "everything", pauseWanted: false };
}

/** To a client, a call looks like the state that it was made from. */
export function outwardly(state: RunState): Exclude<RunState, Calling> {
  return state.kind === "calling" ? state.from : state;
}

export function isOver({ kind }: RunState): boolean {
  return kind === "exiting" || kind === "ended";
}

export function requireStopped(state: RunState): Stopped {
  const shown = outwardly(state);
  if (shown.kind === "stopped") return shown;
  throw isOver(state) ? debuggingErrors.ended() : debuggingErrors.running();
}
