/** Finds the dumps that a job has left in its folders. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { launchErrors } from "../errors/launch";
import { messageOf } from "../errors/userError";
import { startOfFile } from "./binaryFile";

const DUMP_NAME = /\.nvcudmp(\.\w+)?$/;
/** Where an ELF header says "a core file, for the CUDA machine". `CUDA_COREDUMP_FILE` can give that any name. */
const [KIND_AT, GPU_CORE] = [16, "\x04\0\xbe\0"];

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function isDump(path: string): boolean {
  if (DUMP_NAME.test(path)) return true;
  // Reading the driver's pipe would take what is written to it.
  return existsSync(path) && statSync(path).isFile() && startOfFile(path, 20).startsWith(GPU_CORE, KIND_AT);
}

/** Links to folders are not followed. A folder that cannot be read is kept, so that the reason is shown. */
function dumpsUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".")) return [];
    try {
      return entry.isDirectory() ? dumpsUnder(path) : isDump(path) ? path : [];
    } catch {
      return path;
    }
  });
}

function dumpsOf(path: string): string[] {
  if (!isFolder(path)) return [path];
  try {
    return dumpsUnder(path);
  } catch (error) {
    throw launchErrors.dumpWontOpen(path, messageOf(error));
  }
}

/** Each file once, by an absolute path. */
export function dumpsAmong(paths: string[]): string[] {
  const dumps = new Set(paths.flatMap((each) => dumpsOf(resolve(each))));
  if (dumps.size === 0) throw launchErrors.noDumpsIn(paths.join(", "));
  return [...dumps];
}
