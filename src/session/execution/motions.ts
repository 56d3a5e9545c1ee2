import { ignoreUserError } from "../../errors/userError";
import { setBreakOnLaunch, type ResumeCommand } from "../../gdb/control";
import { isInlinedIn, listFrames, selectedFrame, stackDepth, type Frame } from "../../gdb/frames";
import type { Halt } from "../../gdb/halt";
import type { GpuThread } from "../../protocol/coordinates";
import { isGpu, sameOwner, type Owner } from "../scheduler";
import { hasSource, isUserCode, userFrameLevel, type Position } from "../stack";
import { readIn, type Stop, type Target } from "../stop";
import { isToolkitSource } from "../toolkitSource";

/** One resume command, and the thread and frame that it applies to. */
export interface Move {
  command: ResumeCommand;
  owner?: Owner;
  frame?: number;
  /** If it takes long, it is cut short, so that the motion can take a quicker way. */
  isImpatient?: boolean;
}

/** What the user asked for. It may take many moves, since halts that the user never sees cut them short. */
export interface Motion {
  /** The thread that is stepping, if one is. */
  readonly stepping?: Owner;
  first(stop: Stop): Promise<Move>;
  /** The move after a halt, or nothing when the motion has arrived. `cutShort`: the last move did not finish. */
  next(stop: Stop, halt: Halt, cutShort: boolean): Promise<Move | undefined>;
  /** Once it has arrived: the inlined calls above this frame have not begun. */
  readonly topFrame?: number;
  /** Whether a breakpoint is the motion's own. */
  owns?(breakpoint: number): boolean;
  /** Undoes what the motion set up, ahead of anything else that is asked of the debugger. */
  settle?(target: Target): void;
}

export function ownerOf(halt: Halt): Owner {
  return halt.focus ?? halt.hostThread ?? 1;
}

export function isGpuStep(move: Move): move is Move & { owner: GpuThread } {
  return isGpu(move.owner) && move.command !== "continue";
}

/** Nothing if the move may let every warp run. */
export function steppedWarpOf(move: Move): GpuThread | undefined {
  return isGpuStep(move) && move.command !== "finish" ? move.owner : undefined;
}

/** Runs until something worth seeing happens. */
export class FreeRun implements Motion {
  constructor(private readonly move: Move) {}

  first(): Promise<Move> {
    return Promise.resolve(this.move);
  }

  next(_stop: Stop, halt: Halt, cutShort: boolean): Promise<Move | undefined> {
    return Promise.resolve(cutShort ? { command: "continue", owner: ownerOf(halt) } : undefined);
  }
}

export type StepKind = "over" | "in" | "out";

/** A step has arrived once the stack is no deeper than `depth`, and has left `from` if that is set. */
interface Goal {
  owner: Owner;
  depth: number;
  from?: Frame;
  /** It returns from code that the user did not step into. */
  isHomeward?: boolean;
}

/** A launch, or a macro that may hold one. */
const MAY_LAUNCH = /<<<|>>>|\b[A-Z][A-Z_\d]{2,}\s*\(/;

/** A step that the debugger makes: any on the host, and on the GPU a Step Into or a step by instruction. */
export class Step implements Motion {
  /** Absent once the step has turned into a free run. */
  private goal: Goal | undefined;
  private climbing = false;
  private entersKernel = false;

  constructor(
    private readonly kind: StepKind,
    private readonly owner: Owner,
    /** The thread to return to when a kernel ends. */
    private readonly hostThread: number,
    private readonly byInstruction: boolean,
    private readonly start?: Position,
  ) {}

  get stepping(): Owner | undefined {
    return this.goal?.owner;
  }

  aimFrom({ frame, depth }: Position): void {
    const { owner } = this;
    this.goal = this.kind === "out" ? { owner, depth: depth - 1 } : { owner, depth, from: frame };
  }

  async first(stop: Stop): Promise<Move> {
    const { owner } = this;
    const { frame, depth } = this.start ?? (await position(stop, owner));
    this.aimFrom({ frame, depth });
    if (this.kind === "out" && depth > 1) return { command: "finish", owner };
    if (this.kind === "out") return isGpu(owner) ? this.leaveKernel(stop) : this.runFree(owner);
    if (!this.byInstruction && !hasSource(frame))
      return (await this.returnToUserCode(stop, owner)) ?? this.runFree(owner);
    if (this.kind === "in" && !this.byInstruction && !isGpu(owner)) await this.catchLaunch(stop, frame);
    return this.stepOnce(owner);
  }

  async next(stop: Stop, halt: Halt, cutShort: boolean): Promise<Move | undefined> {
    if (!this.goal) return cutShort ? this.runFree(ownerOf(halt)) : undefined;
    if (cutShort || this.climbing) return this.resume(stop, this.goal, halt);
    const [owner, { frame }] = [ownerOf(halt), halt];
    if (this.goal.isHomeward && frame && isInHeader(stop, frame)) return { command: "next", owner };
    if (this.kind === "in" && !this.byInstruction && this.preparesLaunch(stop, frame))
      return this.resume(stop, this.goal, halt);
    const { from } = this.goal;
    const isInSameGate = (frame?.isGated ?? from?.isGated) && frame?.line === from?.line && frame?.path === from?.path;
    if (isInSameGate && !this.byInstruction) return this.resume(stop, this.goal, halt);
    const leftKernel = isGpu(this.goal.owner) && !isGpu(owner);
    const keepsThread = isGpu(owner) && (await isAlsoAt(stop, this.goal.owner, halt));
    if (!keepsThread) this.goal = { ...this.goal, owner };
    if (isGpu(owner) || !frame) return undefined;
    if (leftKernel || !(this.byInstruction || hasSource(frame))) return this.returnToUserCode(stop, owner);
    const isInToolkit = (place?: Frame): boolean => isToolkitSource(stop.target.paths, place?.path ?? "");
    if (this.kind === "over" && !this.byInstruction && isInToolkit(frame) && !isInToolkit(from))
      return this.leaveToolkit(stop, this.goal);
    // The host stub looks like the kernel, but the user means the kernel itself.
    const inLaunchStub = this.entersKernel && stop.target.sources.of(frame.path).isKernelSignature(frame.line ?? 0);
    return inLaunchStub ? this.runFree(owner) : undefined;
  }

  settle(target: Target): void {
    if (!this.entersKernel) return;
    target.scheduler.run((gdb) => setBreakOnLaunch(gdb, target.breaksOnLaunch)).catch(ignoreUserError);
  }

  /** A launch first constructs its sizes and arguments, in the toolkit's headers. */
  private preparesLaunch(stop: Stop, frame: Frame | undefined): boolean {
    if (frame?.function === "dim3::dim3") return true;
    return this.entersKernel && frame?.path !== undefined && isToolkitSource(stop.target.paths, frame.path);
  }

  /** Picks the step up again from wherever a logpoint or a hidden pause has left it. */
  private async resume(stop: Stop, { owner, depth, from, isHomeward }: Goal, halt: Halt): Promise<Move | undefined> {
    this.climbing = false;
    const now = await position(stop, owner).catch(ignoreUserError);
    if (!now) return isGpu(owner) ? this.leaveKernel(stop) : this.runFree(ownerOf(halt));
    if (now.depth > depth) {
      const isWorthSeeing = isUserCode(stop, owner, now.frame) && !this.preparesLaunch(stop, now.frame);
      if (from && this.kind === "in" && (this.byInstruction || isWorthSeeing)) return undefined;
      return this.climb(stop, owner, now.depth - depth);
    }
    if (isHomeward && isInHeader(stop, now.frame)) return { command: "next", owner };
    const stayed = this.byInstruction ? now.frame.address === from?.address : now.frame.line === from?.line;
    return from && now.depth === depth && stayed ? this.stepOnce(owner) : undefined;
  }

  private stepOnce(owner: Owner): Move {
    const command = this.kind === "in" ? "step" : "next";
    return { command: this.byInstruction ? `${command}-instruction` : command, owner };
  }

  private runFree(owner: Owner): Move {
    this.goal = undefined;
    return { command: "continue", owner };
  }

  async leaveKernel(stop: Stop): Promise<Move> {
    return (await this.returnToUserCode(stop, this.hostThread)) ?? { command: "next", owner: this.hostThread };
  }

  /** Runs until the thread is back in the user's code; nothing when it is there already. */
  async returnToUserCode(stop: Stop, owner: Owner): Promise<Move | undefined> {
    const level = await userFrameLevel(stop, owner);
    if (level === undefined) return this.runFree(owner);
    this.goal = { owner, depth: (await position(stop, owner)).depth - level, isHomeward: !isGpu(owner) };
    return level === 0 ? undefined : this.climb(stop, owner, level);
  }

  /** Towards the frame at `level`. Told to finish an inlined call that is not on top, the debugger moves one instruction. */
  private async climb(stop: Stop, owner: Owner, level: number): Promise<Move> {
    const frames = await readIn({ stop, owner, frame: 0 }, (gdb) => listFrames(gdb, 0, level + 1));
    const real = frames.findLastIndex((frame, index) => index < level && !isInlinedIn(frame, frames[index + 1]));
    this.climbing = true;
    return { command: "finish", owner, frame: Math.max(real, 0) };
  }

  /** A Step Over that has come to a toolkit header goes on, along the line or out of the header's functions. */
  private async leaveToolkit(stop: Stop, { owner, depth }: Goal): Promise<Move | undefined> {
    return (await position(stop, owner)).depth < depth ? this.returnToUserCode(stop, owner) : this.stepOnce(owner);
  }

  /** Stepping into a launch, cuda-gdb lets the program run to its end unless it is told to stop at kernels. */
  private async catchLaunch(stop: Stop, { path = "", line = 0 }: Frame): Promise<void> {
    this.entersKernel = /\.cuh?$/.test(path) && MAY_LAUNCH.test(stop.target.sources.of(path).codeUpTo(line, 1));
    if (this.entersKernel) await stop.read((gdb) => setBreakOnLaunch(gdb, true));
  }
}

/** In an optimised host function, what follows a call may be the start of an inlined one, such as printf's wrapper. */
function isInHeader(stop: Stop, { path = "" }: Frame): boolean {
  return path.startsWith("/usr/include/") || isToolkitSource(stop.target.paths, path);
}

/** Some steps run every warp, and cuda-gdb then names whichever arrived first, though the stepping thread has too. */
async function isAlsoAt(stop: Stop, thread: Owner, { focus, frame }: Halt): Promise<boolean> {
  if (!isGpu(thread) || sameOwner(thread, focus)) return false;
  const own = await position(stop, thread).catch(ignoreUserError);
  return own !== undefined && own.frame.address === frame?.address;
}

export function position(stop: Stop, owner: Owner, level = 0): Promise<Position> {
  return readIn({ stop, owner, frame: level }, async (gdb) => {
    const [frame, depth] = await Promise.all([selectedFrame(gdb), stackDepth(gdb)]);
    return { frame, depth: depth - level };
  });
}
