/**
 * This is dist/adapter.js and dist/cli.js. It runs the bundle of the same name in dist/lib, with the bytecode that
 * earlier runs left beside it, since compiling takes longer than the rest of a start.
 */
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type * as V8 from "node:v8";
import { Script } from "node:vm";

declare const BUNDLE: string;

/** V8 compiles a function when it is first called, so a run can add to the cache. Small gains are not saved. */
const WORTH_SAVING = 1.05;
const START_MS = 500;

const path = join(__dirname, "lib", `${BUNDLE}.js`);
const cachePath = join(__dirname, "lib", `${BUNDLE}-${process.versions.v8}-${process.arch}.cache`);
const source = readFileSync(path);

/** V8 would take the bytecode of any source of the same length, so the cache starts with its source. */
function readCache(): Buffer | undefined {
  try {
    const cache = readFileSync(cachePath);
    return cache.subarray(0, source.length).equals(source) ? cache.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

function saveCache(bytecode: Buffer): void {
  const unfinished = `${cachePath}.${process.pid}`;
  try {
    writeFileSync(unfinished, Buffer.concat([source, bytecode]), { flush: true });
    renameSync(unfinished, cachePath);
  } catch {
    // A read-only installation starts a little slower.
    rmSync(unfinished, { force: true });
  }
}

/**
 * V8 doubles its space for new objects as a session goes on, by 24 MB in all, though nothing in it lasts. A changed
 * flag voids all cached bytecode, so it changes after the start and back before the cache is saved.
 */
function letHeapGrow(grows: boolean): void {
  // Electron may have frozen V8's flags, and changing one would then end the process.
  if (process.versions.electron) return;
  // oxlint-disable-next-line typescript/no-require-imports -- an import would add 5 ms to the start
  (require("node:v8") as typeof V8).setFlagsFromString(`--semi-space-growth-factor=${grows ? 2 : 1}`);
}

const cachedData = readCache();
const script = new Script(source.toString(), { filename: path, cachedData });
const cachedBytes = script.cachedDataRejected ? 0 : (cachedData?.length ?? 0);
setTimeout(letHeapGrow, START_MS, false).unref();
process.once("exit", () => {
  letHeapGrow(true);
  const bytecode = script.createCachedData();
  if (bytecode.length > cachedBytes * WORTH_SAVING) saveCache(bytecode);
});
(script.runInThisContext() as (...moduleScope: unknown[]) => void)(require, __filename, __dirname);
