/** The recent launches, as the user sees them. */
import { launchNumberErrors } from "../../errors/copies";
import { ignoreRefusal } from "../../errors/debugging";
import type { Frame } from "../../gdb/frames";
import { functionName } from "../../gdb/functionNames";
import { frameAt } from "../../gdb/symbols";
import { formatAddress } from "../../protocol/hex";
import type { LaunchesResult, LaunchInfo } from "../../protocol/launches";
import { kernelsAt } from "../grid/residency";
import { isUserCode } from "../stack";
import type { Stop } from "../stop";
import { launchOfKernel } from "./launchNumbers";
import { recentLaunches, type LaunchRecord } from "./records";

const [DEFAULT_STREAM, PER_THREAD_STREAM] = [1n, 2n];
/** The runtime's own functions and nvcc's stubs, which have no line to tell them by in a build without -g. */
const LAUNCH_PLUMBING = /^(__)?cuda[A-Z]|^libcudart_|^__(wrapper__)?device_stub|^(cudaError|void) (cuda|__)/;

const [STRIDE_BYTES, MAX_STUB_BYTES] = [16n, 128n];

export async function kernelName(stop: Stop, { name }: LaunchRecord): Promise<string> {
  if (name === 0n) return "graph";
  return stop.once(`kernel name ${name}`, async () => {
    const mangled = await stop.target.hook.text(stop, name);
    return (await stop.list((gdb) => functionName(gdb, mangled))).replace(/^void /, "") || "unknown kernel";
  });
}

export function placeOf(stop: Stop, address: bigint): Promise<Frame | undefined> {
  return stop.once(`caller ${address}`, () => stop.list((gdb) => frameAt(gdb, address)).catch(ignoreRefusal));
}

/** Where a kernel's stub is inlined, the call has the stub's line. The launch's own code comes just before it. */
async function launchLineBefore(stop: Stop, address: bigint): Promise<Frame | undefined> {
  for (let back = STRIDE_BYTES; back <= MAX_STUB_BYTES; back += STRIDE_BYTES) {
    const frame = await placeOf(stop, address - back);
    if (!frame || !isUserCode(stop, 1, frame)) continue;
    const code = stop.target.sources.of(frame.path).codeUpTo(frame.line ?? 0, 1);
    return code.includes("<<<") ? frame : undefined;
  }
  return undefined;
}

async function callSiteOf(stop: Stop, { callers }: LaunchRecord, kernel: string): Promise<LaunchInfo["callSite"]> {
  let named: Frame | undefined;
  for (const address of callers.filter(Boolean)) {
    // A return address may be on the next line already.
    const frame = await placeOf(stop, address - 1n);
    const name = frame?.function?.replace(/^void /, "");
    if (!frame || !name || name === kernel || LAUNCH_PLUMBING.test(name)) continue;
    const isInStub = stop.target.sources.of(frame.path).isKernelSignature(frame.line ?? 0);
    const place = isUserCode(stop, 1, frame) ? frame : isInStub && (await launchLineBefore(stop, address));
    if (place) return { function: name, path: place.path, line: place.line };
    named ??= { ...frame, function: name };
  }
  return named && { function: named.function };
}

function streamName(stream: bigint): string {
  return stream === DEFAULT_STREAM
    ? "default"
    : stream % 256n === PER_THREAD_STREAM
      ? "per-thread"
      : formatAddress(stream);
}

/** The host may be a thousand launches ahead, so the list also has those on the GPU and the ones just before them. */
export async function listLaunches(stop: Stop, most: number): Promise<LaunchesResult> {
  const unavailable = stop.target.hook.whyAbsent;
  if (unavailable) return { launches: [], total: 0, unavailable: launchNumberErrors.notCounted(unavailable).message };
  const records = await recentLaunches(stop);
  const onGpu = await Promise.all((await kernelsAt(stop)).map((kernel) => launchOfKernel(stop, kernel)));
  const running = onGpu.flatMap((record) => record?.launch ?? []);
  const total = records.at(-1)?.launch ?? 0;
  const isListed = ({ launch }: LaunchRecord): boolean =>
    launch > total - most || running.some((each) => launch <= each && launch > each - most / running.length);
  const launches: LaunchInfo[] = [];
  for (const record of records.filter(isListed)) {
    const { launch, kernelLaunch, grid, block, stream, progress } = record;
    const kernel = await kernelName(stop, record);
    const waiting = onGpu.includes(undefined) ? "unknown" : "queued";
    launches.push({
      ...{ launch, kernel, kernelLaunch: kernelLaunch || undefined, grid, block, stream: streamName(stream) },
      state: running.includes(launch) ? "running" : progress === "unfinished" ? waiting : progress,
      callSite: await callSiteOf(stop, record, kernel),
    });
  }
  return { launches, total };
}
