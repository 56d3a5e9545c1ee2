import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { compile, lineOf, PROGRAMS } from "./programs";

export const SCRIPT = join(PROGRAMS, "kernels.py");

export const pythonLine = (tag, path = SCRIPT) => lineOf(path, tag);

export function kernelLibrary() {
  return compile("kernels.cpp", ["-shared", "-fPIC", `-DSCRIPT="${SCRIPT}"`]);
}

/** The executable itself, where `python3` on PATH may be a version manager's script. */
export function realPython() {
  return execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
}
