import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors/userError";
import { resume } from "../../gdb/control";
import { STEP_MARK, type Halt } from "../../gdb/halt";
import type { Progress, StopReport } from "../client";
import { isGpu, sameOwner, type Job, type Owner } from "../scheduler";
import { unbegunCalls } from "../stack";
import { Stop, type Target } from "../stop";
import { CallGuard } from "./callGuard";
import { ConsoleRun } from "./consoleRun";
import type { Interrupter } from "./interrupter";
import { FreeRun, isGpuStep, ownerOf, type Motion, type Move } from "./motions";
import { isOver, outwardly, requireStopped, runOf, type Running, type RunState, type Stopped } from "./runState";
import { ATTACHED, carryOn, isAtBreakpoint, judgeHalt, noteUnfinishedStep, type Judges } from "./verdict";
import { Watchdog } from "./watchdog";

export interface ExecutionListener extends Judges {
  /** The move to make, or a stop that must be shown instead. */
  beforeMove(stop: Stop, halt: Halt, move: Move): Promise<StopReport | Move>;
  stopped(stop: Stop, report: StopReport, halt: Halt): void;
  resumed(clientKnows: boolean): void;
  pausing(): void;
  calling(what: string): Progress;
  wasKilled(): Promise<boolean>;
  hasVanished(): Promise<boolean>;
  crashed(how: string): void;
  exited(code?: number): void;
}

/** All that cuda-gdb 12.1 says of a program that ended while it was halted, which only SIGKILL can cause. */
const PROCESS_GONE = /^Couldn't (get|read) .*: No such process/;
/** Time for the debugger to report an exit that it has collected, with its code. */
const EXIT_REPORT_MS = 1000;
const KILLED: Halt = { reason: "exited-signalled", signal: { name: "SIGKILL", meaning: "Killed" } };

/** Keeps the run state: it runs and stops the program, and carries a motion on through the halts that nobody sees. */
export class Execution {
  private now: RunState = { kind: "loaded" };
  private lastHalt: Halt = { reason: "" };
  private lastReport: StopReport | undefined;
  private readonly watchdog: Watchdog;
  private readonly waitingForHalt: (() => Promise<void>)[] = [];

  constructor(
    private readonly target: Target,
    private readonly interrupter: Interrupter,
    private readonly listener: ExecutionListener,
  ) {
    const { news, calls, scheduler } = target;
    this.watchdog = new Watchdog(scheduler, () => this.interrupt());
    news.on("running", () => this.onRunning());
    news.on("halted", (halt) => void this.onHalt(halt));
    news.on("resumeFailed", (message) => this.recover(message));
    news.on("processLost", () => void this.onProcessLost());
    news.on("closed", () => this.enterLast("exiting"));
    calls.on("began", (what, cancel) => this.onCall(what, cancel));
  }

  get state(): RunState {
    return this.now;
  }

  /** Set while the user sees the program stopped. */
  get current(): Stopped | undefined {
    const state = outwardly(this.now);
    return state.kind === "stopped" ? state : undefined;
  }

  get stepping(): Owner | undefined {
    return this.run?.motion.stepping;
  }

  get isPausing(): boolean {
    return this.run?.pauseWanted ?? false;
  }

  /** Whether someone waits for the program to halt, or for its halt to be judged. */
  get isWanted(): boolean {
    return this.isPausing || this.waitingForHalt.length > 0 || isOver(this.now);
  }

  get isRunning(): boolean {
    return this.run !== undefined || this.now.kind === "attaching";
  }

  requireStopped(): Stopped {
    return requireStopped(this.now);
  }

  /** Resolves once the program is on its way. */
  async begin(motion: Motion, clientKnows = true): Promise<void> {
    if (this.now.kind !== "loaded") this.requireStopped();
    const run = this.leaveStop(motion, clientKnows);
    const planning = new Stop(this.target);
    try {
      await this.proceed(planning, run, await motion.first(planning));
    } catch (error) {
      if (PROCESS_GONE.test(messageOf(error))) return this.onExit(KILLED);
      this.recover();
      throw error;
    }
  }

  /** Takes over a running process. The halts of `connect` are not judged, but for the last. */
  async attach(connect: Job<void>, thenPause: boolean): Promise<void> {
    const attaching = (this.now = { kind: "attaching", pauseWanted: thenPause });
    this.listener.resumed(true);
    await this.target.scheduler.run(connect);
    if (this.now !== attaching) return;
    this.now = { ...runOf(new FreeRun({ command: "continue" })), pauseWanted: attaching.pauseWanted };
    const halt = this.lastHalt;
    const hasFaulted = halt.exception !== undefined || /^CUDA_EXCEPTION/.test(halt.signal?.name ?? "");
    await this.onHalt(isAtBreakpoint(halt) || hasFaulted ? halt : { ...halt, reason: ATTACHED, signal: undefined });
  }

  pause(): void {
    this.hurryCall();
    const state = outwardly(this.now);
    if (state.kind !== "running" && state.kind !== "attaching") return;
    state.pauseWanted = true;
    this.listener.pausing();
    this.interrupt();
  }

  /** For whatever must not wait for a function of the program that may never return. */
  hurryCall(): void {
    if (this.now.kind === "calling") this.now.hurry();
  }

  /** Runs a job that needs a halted program, pausing it unseen if it is running. */
  whileHalted<Result>(job: Job<Result>): Promise<Result> {
    const { scheduler } = this.target;
    if (!this.isRunning) return scheduler.run(job);
    return new Promise((resolve, reject) => {
      this.waitingForHalt.push(() => scheduler.run(job).then(resolve, reject));
      this.interrupt();
    });
  }

  /** For a user's debugger command. It may resume the program, which the client must then be told. */
  async allowingResume<Result>(motion: ConsoleRun, command: () => Promise<Result>): Promise<Result> {
    const onResume = (): void => void this.leaveStop(motion, false);
    this.target.news.once("resumed", onResume);
    try {
      return await command();
    } finally {
      this.target.news.off("resumed", onResume);
    }
  }

  /** Shows a program that was never running, such as a dump. */
  async showAtRest(halt: Halt, judge: (stop: Stop) => Promise<StopReport>): Promise<void> {
    const stop = new Stop(this.target);
    this.show(stop, await judge(stop), halt);
  }

  end(): void {
    // While a call or a console command runs the program, the debugger would not hear that it should detach or leave.
    const { now } = this;
    const isBusy = now.kind === "running" && now.motion instanceof ConsoleRun && now.phase === "moving";
    if (isBusy) this.interrupter.haltForeground();
    if (now.kind === "calling") this.interrupter.haltCall();
    this.enterLast("ended");
  }

  /** For a program that has gone without a halt. */
  markExiting(): void {
    this.enterLast("exiting");
  }

  private get run(): Running | undefined {
    const state = outwardly(this.now);
    return state.kind === "running" ? state : undefined;
  }

  private enterLast(kind: "exiting" | "ended"): void {
    this.current?.stop.end();
    if (this.now.kind !== "ended") this.now = { kind };
    this.watchdog.stop();
    void this.runWaitingJobs();
  }

  private show(stop: Stop, report: StopReport, halt: Halt): void {
    if (isOver(this.now)) return;
    this.current?.stop.end();
    this.run?.motion.settle?.(this.target);
    this.now = { kind: "stopped", stop, report };
    this.lastReport = report;
    this.watchdog.stop();
    void this.runWaitingJobs();
    this.listener.stopped(stop, report, halt);
  }

  private leaveStop(motion: Motion, clientKnows: boolean): Running {
    const run = runOf(motion);
    if (isOver(this.now)) return run;
    this.hurryCall();
    this.current?.stop.end();
    this.now = run;
    this.listener.resumed(clientKnows);
    return run;
  }

  /** Shows the stop, or makes the move. */
  private async proceed(stop: Stop, run: Running, next: StopReport | Move): Promise<void> {
    const outcome = "command" in next ? await this.listener.beforeMove(stop, this.lastHalt, next) : next;
    if ("command" in outcome) {
      const { command, owner, frame = 0 } = outcome;
      run.moves = isGpuStep(outcome) ? "one warp" : "everything";
      if (outcome.isImpatient) this.watchdog.start();
      stop.end();
      return this.target.scheduler.run(
        (gdb) => resume(gdb, command),
        owner === undefined ? undefined : { owner, frame },
      );
    }
    noteUnfinishedStep(this.listener, run.motion.stepping, outcome);
    const isAtGpuLine = outcome.reason === "breakpoint" && isGpu(outcome.owner);
    const topFrame = isAtGpuLine ? await unbegunCalls(stop, outcome.owner) : outcome.topFrame;
    // What was read from a killed program is no ground for a stop. On another machine, asking would slow every step.
    if (this.target.site.isLocal) await this.endIfKilled();
    this.show(stop, { ...outcome, topFrame }, this.lastHalt);
  }

  private onRunning(): void {
    const { now } = this;
    if (now.kind !== "running" || now.phase !== "halted") return;
    now.phase = "moving";
    if (now.pauseWanted || this.waitingForHalt.length > 0) this.interrupt();
  }

  private interrupt(): void {
    const { now: run, interrupter, lastHalt } = this;
    if (run.kind !== "running" || run.phase !== "moving") return;
    run.phase = "interrupted";
    const isStillWanted = (): boolean => this.now === run && this.lastHalt === lastHalt;
    if (run.motion instanceof ConsoleRun) interrupter.haltForeground();
    else if (run.moves === "one warp") void interrupter.haltWarp(isStillWanted);
    else interrupter.haltProgram(isStillWanted);
  }

  private onCall(what: string, cancel: AbortSignal | undefined): void {
    const from = this.now;
    if (from.kind !== "stopped" && from.kind !== "running") return;
    const guard = new CallGuard(this.listener.calling(what), () => this.interrupter.haltCall(), cancel);
    const calling = (this.now = { kind: "calling", from, hurry: guard.hurry });
    // Its job may have begun just before the user went on.
    if (from.kind === "running" ? from.pauseWanted : from.stop.isOver) guard.hurry();
    this.target.calls.once("ended", (wasGivenUp) => {
      guard.end();
      if (wasGivenUp) this.interrupter.onCallGivenUp();
      if (this.now === calling) this.now = from;
    });
  }

  private async runWaitingJobs(): Promise<void> {
    while (this.waitingForHalt.length > 0) await Promise.all(this.waitingForHalt.splice(0).map((job) => job()));
  }

  /** The program did not resume after all. The client has dropped its handles, so the stop is shown afresh. */
  private recover(message?: string): void {
    if (!this.run) return;
    if (message) this.listener.note(`The program could not resume: ${message}`);
    if (this.lastReport) this.show(new Stop(this.target), this.reportAgain(this.lastReport), this.lastHalt);
    else if (message) this.listener.exited(1);
    void this.endIfKilled();
  }

  private reportAgain(report: StopReport): StopReport {
    const owner = ownerOf(this.lastHalt);
    return { ...report, owner, topFrame: sameOwner(owner, report.owner) ? report.topFrame : undefined };
  }

  /** The debugger may never report the end of a program that was killed while it was halted. */
  private async endIfKilled(): Promise<void> {
    if (!isOver(this.now) && (await this.listener.wasKilled())) this.onExit(KILLED);
  }

  private async onProcessLost(): Promise<void> {
    await this.endIfKilled();
    await sleep(EXIT_REPORT_MS, undefined, { ref: false });
    if (isOver(this.now) || !(await this.listener.hasVanished()) || isOver(this.now)) return;
    this.listener.crashed("The program has ended, and the debugger did not say how. The likely cause is SIGKILL.");
    this.listener.exited();
  }

  private async onHalt(reported: Halt): Promise<void> {
    const { now } = this;
    if (isOver(now)) return;
    this.watchdog.stop();
    const isMark = reported.breakpoint !== undefined && this.run?.motion.owns?.(reported.breakpoint);
    const halt = isMark ? { ...reported, reason: STEP_MARK } : reported;
    this.target.scheduler.forgetSelection(halt.focus);
    if (halt.reason.startsWith("exited")) return this.onExit(halt);
    this.lastHalt = halt;
    // A call that a condition makes fails at this halt, and the condition's own halt is still being judged.
    if (now.kind === "attaching" || (now.kind === "calling" && now.from.kind === "running")) return;
    const run = this.run ?? this.leaveStop(new ConsoleRun(), false);
    run.phase = "halted";
    const stop = new Stop(this.target);
    try {
      const { symbols } = this.target;
      // A host breakpoint's condition or message may name any symbol.
      await (isAtBreakpoint(halt) && !halt.focus ? symbols.endAt(stop) : symbols.admitArrivals(stop));
      const report = await judgeHalt(this.listener, stop, halt, run, this.interrupter.claim(halt));
      await this.runWaitingJobs();
      await this.proceed(stop, run, report ?? (await carryOn(this.listener, stop, halt, run)));
    } catch (error) {
      if (isOver(this.now)) return;
      if (PROCESS_GONE.test(messageOf(error))) return this.onExit(KILLED);
      this.listener.note(`The program stays paused, because going on failed: ${messageOf(error)}`);
      stop.end();
      this.show(new Stop(this.target), { reason: "pause", owner: ownerOf(halt) }, halt);
    }
  }

  private onExit({ signal, exitCode }: Halt): void {
    if (isOver(this.now)) return;
    if (signal) this.listener.crashed(`The program was ended by ${signal.name} (${signal.meaning}).`);
    const signalNumber = constants.signals[signal?.name as NodeJS.Signals] as number | undefined;
    this.listener.exited(signal ? 128 + (signalNumber ?? 0) : (exitCode ?? 0));
  }
}
