/**
 * A GPU function's callees have saved its registers in local memory. cuda-gdb writes a new value for one to that
 * address in the host's memory, which fails or corrupts the host.
 */
import type { Commands } from "../../gdb/commands";
import { evaluate, savedRegisters } from "../../gdb/variables";
import type { Memory } from "./memory";
import { registersOf } from "./wideRegisters";

const REGISTER_BYTES = 4;

/** Gives false where the debugger can do it. */
export async function storeInCaller(
  gdb: Commands,
  memory: Memory,
  level: number,
  variable: string,
  bytes: Buffer,
): Promise<boolean> {
  const [registers, saved] = await Promise.all([registersOf(gdb, variable), savedRegisters(gdb, level - 1)]);
  if (!registers.some((register) => saved.has(register)) && registers.length < 2) return false;
  for (const [index, register] of registers.entries()) {
    const part = bytes.subarray(index * REGISTER_BYTES, (index + 1) * REGISTER_BYTES);
    const address = saved.get(register);
    if (address === undefined) await evaluate(gdb, `${register} = 0x${part.readUInt32LE().toString(16)}`);
    else await memory.write({ space: "local", address }, part);
  }
  return true;
}
