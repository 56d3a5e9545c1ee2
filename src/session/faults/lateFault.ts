/** In an attached process, a kernel's fault can reach the program as an error before cuda-gdb 13.0 has noticed it. */
import { ignoreRefusal } from "../../errors/debugging";
import { exceptionOfFocus, queryFocus } from "../../gdb/cuda";
import { selectedFrame } from "../../gdb/frames";
import type { Halt } from "../../gdb/halt";
import { kernelsAt, residentBlocks, warpsOf } from "../grid/residency";
import { readIn, type Stop } from "../stop";

/** By the runtime's name, the driver's, or the number that older debuggers give. */
const KERNEL_FAULT =
  /Illegal_?(Address|Instruction)|Misaligned_?Address|Invalid_?(Address_?Space|Pc\b)|Hardware_?Stack|Launch_?Fail|Error_?Assert|\(0x2(bc|c[6a-f])\)/i;

export const FAULT_WITHOUT_PLACE =
  "An earlier kernel has faulted, and cuda-gdb no longer knows where. Launch the program under Lanewise, or run the memory check.";

export function tellsOfFault(apiError: string): boolean {
  return KERNEL_FAULT.test(apiError);
}

/** The halt that the debugger should have reported, if the warp is still on the GPU. */
export async function findFaultedWarp(stop: Stop): Promise<Halt | undefined> {
  for (const kernel of await kernelsAt(stop)) {
    for (const block of await residentBlocks(stop, kernel)) {
      for (const { firstActive: thread } of await warpsOf(stop, kernel, block)) {
        const owner = { device: kernel.device, kernel: kernel.kernel, block, thread };
        const halt = await readIn({ stop, owner, frame: 0 }, async (gdb) => {
          const name = await exceptionOfFocus(gdb);
          if (!name) return undefined;
          const [focus, frame] = await Promise.all([queryFocus(gdb), selectedFrame(gdb)]);
          return { reason: "signal-received", focus, frame, exception: { name } };
        }).catch(ignoreRefusal);
        if (halt) return halt;
      }
    }
  }
  return undefined;
}
