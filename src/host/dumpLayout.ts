/** Checks a GPU dump before cuda-gdb sees it, since a truncated one crashes cuda-gdb. A dump is a 64-bit ELF file. */
import { open, type FileHandle } from "node:fs/promises";

const ELF_64_MAGIC = "7f454c4602";
const CORE_FILE = 4;
const CUDA_MACHINE = 190;
const HEADER_BYTES = 64;
/** The dump of a full GPU has most of a million. */
const SECTIONS_AT_ONCE = 16_384;
const NO_DATA_SECTION = 8;
const MEMORY_SECTIONS = { local: 0x80000003, shared: 0x80000004 };
/** Newer drivers note the time there, in seconds. */
const [META_SECTION, TIME_AT] = [0x80000016, 28];

export type DumpLayout = { problem: string } | { problem?: undefined; lacks: string[]; writtenAt?: number };

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  return (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
}

async function readLayout(file: FileHandle): Promise<DumpLayout> {
  const { size } = await file.stat();
  const truncated = (needed: number): DumpLayout => ({
    problem: `it is truncated: it has ${size} bytes and needs at least ${needed}.`,
  });
  const header = await readAt(file, 0, HEADER_BYTES);
  if (size === 0) return { problem: "it is empty." };
  if (!header.toString("hex").startsWith(ELF_64_MAGIC)) return { problem: "it is not a GPU dump." };
  if (size < HEADER_BYTES) return truncated(HEADER_BYTES);
  const [isCore, isCuda] = [header.readUInt16LE(16) === CORE_FILE, header.readUInt16LE(18) === CUDA_MACHINE];
  if (!isCore || !isCuda)
    return { problem: `it is ${isCore ? "a host core" : "a program or library"}, not a GPU dump.` };
  const tableAt = Number(header.readBigUInt64LE(40));
  if (tableAt === 0) return { problem: "it is truncated: writing it was never finished." };
  if (tableAt + HEADER_BYTES > size) return truncated(tableAt + HEADER_BYTES);
  // With more sections than the header can count, the first section holds the number.
  const count = header.readUInt16LE(60) || Number((await readAt(file, tableAt, HEADER_BYTES)).readBigUInt64LE(32));
  if (tableAt + count * HEADER_BYTES > size) return truncated(tableAt + count * HEADER_BYTES);
  const types = new Set<number>();
  let writtenAt: number | undefined;
  const table = new DataView(new ArrayBuffer(SECTIONS_AT_ONCE * HEADER_BYTES));
  const numberAt = (at: number): number => table.getUint32(at, true) + table.getUint32(at + 4, true) * 2 ** 32;
  for (let first = 1; first < count; first += SECTIONS_AT_ONCE) {
    const length = Math.min(SECTIONS_AT_ONCE, count - first) * HEADER_BYTES;
    await file.read(table, 0, length, tableAt + first * HEADER_BYTES);
    for (let at = 0; at < length; at += HEADER_BYTES) {
      const type = table.getUint32(at + 4, true);
      const end = numberAt(at + 24) + numberAt(at + 32);
      if (type !== NO_DATA_SECTION && end > size) return truncated(end);
      types.add(type);
      if (type === META_SECTION && numberAt(at + 32) > TIME_AT)
        writtenAt = (await readAt(file, numberAt(at + 24) + TIME_AT, 4)).readUInt32LE() * 1000 || undefined;
    }
  }
  const lacks = Object.entries(MEMORY_SECTIONS).flatMap(([space, type]) => (types.has(type) ? [] : [space]));
  return { lacks, writtenAt };
}

/** What is wrong with the file, or else which kinds of memory it holds none of. */
export async function inspectDump(path: string): Promise<DumpLayout> {
  const file = await open(path);
  try {
    return await readLayout(file);
  } finally {
    await file.close();
  }
}
