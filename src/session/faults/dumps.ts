/** Saving a dump, and what an open one lacks. */
import { existsSync } from "node:fs";
import { appendFile, mkdtemp, rename, rm, stat, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ignoreRefusal } from "../../errors/debugging";
import { gridErrors } from "../../errors/grid";
import { messageOf, UserError } from "../../errors/userError";
import { writeDump } from "../../gdb/control";
import { fetchFile } from "../../gdb/remote";
import { listLocals, printLocals } from "../../gdb/variables";
import type { GpuThread } from "../../protocol/coordinates";
import { kernelsAt } from "../grid/residency";
import { readStack } from "../stack";
import { readIn, type Stop } from "../stop";
import { inspect } from "../values/inspector";

/** Small enough that a step never waits long behind one. */
const DOWNLOAD_PART_BYTES = 1024 * 1024;

async function writeHere(stop: Stop, file: string): Promise<void> {
  const plainName = stop.target.site.scratchPath("saving");
  try {
    await symlink(dirname(file), plainName);
    await stop.read((gdb) => writeDump(gdb, join(plainName, basename(file))));
  } finally {
    await rm(plainName, { force: true });
  }
}

async function writeThereAndDownload(stop: Stop, file: string): Promise<void> {
  const { site } = stop.target;
  const there = site.scratchPath("saving");
  try {
    await stop.read((gdb) => writeDump(gdb, there));
    for (let index = 0; ; index++) {
      const part = await stop.read((gdb) => fetchFile(gdb, there, { index, size: DOWNLOAD_PART_BYTES }));
      if (part.length === 0) return;
      await appendFile(file, part);
    }
  } finally {
    await site.remove(there);
  }
}

/** The dump is written beside its place and moved there whole, so a failure never costs an older one. */
export async function saveDump(stop: Stop, path: string, overwrite: boolean): Promise<number> {
  if (!overwrite && existsSync(path)) throw gridErrors.cannotSave(path, "it already exists");
  let staging: string | undefined;
  try {
    staging = await mkdtemp(join(dirname(path), ".lanewise-"));
    const file = join(staging, "dump");
    await (stop.target.site.isLocal ? writeHere : writeThereAndDownload)(stop, file);
    if (!existsSync(file)) throw new UserError("the program has not used the GPU yet");
    await rename(file, path);
    return (await stat(path)).size;
  } catch (error) {
    throw gridErrors.cannotSave(path, messageOf(error));
  } finally {
    if (staging) await rm(staging, { recursive: true, force: true });
  }
}

/** The kinds of memory that a lightweight dump leaves out; none when the kernel's variables can all be read. */
export async function absentMemory(stop: Stop, owner: GpuThread, lacks: string[]): Promise<string[]> {
  const { depth } = await readStack(stop, owner);
  const context = { stop, owner, frame: depth - 1 };
  const [listed, prints] = await readIn(context, (gdb) => Promise.all([listLocals(gdb), printLocals(gdb)]));
  const pointers = listed.filter(({ isArgument, text = "" }) => isArgument && /^0x[1-9a-f]/.test(text));
  const bytes = await inspect(context, (language) =>
    Promise.all(pointers.map(({ name }) => language.read(`*(char*)${name}`).catch(ignoreRefusal))),
  );
  const lacksGlobal = bytes.length > 0 && bytes.every((byte) => byte === undefined);
  const isLightweight = lacksGlobal || prints.some((text) => text.includes("not in this dump"));
  return isLightweight ? [...(lacksGlobal ? ["global"] : []), ...lacks] : [];
}

export async function falseGridWarning(stop: Stop): Promise<string | undefined> {
  const names = (await kernelsAt(stop)).flatMap(({ name, isGridSizeUnknown }) => (isGridSizeUnknown ? name : []));
  if (names.length === 0) return undefined;
  return `This dump lacks the grid size of ${names.join(" and ")}, a cooperative launch. Lists show the least grid that holds its blocks. Dump it without skip_constbank_memory.`;
}
