import { isAbsolute } from "node:path";
import { isInlinedIn, listFrames, selectedFrame, stackDepth, type Frame } from "../gdb/frames";
import type { Commands } from "../gdb/commands";
import { focusText } from "../protocol/coordinates";
import type { StopReport } from "./client";
import { isGpu, sameOwner, type Owner, type Selection } from "./scheduler";
import { readIn, type Context, type Stop } from "./stop";
import { isToolkitSource } from "./toolkitSource";

/** As many as clients ask for at first. */
export const TOP_FRAMES = 20;
/** How far past a page the stack is counted: unwinding all of a runaway recursion takes seconds. */
const DEPTH_LOOKAHEAD = 1000;

/** How deep the user's code is looked for below the driver's. */
const MAX_DRIVER_FRAMES = 200;
/** How many inlined calls may seem to have begun at the start of a line. */
const MAX_UNBEGUN_CALLS = 8;

/** System libraries with debug info name their sources by relative paths that lead nowhere. */
export function hasSource(frame: Frame | undefined): boolean {
  return frame?.line !== undefined && frame.path !== undefined && isAbsolute(frame.path);
}

/** False for the driver, the runtime, and the host stubs that nvcc writes for a launch. */
export function isUserCode(stop: Stop, owner: Owner, frame: Frame): boolean {
  if (!hasSource(frame) || isToolkitSource(stop.target.paths, frame.path ?? "")) return false;
  return isGpu(owner) || !stop.target.usesCuda || !stop.target.sources.of(frame.path).isHostStub(frame.line ?? 0);
}

/** The toolkit's functions in which a thread ends itself have no source. */
export function isInEndingCall(frame: Frame | undefined): boolean {
  return /^__(assert|trap$|brkpt$)/.test(frame?.function ?? "");
}

export interface StackPage {
  frames: Frame[];
  depth: number;
}

/** `read` is used unless the top has been asked for already. */
export function topOfStack(stop: Stop, owner: Owner, read: () => Promise<StackPage>): Promise<StackPage> {
  return stop.once(`top of ${frameKey({ owner, frame: 0 })} ${stop.changes}`, read);
}

/** Call it inside a job that has the thread selected. */
export async function listStack(
  gdb: Commands,
  { stop, owner }: Context,
  first = 0,
  count?: number,
): Promise<StackPage> {
  const { symbols } = stop.target;
  if (!isGpu(owner) && symbols.isDeferring) await symbols.end(gdb);
  const page = await readPage(gdb, first, count);
  for (const frame of page.frames) stop.frames.set(frameKey({ owner, frame: frame.level }), frame);
  if (first === 0 && page.depth === page.frames.length) stop.depths.set(frameKey({ owner, frame: 0 }), page.depth);
  return page;
}

export interface Position {
  frame: Frame;
  depth: number;
}

/** Where a thread stands, if all of its stack has been read and nothing can have changed that since. */
export function knownPosition(stop: Stop, owner: Owner): Position | undefined {
  const [frame, depth] = [
    stop.frames.get(frameKey({ owner, frame: 0 })),
    stop.depths.get(frameKey({ owner, frame: 0 })),
  ];
  return frame && depth && stop.changes === 0 ? { frame, depth } : undefined;
}

export async function readStack(stop: Stop, owner: Owner, first = 0, count?: number): Promise<StackPage> {
  const context = { stop, owner, frame: 0 };
  const read = (from: number, length?: number): Promise<StackPage> =>
    readIn(context, (gdb) => listStack(gdb, context, from, length));
  const [top, end] = [await topOfStack(stop, owner, () => read(0, TOP_FRAMES)), first + (count ?? Infinity)];
  return end <= TOP_FRAMES || top.depth <= TOP_FRAMES
    ? { ...top, frames: top.frames.slice(first, end) }
    : read(first, count);
}

async function readPage(gdb: Commands, first: number, count?: number): Promise<StackPage> {
  const top = first === 0 ? await listFrames(gdb, 0, count) : undefined;
  if (top && top.length !== count) return { frames: top, depth: top.length };
  // For a later page the depth comes first: in a dump, frames past the last one exist and hold garbage.
  const depth = await stackDepth(gdb, count === undefined ? undefined : first + count + DEPTH_LOOKAHEAD);
  const frames = top ?? (first < depth ? await listFrames(gdb, first, Math.min(count ?? depth, depth - first)) : []);
  return { frames, depth };
}

export function frameKey({ owner, frame }: Selection): string {
  return `${isGpu(owner) ? focusText(owner) : owner} frame ${frame}`;
}

export async function frameOf(context: Context): Promise<Frame> {
  return context.stop.frames.get(frameKey(context)) ?? readIn(context, (gdb) => currentFrame(gdb, context));
}

/** Call it inside a job that has the context selected. */
export async function currentFrame(gdb: Commands, context: Context): Promise<Frame> {
  const [{ frames }, key] = [context.stop, frameKey(context)];
  const frame = frames.get(key) ?? (await selectedFrame(gdb));
  frames.set(key, frame);
  return frame;
}

/** Enough of the stack to get past the driver's frames. */
export function framesUnderDriver(stop: Stop, owner: Owner): Promise<Frame[]> {
  const key = `under the driver ${frameKey({ owner, frame: 0 })} ${stop.changes}`;
  return stop.once(key, async () => (await readStack(stop, owner, 0, MAX_DRIVER_FRAMES)).frames);
}

/** The level of the innermost frame in the user's code. */
export async function userFrameLevel(stop: Stop, owner: Owner): Promise<number | undefined> {
  return (await framesUnderDriver(stop, owner)).find((frame) => isUserCode(stop, owner, frame))?.level;
}

/** At the start of a GPU line, cuda-gdb may name a function inlined there, with the caller's line and none of its variables. */
export async function frameOfLine(gdb: Commands): Promise<Frame | undefined> {
  const frames = await listFrames(gdb, 0, MAX_UNBEGUN_CALLS + 1);
  return frames.find((frame, level) => {
    const caller = frames[level + 1];
    return !isInlinedIn(frame, caller) || caller?.path !== frame.path || caller?.line !== frame.line;
  });
}

/** The level of that frame. */
export async function unbegunCalls(stop: Stop, owner: Owner): Promise<number> {
  return isGpu(owner) ? ((await readIn({ stop, owner, frame: 0 }, frameOfLine))?.level ?? 0) : 0;
}

/** The level of the first frame that the user sees. GPU threads that stand together look alike. */
export async function topFrameOf(stop: Stop, report: StopReport, owner: Owner): Promise<number> {
  if (!report.topFrame || sameOwner(owner, report.owner)) return report.topFrame ?? 0;
  if (report.reason === "exception" || !isGpu(owner) || !isGpu(report.owner)) return 0;
  const [own, reported] = await Promise.all(
    [owner, report.owner].map((each) => frameOf({ stop, owner: each, frame: 0 })),
  );
  return own?.address === reported?.address ? report.topFrame : 0;
}
