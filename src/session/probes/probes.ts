/** Keeps the launch hook, the copies and their gates in line with what the user wants. */
import { basename, resolve } from "node:path";
import { copyErrors } from "../../errors/copies";
import { debuggingErrors } from "../../errors/debugging";
import { runProblems } from "../../errors/doctor";
import type { Halt } from "../../gdb/halt";
import { runsHere, type LaunchPlan } from "../../host/launchPlan";
import { findTool } from "../../host/toolkit";
import { FINDING_EVENT } from "../../protocol/findings";
import type { CaptureRequest, ReloadResult } from "../../protocol/launches";
import type { BreakpointController } from "../breakpoints/controller";
import type { Breakpoint, BreakpointList } from "../breakpoints/list";
import type { SessionClient, StopReport } from "../client";
import type { Execution } from "../execution/execution";
import { ownerOf } from "../execution/motions";
import { isOver } from "../execution/runState";
import type { Policy } from "../hook/hook";
import { recentLaunches } from "../hook/records";
import { userFrameLevel } from "../stack";
import type { Stop, Target } from "../stop";
import type { ExceptionFilters } from "../faults/filters";
import { SecondRun } from "../stores/secondRun";
import { StoreStops } from "../stores/storeStops";
import type { Wish } from "./choice";
import { Copies } from "./copies";
import { Goals } from "./goals";
import { LiveGates } from "./liveGates";
import { Notes } from "./notes";
import { planFor } from "./plan";
import { reload } from "./reload";
import { Responder, type Wishes } from "./responder";
import { Schedule } from "./schedule";
import { Units } from "./units";

/** The debugger gets through this many threads sooner than a copy is compiled. */
const CREDIT = 4096;

export interface ProbesListener {
  breakpoints: BreakpointController;
  execution: Execution;
  filters: ExceptionFilters;
  /** It is now known whether a copy serves the breakpoint. */
  onVerdict(breakpoint: Breakpoint): void;
}

export class Probes {
  debugCopies: boolean;
  readonly goals: Goals;
  readonly notes: Notes;
  readonly stores: StoreStops;
  readonly secondRun: SecondRun | undefined;
  private readonly schedule = new Schedule();
  private readonly units: Units;
  private readonly gates: LiveGates;
  private readonly responder: Responder;
  private known: (Wishes & { inputs: unknown[] }) | undefined;
  /** The policy that the hook has. */
  private sent = "";
  private readonly waiting: ((stop: Stop | undefined) => Promise<void>)[] = [];

  constructor(
    private readonly target: Target,
    private readonly plan: LaunchPlan,
    private readonly list: BreakpointList,
    private readonly client: SessionClient,
    private readonly parts: ProbesListener,
  ) {
    const { breakpoints, execution } = parts;
    this.debugCopies = plan.config.debugCopies;
    const { stopAtStore, stopAtLaunch, noDebug } = plan.config;
    this.secondRun = stopAtStore && !noDebug ? new SecondRun(stopAtStore, breakpoints, client) : undefined;
    this.goals = new Goals(client, stopAtStore?.launch ?? stopAtLaunch, () => execution.pause());
    this.notes = new Notes(client, list, (breakpoint, isOnGpu) => {
      if (isOnGpu) breakpoints.progress.onGpu();
      parts.onVerdict(breakpoint);
    });
    this.units = new Units(target, plan);
    this.gates = new LiveGates(client, () => breakpoints.binder.bindings);
    this.stores = new StoreStops(target, plan.config, list, parts.filters, client, (each) => this.restOf(each));
    const copies = new Copies(target, this.units, this.gates, this.stores.desks, client, () => execution.isWanted);
    this.responder = new Responder(this.units, copies, this.goals, this.notes, this.stores.coverage, this.secondRun);
    breakpoints.binder.restOf = (breakpoint) => this.restOf(breakpoint);
    // The console's `run` starts another process.
    target.news.on("processExited", () => this.onProcessEnded());
  }

  /** Whether a breakpoint in an optimised kernel has a -G copy, or may get one. */
  hasCopy(breakpoint: Breakpoint): boolean | "maybe" {
    const { target, plan, units, notes } = this;
    const mayCopy =
      this.debugCopies && !target.hook.whyAbsent && runsHere(plan) && findTool("nvcc", units.workshop.inherited);
    return notes.isServed.get(breakpoint) ?? (mayCopy ? "maybe" : false);
  }

  async start(): Promise<void> {
    const { config, cwd } = this.plan;
    const { whyAbsent } = this.target.hook;
    if (
      whyAbsent &&
      !config.noDebug &&
      (config.capture ?? config.stopAtLaunch ?? config.stopAtStore ?? config.runTo?.launch)
    )
      throw copyErrors.noHook(whyAbsent);
    if (config.capture && !config.noDebug)
      this.goals.startCapture({ ...config.capture, path: resolve(cwd, config.capture.path) }, 0);
    await this.sync();
    const policy = this.policy();
    if (policy.asks !== "all" && policy.windows.length === 0) this.sent = JSON.stringify(policy);
  }

  /** For any change of what the user wants. */
  async sync(): Promise<void> {
    const { hook } = this.target;
    const { execution } = this.parts;
    if (isOver(execution.state)) return;
    this.schedule.follow(this.list.all);
    const hasNewWatches = this.stores.sync();
    this.notes.foresee(this.wishes().later.plan, hook.whyAbsent);
    if (hook.whyAbsent) return;
    const policy = this.policy();
    await hook.leaveWish(policy);
    if (execution.isRunning && (hasNewWatches || JSON.stringify(policy) !== this.sent))
      await execution.whileHalted(() => Promise.resolve());
  }

  /** Before hits are judged. */
  catchUp(stop: Stop): Promise<void> {
    return this.gates.catchUp(stop);
  }

  /** Before the program goes on. */
  async prepare(stop: Stop): Promise<void> {
    const { hook } = this.target;
    const { binder } = this.parts.breakpoints;
    if (hook.whyAbsent) return;
    if (hook.awaitsWelcome) await stop.read((gdb) => hook.enter(gdb, "welcomed"));
    for (const job of this.waiting.splice(0)) await job(stop);
    const hasNews = this.schedule.follow(this.list.all);
    const isStale = (): boolean => JSON.stringify(this.policy()) !== this.sent;
    if (hasNews || isStale()) await hook.state(stop);
    if (hook.hasStarted && hasNews) this.schedule.update(await recentLaunches(stop));
    if (!binder.isCurrent) await stop.read((gdb) => binder.sync(gdb));
    await this.stores.prepare(stop);
    if (hook.hasStarted && isStale()) {
      const policy = this.policy();
      await hook.setPolicy(stop, policy);
      this.sent = JSON.stringify(policy);
    }
    await this.gates.adjust(stop);
  }

  /** Nothing unless the hook has made this halt. Otherwise the stop that it calls for, if any. */
  async claim(stop: Stop, halt: Halt): Promise<{ report?: StopReport } | undefined> {
    const { focus, frame, signal } = halt;
    const { bindings } = this.parts.breakpoints.binder;
    const trapped = signal?.name === "SIGTRAP" ? await this.stores.onTrap(stop, focus) : undefined;
    if (trapped) return trapped;
    // The debugger names a warp that stands at a breakpoint. Any other has a trap of the program's own.
    const isProgramsOwn = focus && !bindings.some(({ deviceAddresses }) => deviceAddresses.has(frame?.address ?? 0n));
    const state = signal?.name === "SIGTRAP" && !isProgramsOwn ? await this.target.hook.state(stop) : undefined;
    if (!state || state.event === "none") return undefined;
    if (state.event === "held") {
      // At the first launch, the hook has set a window itself.
      this.sent = "";
      this.schedule.follow(this.list.all);
      this.schedule.update(await recentLaunches(stop));
      await this.goals.onHeld(stop, state.subject);
    }
    const unrepeated = state.event === "finished" ? await this.secondRun?.onFinished(stop, state.subject) : undefined;
    await this.responder.respond(stop, state, () => this.wishes());
    const owner = halt.hostThread ?? ownerOf(halt);
    if (state.event === "changed" || state.event === "freed")
      return { report: await this.stores.watches.onLook(stop, state, owner) };
    const text = unrepeated ?? this.goals.outcome;
    this.goals.outcome = undefined;
    if (text === undefined) return {};
    return {
      report: {
        reason: "pause",
        owner,
        description: unrepeated ? "Not repeated" : "Capture",
        text,
        topFrame: await userFrameLevel(stop, owner),
      },
    };
  }

  async capture(stop: Stop, request: CaptureRequest): Promise<void> {
    const { hook } = this.target;
    this.requireCopies();
    this.goals.startCapture(
      { ...request, path: resolve(this.plan.cwd, request.path) },
      (await hook.state(stop))?.launches ?? 0,
    );
    await this.sync();
  }

  reload(path: string, client: Pick<SessionClient, "progress">): Promise<ReloadResult> {
    this.requireCopies();
    if (this.isPinned) throw copyErrors.instructionBreakpoint();
    return reload(resolve(this.plan.cwd, path), this.units, client, (job) => this.whenHalted(job));
  }

  /** `hasFaulted`: the user has seen a GPU exception. */
  onExit(hasFaulted: boolean): void {
    this.gates.end();
    this.goals.onExit(this.secondRun !== undefined);
    this.stores.coverage.onExit();
    this.secondRun?.onExit();
    for (const breakpoint of this.list.all) {
      const { target, condition, internal } = breakpoint.spec;
      const outcome = this.schedule.outcomeOf(breakpoint);
      if (
        internal ||
        target.kind === "device" ||
        !outcome ||
        this.parts.breakpoints.binder.bindings.some((each) => each.breakpoint === breakpoint) ||
        this.parts.breakpoints.binder.wasHit(breakpoint)
      )
        continue;
      const place = target.kind === "line" ? ` at ${basename(target.path)}:${target.line}` : "";
      const why =
        outcome === "came"
          ? `no thread reached it with ${condition}`
          : `the program made no launch that ${condition} allows`;
      this.list.explain(breakpoint, `Not hit: ${why}.`);
      this.client.print("console", `The breakpoint${place} was not hit: ${why}.\n`);
    }
    if (!this.responder.hasUnfenced || hasFaulted) return;
    const finding = runProblems.storesUnchecked();
    this.client.print("console", `${finding.message}\n  ${finding.fix}\n`);
    this.client.notify(FINDING_EVENT, finding);
  }

  end(): void {
    this.units.workshop.close();
    this.onProcessEnded();
    this.goals.endCapture();
    for (const job of this.waiting.splice(0)) void job(undefined);
  }

  private requireCopies(): void {
    const { whyAbsent } = this.target.hook;
    if (whyAbsent) throw copyErrors.noHook(whyAbsent);
    if (!runsHere(this.plan)) throw copyErrors.notHere();
  }

  private onProcessEnded(): void {
    this.sent = "";
    this.gates.end();
    this.responder.onProcessEnded();
    this.stores.onProcessEnded();
  }

  private whenHalted<Result>(job: (stop: Stop) => Promise<Result>): Promise<Result> {
    const { execution } = this.parts;
    if (!execution.isRunning) return job(execution.requireStopped().stop);
    return new Promise((resolve, reject) => {
      const run = async (stop: Stop | undefined): Promise<void> =>
        stop ? job(stop).then(resolve, reject) : reject(debuggingErrors.ended());
      this.waiting.push(run);
      execution.whileHalted(() => Promise.resolve()).catch(reject);
    });
  }

  onStopped(stop: Stop, report: StopReport): void {
    this.gates.printLogs();
    this.stores.onStopped(stop, report);
    for (const job of this.waiting.splice(0)) void job(stop);
  }

  /** A breakpoint on an address would be left behind in the code that a new copy replaces. */
  private get isPinned(): boolean {
    const { bindings } = this.parts.breakpoints.binder;
    return bindings.some(({ breakpoint, isOnDevice }) => isOnDevice && breakpoint.spec.target.kind === "instruction");
  }

  private mayBeOnGpu(breakpoint: Breakpoint): boolean {
    const { target } = breakpoint.spec;
    if (target.kind !== "line") return target.kind === "function";
    const binding = this.parts.breakpoints.binder.bindings.find((each) => each.breakpoint === breakpoint);
    return !!binding?.isOnDevice || this.target.sources.of(target.path).mayBeDevice(target.line);
  }

  /** Why a breakpoint is not set for the time being. */
  private restOf(breakpoint: Breakpoint): string | undefined {
    const { schedule, goals, target, list } = this;
    const { target: place, logMessage, internal } = breakpoint.spec;
    // Only a hook that has been heard from can be trusted to end the wait.
    if (!target.hook.hasStarted) return undefined;
    if (!schedule.isDue(breakpoint)) return "Waiting: its condition rules out this launch.";
    const runTo = list.all.some((each) => each.spec.internal && !schedule.isDue(each))
      ? "the thread to run to"
      : undefined;
    const heading = goals.heading ?? runTo;
    const isInKernel = place.kind === "line" && target.sources.of(place.path).isDeviceOnly(place.line);
    return heading && isInKernel && !logMessage && !internal ? `Waiting: it is off until ${heading}.` : undefined;
  }

  private wishes(): Wishes {
    const { goals, known } = this;
    const mayCopy = this.secondRun?.isOver ?? true;
    const debugCopies = this.debugCopies && mayCopy;
    const all =
      this.target.knowsCuda && !this.plan.config.noDebug && mayCopy
        ? this.list.all.filter((each) => this.mayBeOnGpu(each))
        : [];
    const due = all.filter((breakpoint) => !this.restOf(breakpoint));
    const checks = mayCopy ? { now: this.stores.checks("now"), later: this.stores.checks("later") } : {};
    const inputs = [
      checks.now?.key,
      checks.later?.key,
      debugCopies,
      this.units.edits,
      goals.wishedCapture,
      goals.dueCapture,
      ...all,
      "due",
      ...due,
    ];
    if (
      known &&
      (this.isPinned ||
        (inputs.length === known.inputs.length && inputs.every((each, at) => each === known.inputs[at])))
    )
      return known;
    const fences =
      !goals.wishedCapture && all.every(({ spec: { target } }) => target.kind === "function" && target.name === "main");
    const wish = (when: "now" | "later", breakpoints: Breakpoint[], capture?: CaptureRequest): Wish => ({
      checks: checks[when],
      plan: planFor(breakpoints, capture),
      debugCopies,
      fences,
    });
    const awaited = all.filter((each) => due.includes(each) || (!goals.wishedCapture && !this.schedule.isDue(each)));
    const [now, later] = [wish("now", due, goals.dueCapture), wish("later", awaited, goals.wishedCapture)];
    const isUnstarted = this.parts.execution.state.kind === "loaded";
    this.known = { now, later, inputs, generation: known && !isUnstarted ? known.generation + 1 : 1 };
    return this.known;
  }

  private policy(): Policy {
    const { later, generation } = this.wishes();
    const mustCopy = this.units.edits > 0 || this.goals.wishedCapture !== undefined || later.checks !== undefined;
    return {
      ...{ generation, asks: mustCopy || later.plan.gates.length > 0 ? "all" : "optimised" },
      ...{ credit: mustCopy ? 0 : CREDIT, holdsCopies: this.goals.dueCapture !== undefined },
      windows: [...this.goals.windows, ...this.stores.watches.windows, ...this.schedule.windows],
    };
  }
}
