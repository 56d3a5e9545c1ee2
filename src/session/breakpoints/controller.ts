import { ignoreUserError } from "../../errors/userError";
import type { Halt } from "../../gdb/halt";
import type { SessionClient, StopReport } from "../client";
import type { Execution } from "../execution/execution";
import { isGpuStep, ownerOf, type Move } from "../execution/motions";
import { isGpu } from "../scheduler";
import type { Stop, Target } from "../stop";
import { Arrivals } from "./arrivals";
import { Binder } from "./binder";
import type { Binding } from "./binding";
import { ConditionProgress } from "./conditionProgress";
import { Escape } from "./escape";
import { HitJudge } from "./hits";
import type { Breakpoint, BreakpointList, BreakpointSpec } from "./list";

const ONE_RUN_GROUP = "one run";
const LOST_BLOCKS =
  "The host was halted by a trap while a large grid stood at a breakpoint. After that, cuda-gdb can let later blocks pass the breakpoint unreported. To be sure of one block, give the breakpoint a condition that runs on the GPU.\n";
const DISARMED_TRAP =
  "A breakpoint was removed from a trap instruction. That disarms the trap, so a kernel that should fail there may now succeed. To stop there, set the breakpoint again or restart.\n";

/** A session's breakpoints: binding them, judging their hits, and the one that serves a single run. */
export class BreakpointController {
  readonly binder: Binder;
  readonly progress: ConditionProgress;
  readonly arrivals = new Arrivals((blocks, total) => this.progress.searched(blocks, total));
  private readonly escape: Escape;
  private readonly warned = new WeakSet<Binding>();
  /** `$launch` may take a breakpoint out many times. */
  private readonly checkedForTraps = new WeakSet<Breakpoint>();
  private keepsUntilHit = false;

  constructor(
    private readonly target: Target,
    private readonly list: BreakpointList,
    private readonly execution: Execution,
    private readonly client: SessionClient,
    onAssessed: (binding: Binding) => void,
  ) {
    this.progress = new ConditionProgress(client, () => execution.pause());
    this.escape = new Escape(target.site);
    this.binder = new Binder(target, list, this.escape, {
      assessed: (binding) => {
        if (binding.breakpoint.spec.condition) this.showProgress();
        onAssessed(binding);
      },
      removed: (binding) => void this.warnOfDisarmedTrap(binding).catch(ignoreUserError),
    });
    list.forgetExplanations();
  }

  async sync(): Promise<void> {
    if (!this.binder.isCurrent) await this.execution.whileHalted((gdb) => this.binder.sync(gdb));
  }

  /** The breakpoint goes at the next stop that the user sees, or with `untilHit` at its own. Without a spec, it goes now. */
  async setForOneRun(spec?: BreakpointSpec, untilHit = false): Promise<Binding | string | undefined> {
    this.keepsUntilHit = untilHit;
    const [breakpoint] = this.list.replace(ONE_RUN_GROUP, spec ? [{ ...spec, internal: true }] : []);
    await this.sync();
    if (breakpoint?.status.state === "failed") return breakpoint.status.message;
    return this.binder.bindings.find((binding) => binding.breakpoint === breakpoint);
  }

  /** For a halt that is being judged. It is set before the program goes on. */
  keepUntilHit(spec: BreakpointSpec): void {
    this.keepsUntilHit = true;
    this.list.replace(ONE_RUN_GROUP, [{ ...spec, internal: true }]);
  }

  forgetOneRun(): void {
    this.list.replace(ONE_RUN_GROUP, []);
  }

  async judge(stop: Stop, halt: Halt, warpStepped: boolean): Promise<StopReport | undefined> {
    const report = await this.judgeAt(stop).judge(halt, warpStepped);
    if (!report) this.showProgress();
    return report;
  }

  /** The stop that is owed before a move, or else the move in a form that is safe for the breakpoints. */
  async beforeMove(stop: Stop, halt: Halt, move: Move): Promise<StopReport | Move> {
    const { command, owner } = move;
    const stepsWarp = isGpuStep(move);
    const report = stepsWarp ? undefined : await this.judgeAt(stop).sweep();
    if (report) return report;
    const wasCutShort = !stepsWarp && this.binder.bindings.some((binding) => this.arrivals.isPostponed(binding));
    if (wasCutShort && this.execution.isPausing) return { reason: "pause", owner: owner ?? ownerOf(halt) };
    if (this.binder.hasStrays) await stop.read((gdb) => this.binder.dropStrays(gdb));
    const hasTied = this.binder.hasTiedWatchpoints;
    if (hasTied) await (stepsWarp ? this.binder.suspendTied() : stop.read((gdb) => this.binder.restoreTied(gdb)));
    if (stepsWarp) return move;
    if (halt.signal?.name === "SIGTRAP" && !halt.focus) await this.warnOfLostBlocks(stop);
    if (command === "continue" || command === "finish") this.arrivals.onGpuRuns();
    // Resumed from a GPU thread, cuda-gdb hits the host's breakpoint again, and deletes the tied watchpoints.
    return isGpu(owner) && (hasTied || !halt.focus) ? { command, owner: halt.hostThread } : move;
  }

  onResumed(): void {
    this.showProgress();
  }

  onPausing(): void {
    this.escape.open();
  }

  onStopped(halt: Halt): void {
    this.arrivals.markJudged(halt);
    const pending = this.list.all.find(({ spec, status }) => spec.internal && status.state !== "failed");
    this.endRun(this.keepsUntilHit && pending && !this.binder.wasHit(pending));
    this.sync().catch(() => undefined);
  }

  /** `obstacle` is why no kernel could stop, if that is known. */
  onEnded(obstacle?: string): void {
    const unreached = this.list.all.find(({ spec }) => spec.internal);
    if (unreached)
      this.client.print(
        "important",
        `The session ended before a thread with ${unreached.spec.condition} was seen at that line.${obstacle ? ` ${obstacle}` : ""}\n`,
      );
    this.endRun();
  }

  /** Measured with cuda-gdb 13.0. Nothing tells afterwards whether it has happened. */
  private async warnOfLostBlocks(stop: Stop): Promise<void> {
    for (const binding of this.binder.bindings) {
      if (this.warned.has(binding) || !(await this.arrivals.holdsBackBlocks(stop, binding))) continue;
      this.warned.add(binding);
      binding.mayHaveMissed = true;
      this.client.print("console", LOST_BLOCKS);
    }
  }

  /** Measured with cuda-gdb 13.0. */
  private async warnOfDisarmedTrap(binding: Binding): Promise<void> {
    const { breakpoint } = binding;
    if (this.checkedForTraps.has(breakpoint) || binding.deviceAddresses.size === 0) return;
    this.checkedForTraps.add(breakpoint);
    if (await binding.standsOnTrap(this.target)) this.client.print("important", DISARMED_TRAP);
  }

  private judgeAt(stop: Stop): HitJudge {
    return new HitJudge(stop, this.binder.bindings, this.arrivals, {
      print: (text) => this.client.print("console", text),
      interrupted: () => this.execution.isPausing,
      tested: (threads, total) => this.progress.tested(threads, total),
      reassess: (binding) => this.binder.track(binding),
    });
  }

  private endRun(keepsBreakpoint = false): void {
    this.escape.close();
    this.progress.end();
    if (!keepsBreakpoint) this.forgetOneRun();
  }

  private showProgress(): void {
    if (this.execution.isRunning) this.progress.begin(this.binder.bindings, this.target);
  }
}
