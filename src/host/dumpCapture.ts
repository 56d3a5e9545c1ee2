/** Runs a program at full speed, with the driver told to write a dump at a GPU exception. */
import { accessSync, constants, existsSync, readdirSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { sanitizerErrors } from "../errors/sanitizer";
import { dumpStem } from "./dumpName";
import { programEnvironment, type LaunchPlan } from "./launchPlan";
import { ProcessRun, type Ending } from "./processRun";
import { programCommand, type RunControls } from "./programRun";

export interface Capture {
  /** One for each process that faulted. */
  dumps: string[];
  ending: Ending;
}

/** The driver adds `.gz` under its flag `gzip_compress`. */
const DUMP_ENDING = /\.nvcudmp(\.gz)?$/;

/** The kernel writes the host core of the aborted process under one of these names, if `ulimit -c` lets it. */
function keepHostCore(folder: string, dump: string, before: string[], isOnlyDump: boolean): void {
  const pid = dump.replace(DUMP_ENDING, "").split(".").at(-1) ?? "";
  const names = isOnlyDump ? [`core.${pid}`, "core"] : [`core.${pid}`];
  const core = names.find((name) => !before.includes(name) && existsSync(join(folder, name)));
  if (core) renameSync(join(folder, core), join(folder, dump.replace(DUMP_ENDING, ".core")));
}

export async function captureDump(plan: LaunchPlan, controls: RunControls): Promise<Capture> {
  const { cwd, program = "" } = plan;
  try {
    accessSync(cwd, constants.R_OK | constants.W_OK);
  } catch {
    throw sanitizerErrors.noPlaceForDump(cwd);
  }
  const before = readdirSync(cwd);
  const stem = dumpStem(basename(program), before);
  const pattern = `${stem}.%p.nvcudmp`;
  const env = {
    ...programEnvironment(plan),
    CUDA_ENABLE_COREDUMP_ON_EXCEPTION: "1",
    // The driver would expand a % in the folder's name too.
    CUDA_COREDUMP_FILE: cwd.includes("%") ? pattern : join(cwd, pattern),
  };
  const sparesOldCore = before.includes("core") ? ["ulimit -c 0"] : [];
  controls.cancel.throwIfAborted();
  const run = new ProcessRun(programCommand(plan, controls.terminal, sparesOldCore), cwd, env, controls);
  const ending = await run.endedOrKilledBy(controls.cancel, controls.abandon);
  const dumps = readdirSync(cwd).filter((name) => name.startsWith(`${stem}.`) && DUMP_ENDING.test(name));
  for (const dump of dumps) keepHostCore(cwd, dump, before, dumps.length === 1);
  return { dumps: dumps.map((name) => join(cwd, name)), ending };
}
