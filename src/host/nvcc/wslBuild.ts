/** From Windows: the debug build of one file, by the nvcc of a WSL distribution. */
import { basename, dirname, posix } from "node:path";
import { windowsErrors } from "../../errors/windows";
import { parseNvccTask } from "../../input/nvccTask";
import { askTool } from "../toolOutput";
import { findWsl, inDistribution } from "../windows/distributions";
import { runCompiler, type BuildOptions } from "./build";
import { debugBuildOf } from "./fileTask";
import { commonFlags, compileFlags } from "./flags";
import { commandLine, literalPath } from "./quoting";

/** Prints the source's folder as Linux names it, then the home folder, then nvcc if there is one. */
const SURVEY = 'wslpath -u "$1" && echo "$HOME" && { command -v nvcc || :; }';
const MAKE_FOLDER_AND_RUN = 'mkdir -p "$1" && shift && LANGUAGE=en exec "$@"';

/** `output` starts with `~/`. Resolves with whether it was built. */
export async function buildInWsl(
  distribution: string,
  source: string,
  output: string,
  { print, signal }: Pick<BuildOptions, "print" | "signal">,
): Promise<boolean> {
  const wsl = findWsl(process.env);
  if (!wsl) throw windowsErrors.noWsl();
  const script = (text: string, args: string[]): string[] =>
    inDistribution(distribution, ["sh", "-c", text, "sh", ...args]);
  const survey = await askTool(wsl, script(SURVEY, [dirname(source)]), process.env);
  if (survey.exitCode !== 0) throw windowsErrors.unreachableFromWsl(source, distribution, survey.complaint);
  const [folder = "", home = "", nvcc] = survey.stdout.split("\n");
  if (!nvcc) throw windowsErrors.noNvccInWsl(distribution);

  const task = parseNvccTask(debugBuildOf(source));
  const [from = "", to = ""] = [posix.join(folder, basename(source)), home + output.slice(1)].map((path) =>
    literalPath(path, "linux"),
  );
  const flags = [...commonFlags(task, true, "linux"), ...compileFlags(task, "linux"), ...task.extraOptions];
  const command = [nvcc, ...flags, "-o", to, from];
  print(`In ${distribution}: ${commandLine(command, "linux")}`);
  const [there, here] = [posix.join(folder, "/"), source.slice(0, -basename(source).length)];
  // Problems need the path that the editor has.
  const reword = (line: string): string => (line.startsWith(there) ? here + line.slice(there.length) : line);
  const args = script(MAKE_FOLDER_AND_RUN, [posix.dirname(to), ...command]);
  const succeeded = await runCompiler(wsl, args, reword, { print, signal });
  if (succeeded) print(`Built ${to}`);
  return succeeded;
}
