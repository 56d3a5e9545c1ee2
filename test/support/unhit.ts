import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

import { debuggerVersion } from "./debuggerVersion";
import { DebugSession } from "./debugSession";
import { PROGRAMS, temporaryFolder, writeScript } from "./programs";

export const MAIN = "unhit/main.cu";
export const OTHER = "unhit/other.cu";
const STAMP = [MAIN, OTHER, "late.cu"].map((file) => `${PROGRAMS} ${statSync(join(PROGRAMS, file)).mtimeMs}`).join();
const underWay = new Map();

function nvcc(name, args, compiler = () => "nvcc"): Promise<string> {
  const output = resolve(
    ".cache/programs",
    createHash("sha1")
      .update(STAMP + args)
      .digest("hex")
      .slice(0, 12),
    name,
  );
  const run = async () => {
    if (existsSync(output)) return output;
    mkdirSync(dirname(output), { recursive: true });
    await promisify(execFile)(compiler(), [...args, "-o", `${output}.${process.pid}`], { cwd: PROGRAMS });
    renameSync(`${output}.${process.pid}`, output);
    return output;
  };
  if (!underWay.has(output)) underWay.set(output, run());
  return underWay.get(output);
}

/** The two-file program, each file with exactly the flags given. */
export async function buildProgram(mainFlags, otherFlags = mainFlags) {
  const objects = await Promise.all([
    nvcc("main.o", ["-c", MAIN, ...mainFlags.split(" ")]),
    nvcc("other.o", ["-c", OTHER, ...otherFlags.split(" ")]),
  ]);
  return nvcc("app", objects);
}

/** NVIDIA's wheels keep libnvvm where the linker does not look, so such a toolkit is laid out again with links. */
function nvccThatLinksLto(t): string {
  const { stderr } = spawnSync("nvcc", ["--dryrun", "-c", MAIN], { cwd: PROGRAMS, encoding: "utf8" });
  const top = resolve(/^#\$ TOP=(.*)/m.exec(stderr)![1]);
  if (!existsSync(join(top, "lib/libnvvm.so")) || existsSync(join(top, "nvvm/lib64"))) return "nvcc";
  const copy = temporaryFolder(t);
  for (const folder of ["bin", "nvvm", ""]) {
    mkdirSync(join(copy, folder), { recursive: true });
    for (const path of readdirSync(join(top, folder)).map((name) => join(folder, name))) {
      if (path === "bin/nvcc") copyFileSync(join(top, path), join(copy, path));
      else if (!existsSync(join(copy, path))) symlinkSync(join(top, path), join(copy, path));
    }
  }
  symlinkSync(join(top, "lib"), join(copy, "nvvm/lib64"));
  return join(copy, "bin/nvcc");
}

/** The two-file program with link-time optimisation. */
export async function buildWithLto(t, mainFlags, otherFlags = mainFlags) {
  const objects = await Promise.all([
    nvcc("main.o", ["-dc", MAIN, ...mainFlags.split(" ")]),
    nvcc("other.o", ["-dc", OTHER, ...otherFlags.split(" ")]),
  ]);
  return nvcc("app", ["-dlto", "-arch=sm_90", ...objects], () => nvccThatLinksLto(t));
}

export function buildLibrary(flags) {
  return nvcc("liblate.so", ["-shared", "-Xcompiler", "-fPIC", "late.cu", ...flags.split(" ")]);
}

/** An environment with stand-ins for the driver's libraries and nvidia-smi. No program can use them. */
export function standInDriver(t, { gpus = ["9.0, Disabled"], cuda = debuggerVersion(), backend = true } = {}) {
  const folder = temporaryFolder(t);
  const rows = gpus.map((gpu, index) => `${index}, GPU-${index}abc, ${gpu}, 580.178.04, Stand-in ${gpu.split(",")[0]}`);
  writeScript(
    join(folder, "nvidia-smi"),
    `if [ $# = 0 ]; then echo "| CUDA Version: ${cuda} |"; else echo "${rows.join("\n")}"; fi`,
  );
  copyFileSync("/bin/true", join(folder, "libcuda.so.1"));
  if (backend) copyFileSync("/bin/true", join(folder, "libcudadebugger.so.1"));
  return { folder, env: { PATH: `${folder}:${process.env.PATH}`, LD_LIBRARY_PATH: folder } };
}

export class WatchedSession {
  constructor(readonly session) {}

  static async launch(t, config, breakpoints, env = {}, command = undefined) {
    return new WatchedSession(await DebugSession.launch(t, config, breakpoints, { env, command }));
  }

  /** Runs a program in which no breakpoint is hit. */
  static async run(t, config, breakpoints, env = {}) {
    const watched = await WatchedSession.launch(t, config, breakpoints, env);
    await watched.session.finish(false);
    return watched;
  }

  get console() {
    return this.session.output("console") + this.session.output("important");
  }

  /** The breakpoint as the client last heard of it. Ids count from 1 in the order of setting. */
  breakpoint(id = 1) {
    return this.session.events("breakpoint").findLast(({ breakpoint }) => breakpoint.id === id)?.breakpoint ?? {};
  }

  /** The reason is on the breakpoint and in the console. */
  assertExplains(pattern, id = 1) {
    assert.match(this.breakpoint(id).message ?? "", pattern, `${JSON.stringify(this.breakpoint(id))}\n${this.console}`);
    assert.match(this.console, pattern);
  }

  /** Waits for a reason that comes while the program is still there. */
  async told(pattern) {
    await this.session.event("breakpoint", ({ breakpoint }) => pattern.test(breakpoint.message ?? ""));
    assert.match(this.console, pattern);
    assert.deepEqual(this.session.events("exited"), []);
  }

  assertSilent() {
    assert.doesNotMatch(this.console, /troubleshooting|not hit/);
    assert.deepEqual(this.session.events("cuda/finding"), []);
  }
}
