import { debuggingErrors, ignoreRefusal } from "../../errors/debugging";
import { ignoreUserError, UserError } from "../../errors/userError";
import { deleteBreakpoint, insertBreakpoint, insertWatchpoint, listBreakpoints } from "../../gdb/breakpoints";
import type { GdbBreakpoint } from "../../gdb/breakpoints";
import type { Gdb } from "../../gdb/gdb";
import type { Target } from "../stop";
import { isFortranSource } from "../values/fortran/types";
import { Binding } from "./binding";
import { Condition } from "./condition";
import { isHostOnlySource, ownTree, unknownNameIn } from "./conditionSetup";
import { coordinateFilter } from "./coordinateFilter";
import type { Escape } from "./escape";
import { parseHitCondition } from "./hitCondition";
import { fileGroup, type Breakpoint, type BreakpointList, type BreakpointStatus } from "./list";

function isTied({ spec: { target } }: Breakpoint): boolean {
  return target.kind === "data" && target.tiedTo !== undefined;
}

/** Keeps the debugger's breakpoints equal to the user's list. Its async methods need a halted program. */
export class Binder {
  private readonly byNumber = new Map<number, Binding>();
  private readonly tried = new WeakSet<Breakpoint>();
  private readonly suspended: Binding[] = [];
  private syncs = 0;
  /** The hits of those that have been taken out for a while. */
  private readonly earlierHits = new WeakMap<Breakpoint, number>();

  /** Why a breakpoint is not to be set for the time being. */
  restOf: (breakpoint: Breakpoint) => string | undefined = () => undefined;

  constructor(
    private readonly target: Target,
    private readonly list: BreakpointList,
    private readonly escape: Escape,
    private readonly listener: { assessed(binding: Binding): void; removed(binding: Binding): void },
  ) {
    target.news.on("breakpointChanged", (reported) => this.onChanged(reported));
    target.news.on("breakpointDeleted", (number) => this.onDeleted(number));
    // A watchpoint that fires just as a kernel stops is looked at from the GPU thread, and is taken to be out of scope.
    target.news.on("halted", ({ focus, endsWatchpoint }) => {
      if (focus && endsWatchpoint) this.suspendTied().catch(ignoreUserError);
    });
  }

  get bindings(): Binding[] {
    return [...this.byNumber.values()];
  }

  get isCurrent(): boolean {
    return (
      this.syncs === 0 &&
      this.unwanted().length === 0 &&
      this.own.every((each) => this.tried.has(each) || this.isShownAtRest(each))
    );
  }

  async sync(gdb: Gdb): Promise<void> {
    const removals = this.unwanted().map((binding) => {
      this.tried.delete(binding.breakpoint);
      this.earlierHits.set(binding.breakpoint, binding.hits);
      return this.unbind(gdb, binding);
    });
    const added = this.own.filter((breakpoint) => {
      const message = this.tried.has(breakpoint) ? undefined : this.restOf(breakpoint);
      if (message) this.list.setStatus(breakpoint, { state: "pending", message });
      return !message && !this.tried.has(breakpoint);
    });
    // Watchpoints select frames, so they go one at a time.
    let lastWatchpoint = Promise.resolve();
    const additions = added.map((each) =>
      each.spec.target.kind === "data"
        ? (lastWatchpoint = lastWatchpoint.then(() => this.bind(gdb, each)))
        : this.bind(gdb, each),
    );
    this.syncs++;
    await Promise.all([...removals, ...additions]).finally(() => this.syncs--);
  }

  wasHit(breakpoint: Breakpoint): boolean {
    return !!(this.bindings.find((each) => each.breakpoint === breakpoint)?.hits ?? this.earlierHits.get(breakpoint));
  }

  get hasStrays(): boolean {
    return this.bindings.some(({ isStray }) => isStray);
  }

  async dropStrays(gdb: Gdb): Promise<void> {
    await Promise.all(this.bindings.filter(({ isStray }) => isStray).map((binding) => this.unbind(gdb, binding)));
  }

  get hasTiedWatchpoints(): boolean {
    return this.list.all.some(isTied);
  }

  /** A step on the GPU cannot see the host frame that a watchpoint is tied to, and would delete it for that. */
  async suspendTied(): Promise<void> {
    const tied = this.bindings.filter(({ breakpoint }) => isTied(breakpoint));
    this.suspended.push(...tied);
    // At once, since the debugger is about to report that it has deleted them.
    for (const { number } of tied) this.byNumber.delete(number);
    await this.target.scheduler.run((gdb) => Promise.all(tied.map((binding) => this.unbind(gdb, binding))));
  }

  async restoreTied(gdb: Gdb): Promise<void> {
    for (const { breakpoint, hits } of this.suspended.splice(0)) {
      if (this.list.all.includes(breakpoint)) await this.bind(gdb, breakpoint, hits);
    }
  }

  /** Takes in the breakpoints that console commands have made or deleted. */
  async reconcile(gdb: Gdb): Promise<void> {
    const existing = await listBreakpoints(gdb);
    const twins = this.bindings.flatMap(({ condition }) => condition?.twinNumbers ?? []);
    for (const number of this.byNumber.keys())
      if (!existing.some((each) => each.number === number)) this.onDeleted(number);
    const isAtWork = (twin: number): boolean => existing.some(({ number, isEnabled }) => number === twin && isEnabled);
    const made = existing.filter(
      ({ number, isCode }) => isCode && !this.byNumber.has(number) && !twins.includes(number),
    );
    for (const { condition, number } of this.bindings) {
      if (condition?.twinNumbers.length && ![number, ...condition.twinNumbers].every(isAtWork))
        await condition.restart(gdb);
    }
    for (const reported of made) {
      const { path, line } = reported.locations.find(({ state }) => state === "enabled") ?? {};
      if (path === undefined || line === undefined) continue;
      const spec = { target: { kind: "line", path, line }, condition: reported.condition } as const;
      const breakpoint = this.list.adopt(fileGroup(path), spec, { state: "bound", line, path });
      this.tried.add(breakpoint);
      await this.track(new Binding(breakpoint, reported, () => true), gdb);
    }
  }

  /** Those on device memory are the hook's. */
  private get own(): Breakpoint[] {
    return this.list.all.filter(({ spec }) => spec.target.kind !== "device");
  }

  private unwanted(): Binding[] {
    const wanted = new Set(this.list.all);
    return this.bindings.filter(({ breakpoint }) => !wanted.has(breakpoint) || this.restOf(breakpoint));
  }

  private isShownAtRest(breakpoint: Breakpoint): boolean {
    return breakpoint.status.state === "pending" && breakpoint.status.message === this.restOf(breakpoint);
  }

  /** One bad line, condition or hit count fails only its own breakpoint. */
  private async bind(gdb: Gdb, breakpoint: Breakpoint, hits = this.earlierHits.get(breakpoint) ?? 0): Promise<void> {
    const { live, knowsCuda, symbols } = this.target;
    const { target, condition, hitCondition } = breakpoint.spec;
    if (target.kind === "device") return;
    this.tried.add(breakpoint);
    try {
      if (!live) throw debuggingErrors.dumpIsFrozen();
      const stopsAtHit = parseHitCondition(hitCondition);
      const filter = knowsCuda && target.kind !== "data" ? coordinateFilter(condition) : undefined;
      const tree = ownTree(breakpoint.spec);
      if (symbols.isDeferring) await symbols.provideFor(gdb, target);
      const inserted = await (target.kind === "data"
        ? insertWatchpoint(gdb, target, condition)
        : insertBreakpoint(gdb, target, tree ? undefined : condition));
      const binding = new Binding(breakpoint, inserted.breakpoint, stopsAtHit, filter);
      binding.hits = hits;
      binding.conditionProblem = inserted.conditionProblem;
      if (tree && condition && target.kind !== "data")
        await this.takeCondition(
          gdb,
          binding,
          new Condition(this.escape, condition, tree, target, binding.number),
          inserted.breakpoint,
        );
      await this.track(binding, gdb);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.list.setStatus(breakpoint, { state: "failed", message: error.message });
    }
  }

  private async takeCondition(
    gdb: Gdb,
    binding: Binding,
    condition: Condition,
    reported: GdbBreakpoint,
  ): Promise<void> {
    const { target } = this;
    const wanted = binding.breakpoint.spec.target;
    binding.condition = condition;
    // Its locations may change while the debugger is asked.
    this.byNumber.set(binding.number, binding);
    binding.conditionProblem = await unknownNameIn(gdb, target, condition.tree, reported);
    const paths = wanted.kind === "line" ? [wanted.path] : reported.locations.map(({ path }) => path);
    const isHostOnly =
      paths.length > 0 && paths.every((path) => isHostOnlySource(target, path) || isFortranSource(path));
    if (target.knowsCuda && !binding.filter && !isHostOnly)
      await condition.prepareForGpu(gdb, binding.isInKernel(target));
  }

  private async unbind(gdb: Gdb, binding: Binding): Promise<void> {
    const { number, condition } = binding;
    this.byNumber.delete(number);
    this.listener.removed(binding);
    await Promise.all([deleteBreakpoint(gdb, number).catch(ignoreRefusal), condition?.remove(gdb)]);
  }

  /** Brings its status up to date: within the job that has `gdb`, or else in one of its own. */
  track(binding: Binding, gdb?: Gdb): Promise<void> {
    this.byNumber.set(binding.number, binding);
    const assess = (commands: Gdb): Promise<BreakpointStatus | undefined> => binding.assess(commands, this.target);
    binding.settled = (gdb ? assess(gdb) : this.target.scheduler.list(assess)).then((status) => {
      if (!this.byNumber.has(binding.number)) return;
      if (status) this.list.setStatus(binding.breakpoint, status);
      this.listener.assessed(binding);
    }, ignoreUserError);
    return binding.settled;
  }

  private onChanged(reported: GdbBreakpoint): void {
    const binding = this.byNumber.get(reported.number);
    if (binding?.update(reported)) void this.track(binding);
    if (!binding) for (const each of this.bindings) if (each.condition?.onChanged(reported)) each.wasHit = true;
  }

  private onDeleted(number: number): void {
    const binding = this.byNumber.get(number);
    this.byNumber.delete(number);
    if (!binding) return;
    this.list.drop(binding.breakpoint);
    this.listener.removed(binding);
    const { condition } = binding;
    if (condition) this.target.scheduler.run((gdb) => condition.remove(gdb)).catch(ignoreUserError);
  }
}
