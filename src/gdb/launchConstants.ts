/** What a launch has put into constant bank 0, where the kernel's own code reads it. */
import { ignoreRefusal } from "../errors/debugging";
import { volume, type Dim3 } from "../protocol/coordinates";
import type { Commands } from "./commands";
import { listBlockRuns, listDevices, listKernels, queryFocus, switchFocus } from "./cuda";
import { readAsText } from "./memory";
import { evaluateInteger } from "./variables";

/** Where bank 0 has the block's size, and then the grid's: up to sm_90, and after. */
const OFFSETS = ["0x0", "0x360"];
const SIZE_BYTES = 12;

const sizeIn = (bytes: Buffer): Dim3 => [bytes.readUInt32LE(0), bytes.readUInt32LE(4), bytes.readUInt32LE(8)];

/**
 * cuda-gdb takes the grid of a cooperative launch for (1,1,1). For the selected GPU thread. Nothing where the
 * debugger's own is right, or no better one is found.
 */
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

/** For a kernel that is listed with a grid of one block, and yet has others: the least grid that holds them. */
export async function leastGridSize(gdb: Commands, kernel: number): Promise<Dim3 | undefined> {
  const listed = (await listKernels(gdb)).find((each) => each.kernel === kernel);
  if (!listed || volume(listed.gridDim) > 1) return undefined;
  const blocks = (await listBlockRuns(gdb, kernel)).flatMap(({ first, last }) => [first, last]);
  const along = (axis: 0 | 1 | 2): number => 1 + Math.max(0, ...blocks.map((block) => block[axis]));
  const size: Dim3 = [along(0), along(1), along(2)];
  return volume(size) > 1 ? size : undefined;
}

/** The first word of a kernel's parameters. It selects the kernel. */
export async function firstArgumentOf(gdb: Commands, kernel: number): Promise<bigint | undefined> {
  const selected = await queryFocus(gdb);
  const focus = selected?.kernel === kernel ? selected : (await switchFocus(gdb, `kernel ${kernel}`)).focus;
  if (focus?.kernel !== kernel) return undefined;
  const device = (await listDevices(gdb)).find((each) => each.device === focus.device);
  const generation = Number(/\d+/.exec(device?.architecture ?? "")?.[0]);
  const offset = generation >= 100 ? 0x380n : generation >= 90 ? 0x210n : 0x160n;
  return (await readAsText(gdb, "parameter", offset, 8)).readBigUInt64LE(0);
}
