/** cuda-gdb takes the grid of a cooperative launch for (1,1,1). The code itself reads its size from constant memory. */
import { ignoreRefusal } from "../errors/debugging";
import { volume, type Dim3 } from "../protocol/coordinates";
import type { Commands } from "./commands";
import { readAsText } from "./memory";
import { evaluateInteger } from "./variables";

/** Where bank 0 has the block's size, and then the grid's: up to sm_90, and after. */
const OFFSETS = ["0x0", "0x360"];
const SIZE_BYTES = 12;

const sizeIn = (bytes: Buffer): Dim3 => [bytes.readUInt32LE(0), bytes.readUInt32LE(4), bytes.readUInt32LE(8)];

/** For the selected GPU thread. Nothing where the debugger's own is right, or no better one is found. */
export async function hiddenGridSize(gdb: Commands): Promise<{ size: Dim3; address: bigint } | undefined> {
  const find = async (): Promise<{ size: Dim3; address: bigint } | undefined> => {
    const asked = ["gridDim.x * gridDim.y * gridDim.z", "blockDim.x", "blockDim.y", "blockDim.z"];
    const [blocks, ...block] = await Promise.all(asked.map((each) => evaluateInteger(gdb, each)));
    for (const offset of blocks === 1n ? OFFSETS : []) {
      const start = await evaluateInteger(gdb, `(unsigned long long)$_cuda_const_bank(0, ${offset})`);
      const bytes = await readAsText(gdb, "constant", start, 2 * SIZE_BYTES);
      const size = sizeIn(bytes.subarray(SIZE_BYTES));
      if (sizeIn(bytes).join() !== block.join()) continue;
      return volume(size) > 1 ? { size, address: start + BigInt(SIZE_BYTES) } : undefined;
    }
    return undefined;
  };
  return find().catch(ignoreRefusal);
}
