import { ignoreUserError } from "../../errors/userError";
import { fromRecorded } from "../../gdb/devicePaths";
import { listFrames, type Frame } from "../../gdb/frames";
import type { Halt } from "../../gdb/halt";
import type { GpuThread } from "../../protocol/coordinates";
import type { GpuStepping } from "../../protocol/launch";
import { isGpu, sameOwner, type Owner } from "../scheduler";
import { isUserCode } from "../stack";
import { readIn, type Context, type Stop, type Target } from "../stop";
import { isToolkitSource } from "../toolkitSource";
import { Destination, type Position } from "./destination";
import type { GpuModules } from "./gpuModules";
import { Marks } from "./marks";
import { ownerOf, type Motion, type Move, type Step } from "./motions";
import { findRoute, type Route } from "./route";

export interface GpuStepRequest {
  kind: "over" | "out";
  thread: GpuThread;
  /** Of the frame that the user sees on top. */
  level: number;
  stepping: GpuStepping;
}

function toolkitFilter({ target: { paths } }: Stop): (recorded: string) => boolean {
  return (recorded) => isToolkitSource(paths, paths.toNear(fromRecorded(recorded)));
}

/** Whether a Step Over from this frame would let other warps run. */
export async function wouldRun({ stop, owner, frame }: Context, modules: GpuModules): Promise<boolean> {
  if (!isGpu(owner)) return false;
  const { frames, cubin } = await modules.locate(stop, owner);
  const destination = cubin && Destination.of("over", frames, frame, cubin, toolkitFilter(stop));
  const position = destination?.positionOf(frames);
  return !!destination && !!position && !findRoute(destination, position).isShort;
}

/**
 * Step Over and Step Out in a GPU thread. The debugger moves one warp from branch to branch, which takes minutes for
 * library code. So only a short route is stepped that way. For any other, all warps run to breakpoints at its ends.
 */
export class GpuStep implements Motion {
  topFrame = 0;
  private thread: GpuThread;
  /** Absent once `plain` has taken over. */
  private destination: Destination | undefined;
  private route: Route | undefined;
  private readonly marks = new Marks();
  private runs: boolean;
  private last: { command: Move["command"]; address: bigint | undefined } | undefined;

  /** `plain` is the debugger's own step, for code that cannot be followed and for the way back to the host. */
  constructor(
    private readonly request: GpuStepRequest,
    private readonly modules: GpuModules,
    private readonly plain: Step,
  ) {
    this.thread = request.thread;
    this.runs = request.kind === "out" && request.stepping === "auto";
  }

  get stepping(): Owner | undefined {
    return this.destination ? this.thread : this.plain.stepping;
  }

  async first(stop: Stop): Promise<Move> {
    const { kind, level } = this.request;
    const { frames, cubin } = await this.modules.locate(stop, this.thread);
    const frame = frames[level];
    // Someone who has stepped into a header means to see it.
    const avoids = kind === "over" && frame && isUserCode(stop, this.thread, frame) ? toolkitFilter(stop) : () => false;
    const destination = cubin && Destination.of(kind, frames, level, cubin, avoids);
    if (destination?.leavesKernel) return this.plain.leaveKernel(stop);
    const position = destination?.positionOf(frames);
    if (!destination || !position) return this.plain.first(stop);
    this.destination = destination;
    return this.move(stop, frames, position);
  }

  async next(stop: Stop, halt: Halt, cutShort: boolean): Promise<Move | undefined> {
    const { destination, last } = this;
    if (!destination) return this.plain.next(stop, halt, cutShort);
    const frames = await readIn({ stop, owner: this.thread, frame: 0 }, (gdb) => listFrames(gdb)).catch(
      ignoreUserError,
    );
    if (!frames) return this.outliveThread(stop, halt);
    const position = destination.positionOf(frames);
    const inlined = position && !position.isInCallee ? destination.endsAt(position.index, position.offset) : undefined;
    if (position && inlined !== undefined) {
      this.topFrame = Math.max(0, position.level - inlined);
      return undefined;
    }
    const isStuck = !cutShort && frames[0]?.address === last?.address;
    const hasJumpedAway = !position && last?.command === "step-instruction";
    if (hasJumpedAway || (isStuck && sameOwner(this.thread, halt.focus))) return undefined;
    if ((isStuck || halt.signal) && this.request.stepping === "auto") this.runs = true;
    return this.move(stop, frames, position);
  }

  owns(breakpoint: number): boolean {
    return this.marks.owns(breakpoint);
  }

  settle(target: Target): void {
    this.marks.clear(target);
  }

  private async move(stop: Stop, frames: Frame[], position: Position | undefined): Promise<Move> {
    const { destination, thread: owner } = this;
    const route = (this.route = destination && position ? findRoute(destination, position) : this.route);
    const { address = 0n } = frames[0] ?? {};
    const isInCallee = position?.isInCallee ?? true;
    const isAuto = this.request.stepping === "auto";
    this.runs ||= isAuto && (isInCallee || !route?.isShort);
    const needsMarks = this.runs || !route?.isPlain;
    const wanted = new Set([...((needsMarks && route?.marks) || []), ...((this.runs && route?.exits) || [])]);
    await this.marks.moveTo({ stop, owner, frame: 0 }, wanted);
    let command: Move["command"] = this.runs ? "continue" : isInCallee || route?.callsLoop ? "step" : "next";
    // Past an exit or a computed jump, no breakpoint would catch the thread.
    if (!isInCallee && wanted.has(address)) command = "step-instruction";
    this.last = { command, address };
    return { command, owner, isImpatient: isAuto && command === "next" };
  }

  /** The step goes on in the thread that the debugger has turned to, as far as the user's code. */
  private async outliveThread(stop: Stop, halt: Halt): Promise<Move | undefined> {
    if (!halt.focus) return this.handOver(stop, () => this.plain.returnToUserCode(stop, ownerOf(halt)));
    const thread = (this.thread = halt.focus);
    const { frames, cubin } = await this.modules.locate(stop, thread);
    const level = frames.findIndex((frame) => isUserCode(stop, thread, frame));
    if (level === 0) return undefined;
    const avoids = toolkitFilter(stop);
    const destination = cubin && Destination.of("over", frames, Math.max(level, 0), cubin, avoids);
    const position = destination?.positionOf(frames);
    const kernelFile = destination?.calls[0]?.code.stretchAt(0)?.line?.path;
    if (!position || (level < 0 && avoids(kernelFile ?? "")))
      return this.handOver(stop, () => this.plain.leaveKernel(stop));
    this.destination = destination;
    return this.move(stop, frames, position);
  }

  private handOver(stop: Stop, takeOver: () => Promise<Move | undefined>): Promise<Move | undefined> {
    this.destination = undefined;
    this.marks.clear(stop.target);
    return takeOver();
  }
}
