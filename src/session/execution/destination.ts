import type { Frame } from "../../gdb/frames";
import type { Cubin, GpuFunction } from "../../host/cubin/cubin";
import { INSTRUCTION_BYTES } from "../../host/cubin/instructions";
import type { SourceLine } from "../../host/cubin/lineTable";
import { sameLine, type Scope, type Stretch } from "../../host/cubin/scopes";

/** A real call on a GPU thread's stack, as opposed to the calls inlined into it. */
export interface Call {
  code: GpuFunction;
  /** Of the next instruction to run. */
  offset: number;
  /** Of its outermost frame. */
  level: number;
}

/** Where a thread is, for a step: in one of the calls that the step began in, or in something that this has called. */
export interface Position extends Call {
  index: number;
  isInCallee: boolean;
}

function inlinedFrames(stretch: Stretch | undefined): number {
  return stretch?.scope.start === undefined ? 0 : stretch.scope.depth;
}

/** From the kernel inwards, as far as the module's code goes. In a recursion, several calls have one address. */
function callsOf(frames: Frame[], cubin: Cubin): Call[] {
  const calls: Call[] = [];
  for (let level = frames.length - 1; level >= 0;) {
    const { address = 0n } = frames[level] ?? {};
    const code = cubin.functionAt(address);
    if (!code) break;
    const offset = Number(address - code.address);
    calls.push({ code, offset, level });
    let sharing = 1;
    while (frames[level - sharing]?.address === address) sharing++;
    const isInnermost = sharing > level && level <= inlinedFrames(code.stretchAt(offset));
    level -= isInnermost ? sharing : Math.min(sharing, 1 + inlinedFrames(code.stretchAt(offset - INSTRUCTION_BYTES)));
  }
  return calls;
}

/** The scope around `inner` at a depth, and the scope or line in it that leads to `inner`. */
function seenFrom(depth: number, inner: Stretch): { scope: Scope; callee?: Scope; line?: SourceLine } {
  let { scope } = inner;
  let callee: Scope | undefined;
  while (scope.parent && scope.depth > depth) [callee, scope] = [scope, scope.parent];
  return { scope, callee, line: callee ? callee.call : inner.line };
}

/** The places at which a Step Over or Step Out has arrived. */
export class Destination {
  /** Nothing when the frame at `level` has no lines. `avoids` tells the files that are only passed through. */
  static of(
    kind: "over" | "out",
    frames: Frame[],
    level: number,
    cubin: Cubin,
    avoids: (path: string) => boolean,
  ): Destination | undefined {
    const calls = callsOf(frames, cubin).filter((call) => call.level >= level);
    const own = calls.at(-1);
    const isCalling = frames[level]?.address !== frames[0]?.address;
    const stretches = calls.map(({ code, offset }, index) =>
      code.stretchAt(index === calls.length - 1 && !isCalling ? offset : offset - INSTRUCTION_BYTES),
    );
    const stretch = stretches.at(-1);
    if (!own || !stretch || !own.code.holds(frames[level]?.address ?? 0n)) return undefined;
    // Under -lineinfo one frame stands for whichever inlined call the instruction belongs to.
    const { scope, line } = seenFrom(stretch.scope.start === undefined ? Infinity : own.level - level, stretch);
    const scopes = [...stretches.slice(0, -1).map((each) => each?.scope), scope];
    return new Destination(kind, cubin, calls, scopes, line, avoids);
  }

  private constructor(
    private readonly kind: "over" | "out",
    readonly cubin: Cubin,
    readonly calls: Call[],
    /** The innermost scope of each call, when the step began. */
    private readonly scopes: (Scope | undefined)[],
    private readonly from: SourceLine | undefined,
    private readonly avoids: (path: string) => boolean,
  ) {}

  /** It is the host's code that comes next. */
  get leavesKernel(): boolean {
    return this.kind === "out" && this.calls.length === 1 && this.scopes[0]?.depth === 0;
  }

  /** Nothing when the stack does not lead back to the code that the step began in. */
  positionOf(frames: Frame[]): Position | undefined {
    const now = callsOf(frames, this.cubin);
    let index = 0;
    while (index + 1 < Math.min(now.length, this.calls.length) && now[index]?.offset === this.calls[index]?.offset)
      index++;
    const [call, began] = [now[index], this.calls[index]];
    if (!call || call.code !== began?.code || call.code.entryOf(call.offset) !== call.code.entryOf(began.offset))
      return undefined;
    return { ...call, index, isInCallee: index + 1 < now.length || !call.code.holds(frames[0]?.address ?? 0n) };
  }

  /** If the step ends at this instruction of a call: how many of the call's inlined frames have begun there. */
  endsAt(index: number, offset: number): number | undefined {
    const [call, began] = [this.calls[index], this.scopes[index]];
    const stretch = call?.code.stretchAt(offset);
    const isOwnCall = index === this.calls.length - 1;
    const hasReturned = index === this.calls.length - 2 && offset === call?.offset && this.scopes.at(-1)?.depth === 0;
    if (this.kind === "out" && hasReturned) return began?.start === undefined ? 0 : began.depth;
    if (!began || !stretch) return undefined;
    // The test of a `while` has no row of its own: the loop jumps back into the middle of the one that entered it.
    const isLoopHead = stretch.offset !== offset && stretch.startsRow && call?.code.isLoopHead(offset);
    if (stretch.offset !== offset && !isLoopHead) return undefined;
    let around = began;
    while (around.parent && seenFrom(around.depth, stretch).scope !== around) around = around.parent;
    const { callee, line } = seenFrom(around.depth, stretch);
    if (!line || !(callee ? callee.start === offset : stretch.startsRow) || this.avoids(line.path)) return undefined;
    if (isOwnCall && around === began && (this.kind === "out" || sameLine(line, this.from))) return undefined;
    return around.start === undefined ? 0 : around.depth;
  }
}
