/** Who made a launch. The host has long moved on when its kernel stops, so this is what the hook noted then. */
import { isAbsolute } from "node:path";
import { ignoreRefusal } from "../../errors/debugging";
import type { GpuThread } from "../../protocol/coordinates";
import type { LaunchFrame, LaunchInfo, LaunchStack } from "../../protocol/launches";
import { kernelOf } from "../grid/residency";
import type { Stop } from "../stop";
import { callerAt } from "./hostCallers";
import { launchOfKernel } from "./launchNumbers";
import {
  fieldsOf,
  FURTHER_CALLERS,
  ORIGIN,
  ORIGIN_BYTES,
  PLACE,
  PLACE_BYTES,
  PLACES,
  PYTHONS,
  RECORDS,
  wordsAt,
} from "./layout";
import { isOfPackage } from "./pythonPackages";
import { kernelName, recentLaunches, streamHeads, type LaunchRecord } from "./records";

interface Origin {
  python: LaunchFrame[];
  lastOfPython: number;
  furtherCallers: bigint[];
}

async function pythonFrame(stop: Stop, bytes: Buffer): Promise<LaunchFrame> {
  const { hook, paths } = stop.target;
  const place = fieldsOf(PLACE, bytes);
  const [name, file] = await Promise.all([hook.text(stop, place.function), hook.text(stop, place.file)]);
  // Such as <string> and <frozen runpy>.
  if (!isAbsolute(file)) return { function: `${name} (${file}:${place.line})`, isUserCode: false };
  return {
    function: name,
    path: paths.toNear(file),
    line: Number(place.line),
    isUserCode: !isOfPackage(file),
  };
}

/** Nothing once later launches have taken its place. */
async function originOf(stop: Stop, launch: number): Promise<Origin | undefined> {
  const { hook } = stop.target;
  const { origins } = await hook.tail(stop);
  const bytes = await hook.read(stop, origins + BigInt((launch % RECORDS) * ORIGIN_BYTES), ORIGIN_BYTES);
  const { depth, lastOfPython, places, launch: noted } = fieldsOf(ORIGIN, bytes);
  if (noted !== BigInt(launch)) return undefined;
  const ofPython = depth ? await hook.read(stop, places, Number(depth) * PLACE_BYTES) : Buffer.alloc(0);
  const python = Array.from({ length: Number(depth) }, (_, level) =>
    pythonFrame(stop, ofPython.subarray(level * PLACE_BYTES)),
  );
  const furtherCallers = wordsAt(bytes, ORIGIN.length, FURTHER_CALLERS);
  return { python: await Promise.all(python), lastOfPython: Number(lastOfPython), furtherCallers };
}

async function pythonOf(stop: Stop): Promise<(typeof PYTHONS)[number] | undefined> {
  return PYTHONS[Number((await stop.target.hook.tail(stop).catch(ignoreRefusal))?.python)];
}

async function readStack(stop: Stop, record: LaunchRecord): Promise<LaunchStack> {
  const { launch } = record;
  const [kernel, python] = await Promise.all([kernelName(stop, record), pythonOf(stop)]);
  const origin = await originOf(stop, launch).catch(ignoreRefusal);
  const addresses = [...record.callers, ...(origin?.furtherCallers ?? [])].filter(Boolean);
  const callers = await Promise.all(addresses.map((address) => callerAt(stop, address, kernel)));
  const compiled = callers
    .filter((each) => each !== undefined)
    .filter((each) => python === "none" || python === undefined || isExtension(each));
  const stack = { launch, isGraph: record.name === 0n, frames: [...compiled, ...(origin?.python ?? [])] };
  if (python === "unknown") return { ...stack, gap: "Python's frames are read in 3.10 to 3.15, with the GIL" };
  if (origin?.python.length === PLACES) return { ...stack, gap: "Outer frames were not kept" };
  const before = origin?.lastOfPython && origin.python.length === 0 && (await originOf(stop, origin.lastOfPython));
  return before ? { ...stack, lastOfPython: { launch: before.lastOfPython, frames: before.python } } : stack;
}

/** The interpreter, which may have debug information too, is written in C. */
function isExtension({ isUserCode, path = "" }: LaunchFrame): boolean {
  return isUserCode && /\.(cuh?|cc|[ch]pp|cxx)$/.test(path) && !isOfPackage(path);
}

export async function stackOfLaunch(stop: Stop, launch: number): Promise<LaunchStack | undefined> {
  return stop.target.hook.remember(`stack of ${launch}`, async () => {
    const record = (await recentLaunches(stop)).find((each) => each.launch === launch);
    return record && readStack(stop, record);
  });
}

/** Without a thread, as when the warp at fault has exited, it is known only if one launch alone can be on the GPU. */
export async function launchStackOf(stop: Stop, thread: GpuThread | undefined): Promise<LaunchStack | undefined> {
  if (stop.target.hook.whyAbsent) return undefined;
  const possible = thread
    ? [await launchOfKernel(stop, await kernelOf(stop, thread))]
    : streamHeads(await recentLaunches(stop)).map((head) => (head.progress === "unfinished" ? head : undefined));
  const [only] = possible;
  return only && possible.length === 1 ? stackOfLaunch(stop, only.launch) : undefined;
}

export function usersFrame(frames: LaunchFrame[]): LaunchFrame | undefined {
  return frames.find(({ isUserCode }) => isUserCode);
}

/** For a list of many launches, so it reads no further than it must. */
export async function callSiteOf(stop: Stop, record: LaunchRecord): Promise<LaunchInfo["callSite"]> {
  const origin = (await pythonOf(stop)) === "known" ? await originOf(stop, record.launch) : undefined;
  const frames = origin?.python ?? [];
  const kernel = await kernelName(stop, record);
  for (const address of record.callers.filter(Boolean)) {
    if (usersFrame(frames)) break;
    const caller = await callerAt(stop, address, kernel);
    if (caller) frames.push(caller);
  }
  const own = usersFrame(frames);
  return own
    ? { function: own.function, path: own.path, line: own.line }
    : frames[0] && { function: frames[0].function };
}
