import { DebuggerRefusal, ignoreRefusal, keepRefusal } from "../errors/debugging";
import { remoteErrors } from "../errors/remote";
import { textOf, textsOf, tuplesOf } from "../mi/records";
import { formatAddress } from "../protocol/hex";
import type { Commands } from "./commands";
import { evaluate } from "./variables";
import { SPACE_NAME_TAKEN } from "./wording";

/** The most that one command reads, which takes about 8 ms. */
export const MAX_VALUE_BYTES = 1024 * 1024;
/** Above this, a file is quicker than text. */
const MAX_TEXT_BYTES = 1024;
const WRITE_BYTES = 256;
const WORD_BYTES = 8;
/** Holds a pointer of a generic type. thrust has a namespace `generic`, which keeps `@generic` from parsing (13.0). */
const GENERIC_POINTER = "$lanewise_generic";

/** `-data-read-memory-bytes` gives zeros for device memory, so every access goes through a pointer with a space. */
function pointerTo(space: string, address: bigint): string {
  const type =
    space === "generic" ? `__typeof__(${GENERIC_POINTER})` : `${space === "host" ? "" : `@${space} `}unsigned char*`;
  return `(${type})${formatAddress(address)}`;
}

/** Generic memory can be read once this has succeeded. `witness` is an expression that has such a type. */
export async function learnGenericPointer(gdb: Commands, witness?: string): Promise<void> {
  await evaluate(gdb, `${GENERIC_POINTER} = (${witness ? `__typeof__(${witness})` : "@generic char*"})0`).catch(
    ignoreRefusal,
  );
}

/** The files of the machine that the debugger runs on. */
interface Files {
  scratchPath(name: string): string;
  read(path: string): Promise<Buffer>;
  remove(path: string): Promise<void>;
}

const inaccessible = (address: bigint): Error =>
  new DebuggerRefusal(`Cannot access memory at address ${formatAddress(address)}`);

/** Constant memory has the same address in global memory, which serves where the program has a `namespace constant`. */
function orAsGlobal(space: string, read: (space: string) => Promise<Buffer>): Promise<Buffer> {
  return read(space).catch((error: unknown) => {
    if (space === "constant" && keepRefusal(error).message === SPACE_NAME_TAKEN) return read("global");
    throw error;
  });
}

export function readAsText(gdb: Commands, space: string, address: bigint, count: number): Promise<Buffer> {
  return orAsGlobal(space, (through) => readWords(gdb, through, address, count));
}

async function readWords(gdb: Commands, space: string, address: bigint, count: number): Promise<Buffer> {
  const width = count % WORD_BYTES === 0 ? WORD_BYTES : 1;
  const reply = await gdb.mi("-data-read-memory", pointerTo(space, address), "x", `${width}`, "1", `${count / width}`);
  const words = textsOf(tuplesOf(reply.memory)[0]?.data).filter((word) => word.startsWith("0x"));
  if (words.length * width !== count || Number(textOf(reply["nr-bytes"])) !== count) {
    throw inaccessible(address);
  }
  const bytes = Buffer.from(words.map((word) => word.slice(2).padStart(2 * width, "0")).join(""), "hex");
  return width === 1 ? bytes : bytes.swap64();
}

let transfers = 0;

async function readDump(gdb: Commands, kind: "value" | "memory", what: string, files: Files): Promise<Buffer> {
  const path = files.scratchPath(`memory${transfers++}`);
  await gdb.cli(`dump binary ${kind} ${path} ${what}`);
  const bytes = await files.read(path);
  await files.remove(path);
  return bytes;
}

async function readThroughFile(
  gdb: Commands,
  space: string,
  address: bigint,
  count: number,
  files: Files,
): Promise<Buffer> {
  const bytes = await orAsGlobal(space, (through) =>
    readDump(gdb, "value", `*${pointerTo(through, address)}@0x${count.toString(16)}`, files),
  );
  if (bytes.length !== count) throw remoteErrors.transferCutShort();
  return bytes;
}

/** Reads all of up to MAX_VALUE_BYTES, or fails. */
export async function readBytes(
  gdb: Commands,
  space: string,
  address: bigint,
  count: number,
  files: Files,
): Promise<Buffer> {
  // On a live GPU a read checks only where it starts, and makes up what lies past the end.
  const mayOverrun = space !== "host" && Number(address % BigInt(WORD_BYTES)) + count > WORD_BYTES;
  const isShort = count <= MAX_TEXT_BYTES || space === "generic";
  const [bytes] = await Promise.all([
    isShort ? readAsText(gdb, space, address, count) : readThroughFile(gdb, space, address, count, files),
    mayOverrun && readAsText(gdb, space, address + BigInt(count - 1), 1),
  ]).catch(async (error: unknown) => {
    // This way of reading does not say why it failed.
    if (isShort && space !== "generic") await evaluate(gdb, `*${pointerTo(space, address)}`);
    throw error instanceof DebuggerRefusal && error.message.startsWith("Unable to read")
      ? inaccessible(address)
      : error;
  });
  return bytes;
}

/** Of the host process, whichever thread is selected. */
export async function readHostBytes(gdb: Commands, address: bigint, count: number, files: Files): Promise<Buffer> {
  const [start, end] = [formatAddress(address), formatAddress(address + BigInt(count))];
  const asText = async (): Promise<Buffer> => {
    const reply = await gdb.mi(`-data-read-memory-bytes ${start} ${count}`);
    return Buffer.from(textOf(tuplesOf(reply.memory)[0]?.contents) ?? "", "hex");
  };
  const bytes = await (count <= MAX_TEXT_BYTES ? asText() : readDump(gdb, "memory", `${start} ${end}`, files));
  if (bytes.length !== count) throw inaccessible(address);
  return bytes;
}

export async function writeHostBytes(gdb: Commands, address: bigint, bytes: Buffer): Promise<void> {
  await gdb.mi(`-data-write-memory-bytes ${formatAddress(address)} ${bytes.toString("hex")}`);
}

export async function writeBytes(gdb: Commands, space: string, address: bigint, bytes: Buffer): Promise<void> {
  for (let offset = 0; offset < bytes.length; offset += WRITE_BYTES) {
    const part = Array.from(bytes.subarray(offset, offset + WRITE_BYTES), (byte) => `0x${byte.toString(16)}`);
    const place = `*${pointerTo(space, address + BigInt(offset))}@0x${part.length.toString(16)}`;
    await evaluate(gdb, `${place} = {${part.join(",")}}`);
  }
}
