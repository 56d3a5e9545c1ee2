import { mkdirSync } from "node:fs";
import { BUILD_HINTS } from "../../errors/build";
import { noteOwnBuild } from "../copies/ownBuilds";
import { withHostCompiler } from "./hostCompiler";
import { Instantiations } from "./instantiations";
import type { ResolvedTask } from "./paths";
import { planSteps } from "./plan";
import { runTool, type RunOptions } from "./process";
import { commandLine } from "./quoting";
import { Stamp } from "./stamp";

export interface BuildOptions {
  nvcc: string;
  /** Where to remember what is up to date. */
  stateFolder: string;
  print: (line: string) => void;
  signal?: AbortSignal;
}

// These name no file, or a temporary one that is gone by the time that anyone looks.
const PLACELESS =
  /^(?:(?:nvcc|ptxas|nvlink|fatbinary) (?:error|fatal|warning)\s*:|ptxas \S.*tmpxft_.*; (?:error|fatal|warning)|(?:collect2|cc1plus|g\+\+|gcc): (?:fatal )?error:)/;
const NO_PROBLEM_OF_THE_SOURCE = /Cannot find valid GPU|aborted due to errors/;
const FROM_MICROSOFT_LINKER = /^.+? : ((?:fatal )?(?:error|warning) LNK\d+: .*)$/;

/** Gives a message the file that a problem needs. */
function placed(line: string, source: string): string {
  const linkerMessage = FROM_MICROSOFT_LINKER.exec(line)?.[1];
  if (linkerMessage) return `${source}(1): ${linkerMessage}`;
  return PLACELESS.test(line) && !NO_PROBLEM_OF_THE_SOURCE.test(line) ? `${source}: ${line}` : line;
}

/** Runs a compiler. Its failure ends in advice, where its own words leave the cause unexplained. */
export async function runCompiler(
  program: string,
  args: string[],
  reword: (line: string) => string,
  { print, ...options }: RunOptions & Pick<BuildOptions, "print">,
): Promise<boolean> {
  const hints = new Set<string>();
  const onLine = (line: string): void => {
    print(reword(line));
    for (const [said, hint] of BUILD_HINTS) if (said.test(line)) hints.add(hint);
  };
  if (await runTool(program, args, onLine, options)) return true;
  for (const line of [...hints, options.signal?.aborted ? "The build was stopped." : "The build failed."]) print(line);
  return false;
}

/** Runs the steps whose output is out of date, and resolves with whether they all succeeded. */
export async function build(task: ResolvedTask, { nvcc, stateFolder, print, signal }: BuildOptions): Promise<boolean> {
  let isUpToDate = true;
  const steps = planSteps(await withHostCompiler(task));
  for (const step of steps) {
    for (const folder of step.folders) mkdirSync(folder, { recursive: true });
    const stamp = new Stamp(step, nvcc, task.cwd, stateFolder);
    if (stamp.isCurrent) continue;
    isUpToDate = false;
    print(commandLine([nvcc, ...step.args]));
    const reword = (line: string): string => placed(line, step.source ?? task.sources[0] ?? "");
    const args = [...step.args, ...stamp.begin()];
    const instantiations = new Instantiations(task.sources, task.cwd);
    const printBoth = (line: string): void => {
      print(line);
      const onOwnLine = instantiations.follow(line);
      if (onOwnLine) print(onOwnLine);
    };
    if (!(await runCompiler(nvcc, args, reword, { cwd: task.cwd, print: printBoth, signal }))) return false;
    stamp.record();
  }
  noteOwnBuild(task, nvcc, steps);
  print(isUpToDate ? `${task.output} is up to date.` : `Built ${task.output}`);
  return true;
}
