/** Reads something in many GPU threads, each in its own frame. */
import { debuggingErrors, DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { focusErrors } from "../../errors/focus";
import { isUnknownName } from "../../errors/values";
import { listFrames, selectedFrame, type Frame } from "../../gdb/frames";
import type { GpuThread } from "../../protocol/coordinates";
import { shortName } from "../frameNames";
import { Replay } from "../replay";
import { isGpu } from "../scheduler";
import { frameOfLine } from "../stack";
import { readIn, type Context, type Stop } from "../stop";
import { chosenRadix, frameKnowing, languageAt, type Manner } from "../values/inspector";
import { isKnownFunction } from "../values/evaluation/functions";
import type { Language } from "../values/language";
import { driverCallIn } from "../values/lostRegisters";
import { parse } from "../values/syntax/parser";
import { assigns, nodesOf, type Expression } from "../values/syntax/tree";
import { ThreadCommands, Turns } from "./threadCommands";

/** The frame to read in each thread. */
export interface Probe {
  /** Absent for the frame of the line that the thread stands at, whatever its function. */
  model?: Frame;
  /** How many callers the model frame has, which tells recursive calls apart. */
  callers?: number;
  /** Use each thread's innermost frame that knows the names. */
  anyFrame?: boolean;
  manner?: Manner;
}

/** The thread is not in the probe's function. */
export class Elsewhere extends DebuggerRefusal {}

/** Enough to keep the debugger busy. A step waits for whatever has been sent. */
const THREADS_IN_FLIGHT = 3;
const COORDINATE = /^(threadIdx|blockIdx|blockDim|gridDim|clusterIdx|clusterDim|warpSize)$/;

export async function probeFor(given: Context, expression: string): Promise<Probe & { model: Frame }> {
  if (!isGpu(given.owner)) throw focusErrors.noGpuThread();
  const { tree } = parse(expression);
  if (assigns(tree)) throw debuggingErrors.sideEffects(expression);
  const context = await frameKnowing(given, expression);
  const [frames, radix] = await readIn(context, (gdb) =>
    Promise.all([listFrames(gdb), chosenRadix(gdb, context.stop)]),
  );
  const model = frames[context.frame];
  if (!model) throw debuggingErrors.staleHandle("frame");
  const anyFrame = isSameInEveryFrame(tree, given.frame);
  return { model, callers: frames.length - 1 - context.frame, anyFrame, manner: { radix } };
}

/** Such an expression has a value in every lane, wherever that is. A caller has other registers. */
function isSameInEveryFrame(tree: Expression, level: number): boolean {
  return nodesOf(tree).every(
    (node) =>
      node.kind !== "foreign" &&
      (node.kind !== "name" ||
        COORDINATE.test(node.name) ||
        isKnownFunction(node.name) ||
        (level === 0 && node.name.startsWith("$"))),
  );
}

/** The function whose variables are read, if one frame counts. */
export function frameReadIn({ model, anyFrame }: Probe): string | undefined {
  return anyFrame || !model?.function ? undefined : shortName(model.function);
}

function sameFunction(a: Frame | undefined, b: Frame): boolean {
  return a !== undefined && a.function === b.function && a.path === b.path;
}

function candidateFrames(frames: Frame[], { model, callers = 0, anyFrame }: Probe): Frame[] {
  if (anyFrame || !model) return frames;
  const atSameDepth = model.level > 0 ? frames[frames.length - 1 - callers] : undefined;
  return [atSameDepth, ...frames].filter((frame): frame is Frame => sameFunction(frame, model)).slice(0, 1);
}

type Read<Result> = (language: Language) => Promise<Result>;

async function readThread<Result>(
  stop: Stop,
  gdb: ThreadCommands,
  owner: GpuThread,
  probe: Probe,
  read: Read<Result>,
): Promise<Result> {
  const { model, anyFrame, manner = {} } = probe;
  const readFrame = async (replay: Replay, frame: Frame, driverCall?: string): Promise<Result> => {
    const result = await read(
      await languageAt(replay, { context: { stop, owner, frame: frame.level }, frame, driverCall }, manner),
    );
    gdb.turns.learn(replay.made);
    return result;
  };
  let unknown: DebuggerRefusal | undefined;
  const passOver = (error: unknown): undefined => {
    if (!anyFrame || !isUnknownName(error)) throw error;
    return void (unknown = error);
  };
  // The innermost frame comes with the switch, and is nearly always the one.
  const triesInnermost = anyFrame || !model?.level;
  if (triesInnermost) {
    const [entering, replay] = [gdb.enter(0), new Replay(gdb, gdb.turns.expected)];
    const innermost = (await entering) ?? (await selectedFrame(gdb));
    if (!model) {
      const place = `line's frame ${owner.kernel} ${innermost.address} ${innermost.function}`;
      const frame = (await stop.once(place, () => frameOfLine(gdb))) ?? innermost;
      if (frame.level === 0) return readFrame(replay, frame);
      return (await Promise.all([gdb.enter(frame.level), readFrame(new Replay(gdb, gdb.turns.expected), frame)]))[1];
    }
    const isWanted = anyFrame || sameFunction(innermost, model);
    const result = isWanted ? await readFrame(replay, innermost).catch(passOver) : undefined;
    if (result !== undefined) return result;
  }
  const frames = await listFrames(gdb);
  for (const frame of candidateFrames(frames, probe).filter(({ level }) => level > 0 || !triesInnermost)) {
    const [, result] = await Promise.all([
      gdb.enter(frame.level),
      readFrame(
        new Replay(gdb, gdb.turns.expected),
        frame,
        frame.level > 0 ? driverCallIn(frames[0]) : undefined,
      ).catch(passOver),
    ]);
    if (result !== undefined) return result;
  }
  throw unknown ?? new Elsewhere(`no ${model?.function} frame: this thread is in ${frames[0]?.function}`);
}

/** One job, so give it the threads of one warp at most. */
export function sample<Result>(
  stop: Stop,
  probe: Probe,
  threads: GpuThread[],
  read: Read<Result>,
): Promise<(Result | DebuggerRefusal)[]> {
  return stop.read(async (gdb) => {
    const outcomes: (Result | DebuggerRefusal)[] = [];
    const [turns, unread] = [new Turns(), threads.entries()];
    const work = async (most = Infinity): Promise<void> => {
      for (let next; most-- > 0 && !stop.isOver && !(next = unread.next()).done;) {
        const [index, thread] = next.value;
        outcomes[index] = await readThread(
          stop,
          new ThreadCommands(gdb, stop, turns, thread),
          thread,
          probe,
          read,
        ).catch(keepRefusal);
      }
    };
    // The first shows what the others will need. In a caller's frame a switch costs an unwinding, so none is repeated.
    await work(1);
    const inFlight = probe.model?.level ? 1 : THREADS_IN_FLIGHT;
    await Promise.all(Array.from({ length: inFlight }, () => work()));
    stop.throwIfOver();
    return outcomes;
  });
}
