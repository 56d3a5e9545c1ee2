/**
 * A breakpoint's condition means what it means in a watch, so we have the last word on it. But the debugger tests a
 * condition many times faster than we can, so a twin of the breakpoint carries those of its `&&` terms that the
 * debugger gets right. Which those are depends on types, and is found at the first hit of each location.
 */
import { DebuggerRefusal, ignoreRefusal, keepRefusal } from "../../errors/debugging";
import {
  deleteBreakpoint,
  insertBreakpoint,
  setCondition,
  type CodeTarget,
  type GdbBreakpoint,
} from "../../gdb/breakpoints";
import type { Gdb } from "../../gdb/gdb";
import { listLocals } from "../../gdb/variables";
import { formatAddress } from "../../protocol/hex";
import { isGpu } from "../scheduler";
import { readIn, type Context } from "../stop";
import { beforeSideEffects } from "../values/evaluation/effects";
import { inspect } from "../values/inspector";
import { emit } from "../values/syntax/emit";
import { isSmall, nodesOf, type Expression } from "../values/syntax/tree";
import type { Escape } from "./escape";

interface Twin {
  reported: GdbBreakpoint;
  terms: Expression[];
  wasHit: boolean;
}

/** Keeps a twin that is meant for the GPU from being tested in the host's copy of a function. */
const ON_GPU = "threadIdx.x >= 0";

export function termsOf(tree: Expression): Expression[] {
  return tree.kind === "binary" && tree.operator === "&&" ? [...termsOf(tree.left), ...termsOf(tree.right)] : [tree];
}

export class Condition {
  /** What a location's code made of it: the terms that are plain there, or the name that it lacks. */
  private readonly verdicts = new Map<bigint, Expression[] | DebuggerRefusal>();
  /** The host's locations where the breakpoint itself no longer stops. */
  private readonly handedOver = new Set<bigint>();
  private readonly twins: { gpu?: Twin; host?: Twin } = {};
  /** Those that the debugger may be given. Ruling a hit out must not skip a side effect. */
  private readonly terms: Expression[];

  constructor(
    private readonly escape: Escape,
    readonly text: string,
    readonly tree: Expression,
    private readonly target: CodeTarget,
    /** The debugger's number for the user's breakpoint. */
    private readonly number: number,
  ) {
    this.terms = beforeSideEffects(termsOf(tree)).filter((term) => isSmall(term) && emit(term) !== undefined);
  }

  get twinNumbers(): number[] {
    return Object.values(this.twins).map(({ reported }) => reported.number);
  }

  /** Whether it has been understood at any location. */
  get isUnderstood(): boolean {
    return [...this.verdicts.values()].some(Array.isArray);
  }

  /** The first hit on a GPU can be that of every resident thread, so there the twin is set before types are known. */
  async prepareForGpu(gdb: Gdb, isOnlyThere: boolean): Promise<void> {
    await this.setTwin(gdb, "gpu", this.terms, isOnlyThere ? [] : [ON_GPU]);
  }

  /** Returns whether the debugger has counted a hit of a twin. */
  onChanged(reported: GdbBreakpoint): boolean {
    const twin = Object.values(this.twins).find((each) => each.reported.number === reported.number);
    if (!twin) return false;
    const isHit = reported.hits > twin.reported.hits;
    Object.assign(twin, { reported, wasHit: twin.wasHit || isHit });
    return isHit && twin === this.twins.host;
  }

  /** For a twin that a console command has deleted or disabled. It needs a halted program. */
  async restart(gdb: Gdb): Promise<void> {
    await this.remove(gdb);
    this.verdicts.clear();
    this.handedOver.clear();
    await setCondition(gdb, this.number, "").catch(ignoreRefusal);
  }

  async remove(gdb: Gdb): Promise<void> {
    await Promise.all([this.setTwin(gdb, "gpu", []), this.setTwin(gdb, "host", [])]);
  }

  /**
   * For a halt at `address`. Gives whether any thread there may pass, or why the code there cannot evaluate it.
   * A twin that has not been hit has been tested in every thread.
   */
  async screen(context: Context, address: bigint): Promise<boolean | DebuggerRefusal> {
    const twin = isGpu(context.owner) ? this.twins.gpu : undefined;
    const wasHit = twin?.wasHit;
    if (twin) twin.wasHit = false;
    const isNew = !this.verdicts.has(address);
    const verdict = this.verdicts.get(address) ?? (await this.examine(context).catch(keepRefusal));
    this.verdicts.set(address, verdict);
    const wasTested = twin?.reported.locations.some(
      (location) => location.address === address && location.state === "enabled",
    );
    if (isNew)
      await context.stop.read((gdb) =>
        isGpu(context.owner) ? this.narrowOnGpu(gdb, verdict) : this.handOver(gdb, address, verdict),
      );
    if (verdict instanceof DebuggerRefusal) return verdict;
    return !twin || !wasTested || !!wasHit || !twin.terms.every((term) => verdict.includes(term));
  }

  private async examine(context: Context): Promise<Expression[]> {
    // The debugger would look in the calls that are inlined here first.
    const inner = Array.from({ length: context.frame }, (_, frame) => readIn({ ...context, frame }, listLocals));
    const taken = new Set((await Promise.all(inner)).flat().map(({ name }) => name));
    const isShadowed = (term: Expression): boolean =>
      nodesOf(term).some((node) => node.kind === "name" && taken.has(node.name));
    return inspect(context, async (language) => {
      await language.checkNames(this.text);
      const plain = await Promise.all(this.terms.map((term) => language.isPlain(term)));
      return this.terms.filter((term, index) => plain[index] && !isShadowed(term));
    });
  }

  private async narrowOnGpu(gdb: Gdb, verdict: Expression[] | DebuggerRefusal): Promise<void> {
    if (verdict instanceof DebuggerRefusal) return;
    const before = this.twins.gpu?.terms;
    const terms = verdict.filter((term) => before?.includes(term) ?? true);
    if (terms.length !== before?.length) await this.setTwin(gdb, "gpu", terms, [ON_GPU]);
  }

  /** A host location can be hit a million times, so there the breakpoint itself falls silent and only the twin stops. */
  private async handOver(gdb: Gdb, address: bigint, verdict: Expression[] | DebuggerRefusal): Promise<void> {
    const pcIs = (at: bigint): string => `$pc == ${formatAddress(at)}`;
    if (Array.isArray(verdict)) {
      const terms = this.twins.host?.terms ?? verdict;
      if (terms.length === 0 || !terms.every((term) => verdict.includes(term))) return;
      const covered = [...this.handedOver, address].filter((at) => Array.isArray(this.verdicts.get(at)));
      await this.setTwin(gdb, "host", terms, [`(${covered.map(pcIs).join(" || ")})`]);
      const locations = this.twins.host?.reported.locations ?? [];
      if (
        !covered.every((at) => locations.some((location) => location.address === at && location.state === "enabled"))
      ) {
        await this.setTwin(gdb, "host", []);
        this.handedOver.clear();
        return setCondition(gdb, this.number, "");
      }
    }
    this.handedOver.add(address);
    await setCondition(gdb, this.number, `!(${[...this.handedOver].map(pcIs).join(" || ")})`).catch(ignoreRefusal);
  }

  private async setTwin(gdb: Gdb, side: "gpu" | "host", terms: Expression[], guards: string[] = []): Promise<void> {
    const old = this.twins[side];
    delete this.twins[side];
    if (old) await deleteBreakpoint(gdb, old.reported.number).catch(ignoreRefusal);
    if (terms.length === 0) return;
    gdb.hidesConditionErrors = true;
    const test = terms.map(emit).join(" && ");
    const escape = side === "gpu" ? await this.escape.term(gdb) : undefined;
    const condition = [...guards, escape ? `(${escape} || ${test})` : test].join(" && ");
    const inserted = await insertBreakpoint(gdb, this.target, condition).catch(ignoreRefusal);
    if (inserted) this.twins[side] = { reported: inserted.breakpoint, terms, wasHit: false };
  }
}
