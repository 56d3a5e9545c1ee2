import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PROGRAMS } from "./programs";

export const DRIVER_SOURCES = resolve("test/fixtures/driver");
export const LAUNCHER = join(DRIVER_SOURCES, "launcher.c");

export const DRIVER = join(DRIVER_SOURCES, "libcuda.c");

const gcc = (...args) => execFileSync("gcc", ["-g", "-std=gnu11", "-Wall", "-Werror", ...args]);

/** A program that launches a CUDA source's real fatbin on a driver that has no GPU. `interposer.so` is beside it. */
export function buildLauncher(flags: string[], source = join(PROGRAMS, "drift.cu")) {
  const hash = createHash("sha1").update(source + flags.join());
  for (const file of [source, LAUNCHER, ...["libcuda.c", "interposer.c"].map((name) => join(DRIVER_SOURCES, name))])
    hash.update(readFileSync(file));
  const folder = resolve(".cache/programs", hash.digest("hex").slice(0, 12));
  const [program, fatbin, driver] = ["launcher", "kernels.fatbin", "libcuda.so.1"].map((name) => join(folder, name));
  if (existsSync(program)) return program;
  mkdirSync(folder, { recursive: true });
  execFileSync("nvcc", [...flags, "-fatbin", source, "-o", fatbin]);
  gcc("-shared", "-fPIC", "-Wl,-soname,libcuda.so.1,-Bsymbolic", DRIVER, "-o", driver);
  gcc("-shared", "-fPIC", join(DRIVER_SOURCES, "interposer.c"), "-ldl", "-o", join(folder, "interposer.so"));
  gcc(`-DFATBIN="${fatbin}"`, LAUNCHER, driver, `-Wl,-rpath,${folder}`, "-ldl", "-pthread", "-o", `${program}.new`);
  renameSync(`${program}.new`, program);
  return program;
}

/** For a script to find the stand-in driver by its name. */
export const driverEnvironment = () => ({ LD_LIBRARY_PATH: dirname(buildLauncher(["-G", "-arch=sm_90"])) });

/** What it prints with no debugger, and no variables but `env`. */
export const plainOutput = (program, args, env = {}) => execFileSync(program, args, { encoding: "utf8", env });

/** cuda-gdb, with the host's memory for the GPU's. */
export const STAND_IN_DEBUGGER = join(DRIVER_SOURCES, "cuda-gdb.sh");
