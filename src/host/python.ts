import { spawnSync } from "node:child_process";
import { basename, isAbsolute } from "node:path";
import { startOfFile } from "./binaryFile";
import { LibraryFinder } from "./sharedLibraries";
import { isExecutable, type Environment } from "./toolkit";
import { askTool } from "./toolOutput";

const ASK_MS = 10_000;
const DRIVER = "libcuda.so.1";

export const isPython = (program: string): boolean => /^python[\d.]*$/.test(basename(program));

/** cuda-gdb sees none of JAX's kernels unless the driver is loaded first. Gives the library to preload, if any. */
export async function driverForJax(program: string, env: Environment): Promise<string | undefined> {
  if (!isPython(program)) return undefined;
  const ask = "import importlib.util as u; print(bool(u.find_spec('jax_plugins')))";
  const { stdout } = await askTool(program, ["-c", ask], env);
  return stdout.trim() === "True" && (await new LibraryFinder(env).find(DRIVER)) ? DRIVER : undefined;
}

/** With pyenv or asdf, `python3` is a script, which a debugger cannot load. Any other program is given back as it is. */
export function behindPythonShim(program: string, cwd: string, env: Environment): string {
  if (!isPython(program) || startOfFile(program, 2) !== "#!") return program;
  // Isolated, so that nothing in the working folder is imported.
  const args = ["-I", "-c", "import sys; print(sys.executable)"];
  const said = spawnSync(program, args, { cwd, env, encoding: "utf8", timeout: ASK_MS });
  const path = said.status === 0 ? said.stdout.trim() : "";
  return isAbsolute(path) && isExecutable(path) ? path : program;
}
