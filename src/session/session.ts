import { resolve } from "node:path";
import { debuggingErrors, keepRefusal } from "../errors/debugging";
import { launchErrors } from "../errors/launch";
import { remoteErrors } from "../errors/remote";
import { ignoreUserError } from "../errors/userError";
import { queryFocus } from "../gdb/cuda";
import { listHostThreads } from "../gdb/frames";
import type { Gdb } from "../gdb/gdb";
import { STEP_MARK, type Halt } from "../gdb/halt";
import type { LaunchPlan } from "../host/launchPlan";
import { DEBUGGER_EVENT, type DebuggerEvent } from "../protocol/events";
import type { GpuStepping } from "../protocol/launch";
import { BreakpointController } from "./breakpoints/controller";
import type { BreakpointList } from "./breakpoints/list";
import { threadCondition } from "./breakpoints/threadCondition";
import type { Progress, SessionClient, StopReport } from "./client";
import { runDebuggerCommand } from "./debuggerCommand";
import { ConsoleRun } from "./execution/consoleRun";
import { Execution } from "./execution/execution";
import { modulesOf } from "./execution/gpuModules";
import { GpuStep } from "./execution/gpuStep";
import { GuardedStep } from "./execution/guardedStep";
import { Interrupter } from "./execution/interrupter";
import { FreeRun, isGpuStep, ownerOf, Step, type Move, type StepKind } from "./execution/motions";
import { isOver } from "./execution/runState";
import { SeenBreakpoints } from "./execution/seenBreakpoints";
import { Explainer } from "./explain/explainer";
import { DumpView } from "./faults/dumpView";
import type { ExceptionFilters } from "./faults/filters";
import { crashWithoutDebugging, EXITED_AFTER_FAULT, FaultJudge } from "./faults/judge";
import { TrapSearch } from "./faults/trapSearch";
import { FocusTracker } from "./focus";
import { ValueHistory } from "./grid/across";
import { attachTo } from "./launch/attach";
import { runCommands } from "./launch/configure";
import type { Launched } from "./launch/launch";
import type { Resources } from "./launch/resources";
import { firstCommand } from "./launch/server";
import { Prefetch } from "./prefetch";
import { Probes } from "./probes/probes";
import { ReadAhead } from "./readAhead";
import { isGpu, sameOwner, type Owner } from "./scheduler";
import { frameOf, knownPosition, topFrameOf } from "./stack";
import { readIn, type Context, type Stop, type Target } from "./stop";
import { HostThreads } from "./threads";

const EVALUATES = /^\s*(call|p|print|output|-data-evaluate-expression)\b/;

/** Where the user wants to stop. It outlives a session, to serve the one after a restart. */
export interface Wishes {
  breakpoints: BreakpointList;
  filters: ExceptionFilters;
}

/** One run of one program, or one open dump. It wires the parts together; each part does its own work. */
export class Session {
  readonly target: Target;
  readonly execution: Execution;
  readonly focus = new FocusTracker();
  readonly hostThreads = new HostThreads();
  private readonly readAhead = new ReadAhead(this.hostThreads);
  readonly history = new ValueHistory();
  readonly prefetch: Prefetch;
  readonly breakpoints: BreakpointController;
  readonly probes: Probes;
  private readonly seen: SeenBreakpoints;
  private readonly explainer: Explainer;
  private readonly judge: FaultJudge;
  private readonly traps = new TrapSearch(() => this.plan.config.noDebug || this.probes.stores.desks.areInUse);
  readonly dumpView: DumpView | undefined;
  /** The host thread that the debugger named at the last stop; for a kernel, usually the one that launched it. */
  hostThread = 1;
  gpuStepping: GpuStepping;
  private stepProgress: Progress | undefined;
  private lookedAt: Owner = 1;
  private awaitsEntry: boolean;
  private exitCode: number | undefined;

  constructor(
    readonly plan: LaunchPlan,
    private readonly launched: Launched,
    private readonly resources: Resources,
    readonly wishes: Wishes,
    readonly client: SessionClient,
  ) {
    const { target, dump } = launched;
    this.target = target;
    this.prefetch = new Prefetch(modulesOf(target));
    const { breakpoints } = wishes;
    this.judge = new FaultJudge(client, () => resources.lastOutput());
    this.gpuStepping = plan.config.gpuStepping;
    this.awaitsEntry = plan.config.stopAtEntry && !plan.config.noDebug;
    const interrupter = new Interrupter(target, () => resources.reachablePid);
    this.execution = new Execution(target, interrupter, {
      judgeBreakpoint: (stop, halt, warpStepped) => this.judgeBreakpoint(stop, halt, warpStepped),
      beforeMove: (stop, halt, move) => this.beforeMove(stop, halt, move),
      judgeSignal: (stop, halt) => this.judgeSignal(stop, halt),
      judgePause: (stop, halt) => this.judgePause(stop, halt),
      stopped: (stop, report, halt) => this.onStopped(stop, report, halt),
      resumed: (clientKnows) => {
        this.breakpoints.onResumed();
        client.resumed(clientKnows);
      },
      pausing: () => this.breakpoints.onPausing(),
      calling: (what) => client.progress(`Waiting for ${what}`, true),
      wasKilled: () => resources.programWasKilled(),
      hasVanished: () => resources.programHasVanished(),
      crashed: (how) => this.tellCrash(how),
      exited: (code) => void this.onExited(code),
      note: (text) => client.print("console", `${text}\n`),
    });
    this.breakpoints = new BreakpointController(target, breakpoints, this.execution, client, (binding) =>
      this.explainer.onAssessed(binding),
    );
    this.seen = new SeenBreakpoints(
      () => this.execution.stepping,
      (text) => client.print("console", text),
    );
    this.breakpoints.arrivals.admit = (stop, binding, threads) => this.seen.admit(stop, binding, threads);
    this.probes = new Probes(target, plan, breakpoints, client, {
      ...{ breakpoints: this.breakpoints, execution: this.execution, filters: wishes.filters },
      onVerdict: (breakpoint) => this.explainer.onCopyVerdict(breakpoint),
    });
    const { binder } = this.breakpoints;
    this.explainer = new Explainer(
      target,
      plan,
      breakpoints,
      () => binder.bindings,
      client,
      (each) => this.probes.hasCopy(each),
    );
    this.dumpView = dump && new DumpView(dump, this.execution, this.judge);
    this.listen();
  }

  /** Lets the program go, or shows the dump. */
  async start(): Promise<void> {
    const { target, dumpView, plan } = this;
    this.client.notify(DEBUGGER_EVENT, { knowsCuda: target.knowsCuda } satisfies DebuggerEvent);
    this.launched.repeatNews?.();
    await Promise.all([this.syncBreakpoints(), this.syncFilters()]);
    await target.scheduler.run((gdb) =>
      runCommands({ gdb, site: target.site }, "preRunCommands", plan.config.preRunCommands, this.client),
    );
    if (dumpView) return dumpView.open(target, plan.cwd, this.client);
    await this.aimAtThread();
    await this.probes.start();
    await this.explainer.beforeRun(this.wishes.filters.conditionOf("nan") !== undefined);
    const { attach } = plan.config;
    if (attach) {
      return this.execution.attach(async (gdb) => {
        await attachTo(gdb, target.site, attach.pid);
        await this.wishes.filters.watchApiErrors(gdb, target);
      }, attach.stops);
    }
    try {
      const command = await target.scheduler.run((gdb) => firstCommand(gdb, !!plan.server, this.awaitsEntry));
      await this.execution.begin(new FreeRun({ command }));
    } catch (error) {
      throw launchErrors.programWontStart(plan.program ?? "", keepRefusal(error).withCause);
    }
  }

  async syncBreakpoints(): Promise<void> {
    if (!this.ended && !this.plan.config.noDebug) await Promise.all([this.breakpoints.sync(), this.probes.sync()]);
  }

  async syncFilters(): Promise<void> {
    if (this.ended) return;
    await this.execution.whileHalted((gdb) => this.wishes.filters.apply(gdb, this.target, this.plan.config));
    if (!this.plan.config.noDebug) await this.probes.sync();
  }

  /** Why no kernel can stop on this machine, if that is known. */
  get obstacle(): string | undefined {
    return this.explainer.obstacle;
  }

  looksAt(owner: Owner): void {
    this.lookedAt = owner;
  }

  /** The innermost frame of the thread that the user last looked at. */
  async defaultContext(): Promise<Context> {
    const { stop, report } = this.execution.requireStopped();
    const owner = isGpu(this.lookedAt) ? await this.focus.require() : this.lookedAt;
    return { stop, owner, frame: await topFrameOf(stop, report, owner) };
  }

  /** cuda-gdb keeps the selected lane when it hits the next breakpoint too, so the user's focus is selected first. */
  async resume(clientKnows = true): Promise<void> {
    this.requireLive();
    this.execution.hurryCall();
    const { owner } = await this.defaultContext();
    this.seen.onContinued();
    await this.execution.begin(new FreeRun({ command: "continue", owner }), clientKnows);
  }

  async step(kind: StepKind, owner: Owner, byInstruction: boolean, stepping = this.gpuStepping): Promise<void> {
    this.requireLive();
    this.execution.hurryCall();
    const { stop: shown, report } = this.execution.requireStopped();
    const stop = shown.endAndRenew();
    if (!isGpu(owner)) await this.target.symbols.endAt(stop);
    const level = (report.topFrame && (await topFrameOf(stop, report, owner).catch(ignoreUserError))) || 0;
    const from = isGpu(owner) ? await frameOf({ stop, owner, frame: level }).catch(ignoreUserError) : undefined;
    this.requireLive();
    this.seen.onStep(from);
    const plain = new Step(kind, owner, this.hostThread, byInstruction, knownPosition(shown, owner));
    const isRouted = isGpu(owner) && (kind === "out" || (kind === "over" && !byInstruction));
    this.stepProgress = this.client.progress(`Stepping ${kind}`, true);
    this.stepProgress.signal.addEventListener("abort", () => this.execution.pause());
    const step = isRouted
      ? new GpuStep({ kind, thread: owner, level, stepping }, modulesOf(this.target), plain)
      : plain;
    await this.execution.begin(isGpu(owner) ? new GuardedStep(step, this.traps.ahead) : step);
  }

  requireLive(): void {
    if (!this.target.live) throw debuggingErrors.dumpIsFrozen();
    this.execution.requireStopped();
  }

  /** Returns false when the program has a terminal of its own to type in. */
  typeToProgram(line: string): boolean {
    const { terminal } = this.resources;
    if (terminal?.usesDebugConsole) terminal.type(`${line}\n`);
    return terminal?.usesDebugConsole ?? false;
  }

  /** Runs a user's debugger command, and says which thread it left selected if that is another one. */
  async runCommand(
    context: Context,
    text: string,
    cancel?: AbortSignal,
  ): Promise<{ output: string; selected?: Owner }> {
    const { scheduler, site, calls, hook, symbols } = this.target;
    context.stop.changes++;
    await symbols.endAt(context.stop);
    // The command may resume the program.
    await this.probes.prepare(context.stop);
    const motion = await ConsoleRun.of(text, context, this.hostThread);
    return readIn(context, async (gdb) => {
      scheduler.forgetSelection();
      const run = (): Promise<string> =>
        this.execution.allowingResume(motion, () => runDebuggerCommand(gdb, site, text));
      const call = (): Promise<string> => calls.during("the debugger", run, cancel);
      const output = await (EVALUATES.test(text) ? hook.whileMuted(gdb, call) : call());
      if (context.stop.isOver) return { output };
      // The command may have ended the session, and the debugger with it.
      const selected = await this.catchUp(gdb).catch(ignoreUserError);
      return { output, selected: sameOwner(context.owner, selected) ? undefined : selected };
    });
  }

  /** Finds out what a user's command did to the breakpoints and the selection. */
  private async catchUp(gdb: Gdb): Promise<Owner | undefined> {
    const { knowsCuda } = this.target;
    await this.breakpoints.binder.reconcile(gdb);
    return (knowsCuda ? await queryFocus(gdb) : undefined) ?? (await listHostThreads(gdb)).current;
  }

  /** Ends the session without telling the client, which has asked for it. */
  abandon(): void {
    // A server must be told to end its program, and takes no order while that runs.
    if (this.plan.server) this.execution.pause();
    this.execution.end();
    this.stepProgress?.end();
    this.breakpoints.onEnded(this.obstacle);
    this.probes.end();
  }

  private async aimAtThread(): Promise<void> {
    const { config, cwd } = this.plan;
    if (!config.runTo || config.noDebug) return;
    const target = { kind: "line", path: resolve(cwd, config.runTo.path), line: config.runTo.line } as const;
    const { focus, launch } = config.runTo;
    const condition = `${launch ? `$launch == ${launch} && ` : ""}${threadCondition(focus).condition}`;
    await this.breakpoints.setForOneRun({ target, condition }, true);
  }

  private get ended(): boolean {
    return this.execution.state.kind === "ended";
  }

  private end(): void {
    if (this.ended) return;
    this.abandon();
    this.resources.terminal?.flush();
    this.client.ended(this.exitCode);
  }

  private listen(): void {
    const { target, client, resources } = this;
    const { news } = target;
    news.on("libraryLoaded", (path) => (target.usesCuda ||= /\/libcuda\.so/.test(path)));
    news.on("message", (line) => {
      const hidesFailures = this.plan.config.onAPIError === "hide";
      if (this.explainer.hides(line)) return;
      for (const shown of this.judge.apiMessages.admit(line, hidesFailures)) client.print("console", shown);
    });
    resources.terminal?.onOutput((text) => this.explainer.onProgramOutput(text));
    news.on("halted", (halt) => this.prefetch.onHalted(halt));
    news.on("threadStarted", (id) => {
      this.hostThreads.started(id);
      client.hostThreadChanged(id, "started");
    });
    news.on("threadExited", (id) => {
      this.hostThreads.exited(id);
      client.hostThreadChanged(id, "exited");
    });
    news.on("processStarted", (pid) => client.started(pid));
    news.on("processExited", () => void this.onProcessGone().catch(ignoreUserError));
    // cuda-gdb 13.2 now and then dies of a connection that drops, and the drop is then the cause to tell.
    news.on("closed", (reason) => this.fail(news.lostServer ? remoteErrors.serverLost(news.lostServer) : reason));
    resources.onServerFailure((reason) => this.fail(reason));
  }

  private async onExited(code?: number): Promise<void> {
    this.execution.markExiting();
    const { lostServer } = this.target.news;
    if (lostServer) return this.fail((await this.resources.serverFailure()) ?? remoteErrors.serverLost(lostServer));
    this.exitCode = code;
    await this.resources.terminal?.catchUp(true);
    this.resources.terminal?.flush();
    const { foldedNote } = this.judge.apiMessages;
    if (foldedNote) this.client.print("console", foldedNote);
    if (code === 0 && this.judge.hasSeenFault) this.client.print("important", EXITED_AFTER_FAULT);
    this.probes.onExit(this.judge.hasSeenFault);
    await this.explainer.onExit(!!this.resources.children?.seen.size).catch(ignoreUserError);
    this.end();
  }

  /** A console's `kill` or `detach` ends the process with no stop record, and its `run` starts another. */
  private async onProcessGone(): Promise<void> {
    const { threads } = await this.target.scheduler.list(listHostThreads);
    if (threads.length === 0 && !isOver(this.execution.state)) await this.onExited();
  }

  /** Without debugging, no stop has shown it, and the debug console may be hidden. */
  private tellCrash(how: string): void {
    this.client.print("console", `${how}\n`);
    if (this.plan.config.noDebug) this.resources.terminal?.tell(`${how} Start with debugging to see where.`);
  }

  private fail(reason: Error): void {
    if (this.ended) return;
    this.client.print("important", `${reason.message}\n`);
    this.end();
  }

  private async beforeMove(stop: Stop, halt: Halt, move: Move): Promise<StopReport | Move> {
    await this.probes.catchUp(stop);
    const { stores, secondRun } = this.probes;
    const trapped = await this.traps.missed(stop, halt, move).catch(ignoreUserError);
    const trap = trapped && (await this.judge.signal(stop, trapped));
    if (trap) return trap;
    const outcome = (await stores.sweep(stop)) ?? (await this.breakpoints.beforeMove(stop, halt, move));
    if (!("command" in outcome))
      return !secondRun ? outcome : ((await secondRun.admit(stop, outcome)) ?? this.beforeMove(stop, halt, move));
    await this.probes.prepare(stop);
    // A step would go round a check's trap for ever.
    return stores.desks.areInUse && isGpuStep(outcome) ? { ...outcome, isImpatient: true } : outcome;
  }

  private async judgeSignal(stop: Stop, halt: Halt): Promise<StopReport | undefined> {
    if (this.plan.config.noDebug) {
      const crash = crashWithoutDebugging(halt);
      if (crash) this.tellCrash(crash.how);
      if (!crash?.mustEnd) return undefined;
      await this.onExited(1);
      return { reason: "exception", owner: ownerOf(halt) };
    }
    const claimed = await this.probes.claim(stop, halt);
    if (claimed) return claimed.report;
    return (await this.traps.isRepeat(stop, halt)) ? undefined : this.judge.signal(stop, halt);
  }

  private async judgeBreakpoint(stop: Stop, halt: Halt, warpStepped: boolean): Promise<StopReport | undefined> {
    await this.probes.catchUp(stop);
    const { bindings } = this.breakpoints.binder;
    // The debugger names only the oldest breakpoint at an address, though it counts the hit for each.
    const counted = bindings.find(({ wasHit }) => wasHit)?.number;
    if (halt.reason === STEP_MARK && counted === undefined) return undefined;
    const hit = halt.reason === STEP_MARK ? { ...halt, reason: "breakpoint-hit", breakpoint: counted } : halt;
    const judged = await this.breakpoints.judge(stop, hit, warpStepped);
    const seen = judged && (await this.seen.admitReport(stop, judged, bindings));
    const report = seen && this.probes.secondRun ? await this.probes.secondRun.admit(stop, seen) : seen;
    if (!report || !this.awaitsEntry || halt.frame?.function !== "main") return report;
    this.awaitsEntry = false;
    return { ...report, reason: "entry" };
  }

  /** Someone who pauses a program that waits for its kernel wants to see the kernel. */
  private async judgePause(stop: Stop, halt: Halt): Promise<StopReport> {
    const onGpu = halt.focus ?? (await this.focus.carriedTo(stop));
    return { ...(await this.judge.pause(stop, halt)), ...(onGpu && { owner: onGpu }) };
  }

  private onStopped(stop: Stop, report: StopReport, halt: Halt): void {
    this.stepProgress?.end();
    this.seen.onStopped(report);
    this.hostThread = halt.hostThread ?? this.hostThread;
    if (!this.plan.config.noDebug) this.breakpoints.onStopped(halt);
    this.probes.onStopped(stop, report);
    this.lookedAt = report.owner;
    this.focus.reset(stop, report.owner);
    this.prefetch.onStopped(stop, report, halt, this.gpuStepping);
    this.resources.terminal?.flush();
    this.client.stopped(report);
    this.readAhead.begin(stop, report, halt);
  }
}
