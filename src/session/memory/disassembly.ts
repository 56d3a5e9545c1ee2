import { ignoreRefusal } from "../../errors/debugging";
import { focusErrors } from "../../errors/focus";
import { disassembleFunction, disassembleRange, type Instruction } from "../../gdb/disassembly";
import { homeOfCode } from "../../gdb/symbols";
import { isGpu, type Owner } from "../scheduler";
import { readIn, type Stop } from "../stop";
import { isDeviceAddress } from "../values/deviceMemory";

export const GPU_INSTRUCTION_BYTES = 16n;
const LONGEST_HOST_INSTRUCTION = 15n;

/** The selected thread decides the instruction set, and GPU code read as the host's is nonsense. */
export async function threadForCode(
  stop: Stop,
  address: bigint,
  host: Owner,
  focus: Owner | undefined,
): Promise<Owner> {
  if ((await stop.read((gdb) => homeOfCode(gdb, address))).side !== "device") return host;
  if (focus === undefined) throw focusErrors.noKernel();
  return focus;
}

/** The function around an address. `owner` is any thread of the side that the code belongs to. */
export function instructionsOf(stop: Stop, owner: Owner, address: bigint): Promise<Instruction[]> {
  return readIn({ stop, owner, frame: 0 }, (gdb) => disassembleFunction(gdb, address));
}

/** A row beyond the function, where nothing says where instructions begin. */
export interface Gap {
  address: bigint;
  text?: undefined;
}

/** Exactly `count` rows, starting `offset` instructions from an address. */
export async function instructionWindow(
  stop: Stop,
  owner: Owner,
  address: bigint,
  offset: number,
  count: number,
): Promise<(Instruction | Gap)[]> {
  let code = await instructionsOf(stop, owner, address).catch(ignoreRefusal);
  if (!code && !isGpu(owner) && !(await stop.read((gdb) => isDeviceAddress(gdb, stop, address)))) {
    const end = address + BigInt(Math.max(offset + count, 1)) * LONGEST_HOST_INSTRUCTION;
    code = await readIn({ stop, owner, frame: 0 }, (gdb) => disassembleRange(gdb, address, end)).catch(ignoreRefusal);
  }
  const rows: (Instruction | Gap)[] = code?.length ? code : [{ address }];
  const stride = isGpu(owner) ? GPU_INSTRUCTION_BYTES : LONGEST_HOST_INSTRUCTION;
  const anchor = Math.max(
    0,
    rows.findLastIndex((row) => row.address <= address),
  );
  return Array.from({ length: count }, (_, row) => {
    const index = anchor + offset + row;
    const nearest = Math.min(Math.max(index, 0), rows.length - 1);
    return (
      rows[index] ?? { address: BigInt.asUintN(64, (rows[nearest]?.address ?? 0n) + BigInt(index - nearest) * stride) }
    );
  });
}
