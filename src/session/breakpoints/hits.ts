/**
 * Decides what breakpoints have to say at a halt. cuda-gdb names one thread at one breakpoint, but any number of warps
 * may sit at any GPU breakpoint, also when the halt is the host's. Resuming carries them all past, unreported.
 */
import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { isUnknownName } from "../../errors/values";
import type { Halt } from "../../gdb/halt";
import { formatThread, WARP_SIZE, type GpuThread } from "../../protocol/coordinates";
import type { StopReason, StopReport } from "../client";
import { ownerOf } from "../execution/motions";
import { sample } from "../grid/sample";
import { withLaunchNumbers } from "../hook/launchNumbers";
import { isGpu, type Owner } from "../scheduler";
import { unbegunCalls } from "../stack";
import type { Context, Stop } from "../stop";
import { inspect } from "../values/inspector";
import type { Language } from "../values/language";
import { assigns } from "../values/syntax/tree";
import { unreadable } from "../values/variable";
import type { Arrivals } from "./arrivals";
import type { Binding } from "./binding";
import type { Condition } from "./condition";
import { logPieces } from "./logMessage";

/** Each thread costs about a millisecond per expression. */
const MAX_LOGGED_THREADS = 1024;

const REASONS = {
  line: "breakpoint",
  function: "function breakpoint",
  instruction: "instruction breakpoint",
  data: "data breakpoint",
  device: "data breakpoint",
} as const satisfies Record<string, StopReason>;

export interface HitListener {
  print(text: string): void;
  /** Work on many threads gives up when this turns true. */
  interrupted(): boolean;
  tested(threads: number, total: number): void;
  /** What is known of its condition has changed. */
  reassess(binding: Binding): Promise<void>;
}

/** On the way to one thread, the GPU breakpoints that every block passes would keep it from getting there. */
function isMutedOnGpu({ breakpoint: { spec } }: Binding, all: Binding[]): boolean {
  return !spec.internal && !spec.logMessage && all.some(({ breakpoint }) => breakpoint.spec.internal);
}

function reportOf({ breakpoint: { id, spec } }: Binding, owner: Owner, earlier?: StopReport): StopReport {
  const report = earlier ?? { reason: REASONS[spec.target.kind], owner };
  return spec.internal ? report : { ...report, breakpointIds: [...(report.breakpointIds ?? []), id] };
}

/** A breakpoint that is not in the user's list: the program's entry, a kernel launch, or a console command's. */
function reportForeign(halt: Halt): StopReport {
  const owner = ownerOf(halt);
  if (halt.breakpoint === undefined && halt.focus) return { reason: "entry", owner, description: "Kernel launch" };
  return { reason: halt.watched ? "data breakpoint" : "breakpoint", owner };
}

function describeWatch({ watched: { before, after } = {} }: Halt): string | undefined {
  return before === undefined ? after && `The value is ${after}` : `Changed from ${before} to ${after}`;
}

/**
 * cuda-gdb tests a condition in the lanes at every breakpoint, and names the first where it is true, even if that one
 * stands at another.
 */
function isMisplaced({ focus, frame }: Halt, hit: Binding[]): boolean {
  const onGpu = hit.filter(({ deviceAddresses }) => deviceAddresses.size > 0);
  if (!focus || !frame || !onGpu.some(({ breakpoint }) => breakpoint.spec.condition)) return false;
  return !hit.some((each) => each.deviceAddresses.has(frame.address) || each.falseAddresses.has(frame.address));
}

function sharePlace(a: Binding, b: Binding): boolean {
  return [...a.deviceAddresses].some((address) => b.deviceAddresses.has(address));
}

export class HitJudge {
  constructor(
    private readonly stop: Stop,
    private readonly bindings: Binding[],
    private readonly arrivals: Arrivals,
    private readonly listener: HitListener,
  ) {}

  /** The breakpoints that the debugger has counted. `warpStepped`: only the focused warp has moved. */
  async judge(halt: Halt, warpStepped: boolean): Promise<StopReport | undefined> {
    const { bindings, arrivals, stop } = this;
    await Promise.all(bindings.map(({ settled }) => settled));
    const named = bindings.filter((binding) => binding.wasHit || binding.owns(halt.breakpoint));
    if (isMisplaced(halt, named)) {
      for (const binding of named) binding.wasHit = false;
      arrivals.markMisplaced(halt);
      return this.sweep(named);
    }
    let report = named.some((binding) => binding.owns(halt.breakpoint)) ? undefined : reportForeign(halt);
    for (const binding of named) {
      binding.wasHit = false;
      if (halt.frame && binding.falseAddresses.has(halt.frame.address)) continue;
      if (halt.focus && this.isMuted(binding)) continue;
      if (!(await this.mayPass(binding, halt))) continue;
      const [{ condition, filter }, { spec }] = [binding, binding.breakpoint];
      // The debugger has moved the focus to a thread where it finds the condition true, which saves listing the others.
      const isNamed =
        !halt.focus ||
        (!filter && !spec.logMessage && (!condition || (await this.holdsInNamed(condition, halt.focus))));
      const candidates = isNamed ? [ownerOf(halt)] : await arrivals.atHalt(stop, binding, halt, warpStepped);
      const passed = !condition || (isNamed && halt.focus) ? ownerOf(halt) : undefined;
      const owner = await this.visit(binding, candidates, passed);
      if (owner !== undefined) report = reportOf(binding, owner, report);
    }
    arrivals.markJudged(halt);
    return report && { ...report, text: describeWatch(halt) };
  }

  /**
   * The GPU breakpoints that warps have reached without the debugger saying so. Call it before they run on, until it
   * gives nothing: each place that stops gets a stop of its own.
   */
  async sweep(wanted = this.bindings): Promise<StopReport | undefined> {
    let first: { binding: Binding; report: StopReport } | undefined;
    for (const binding of wanted) {
      if (binding.deviceAddresses.size === 0 || this.isMuted(binding)) continue;
      if (first && !binding.breakpoint.spec.logMessage && !sharePlace(first.binding, binding)) continue;
      const owner = await this.visit(binding, await this.arrivals.unjudged(this.stop, binding));
      if (owner !== undefined) first ??= { binding, report: reportOf(binding, owner) };
    }
    return first?.report;
  }

  private isMuted(binding: Binding): boolean {
    const isMuted = isMutedOnGpu(binding, this.bindings);
    binding.mayHaveMissed ||= isMuted;
    return isMuted;
  }

  private async mayPass(binding: Binding, halt: Halt): Promise<boolean> {
    const { condition, filter } = binding;
    if (!condition || !halt.frame || (filter && halt.focus)) return true;
    const wasUnderstood = condition.isUnderstood;
    const verdict = await condition.screen(await this.contextOf(ownerOf(halt)), halt.frame.address);
    if (verdict instanceof DebuggerRefusal) await this.noteUnknownName(binding, ownerOf(halt), verdict);
    else if (!wasUnderstood && binding.conditionProblem) await this.listener.reassess(binding);
    return verdict === true;
  }

  /** Another instance of the line may know the name. The host's copy of a GPU function has no blockIdx. */
  private async noteUnknownName(binding: Binding, owner: Owner, { message }: DebuggerRefusal): Promise<void> {
    if (binding.conditionProblem !== undefined || (!isGpu(owner) && /"(thread|block|grid)(Idx|Dim)"/.test(message)))
      return;
    binding.conditionProblem = message;
    this.listener.print(
      `The breakpoint condition "${binding.breakpoint.spec.condition}" cannot be evaluated at a hit: ${message}\n`,
    );
    await this.listener.reassess(binding);
  }

  private async holdsInNamed({ text, tree }: Condition, thread: GpuThread): Promise<boolean> {
    return !assigns(tree) && (await this.test(text, [thread]))[0] === true;
  }

  /** Counts the hit and logs it; returns the thread to stop in, if any. The condition is known to hold in `passed`. */
  private async visit(binding: Binding, candidates: Owner[], passed?: Owner): Promise<Owner | undefined> {
    const { condition, logMessage } = binding.breakpoint.spec;
    const atOnce = binding.condition && !assigns(binding.condition.tree) ? WARP_SIZE : 1;
    let [logged, outcomes]: [number, (boolean | DebuggerRefusal)[]] = [0, []];
    for (const [index, owner] of candidates.entries()) {
      const isInterrupted = index > 0 && this.listener.interrupted();
      if (isInterrupted && atOnce > 1 && !logMessage) {
        this.arrivals.postpone(binding);
        this.listener.print(
          `"${condition}" is not yet tried in every thread that is here. Continue does that first.\n`,
        );
        break;
      }
      if (logged === MAX_LOGGED_THREADS || isInterrupted) {
        binding.mayHaveMissed = true;
        const skipped = logMessage ? "are not logged" : `were not tested for "${condition}"`;
        this.listener.print(
          `${candidates.length - index} more threads were here and ${skipped}. Narrow it to a block.\n`,
        );
        break;
      }
      if (condition && outcomes.length === 0 && owner !== passed) {
        if (index > 0) this.listener.tested(index, candidates.length);
        outcomes = await this.test(condition, candidates.slice(index, index + atOnce));
      }
      const holds = outcomes.shift() ?? true;
      if (isUnknownName(holds) && !binding.filter) await this.noteUnknownName(binding, owner, holds);
      else if (holds instanceof DebuggerRefusal) {
        // Running on would hide the mistake.
        this.listener.print(`The breakpoint condition "${condition}" failed: ${holds.message}\n`);
        return owner;
      }
      if (holds !== true) continue;
      if (logged === 0 && !binding.stopsAtHit(++binding.hits)) break;
      if (!logMessage) return owner;
      await this.log(logMessage, owner);
      logged++;
    }
    return undefined;
  }

  private async contextOf(owner: Owner): Promise<Context> {
    return { stop: this.stop, owner, frame: await unbegunCalls(this.stop, owner) };
  }

  private async test(condition: string, owners: Owner[]): Promise<(boolean | DebuggerRefusal)[]> {
    const [owner = 1] = owners;
    const kernelOf = (each: Owner): number | undefined => (isGpu(each) ? each.kernel : undefined);
    const split = owners.findIndex((each) => kernelOf(each) !== kernelOf(owner));
    if (split > 0)
      return [
        ...(await this.test(condition, owners.slice(0, split))),
        ...(await this.test(condition, owners.slice(split))),
      ];
    const text = await withLaunchNumbers(condition, this.stop, owner).catch(keepRefusal);
    if (text instanceof DebuggerRefusal) return owners.map(() => text);
    const holds = (language: Language): Promise<boolean> => language.holds(text);
    if (owners.length > 1) return sample(this.stop, {}, owners.filter(isGpu), holds);
    return [await inspect(await this.contextOf(owner), holds, { mayChange: true }).catch(keepRefusal)];
  }

  private async log(message: string, owner: Owner): Promise<void> {
    const pieces = logPieces(message);
    const numbered = await Promise.all(
      pieces.map(({ expression = "" }) => withLaunchNumbers(expression, this.stop, owner).catch(keepRefusal)),
    );
    const fill = async (language: Language): Promise<string[]> => {
      const filled: string[] = [];
      for (const [index, { text, expression = "" }] of pieces.entries()) {
        const piece = numbered[index] ?? "";
        const evaluate = (): Promise<{ text: string }> =>
          typeof piece === "string" ? language.evaluate(piece) : Promise.reject(piece);
        filled.push(text ?? (await evaluate().catch((error: unknown) => unreadable(expression, error))).text);
      }
      return filled;
    };
    const texts = await inspect(await this.contextOf(owner), fill, { mayChange: true });
    this.listener.print(`${isGpu(owner) ? `[${formatThread(owner)}] ` : ""}${texts.join("")}\n`);
  }
}
