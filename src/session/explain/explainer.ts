import { setImmediate } from "node:timers/promises";
import { mayHaveGpuWithoutPreemption } from "../../diagnose/doctor/gpus";
import { buildProblems } from "../../errors/doctor";
import { ignoreUserError } from "../../errors/userError";
import { onDriverReport, PYTHON_ERROR, type DriverReport } from "../../gdb/driverReports";
import { runsHere, type LaunchPlan } from "../../host/launchPlan";
import { hasWindowsDriver } from "../../host/windows/system";
import type { Finding } from "../../protocol/findings";
import type { Binding } from "../breakpoints/binding";
import type { Breakpoint, BreakpointList } from "../breakpoints/list";
import type { SessionClient } from "../client";
import type { Target } from "../stop";
import { architectureCause, buildCauses, mayHoldUnnamed } from "./buildCauses";
import { BreakpointHistory } from "./history";
import { LoadedCode } from "./loadedCode";
import { MachineWatch } from "./machineWatch";
import { runCauses, wasHit } from "./runCauses";
import { Voice } from "./voice";

/** Libraries load in bursts. */
const LIBRARY_QUIET_MS = 100;
const CURED_BY_COPY = ["no-device-debug-info", "line-info-only"];
const NO_BACKEND = "Could not find CUDA Debugger back-end";

/**
 * Says why kernel breakpoints are not hit. It works beside the running program, so a launch does not wait for it, and
 * it does nothing until a breakpoint is in a CUDA source or the program loads the driver.
 */
export class Explainer {
  private readonly histories = new Map<number, BreakpointHistory>();
  private readonly voice: Voice;
  private readonly code: LoadedCode;
  private readonly machine: MachineWatch;
  private readonly kernelsWithoutCode = new Map<string, number>();
  private readonly pythonErrors = new Set<string>();
  private failedLaunch: string | undefined;
  private started = false;
  private work: Promise<unknown> = Promise.resolve();
  private libraryTimer: NodeJS.Timeout | undefined;
  private binariesSeen = 0;
  private ending: Promise<void> | undefined;

  constructor(
    private readonly target: Target,
    private readonly plan: LaunchPlan,
    list: BreakpointList,
    private readonly bindings: () => Binding[],
    client: SessionClient,
    /** Whether a -G copy serves the breakpoint. `maybe` until its kernel is launched. */
    private readonly hasCopy: (breakpoint: Breakpoint) => boolean | "maybe",
  ) {
    const { news } = target;
    const isLocal = runsHere(plan) || target.programInWsl !== undefined;
    this.voice = new Voice(client, list);
    this.code = new LoadedCode(
      target,
      isLocal ? (target.programInWsl ?? plan.program) : undefined,
      plan.config.sourceFileMap,
    );
    this.machine = new MachineWatch(target, plan, isLocal, (finding) => {
      this.voice.announce(finding);
      for (const history of this.watched) this.show(history);
    });
    onDriverReport(news, (report) => this.onReport(report));
    news.on("libraryLoaded", (path) => this.onLibrary(path));
    news.on("halted", (halt) => this.watched.forEach((history) => history.noteHalt(halt)));
    news.on("breakpointChanged", (reported) => this.histories.get(reported.number)?.noteLocations(reported));
  }

  /** `isGpuAsked`: a filter wants stops in kernels. */
  async beforeRun(isGpuAsked: boolean): Promise<void> {
    // Lets the command that starts the program go out first.
    this.enqueue(() => setImmediate());
    for (const binding of this.bindings()) this.adopt(binding);
    this.started = true;
    if (this.plan.config.runTo || isGpuAsked) this.enqueue(async () => void (await this.machine.check()));
    const mayStopGpu = this.plan.config.breakOnLaunch || this.watched.some(({ isInKernel }) => isInKernel);
    // Under WSL a short program would be over before the registry is read.
    if (mayStopGpu && (hasWindowsDriver(this.plan.debuggerEnv) || mayHaveGpuWithoutPreemption()))
      await this.machine.check();
  }

  onAssessed(binding: Binding): void {
    if (!this.started || this.ending) return;
    this.adopt(binding);
    this.histories.get(binding.number)?.noteBinding();
  }

  onCopyVerdict(breakpoint: Breakpoint): void {
    for (const history of this.watched) if (history.binding.breakpoint === breakpoint) this.show(history);
  }

  /** `hasChildren`: other processes have launched kernels, and their sessions answer for the code that they load. */
  onExit(hasChildren: boolean): Promise<void> {
    return (this.ending ??= this.explainUnhit(hasChildren));
  }

  /** What the machine has against every kernel. */
  get obstacle(): string | undefined {
    return this.machine.obstacles[0]?.message;
  }

  /** The line is replaced by a finding that has a fix. */
  hides(line: string): boolean {
    if (!PYTHON_ERROR.test(line)) return line.includes(NO_BACKEND);
    // A broken printer or unwinder fails again for every value or frame.
    const isRepeat = this.pythonErrors.has(line.trim());
    this.pythonErrors.add(line.trim());
    return isRepeat;
  }

  /** The driver prints this complaint to the program's terminal, where no debugger record shows it. */
  onProgramOutput(text: string): void {
    if (text.includes(NO_BACKEND)) this.machine.receive({ kind: "noBackend" });
  }

  /** A child's session is there before its first kernel. */
  private get cameLate(): boolean {
    return !!this.plan.config.attach && !!this.target.hook.whyAbsent;
  }

  private get watched(): BreakpointHistory[] {
    return this.bindings().flatMap((binding) => this.histories.get(binding.number) ?? []);
  }

  private adopt(binding: Binding): void {
    const { spec } = binding.breakpoint;
    if (this.histories.has(binding.number) || spec.internal || spec.target.kind === "data") return;
    const history = new BreakpointHistory(binding, this.target, this.started || this.cameLate);
    this.histories.set(binding.number, history);
    this.enqueue(() => this.examine(history));
  }

  private enqueue(job: () => Promise<void>): void {
    this.work = this.work.then(job).catch(ignoreUserError);
  }

  private onLibrary(path: string): void {
    this.code.addLibrary(path);
    // Deferred, so that the session has noted that the driver is loaded.
    if (/\/libcuda\.so/.test(path) && !this.plan.config.noDebug) queueMicrotask(() => void this.machine.check());
    clearTimeout(this.libraryTimer);
    this.libraryTimer = setTimeout(() => this.enqueue(() => this.examineHomeless()), LIBRARY_QUIET_MS).unref();
  }

  private onReport(report: DriverReport): void {
    this.machine.receive(report);
    if (report.kind === "pythonError" && this.pythonErrors.size === 0) this.pythonErrors.add(report.said);
    if (report.kind === "launchFailed") this.failedLaunch ??= report.reason;
    if (report.kind !== "noCodeForGpu" || this.kernelsWithoutCode.has(report.symbol)) return;
    this.kernelsWithoutCode.set(report.symbol, report.architecture);
    this.enqueue(() => Promise.resolve(this.watched.forEach((history) => this.blameMissingCode(history))));
  }

  /** The driver's own word, for when the files or the GPU could not be read beforehand. */
  private blameMissingCode(history: BreakpointHistory): void {
    const { kernelName: name, causes } = history;
    if (!name || history.wasOnGpu || causes.some(({ id }) => id === "wrong-architecture")) return;
    for (const [symbol, gpu] of this.kernelsWithoutCode) {
      if (symbol !== name && !symbol.includes(`${name.length}${name}`)) continue;
      causes.push(buildProblems.wrongArchitecture(`The kernel ${name}`, [], gpu));
      return this.show(history);
    }
  }

  /** A library that has just loaded may hold the files that were found nowhere. */
  private async examineHomeless(): Promise<void> {
    const homeless = this.watched.filter((history) => history.builtFile && !history.origin && history.isInKernel);
    const count = homeless.length > 0 ? (await this.code.all()).length : this.binariesSeen;
    if (count === this.binariesSeen) return;
    this.binariesSeen = count;
    for (const history of homeless) await this.examine(history);
  }

  private async examine(history: BreakpointHistory): Promise<void> {
    const { binding, builtFile: file } = history;
    await binding.settled;
    const { isInKernel } = history;
    const machine = isInKernel ? this.machine.check() : undefined;
    if (file && (isInKernel || file.endsWith(".cu"))) {
      const isResolved = binding.breakpoint.status.state === "bound" || binding.falseAddresses.size > 0;
      const origin = (history.origin = await this.code.originOf(file, isResolved));
      const program = await this.code.program();
      if (origin) history.causes = buildCauses(origin, file, isInKernel);
      else if (isInKernel && program?.hostDebugInfo === "none" && mayHoldUnnamed(program, file)) {
        history.causes = [buildProblems.noDeviceDebugInfo(program.name)];
      }
      this.show(history);
      const wrongCode = origin && machine && architectureCause(origin, file, (await machine).architectures);
      if (wrongCode) history.causes.push(wrongCode);
    }
    this.blameMissingCode(history);
    this.show(history);
  }

  private show(history: BreakpointHistory): void {
    const { binding, isInKernel, isInModule, wasOnGpu } = history;
    // Whatever the files seemed to say, the debugger has found GPU code for it.
    if (isInModule) history.causes = history.causes.filter(({ level }) => level !== "error");
    const hasCopy = this.hasCopy(binding.breakpoint);
    const holds = ({ id }: Finding): boolean => !CURED_BY_COPY.includes(id);
    if (hasCopy === true) history.causes = history.causes.filter(holds);
    const causes = hasCopy === "maybe" && !this.ending ? history.causes.filter(holds) : history.causes;
    for (const cause of causes) this.voice.announce(cause);
    const obstacles = isInKernel && !wasOnGpu ? this.machine.obstacles : [];
    this.voice.mark(binding.breakpoint, [...causes, ...obstacles], false);
  }

  private async explainUnhit(hasChildren: boolean): Promise<void> {
    clearTimeout(this.libraryTimer);
    const { usesCuda } = this.target;
    const mayBeKernel = ({ isInKernel, file, binding }: BreakpointHistory): boolean =>
      isInKernel || (usesCuda && !file && binding.breakpoint.status.state === "pending");
    const own = this.watched.filter(({ wasOnGpu }) => wasOnGpu || !hasChildren);
    const unhit = own.filter((history) => mayBeKernel(history) && !wasHit(history));
    if (unhit.length > 0) this.enqueue(() => this.examineHomeless());
    await this.work;
    if (unhit.length === 0) return this.machine.settled();
    const reached = [...this.histories.values()].filter(({ wasReached }) => wasReached);
    const gpuWorked = reached.length > 0;
    const doubts = await this.machine.doubts();
    await this.machine.settled();
    const obstacles = gpuWorked ? this.machine.failures : this.machine.obstacles;
    const run = {
      ...{ blocked: obstacles.length > 0, usedCuda: usesCuda, program: await this.code.program() },
      ...{ failedLaunch: this.failedLaunch, failuresHidden: this.plan.config.onAPIError === "hide" },
      ...{ doubted: !gpuWorked && doubts.length > 0, attached: this.cameLate },
      kernelsThatRan: reached.flatMap(({ kernelName }) => kernelName ?? []),
    };
    const explained = unhit.map((history) => {
      this.show(history);
      const causes = [...history.causes, ...runCauses(history, run), ...obstacles, ...(gpuWorked ? [] : doubts)];
      const { breakpoint } = history.binding;
      this.voice.mark(breakpoint, causes, true);
      return { breakpoint, label: history.label, causes };
    });
    this.voice.summarize(explained);
  }
}
