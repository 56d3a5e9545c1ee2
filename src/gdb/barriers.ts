import { ignoreRefusal } from "../errors/debugging";
import type { Commands } from "./commands";

const AT_BLOCK_BARRIER = /^Focus is (blocked )?on a Block Barrier/m;
/** A row of lanes that are neither active nor exited. */
const DIVERGENT_LANES = /^[\d(].* no +no +(yes|no) /m;

/**
 * Whether the GPU says that the selected thread is held at a block barrier. It takes cuda-gdb 13.1 and a driver as new,
 * so false means only that it does not say so. MI's form of the command leaves this out, and a dump has it for a whole
 * warp, which is not to be trusted where the lanes have parted.
 */
export async function isHeldAtBlockBarrier(gdb: Commands): Promise<boolean> {
  const said = (await gdb.cli("info cuda barriers").catch(ignoreRefusal)) ?? "";
  return AT_BLOCK_BARRIER.test(said) && !DIVERGENT_LANES.test(said);
}
