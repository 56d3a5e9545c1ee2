/** A GPU exception: what it is, where it happened, and how much is known of who caused it. */
import { ASSERT, exceptionKind, MANAGED_ACCESS, TRAP, UNKNOWN, type ExceptionKind } from "../../diagnose/exceptions";
import { ignoreRefusal } from "../../errors/debugging";
import { ignoreUserError } from "../../errors/userError";
import { exceptionOfFocus } from "../../gdb/cuda";
import { addressOf, withoutArguments, type Frame } from "../../gdb/frames";
import type { Halt } from "../../gdb/halt";
import { evaluate } from "../../gdb/variables";
import { fromLinear, volume, WARP_SIZE, warpIndex, type GpuThread } from "../../protocol/coordinates";
import type { CodePlace, Fault } from "../../protocol/diagnosis";
import { kernelById } from "../grid/residency";
import { launchStackOf } from "../hook/launchStack";
import { isInEndingCall, isUserCode, readStack } from "../stack";
import { readIn, type Stop } from "../stop";
import { failedAssertion } from "./assertion";
import { faultingCodeAt, type FaultingCode } from "./faultingCode";
import { isBreakpoint, trapOf } from "./traps";

const EXCEPTION_SIGNAL = /^CUDA_EXCEPTION_(\d+)/;
const RUNS_PAST_TRAP = "If you continue, it runs on past the trap, and its results are not those of a real run.";

export const placeOf = ({ function: name, path, line }: Frame): CodePlace => ({ function: name, path, line });

/** The instruction at which a thread's warp faulted. The GPU stops later, often some lines on. */
export async function faultingFrame(stop: Stop, owner: GpuThread): Promise<FaultingCode | undefined> {
  const printed = await readIn({ stop, owner, frame: 0 }, (gdb) => evaluate(gdb, "$errorpc").catch(ignoreRefusal));
  const address = addressOf(printed) || (await trapOf(stop, owner))?.address;
  return address ? faultingCodeAt(stop, address) : undefined;
}

export function isSamePlace(a: Frame, b: Frame | undefined): boolean {
  if (a.line !== b?.line || a.path !== b?.path) return false;
  return a.line !== undefined || (a.function ?? "") === withoutArguments(b?.function ?? "");
}

/** The halt's own word, or else the focused lane's. An API error or a dump tells of an assert in no other way. */
async function exceptionName(stop: Stop, { signal, exception, focus }: Halt): Promise<string | undefined> {
  if (signal && EXCEPTION_SIGNAL.test(signal.name)) return signal.meaning;
  return exception?.name ?? (focus && (await laneException(stop, focus)));
}

/** cuda-gdb has no name for a trap, and 13.2 none for a failed stack check, which is one. */
async function trapName(stop: Stop, { focus, signal }: Halt): Promise<string | undefined> {
  const isReported = signal?.name === "SIGTRAP";
  const trap = focus && (await trapOf(stop, focus, isReported));
  if (trap?.isStackCheck) return "Lane User Stack Overflow";
  return trap && (!stop.target.live || (isReported && !(await isBreakpoint(stop, trap)))) ? "Trap" : undefined;
}

async function identify(stop: Stop, halt: Halt): Promise<{ name: string; kind: ExceptionKind } | undefined> {
  const name = await exceptionName(stop, halt);
  const number = EXCEPTION_SIGNAL.exec(halt.signal?.name ?? "")?.[1];
  const told = name
    ? { name, kind: exceptionKind(name, number === undefined ? undefined : Number(number)) }
    : undefined;
  const trap = !told || told.kind === UNKNOWN ? await trapName(stop, halt) : undefined;
  return trap ? { name: trap, kind: exceptionKind(trap, undefined) } : told;
}

function laneException(stop: Stop, owner: GpuThread): Promise<string | undefined> {
  return readIn({ stop, owner, frame: 0 }, exceptionOfFocus);
}

function placesOf(code: FaultingCode | undefined): Pick<Fault, "place" | "inlinedAt"> {
  return { place: code && placeOf(code), inlinedAt: code?.inlinedAt };
}

type Particulars = Omit<Fault, "name" | "meaning" | "causes" | "memcheckHelps">;

/** Only the SM remembers such a fault, and at most its instruction. */
async function inExitedWarp(stop: Stop, address: bigint | undefined): Promise<Particulars> {
  return placesOf(address ? await faultingCodeAt(stop, address) : undefined);
}

/** Nothing when the focused warp is only a bystander. */
async function inFocusedWarp(
  stop: Stop,
  owner: GpuThread,
  kind: ExceptionKind,
  programOutput: string,
): Promise<Particulars | undefined> {
  const [kernel, { frames }] = await Promise.all([kernelById(stop, owner.kernel), readStack(stop, owner)]);
  const isInHelper = kind === ASSERT || isInEndingCall(frames[0]);
  const caller = isInHelper ? (frames.find((frame) => isUserCode(stop, owner, frame)) ?? frames[1]) : undefined;
  const faulting = caller ?? (await faultingFrame(stop, owner));
  if (!faulting && kind.precision !== "device" && !(await laneException(stop, owner))) return undefined;
  const index = warpIndex(owner.thread, kernel);
  const threadAt = (linear: number): GpuThread["thread"] =>
    fromLinear(Math.min(linear, volume(kernel.blockDim) - 1), kernel.blockDim);
  const warp = { index, first: threadAt(index * WARP_SIZE), last: threadAt((index + 1) * WARP_SIZE - 1) };
  const ranOn = !caller && faulting && !isSamePlace(faulting, frames[0]) ? frames[0] : undefined;
  return {
    ...{ kernel: kernel.kernel, kernelName: kernel.name, block: owner.block },
    warp: kind.precision === "device" && !faulting ? undefined : warp,
    thread: kind.precision === "thread" ? owner.thread : undefined,
    ...placesOf(faulting),
    stoppedAt: ranOn && placeOf(ranOn),
    ...(kind === ASSERT && failedAssertion(programOutput, owner, caller)),
  };
}

export async function readFault(stop: Stop, halt: Halt, programOutput: string): Promise<Fault | undefined> {
  const { focus, exception } = halt;
  const identity = await identify(stop, halt);
  if (!identity) return undefined;
  const { name, kind } = identity;
  if (kind === MANAGED_ACCESS && !focus) return undefined;
  const particulars = focus && (await inFocusedWarp(stop, focus, kind, programOutput));
  const meaning = kind === TRAP && stop.target.live ? `${kind.meaning} ${RUNS_PAST_TRAP}` : kind.meaning;
  return {
    ...{ name, meaning, causes: kind.causes, memcheckHelps: kind.memcheckHelps ?? false },
    ...(particulars ?? (await inExitedWarp(stop, exception?.address))),
    launchedBy: await launchStackOf(stop, particulars && focus).catch(ignoreUserError),
  };
}
