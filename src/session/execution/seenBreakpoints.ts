import { basename } from "node:path";
import { ignoreUserError } from "../../errors/userError";
import type { Frame } from "../../gdb/frames";
import { formatThread, sameThread, type GpuThread } from "../../protocol/coordinates";
import type { Binding } from "../breakpoints/binding";
import type { StopReport } from "../client";
import { isGpu, type Owner } from "../scheduler";
import { frameOf } from "../stack";
import type { Stop } from "../stop";

/**
 * The breakpoints that have stopped since the last Continue. Warps that lag behind reach them while a step runs, and
 * would end every step. Those hits are told of, and do not stop.
 */
export class SeenBreakpoints {
  private readonly seen = new Set<number>();
  private readonly told = new Set<Binding>();
  /** Set during a GPU step. */
  private from: Frame | undefined;

  constructor(
    private readonly stepping: () => Owner | undefined,
    private readonly print: (text: string) => void,
  ) {}

  onContinued(): void {
    this.seen.clear();
  }

  onStep(from: Frame | undefined): void {
    this.from = from;
    this.told.clear();
  }

  onStopped({ breakpointIds = [] }: StopReport): void {
    this.from = undefined;
    for (const id of breakpointIds) this.seen.add(id);
  }

  /** Of the threads that stand at a breakpoint, those that it may stop in. */
  async admit(stop: Stop, binding: Binding, threads: GpuThread[]): Promise<GpuThread[]> {
    const { id, spec } = binding.breakpoint;
    const [own, { from }] = [this.stepping(), this];
    if (!from || !isGpu(own) || !this.seen.has(id) || spec.logMessage) return threads;
    const others = threads.filter((thread) => !sameThread(thread, own));
    const isOwnHit = others.length < threads.length;
    if (isOwnHit) {
      // A line with inlined calls has a breakpoint in each of its scopes.
      const { address, path, line } = await frameOf({ stop, owner: own, frame: 0 });
      if (address === from.address || path !== from.path || line !== from.line) return [own, ...others];
    }
    if (spec.condition || spec.hitCondition) return others;
    if (!isOwnHit && others[0]) await this.tell(stop, binding, others[0]);
    return [];
  }

  /** The same for a stop that the debugger has named one thread for. */
  async admitReport(stop: Stop, report: StopReport, bindings: Binding[]): Promise<StopReport | undefined> {
    const [own, { owner, breakpointIds }] = [this.stepping(), report];
    if (!this.from || !isGpu(own) || !isGpu(owner) || !breakpointIds) return report;
    const addressOf = async (thread: GpuThread): Promise<bigint | undefined> =>
      (await frameOf({ stop, owner: thread, frame: 0 }).catch(ignoreUserError))?.address;
    const isBeside = !sameThread(own, owner) && (await addressOf(own)) === (await addressOf(owner));
    for (const binding of bindings.filter(({ breakpoint }) => breakpointIds.includes(breakpoint.id))) {
      const threads = isBeside && !binding.breakpoint.spec.condition ? [own, owner] : [owner];
      const [admitted] = await this.admit(stop, binding, threads);
      if (admitted) return { ...report, owner: admitted };
    }
    return undefined;
  }

  private async tell(stop: Stop, binding: Binding, thread: GpuThread): Promise<void> {
    if (this.told.has(binding)) return;
    this.told.add(binding);
    const { path = "", line } = await frameOf({ stop, owner: thread, frame: 0 });
    const place = `${basename(path)}:${line ?? "?"}`;
    this.print(`During the step, other warps passed the breakpoint at ${place}, first ${formatThread(thread)}.\n`);
  }
}
