import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { quote } from "shlex";
import { sanitizerErrors } from "../../errors/sanitizer";
import { programEnvironment, type LaunchPlan } from "../../host/launchPlan";
import { describeEnding, ProcessRun, type Ending } from "../../host/processRun";
import { programCommand, type RunControls } from "../../host/programRun";
import { Scratch } from "../../host/scratch";
import { mapSourcePath } from "../../host/sourceMap";
import { hasFolder, toolkitFolders, type Environment } from "../../host/toolkit";
import { findSanitizer } from "./find";
import { SanitizerLog } from "./log";
import { readReport, type Report } from "./report";
import { relocateSources } from "./sourcePaths";
import type { SanitizerTool } from "./tools";

const NO_CACHING = "PYTORCH_NO_CUDA_MEMORY_CACHING";

export interface SanitizerRun {
  report: Report;
  /** Why the findings may not be all that there is to find. */
  caveats: string[];
}

export interface SanitizerControls extends RunControls {
  /** Told how many errors the tool has printed so far. */
  onProgress?: (errors: number) => void;
}

const DEFAULT_OPTIONS = {
  // The tool keeps its report in memory, and a kernel can fault in millions of threads.
  "--print-limit": "1000",
  // It would give up on a program that loads for a minute before its first CUDA call.
  "--launch-timeout": "0",
};
/** The program is a child of the start-up shell, and Fortran numbering would name the wrong threads. */
const RESERVED_OPTIONS = ["--tool", "--xml", "--save", "--log-file", "--prefix", "--target-processes", "--language"];
const OWN_PROCESSES = /^(compute-sanitiz|TreeLauncherSub)/;
const WRITE_REPORT_MS = 3000;

/** The one beside a configured debugger is of the toolkit that the user chose. */
function requireSanitizer({ config, cwd, debuggerEnv }: LaunchPlan): string {
  const debuggerPath = config.miDebuggerPath ?? config.debuggerPath ?? "";
  const path = findSanitizer(debuggerEnv, hasFolder(debuggerPath) ? dirname(resolve(cwd, debuggerPath)) : undefined);
  if (!path) throw sanitizerErrors.notInstalled(toolkitFolders(debuggerEnv));
  return path;
}

function optionsFor(tool: SanitizerTool, reportPath: string, extra: string[]): string[] {
  const given = extra.map((word) => word.split("=")[0]);
  const reserved = RESERVED_OPTIONS.find((option) => given.includes(option));
  if (reserved) throw sanitizerErrors.reservedOption(reserved);
  const defaults = Object.entries(DEFAULT_OPTIONS).filter(([option]) => !given.includes(option));
  const save = ["--xml", "--save", reportPath.replaceAll("%", "%%")];
  return ["--tool", tool, ...extra, ...defaults.flat(), "--target-processes", "all", ...save];
}

/** The tool writes its report only when the program ends. So cancelling ends the program first, and keeps the findings. */
async function superviseRun(run: ProcessRun, { cancel, abandon }: RunControls, scratch: Scratch): Promise<Ending> {
  let deadline: NodeJS.Timeout | undefined;
  const onCancel = (): void => {
    run.kill(OWN_PROCESSES);
    deadline = setTimeout(() => run.kill(), WRITE_REPORT_MS);
  };
  cancel.addEventListener("abort", onCancel);
  abandon?.addEventListener("abort", () => {
    run.kill();
    scratch.remove();
  });
  try {
    return await run.ended;
  } finally {
    cancel.removeEventListener("abort", onCancel);
    clearTimeout(deadline);
  }
}

function caveatsOf(report: Report, log: SanitizerLog, ending: Ending): string[] {
  const isClean = report.findings.length === 0;
  return [
    isClean && ending.code !== 0 && `The run ${describeEnding(ending)}, so the program may not have run to its end.`,
    isClean && log.errorsCounted > 0 && "compute-sanitizer counted errors that are not in its report.",
    log.complaints && `compute-sanitizer said: ${log.complaints}.`,
    log.unprinted > 0 && `${log.unprinted.toLocaleString("en-US")} more errors were over its print limit.`,
  ].flatMap((caveat) => caveat || []);
}

/** Rejects with the reason of `cancel` when that leaves no report. */
export async function runSanitizer(
  plan: LaunchPlan,
  tool: SanitizerTool,
  extraOptions: string[],
  controls: SanitizerControls,
): Promise<SanitizerRun> {
  const { cancel } = controls;
  cancel.throwIfAborted();
  const scratch = new Scratch();
  try {
    const reportPath = scratch.path("report.xml");
    // PyTorch carves tensors out of large blocks, inside which an overrun is no error.
    const isUncached = (tool === "memcheck" || tool === "initcheck") && plan.config.env?.[NO_CACHING] !== null;
    const env: Environment = { ...(isUncached && { [NO_CACHING]: "1" }), ...programEnvironment(plan) };
    // A killed tool leaves pipes in its TMPDIR, so it gets ours. The program keeps its own.
    const ownTmpdir = env.TMPDIR === undefined ? "unset TMPDIR" : `TMPDIR=${quote(env.TMPDIR)}`;
    const command = [
      requireSanitizer(plan),
      ...optionsFor(tool, reportPath, extraOptions),
      ...programCommand(plan, controls.terminal, [ownTmpdir]),
    ];
    const log = new SanitizerLog();
    const print = (text: string): void => {
      controls.print(text);
      log.add(text);
      controls.onProgress?.(log.errorsPrinted);
    };
    const toolEnv = process.platform === "win32" ? env : { ...env, TMPDIR: dirname(reportPath) };
    const run = new ProcessRun(command, plan.cwd, toolEnv, { print, input: controls.input });
    const ending = await superviseRun(run, controls, scratch);
    if (!existsSync(reportPath)) throw sanitizerErrors.nothingChecked(describeEnding(ending), log.complaints);
    const report = await readReport(reportPath);
    relocateSources(report, (path) => resolve(plan.cwd, mapSourcePath(path, plan.config.sourceFileMap)));
    return { report, caveats: cancel.aborted ? ["The run was cancelled."] : caveatsOf(report, log, ending) };
  } catch (error) {
    cancel.throwIfAborted();
    throw error;
  } finally {
    scratch.remove();
  }
}
