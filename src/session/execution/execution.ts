import { constants } from "node:os";
import { debuggingErrors } from "../../errors/debugging";
import { messageOf } from "../../errors/userError";
import { resume } from "../../gdb/control";
import { STEP_MARK, type Halt } from "../../gdb/halt";
import { formatThread } from "../../protocol/coordinates";
import type { StopReport } from "../client";
import { isGpu, sameOwner, type Job, type Owner } from "../scheduler";
import { unbegunCalls } from "../stack";
import { Stop, type Target } from "../stop";
import { Interrupter } from "./interrupter";
import { FreeRun, ownerOf, type Motion, type Move } from "./motions";
import { Watchdog } from "./watchdog";

export interface ExecutionListener {
  /** The stop that a breakpoint halt deserves, or nothing when the user should not see it. */
  judgeBreakpoint(stop: Stop, halt: Halt, warpStepped: boolean): Promise<StopReport | undefined>;
  /** The move to make, or a stop that must be shown instead. */
  beforeMove(stop: Stop, halt: Halt, move: Move): Promise<StopReport | Move>;
  judgeSignal(stop: Stop, halt: Halt): Promise<StopReport | undefined>;
  judgePause(stop: Stop, halt: Halt): Promise<StopReport>;
  stopped(stop: Stop, report: StopReport, halt: Halt): void;
  resumed(clientKnows: boolean): void;
  wasKilled(): Promise<boolean>;
  exited(code: number): void;
  note(text: string): void;
}

const BREAKPOINT_REASON = /^breakpoint-hit$|watchpoint-trigger$/;
const ATTACHED = "attached";
/** All that cuda-gdb 12.1 says of a program that ended while it was halted, which only SIGKILL can cause. */
const PROCESS_GONE = /^Couldn't (get|read) .*: No such process/;
/** All that cuda-gdb may say on resuming a program that was killed at a GPU stop. It then waits for ever. */
const THREAD_LOST = /^Cannot find user-level thread for LWP/;
const KILLED: Halt = { reason: "exited-signalled", signal: { name: "SIGKILL", meaning: "Killed" } };
const CONSOLE_RUN: Motion = new FreeRun({ command: "continue" });

/** Now and then cuda-gdb 13.2 halts inside a launch, and gives no reason. */
function isUnexplained({ reason, frame }: Halt): boolean {
  return reason === "" && /\/libcuda\.so/.test(frame?.library ?? "");
}

/** Runs and stops the program. It decides which halts the user sees, and carries a motion on through the others. */
export class Execution {
  readonly interrupter: Interrupter;
  /** Set while the user sees the program stopped. */
  private visible: { stop: Stop; report: StopReport } | undefined;
  private motion: Motion | undefined;
  private lastHalt: Halt = { reason: "" };
  private lastReport: StopReport | undefined;
  private attaching = false;
  private pauseWanted = false;
  private warpStepped = false;
  private readonly watchdog: Watchdog;
  private ended = false;
  private readonly waitingForHalt: (() => Promise<void>)[] = [];

  constructor(
    private readonly target: Target,
    private readonly listener: ExecutionListener,
  ) {
    this.interrupter = new Interrupter(target.gdb);
    this.watchdog = new Watchdog(target.gdb, () => this.interrupter.request(false));
    target.gdb.on("running", () => this.interruptIfWanted());
    target.gdb.on("halted", (halt) => void this.onHalt(halt));
    target.gdb.on("resumeFailed", (message) => this.recover(message));
    target.gdb.on("message", (line) => THREAD_LOST.test(line) && void this.endIfKilled());
    // With no debugger to catch it, an interrupt would end an attached process.
    target.gdb.on("closed", () => (this.motion = undefined));
  }

  get current(): { stop: Stop; report: StopReport } | undefined {
    return this.visible;
  }

  get stepping(): Owner | undefined {
    return this.motion?.stepping;
  }

  get isPausing(): boolean {
    return this.pauseWanted;
  }

  get isRunning(): boolean {
    return this.motion !== undefined;
  }

  requireStopped(): { stop: Stop; report: StopReport } {
    if (this.visible) return this.visible;
    throw this.ended ? debuggingErrors.ended() : debuggingErrors.running();
  }

  /** Resolves once the program is on its way. */
  async begin(motion: Motion, clientKnows = true): Promise<void> {
    if (this.motion || this.ended) this.requireStopped();
    this.leaveStop(motion, clientKnows);
    const planning = new Stop(this.target);
    try {
      await this.proceed(planning, motion, await motion.first(planning));
    } catch (error) {
      if (PROCESS_GONE.test(messageOf(error))) return this.onExit(KILLED);
      this.recover();
      throw error;
    }
  }

  /** Takes over a running process. The halts of `connect` are not judged, but for the last. */
  async attach(connect: Job<void>, thenPause: boolean): Promise<void> {
    this.leaveStop(new FreeRun({ command: "continue" }), true);
    this.attaching = true;
    await this.target.scheduler.run(connect);
    this.attaching = false;
    this.pauseWanted ||= thenPause;
    const halt = this.lastHalt;
    await this.onHalt(BREAKPOINT_REASON.test(halt.reason) ? halt : { ...halt, reason: ATTACHED, signal: undefined });
  }

  pause(): void {
    if (!this.motion) return;
    this.pauseWanted = true;
    this.interruptIfWanted();
  }

  /** Runs a job that needs a halted program, pausing it unseen if it is running. */
  whileHalted<Result>(job: Job<Result>): Promise<Result> {
    const { scheduler } = this.target;
    if (!this.motion) return scheduler.run(job);
    return new Promise((resolve, reject) => {
      this.waitingForHalt.push(() => scheduler.run(job).then(resolve, reject));
      this.interruptIfWanted();
    });
  }

  /** For a user's debugger command. It may resume the program, which the client must then be told. */
  async allowingResume<Result>(command: () => Promise<Result>): Promise<Result> {
    const onResume = (): void => this.leaveStop(CONSOLE_RUN, false);
    this.target.gdb.once("resumed", onResume);
    try {
      return await command();
    } finally {
      this.target.gdb.off("resumed", onResume);
    }
  }

  /** Shows a program that was never running, such as a dump. */
  async showAtRest(halt: Halt, judge: (stop: Stop) => Promise<StopReport>): Promise<void> {
    const stop = new Stop(this.target);
    this.show(stop, await judge(stop), halt);
  }

  private show(stop: Stop, report: StopReport, halt: Halt): void {
    this.visible?.stop.end();
    this.visible = { stop, report };
    this.lastReport = report;
    this.watchdog.stop();
    this.motion?.settle?.(this.target);
    this.motion = undefined;
    this.pauseWanted = false;
    void this.runWaitingJobs();
    this.listener.stopped(stop, report, halt);
  }

  end(): void {
    // While a console command runs the program, the debugger would not hear that it should detach or leave.
    if (this.motion === CONSOLE_RUN) this.interrupter.request(true);
    this.ended = true;
    this.watchdog.stop();
    this.visible?.stop.end();
    this.visible = this.motion = undefined;
    void this.runWaitingJobs();
  }

  private leaveStop(motion: Motion, clientKnows: boolean): void {
    this.visible?.stop.end();
    this.visible = undefined;
    this.motion = motion;
    this.warpStepped = false;
    this.listener.resumed(clientKnows);
  }

  /** Shows the stop, or makes the move. */
  private async proceed(stop: Stop, motion: Motion, next: StopReport | Move): Promise<void> {
    const outcome = "command" in next ? await this.listener.beforeMove(stop, this.lastHalt, next) : next;
    if ("command" in outcome) {
      const { command, owner, frame = 0 } = outcome;
      this.warpStepped = isGpu(owner) && command !== "continue";
      if (outcome.isImpatient) this.watchdog.start();
      stop.end();
      return this.target.scheduler.run(
        (gdb) => resume(gdb, command),
        owner === undefined ? undefined : { owner, frame },
      );
    }
    this.noteUnfinishedStep(motion.stepping, outcome);
    const isAtGpuLine = outcome.reason === "breakpoint" && isGpu(outcome.owner);
    const topFrame = isAtGpuLine ? await unbegunCalls(stop, outcome.owner) : outcome.topFrame;
    if (!this.ended) this.show(stop, { ...outcome, topFrame }, this.lastHalt);
  }

  private interruptIfWanted(): void {
    if (this.attaching) return;
    if (this.pauseWanted || this.waitingForHalt.length > 0) this.interrupter.request(this.motion === CONSOLE_RUN);
  }

  private async runWaitingJobs(): Promise<void> {
    while (this.waitingForHalt.length > 0) await Promise.all(this.waitingForHalt.splice(0).map((job) => job()));
  }

  /** The program did not resume after all. The client has dropped its handles, so the stop is shown afresh. */
  private recover(message?: string): void {
    if (this.ended || this.attaching || !this.motion) return;
    if (message) this.listener.note(`The program could not resume: ${message}`);
    if (this.lastReport) this.show(new Stop(this.target), this.reportAgain(this.lastReport), this.lastHalt);
    else if (message) this.listener.exited(1);
    void this.endIfKilled();
  }

  private reportAgain(report: StopReport): StopReport {
    const owner = ownerOf(this.lastHalt);
    return { ...report, owner, topFrame: sameOwner(owner, report.owner) ? report.topFrame : undefined };
  }

  /** The debugger never reports the end of a program that was killed at a GPU stop. */
  private async endIfKilled(): Promise<void> {
    if ((await this.listener.wasKilled()) && !this.ended) this.onExit(KILLED);
  }

  private async onHalt(reported: Halt): Promise<void> {
    if (this.ended) return;
    this.watchdog.stop();
    const isMark = reported.breakpoint !== undefined && this.motion?.owns?.(reported.breakpoint);
    const halt = isMark ? { ...reported, reason: STEP_MARK } : reported;
    this.target.scheduler.forgetSelection(halt.focus);
    if (halt.reason.startsWith("exited")) return this.onExit(halt);
    this.lastHalt = halt;
    if (this.attaching) return;
    const stop = new Stop(this.target);
    const motion = this.motion ?? CONSOLE_RUN;
    try {
      await this.proceed(stop, motion, await this.decide(stop, halt, motion));
    } catch (error) {
      if (this.ended) return;
      this.listener.note(`The program stays paused, because going on failed: ${messageOf(error)}`);
      stop.end();
      this.show(new Stop(this.target), { reason: "pause", owner: ownerOf(halt) }, halt);
    }
  }

  private onExit({ signal, exitCode }: Halt): void {
    if (signal) this.listener.note(`The program was ended by ${signal.name} (${signal.meaning}).`);
    const signalNumber = constants.signals[signal?.name as NodeJS.Signals] as number | undefined;
    this.listener.exited(signal ? 128 + (signalNumber ?? 0) : (exitCode ?? 0));
  }

  private async decide(stop: Stop, halt: Halt, motion: Motion): Promise<StopReport | Move> {
    const ours = this.interrupter.claim(halt);
    const atBreakpoint = BREAKPOINT_REASON.test(halt.reason) || halt.reason === STEP_MARK;
    const { stepping } = motion;
    let report: StopReport | undefined;
    if (atBreakpoint) {
      report = await this.listener.judgeBreakpoint(stop, halt, this.warpStepped);
    } else if (halt.signal && !ours) report = await this.listener.judgeSignal(stop, halt);
    await this.runWaitingJobs();
    if (report) return report;
    const watchEnded = halt.reason === "watchpoint-scope";
    if (watchEnded && !halt.focus)
      this.listener.note("A watchpoint was removed, because the frame that it was tied to has gone.");
    const isStray = !stepping && motion !== CONSOLE_RUN && isUnexplained(halt);
    const cutShort = atBreakpoint || halt.reason === ATTACHED || watchEnded || isStray || halt.signal !== undefined;
    if (this.pauseWanted && cutShort) return this.listener.judgePause(stop, halt);
    const move = await motion.next(stop, halt, cutShort);
    if (move && !motion.stepping) return move;
    const owner = motion.stepping ?? ownerOf(halt);
    this.noteFocusJump(stepping, owner);
    if (move) return this.pauseWanted ? this.listener.judgePause(stop, halt) : move;
    return { reason: "step", owner, topFrame: motion.topFrame };
  }

  private noteUnfinishedStep(stepping: Owner | undefined, { owner, breakpointIds }: StopReport): void {
    if (!isGpu(stepping) || !breakpointIds || sameOwner(stepping, owner)) return;
    this.listener.note(`Another thread hit a breakpoint, which ended the step of ${formatThread(stepping)}.`);
  }

  private noteFocusJump(from: Owner | undefined, to: Owner): void {
    if (!isGpu(from) || !isGpu(to) || sameOwner(from, to)) return;
    this.listener.note(`The step left ${formatThread(from)}; the focus is now on ${formatThread(to)}.`);
  }
}
