/** Tells which memory an address or a variable really lies in. */
import { debuggingErrors, ignoreRefusal } from "../../errors/debugging";
import type { Frame } from "../../gdb/frames";
import type { Commands } from "../../gdb/commands";
import { learnGenericPointer, readAsText } from "../../gdb/memory";
import { deviceAddressesOf, findGlobals, listMappings } from "../../gdb/symbols";
import { evaluate } from "../../gdb/variables";
import { formatAddress } from "../../protocol/hex";
import type { Stop } from "../stop";

/** Call it inside a job. The driver reserves device addresses as inaccessible pages, which a debugger reads as zeros. */
export async function isDeviceAddress(gdb: Commands, stop: Stop, address: bigint): Promise<boolean> {
  if (!stop.target.knowsCuda || !stop.target.usesCuda || address === 0n) return false;
  const mappings = await stop.once("mappings", () => listMappings(gdb));
  const mapping = mappings.find(({ start, end }) => start <= address && address < end);
  if (mapping) return mapping.permissions.startsWith("---") || mapping.file.includes("nvidia-uvm");
  return canRead(gdb, "global", address);
}

/** Before the first CUDA call there are no device pointers, but a `__device__` variable would already read as zero. */
export function mayReachDevice({ target }: Stop, { path = "" }: Frame): boolean {
  return target.knowsCuda && (target.usesCuda || /\.cuh?$/.test(path));
}

async function canRead(gdb: Commands, space: string, address: bigint): Promise<boolean> {
  return (await evaluate(gdb, `*(@${space} char*)${formatAddress(address)}`).catch(ignoreRefusal)) !== undefined;
}

/** Shared and local memory each appear among the generic addresses in a window of this size. */
export const WINDOW_BYTES = 1n << 24n;
/** No GPU has this much shared memory for a block, and a stack lies at the top of its window. */
const MAX_SHARED_BYTES = 1n << 20n;
/** Where a block's own shared variables begin on recent GPUs. It is seldom all zeros. */
const SHARED_SAMPLE = 0x400n;
const SAMPLE_BYTES = 16;

/** Nothing tells where the windows are, so an address is in one if it reads the same as its offset in that space. */
async function compareWindow(gdb: Commands, space: Window, address: bigint): Promise<"differs" | "zeros" | "same"> {
  const offset = address % WINDOW_BYTES;
  const both = (at: bigint, count: number): Promise<(Buffer | undefined)[]> =>
    Promise.all([
      readAsText(gdb, space, at, count).catch(ignoreRefusal),
      readAsText(gdb, "generic", address - offset + at, count).catch(ignoreRefusal),
    ]);
  const sampleAt = space === "shared" ? SHARED_SAMPLE : offset - (offset % BigInt(SAMPLE_BYTES));
  const [own, sample] = await Promise.all([both(offset, 1), both(sampleAt, SAMPLE_BYTES)]);
  const agree = ([direct, generic]: (Buffer | undefined)[]): boolean => !direct || !!generic?.equals(direct);
  if (!own[0] || !agree(own) || !agree(sample)) return "differs";
  return [own[0], sample[0]].some((bytes) => bytes?.some(Boolean)) ? "same" : "zeros";
}

export type Window = "shared" | "local";

/**
 * Call it inside a job on a GPU thread. A generic read of an address that the GPU has not mapped falls back to the
 * host and gives zeros, so every address outside the two windows is read as global, which fails as it should.
 */
export async function spaceOfGeneric(gdb: Commands, stop: Stop, address: bigint): Promise<Window | "global"> {
  const space = address % WINDOW_BYTES < MAX_SHARED_BYTES ? "shared" : "local";
  const windows = await stop.once("windows", () => Promise.resolve(new Set<bigint>()));
  if (windows.has(address / WINDOW_BYTES)) return space;
  if (await stop.once(`mapped page ${address >> 12n}`, () => canRead(gdb, "global", address))) return "global";
  await stop.once("generic pointer", () => learnGenericPointer(gdb));
  const comparison = await compareWindow(gdb, space, address);
  if (comparison === "same") windows.add(address / WINDOW_BYTES);
  return comparison === "differs" ? "global" : space;
}

/** Call it inside a job. In a host frame a `__device__` variable's name means a placeholder that is always zero. */
export function findDeviceVariable(gdb: Commands, stop: Stop, name: string): Promise<bigint | undefined> {
  return stop.once(`device variable ${name}`, async () => {
    const qualified = name.replace(/^::/, "");
    const [declared, ...twins] = await findGlobals(gdb, qualified);
    // With a variable of the same name declared elsewhere, the host's code means the host's.
    if (!declared || twins.some(({ line }) => line !== declared.line)) return undefined;
    const code = stop.target.sources.of(declared.path).codeUpTo(declared.line ?? 0, 1);
    if (/__managed__|@managed/.test([code, ...twins.map(({ type }) => type)].join())) return undefined;
    const [address, ...others] = await deviceAddressesOf(gdb, qualified, declared.file);
    if (others.length > 0) throw debuggingErrors.onSeveralDevices(name);
    if (address !== undefined) return address;
    if (/__(device|constant)__/.test(code)) throw debuggingErrors.notOnDeviceYet(name);
    return undefined;
  });
}
