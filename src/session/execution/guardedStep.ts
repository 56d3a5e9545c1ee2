import type { Halt } from "../../gdb/halt";
import type { GpuThread } from "../../protocol/coordinates";
import type { Stop, Target } from "../stop";
import { Marks } from "./marks";
import { steppedWarpOf, type Motion, type Move } from "./motions";

/** A GPU step that also halts, unseen, where `hazards` says, as long as it moves one warp. */
export class GuardedStep implements Motion {
  private readonly marks = new Marks();

  constructor(
    private readonly step: Motion,
    private readonly hazards: (stop: Stop, owner: GpuThread) => Promise<bigint[]>,
  ) {}

  get stepping(): Motion["stepping"] {
    return this.step.stepping;
  }

  get topFrame(): number | undefined {
    return this.step.topFrame;
  }

  async first(stop: Stop): Promise<Move> {
    return this.guard(stop, await this.step.first(stop));
  }

  async next(stop: Stop, halt: Halt, cutShort: boolean): Promise<Move | undefined> {
    const move = await this.step.next(stop, halt, cutShort);
    return move && this.guard(stop, move);
  }

  owns(breakpoint: number): boolean {
    return this.marks.owns(breakpoint) || (this.step.owns?.(breakpoint) ?? false);
  }

  settle(target: Target): void {
    this.marks.clear(target);
    this.step.settle?.(target);
  }

  /** While all warps run, marks would halt every one that passes. */
  private async guard(stop: Stop, move: Move): Promise<Move> {
    const owner = steppedWarpOf(move);
    if (owner) await this.marks.moveTo({ stop, owner, frame: 0 }, new Set(await this.hazards(stop, owner)));
    else this.marks.clear(stop.target);
    return move;
  }
}
