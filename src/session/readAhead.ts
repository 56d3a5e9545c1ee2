import { Cancelled } from "../errors/debugging";
import { ignoreUserError } from "../errors/userError";
import type { Kernel } from "../gdb/cuda";
import type { Frame } from "../gdb/frames";
import type { Commands } from "../gdb/commands";
import type { Halt } from "../gdb/halt";
import { DELETE_OBJECT } from "../gdb/variables";
import type { GpuThread } from "../protocol/coordinates";
import type { StopReport } from "./client";
import { ownerOf } from "./execution/motions";
import { isSurveyed, representatives } from "./grid/representatives";
import { assumeKernels, kernelsForLabels, warpsInBlock } from "./grid/residency";
import { FIRST_READS, Replay, type Reads } from "./replay";
import { isGpu, sameOwner } from "./scheduler";
import { frameKey, listStack, TOP_FRAMES, topOfStack, type StackPage } from "./stack";
import { readIn, type Context, type Stop } from "./stop";
import type { HostThreads } from "./threads";
import { languageIn } from "./values/inspector";
import { localsOnce } from "./values/scopes";
import type { Variable } from "./values/variable";

/** So that a step never waits for the end of a large frame. What the read has made may still be deleted. */
function untilOver(gdb: Commands, stop: Stop): Commands {
  const guarded = <Result>(send: () => Promise<Result>): Promise<Result> =>
    stop.isOver ? Promise.reject(new Cancelled()) : send();
  return {
    paths: gdb.paths,
    mi: (...command) => (command[0] === DELETE_OBJECT ? gdb.mi(...command) : guarded(() => gdb.mi(...command))),
    cli: (command) => guarded(() => gdb.cli(command)),
  };
}

/** Every client asks for threads, stack and locals in turn. The debugger works on them while those requests travel. */
export class ReadAhead {
  private last: { function?: string; reads: Reads } | undefined;
  private lastKernels: Kernel[] = [];

  constructor(private readonly hostThreads: HostThreads) {}

  begin(stop: Stop, report: StopReport, halt: Halt): void {
    const { owner, topFrame = 0 } = report;
    const context = { stop, owner, frame: topFrame };
    const frame = stop.target.live && topFrame === 0 && sameOwner(owner, ownerOf(halt)) ? halt.frame : undefined;
    if (frame && !stop.frames.has(frameKey(context))) stop.frames.set(frameKey(context), frame);
    const readFrame = (): Promise<unknown> => localsOnce(context, () => this.read(context, frame));
    Promise.all([
      stop.target.hasHost && this.hostThreads.refresh(stop),
      isGpu(owner) ? this.readGpu(stop, report, owner, readFrame) : readFrame(),
    ]).catch(ignoreUserError);
  }

  /** Which threads are listed depends on the kernels. Where the last stop tells, nothing waits for their listing. */
  private async readGpu(
    stop: Stop,
    report: StopReport,
    focus: GpuThread,
    readFrame: () => Promise<unknown>,
  ): Promise<void> {
    const known = this.lastKernels.filter(({ kernel }) => kernel === focus.kernel);
    const isWholeListed = isSurveyed(report, known);
    if (report.reason === "step" && known.length > 0 && !isWholeListed) assumeKernels(stop, this.lastKernels);
    const listing = representatives(stop, report, focus);
    if (isWholeListed) await listing.then(readFrame);
    else await Promise.all([listing, warpsInBlock(stop, focus), readFrame()]);
    this.lastKernels = await kernelsForLabels(stop);
  }

  /** One job reads both, and the stack is handed out as soon as it has come. */
  private read(context: Context, frame: Frame | undefined): Promise<Variable[]> {
    const { stop, owner } = context;
    let handOut: ((stack: StackPage) => void) | undefined;
    const job = async (gdb: Commands): Promise<Variable[]> => {
      const listing = handOut && listStack(gdb, context, 0, TOP_FRAMES).then(handOut);
      const replay = new Replay(
        untilOver(gdb, stop),
        frame?.function === this.last?.function ? this.last?.reads : FIRST_READS,
      );
      this.last = { function: frame?.function, reads: replay.made };
      const [variables] = await Promise.all([
        languageIn(replay, context).then((language) => language.locals()),
        listing,
      ]);
      return variables;
    };
    const reading =
      context.frame === 0
        ? stop.target.scheduler.readAtOnce(job, owner, () => stop.throwIfOver())
        : readIn(context, job);
    const awaitJob = (): Promise<StackPage> =>
      new Promise((resolve, reject) => {
        handOut = resolve;
        reading.catch(reject);
      });
    topOfStack(stop, owner, awaitJob).catch(ignoreUserError);
    return reading;
  }
}
