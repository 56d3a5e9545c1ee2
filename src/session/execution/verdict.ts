/** Decides what follows a halt: a stop that the user sees, or the motion's next move. */
import { STEP_MARK, type Halt } from "../../gdb/halt";
import { LIBRARIES_LOADED } from "../../gdb/libraries";
import { formatThread } from "../../protocol/coordinates";
import type { StopReport } from "../client";
import { isGpu, sameOwner, type Owner } from "../scheduler";
import type { Stop } from "../stop";
import { ConsoleRun } from "./consoleRun";
import { ownerOf, type Move } from "./motions";
import type { Running } from "./runState";

/** Our own reason, for the halt in which an attach ends. */
export const ATTACHED = "attached";

export interface Judges {
  /** The stop that a breakpoint halt deserves, or nothing when the user should not see it. */
  judgeBreakpoint(stop: Stop, halt: Halt, warpStepped: boolean): Promise<StopReport | undefined>;
  judgeSignal(stop: Stop, halt: Halt): Promise<StopReport | undefined>;
  judgePause(stop: Stop, halt: Halt): Promise<StopReport>;
  note(text: string): void;
}

export function isAtBreakpoint({ reason }: Halt): boolean {
  return /^breakpoint-hit$|watchpoint-trigger$/.test(reason) || reason === STEP_MARK;
}

/** Now and then cuda-gdb 13.2 halts inside a launch, and gives no reason. */
function isUnexplained({ reason, frame }: Halt): boolean {
  return reason === "" && /\/libcuda\.so/.test(frame?.library ?? "");
}

/** The stop that the halt itself calls for, whatever the motion. `isOurs`: we sent its signal. */
export async function judgeHalt(
  judges: Judges,
  stop: Stop,
  halt: Halt,
  { moves }: Running,
  isOurs: boolean,
): Promise<StopReport | undefined> {
  if (isAtBreakpoint(halt)) return judges.judgeBreakpoint(stop, halt, moves === "one warp");
  return halt.signal && !isOurs ? judges.judgeSignal(stop, halt) : undefined;
}

/** For a halt that is no stop by itself. */
export async function carryOn(judges: Judges, stop: Stop, halt: Halt, run: Running): Promise<StopReport | Move> {
  const { motion } = run;
  const { stepping } = motion;
  const watchEnded = halt.reason === "watchpoint-scope";
  if (watchEnded && !halt.focus)
    judges.note("A watchpoint was removed, because the frame that it was tied to has gone.");
  const isStray = !stepping && !(motion instanceof ConsoleRun) && isUnexplained(halt);
  const isPlanned = halt.reason === ATTACHED || halt.reason === LIBRARIES_LOADED;
  const cutShort = isAtBreakpoint(halt) || isPlanned || watchEnded || isStray || halt.signal !== undefined;
  if (run.pauseWanted && cutShort) return judges.judgePause(stop, halt);
  const move = await motion.next(stop, halt, cutShort);
  if (move && !motion.stepping) return move;
  const owner = motion.stepping ?? ownerOf(halt);
  if (isGpu(stepping) && isGpu(owner) && !sameOwner(stepping, owner))
    judges.note(`The step left ${formatThread(stepping)}; the focus is now on ${formatThread(owner)}.`);
  if (move) return run.pauseWanted ? judges.judgePause(stop, halt) : move;
  return { reason: "step", owner, topFrame: motion.topFrame };
}

export function noteUnfinishedStep(judges: Judges, stepping: Owner | undefined, report: StopReport): void {
  if (!isGpu(stepping) || !report.breakpointIds || sameOwner(stepping, report.owner)) return;
  judges.note(`Another thread hit a breakpoint, which ended the step of ${formatThread(stepping)}.`);
}
