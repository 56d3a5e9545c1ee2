/** Tells from the code whether a GPU thread has trapped. The debugger calls a trap a SIGTRAP, or nothing at all. */
import { ignoreRefusal } from "../../errors/debugging";
import { evaluateInteger } from "../../gdb/variables";
import { INSTRUCTION_BYTES } from "../../host/cubin/instructions";
import type { Trap } from "../../host/cubin/traps";
import { focusText, type GpuThread } from "../../protocol/coordinates";
import { moduleFileOf, modulesOf } from "../execution/gpuModules";
import { frameOf } from "../stack";
import { readIn, type Stop } from "../stop";
import { faultingCodeAt } from "./faultingCode";

/** Those of every loaded function in the thread's module. */
export async function trapsAround(stop: Stop, thread: GpuThread): Promise<Trap[]> {
  const file = await moduleFileOf(stop, thread);
  return (file === undefined ? undefined : await modulesOf(stop.target).read(file, thread.kernel))?.traps ?? [];
}

/** A trap halts its warp on the next instruction. */
export function haltOf({ address }: Trap): bigint {
  return address + BigInt(INSTRUCTION_BYTES);
}

export function trapBeside(traps: Trap[], address: bigint): Trap | undefined {
  return traps.find((trap) => haltOf(trap) === address) ?? traps.find((trap) => trap.address === address);
}

/** Whether a thread that stands beside the trap has executed it or is about to, and cannot have jumped over it. */
export async function isCaughtBy(trap: Trap, stop: Stop, owner: GpuThread, address: bigint): Promise<boolean> {
  if (address === trap.address) return true;
  const mayHaveJumped = await readIn({ stop, owner, frame: 0 }, (gdb) =>
    Promise.all(
      trap.bypasses.map(async (predicates) => {
        const read = predicates.map(({ register }) => evaluateInteger(gdb, `$${register}`).catch(ignoreRefusal));
        const values = await Promise.all(read);
        return predicates.every(({ isSet }, index) => values[index] !== (isSet ? 0n : 1n));
      }),
    ),
  );
  return !mayHaveJumped.includes(true);
}

/** The threads for whose trap the debugger has halted, which is proof where their registers leave doubt. */
function reportedAt(stop: Stop): Promise<Set<string>> {
  return stop.once("reported traps", () => Promise.resolve(new Set<string>()));
}

/** `wasReported`: the debugger has halted for this thread's trap. That holds for later calls at the stop too. */
export async function trapOf(stop: Stop, owner: GpuThread, wasReported = false): Promise<Trap | undefined> {
  const [reported, thread] = [await reportedAt(stop), focusText(owner)];
  if (wasReported) reported.add(thread);
  const isCertain = reported.has(thread);
  return stop.once(`trap of ${thread} ${isCertain}`, async () => {
    const [traps, { address }] = await Promise.all([trapsAround(stop, owner), frameOf({ stop, owner, frame: 0 })]);
    const trap = trapBeside(traps, address);
    return trap && (isCertain || (await isCaughtBy(trap, stop, owner, address))) ? trap : undefined;
  });
}

/** Whether its author means the program to go on from it. */
export async function isBreakpoint(stop: Stop, { address }: Trap): Promise<boolean> {
  const { function: name, path, line = 0 } = await faultingCodeAt(stop, address);
  return /brkpt|\bbreakpoint\(/.test(`${name} ${stop.target.sources.of(path).codeUpTo(line, 1)}`);
}
