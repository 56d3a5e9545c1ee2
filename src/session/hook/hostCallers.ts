/** The compiled code that made a launch, from the return addresses that the hook has noted. */
import { ignoreRefusal } from "../../errors/debugging";
import type { Frame } from "../../gdb/frames";
import { frameAt } from "../../gdb/symbols";
import type { LaunchFrame } from "../../protocol/launches";
import { hasSource, isUserCode } from "../stack";
import type { Stop } from "../stop";
import { isCompiledIntoPackage } from "./pythonPackages";

/** The runtime's own functions and nvcc's stubs, which have no line to tell them by in a build without -g. */
const LAUNCH_PLUMBING = /^(__)?cuda[A-Z]|^libcudart_|^__(wrapper__)?device_stub|^(cudaError|void) (cuda|__)/;
const OUTERMOST = /^(_start|__libc_start_\w+|start_thread|_*clone3?)$/;
const [STRIDE_BYTES, MAX_STUB_BYTES] = [16n, 128n];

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

/** Nothing for what only carries the launch out. */
export async function callerAt(stop: Stop, address: bigint, kernel: string): Promise<LaunchFrame | undefined> {
  // A return address may be on the next line already.
  const frame = await placeOf(stop, address - 1n);
  const name = frame?.function?.replace(/^void /, "");
  if (!frame || !name || name === kernel || LAUNCH_PLUMBING.test(name) || OUTERMOST.test(name)) return undefined;
  if (hasSource(frame) && (await isCompiledIntoPackage(stop, frame))) return { function: name, isUserCode: false };
  const isInStub = stop.target.sources.of(frame.path).isKernelSignature(frame.line ?? 0);
  const own = isUserCode(stop, 1, frame) ? frame : isInStub && (await launchLineBefore(stop, address));
  const { path, line } = own || (hasSource(frame) && !isInStub ? frame : { path: undefined, line: undefined });
  return { function: name, path, line, isUserCode: !!own };
}
