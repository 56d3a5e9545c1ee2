import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { stat, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream as NodeReadableStream } from "node:stream/web";
import { startOfFile } from "./binaryFile";
import type { Scratch } from "./scratch";

const GZIP_MAGIC = "\x1f\x8b";
const XZ_MAGIC = "\xfd7zXZ\0";

/** A dump, and the host core that goes with it, under plain paths on the debugger's machine. */
export interface DumpFiles {
  dump: string;
  /** The kinds of memory that it holds none of. */
  lacks: string[];
  host?: { name: string; core: string; program?: string };
}

/** Returns a plain path that cuda-gdb can open: a link to the dump, or an unpacked copy of a compressed one. */
export async function unpackDump(path: string, scratch: Scratch, signal: AbortSignal): Promise<string> {
  // Opening a pipe would wait for a writer.
  if (!(await stat(path)).isFile()) throw new Error("it is not a regular file.");
  const magic = startOfFile(path, XZ_MAGIC.length);
  const unpacked = scratch.path("dump.nvcudmp");
  if (!magic.startsWith(GZIP_MAGIC) && magic !== XZ_MAGIC) {
    await symlink(path, unpacked);
    return unpacked;
  }
  await decompress(path, unpacked, magic === XZ_MAGIC, signal).catch((error: unknown) => {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? error : new Error(`its compressed data is damaged or cut short (${message}).`);
  });
  return unpacked;
}

async function decompress(from: string, to: string, isXz: boolean, signal: AbortSignal): Promise<void> {
  if (!isXz) {
    const { createGunzip } = await import("node:zlib");
    return pipeline(createReadStream(from), createGunzip(), createWriteStream(to), { signal });
  }
  const { XzReadableStream } = await import("xz-decompress");
  const bytes = new XzReadableStream(Readable.toWeb(createReadStream(from)) as ReadableStream<Uint8Array>);
  await pipeline(Readable.fromWeb(bytes as NodeReadableStream), createWriteStream(to), { signal });
}

/** A host core that belongs to the dump by its name. A bare `core` could be any crash's, so it is not taken. */
export function hostCoreBeside(dump: string): string | undefined {
  const stem = dump.replace(/(\.nvcudmp)?(\.gz|\.xz)?$/, "");
  const pid = /[._](\d+)$/.exec(stem)?.[1];
  return [`${stem}.core`, ...(pid ? [join(dirname(dump), `core.${pid}`)] : [])].find((path) => existsSync(path));
}
