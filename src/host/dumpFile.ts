import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { stat, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream as NodeReadableStream } from "node:stream/web";
import { launchErrors } from "../errors/launch";
import { startOfFile } from "./binaryFile";
import type { Scratch } from "./scratch";

const GZIP_MAGIC = "\x1f\x8b";
const XZ_MAGIC = "\xfd7zXZ\0";
const SIGNATURE_BYTES = 262;
const OTHER_PACKINGS: [name: string, unpacker: string, at: number, signature: string][] = [
  ["zstd", "zstd -d", 0, "\x28\xb5\x2f\xfd"],
  ["bzip2", "bzip2 -d", 0, "BZh"],
  ["lz4", "lz4 -d", 0, "\x04\x22\x4d\x18"],
  ["zip", "unzip", 0, "PK\x03\x04"],
  ["7-Zip", "7z x", 0, "7z\xbc\xaf"],
  ["xz and a SHA-256 check", "xz -d", 0, `${XZ_MAGIC}\0\x0a`],
  ["tar", "tar -xf", 257, "ustar"],
];

function refuseOtherPacking(file: string, named: string): void {
  const start = startOfFile(file, SIGNATURE_BYTES);
  const [packing, unpacker = ""] = OTHER_PACKINGS.find(([, , at, signature]) => start.startsWith(signature, at)) ?? [];
  if (packing) throw launchErrors.dumpIsPacked(named, packing, unpacker);
}

/** A dump, and the host core that goes with it, under plain paths on the debugger's machine. */
export interface DumpFiles {
  dump: string;
  /** The kinds of memory that it holds none of. */
  lacks: string[];
  /** In milliseconds, if the dump says. */
  writtenAt?: number;
  host?: { name: string; core: string; program?: string };
}

/** Returns a plain path that cuda-gdb can open: a link to the dump, or an unpacked copy of a compressed one. */
export async function unpackDump(path: string, scratch: Scratch, signal: AbortSignal): Promise<string> {
  // Opening a pipe would wait for a writer.
  if (!(await stat(path)).isFile()) throw new Error("it is not a regular file.");
  refuseOtherPacking(path, path);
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
  refuseOtherPacking(unpacked, path);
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
