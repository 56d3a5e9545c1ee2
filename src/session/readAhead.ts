import { Cancelled } from "../errors/debugging";
import { ignoreUserError } from "../errors/userError";
import type { Frame } from "../gdb/frames";
import type { Commands } from "../gdb/commands";
import type { Halt } from "../gdb/halt";
import type { GpuThread } from "../protocol/coordinates";
import type { StopReport } from "./client";
import { ownerOf } from "./execution/motions";
import { runsInBlock } from "./grid/locations";
import { isSurveyed, representatives } from "./grid/representatives";
import { kernelsAt } from "./grid/residency";
import { FIRST_READS, Replay, type Reads } from "./replay";
import { isGpu, sameOwner } from "./scheduler";
import { frameKey, listStack, TOP_FRAMES, topOfStack, type StackPage } from "./stack";
import { readIn, type Context, type Stop } from "./stop";
import type { HostThreads } from "./threads";
import { languageIn } from "./values/inspector";
import { localsOnce } from "./values/scopes";
import type { Variable } from "./values/variable";

/** So that a step never waits for the end of a large frame. */
function untilOver(gdb: Commands, stop: Stop): Commands {
  const guarded = <Result>(send: () => Promise<Result>): Promise<Result> =>
    stop.isOver ? Promise.reject(new Cancelled()) : send();
  return {
    paths: gdb.paths,
    mi: (...command) => guarded(() => gdb.mi(...command)),
    cli: (command) => guarded(() => gdb.cli(command)),
  };
}

/** Every client asks for threads, stack and locals in turn. The debugger works on them while those requests travel. */
export class ReadAhead {
  private last: { function?: string; reads: Reads } | undefined;

  /** The last stop's kernel, if that was small enough to list whole. */
  private lastSurveyed: number | undefined;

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
    const listing = representatives(stop, report, focus);
    if (this.lastSurveyed === focus.kernel || isSurveyed(report, [])) await listing.then(readFrame);
    else await Promise.all([listing, runsInBlock(stop, focus), readFrame()]);
    this.lastSurveyed = isSurveyed({ reason: "step" }, await kernelsAt(stop)) ? focus.kernel : undefined;
  }

  /** One job reads both, and the stack is handed out as soon as it has come. */
  private read(context: Context, frame: Frame | undefined): Promise<Variable[]> {
    const { stop, owner } = context;
    let handOut: ((stack: Promise<StackPage>) => void) | undefined;
    const reading: Promise<Variable[]> = readIn(context, async (gdb) => {
      handOut?.(listStack(gdb, context, 0, TOP_FRAMES));
      const replay = new Replay(
        untilOver(gdb, stop),
        frame?.function === this.last?.function ? this.last?.reads : FIRST_READS,
      );
      this.last = { function: frame?.function, reads: replay.made };
      const [variables] = await Promise.all([languageIn(replay, context).then((language) => language.locals()), stack]);
      return variables;
    });
    const awaitJob = (): Promise<StackPage> =>
      new Promise((resolve, reject) => {
        handOut = resolve;
        reading.catch(reject);
      });
    const stack = topOfStack(stop, owner, awaitJob).catch(ignoreUserError);
    return reading;
  }
}
