import type { Halt } from "../../gdb/halt";
import type { GpuThread } from "../../protocol/coordinates";
import type { Stop, Target } from "../stop";
import { Marks } from "./marks";
import type { Motion, Move } from "./motions";

/** A GPU step that also halts, unseen, before the instructions that `hazards` names. */
export class GuardedStep implements Motion {
  private readonly marks = new Marks();

  constructor(
    private readonly step: Motion,
    private readonly owner: GpuThread,
    private readonly hazards: (stop: Stop, owner: GpuThread) => Promise<bigint[]>,
  ) {}

  get stepping(): Motion["stepping"] {
    return this.step.stepping;
  }

  get topFrame(): number | undefined {
    return this.step.topFrame;
  }

  async first(stop: Stop): Promise<Move> {
    const { owner } = this;
    await this.marks.moveTo({ stop, owner, frame: 0 }, new Set(await this.hazards(stop, owner)));
    return this.step.first(stop);
  }

  next(stop: Stop, halt: Halt, cutShort: boolean): Promise<Move | undefined> {
    return this.step.next(stop, halt, cutShort);
  }

  owns(breakpoint: number): boolean {
    return this.marks.owns(breakpoint) || (this.step.owns?.(breakpoint) ?? false);
  }

  settle(target: Target): void {
    this.marks.clear(target);
    this.step.settle?.(target);
  }
}
