import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, parse, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = Number(process.env.LANEWISE_TEST_PATIENCE_MS ?? 60_000);
export const PROGRAMS = resolve("test/fixtures/programs");
const BUILT = resolve(".cache/programs");

/** The line that carries `// @tag` or `# @tag`. */
export function lineOf(source, tag) {
  const lines = readFileSync(resolve(PROGRAMS, source), "utf8").split("\n");
  const index = lines.findIndex((line) => line.trimEnd().endsWith(` @${tag}`));
  if (index < 0) throw new Error(`${source} has no line tagged @${tag}.`);
  return index + 1;
}

/** nvcc knows where they are, and hands a .cpp file to the host's compiler. */
const usesCudaHeaders = (path) => /#include [<"](cuda_|specimens)/.test(readFileSync(path, "utf8"));

/** Builds a fixture for debugging, unless it is built already from the same sources and flags. */
export function compile(source, flags = []) {
  const path = resolve(PROGRAMS, source);
  const headers = readdirSync(PROGRAMS).filter((name) => /\.(h|cuh)$/.test(name));
  const hash = createHash("sha1").update(path + flags.join());
  for (const file of [path, ...headers]) hash.update(readFileSync(resolve(PROGRAMS, file)));
  const output = join(BUILT, hash.digest("hex").slice(0, 12), parse(source).name);
  if (existsSync(output)) return output;
  mkdirSync(parse(output).dir, { recursive: true });
  const architecture = flags.some((flag) => flag.startsWith("-arch")) ? [] : ["-arch=native"];
  const [compiler, ...standard] = source.endsWith(".cu")
    ? [
        "nvcc",
        ...(flags.some((flag) => /^-(lineinfo|O3)$/.test(flag)) ? [] : ["-G"]),
        ...architecture,
        "--extended-lambda",
      ]
    : [usesCudaHeaders(path) ? "nvcc" : "g++", "-O0", ...(usesCudaHeaders(path) ? [] : ["-pthread"])];
  execFileSync(compiler, ["-g", "-std=c++17", ...standard, path, ...flags, "-o", `${output}.${process.pid}`]);
  renameSync(`${output}.${process.pid}`, output);
  return output;
}

/** Starts a program outside any debugger, for as long as the test lasts. */
export function startProgram(t, program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => child.kill("SIGKILL"));
  return child;
}

/** A process that is still ending may write there. Unlike `rmSync`, this lists the folder again for each try. */
export const removeFolder = (folder) => rm(folder, { recursive: true, force: true, maxRetries: 5 });

export function temporaryFolder(t, name = "lanewise-test-") {
  const folder = mkdtempSync(join(tmpdir(), name));
  t.after(() => removeFolder(folder));
  return folder;
}

export function writeScript(path, body) {
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** A zombie has ended, whether or not anything in this container collects it. */
export function isAlive(pid) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function statusOf(pid, field) {
  return new RegExp(`^${field}:\\s*(.*)$`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
}

export function childrenOf(pid) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);
}

/** It lives, no debugger holds it, and it goes on sleeping and waking. */
export async function assertRunsFree(pid) {
  const switches = () => Number(statusOf(pid, "voluntary_ctxt_switches"));
  await sleep(50);
  const before = switches();
  await until(() => switches() > before + 10);
  assert.ok(switches() > before + 10, `Its state is ${statusOf(pid, "State")}.`);
  assert.equal(statusOf(pid, "TracerPid"), "0");
}

/** Gives up without a word, so that the assertion after it tells what is wrong. */
export async function until(holds, everyMs = 20) {
  for (const end = Date.now() + PATIENCE_MS; !holds() && Date.now() < end;) await sleep(everyMs);
}
