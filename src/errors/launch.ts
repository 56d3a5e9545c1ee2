import { FREE_RESOURCES } from "./findings/machine";
import { UserError } from "./userError";

/** Among the dumps of a job, this is a finding: the rank is not where the others wait for it. */
export class IdleDump extends UserError {
  constructor(
    path: string,
    readonly writtenAt: number | undefined,
  ) {
    super(`The dump ${path} has nothing to show: no kernel was on the GPU when it was written.`);
  }
}

export const launchErrors = {
  badAttributes: (problems: string) =>
    new UserError(`The launch configuration is wrong. ${problems}. Fix launch.json.`),
  nothingToDebug: (hints: string[]) =>
    new UserError(
      [
        'The launch configuration has no "program". Set it to an executable, or "coreFile" to a GPU dump.',
        ...hints,
      ].join(" "),
    ),
  missingPath: (attribute: string, path: string, fix: string) =>
    new UserError(`"${attribute}" names ${path}, which does not exist. ${fix}`),
  unusablePath: (attribute: string, path: string, problem: string) =>
    new UserError(`"${attribute}" names ${path}, which cannot be used: ${problem}. Fix the file or launch.json.`),
  badEnvLine: (path: string, line: number) =>
    new UserError(
      `"envFile" ${path}, line ${line}, is neither NAME=value nor "unset NAME". Fix it, or start it with #.`,
    ),
  noDebugger: (name: string, searched: string[]) =>
    new UserError(
      `${name} was not found on PATH or in ${searched.join(", ")}. ` +
        'Install the CUDA toolkit (or "conda install -c conda-forge cuda-gdb"), or set "debuggerPath".',
    ),
  debuggerWontStart: (path: string, said: string) =>
    new UserError(`The debugger ${path} did not start: ${said}\nRepair it, or set "debuggerPath" to another cuda-gdb.`),
  commandFailed: (attribute: string, command: string, reason: string) =>
    new UserError(`"${attribute}" failed at "${command}": ${reason} Fix or remove that command.`),
  programWontStart: (program: string, reason: string) =>
    new UserError(`${program} did not start: ${reason} Check "program", "args" and the program's output.`),
  noProcess: (pid: number) => new UserError(`"processId" is ${pid}, and there is no such process. Pick it again.`),
  alreadyDebugged: (pid: number, tracer: number) =>
    new UserError(`Process ${pid} is being debugged by process ${tracer}. Detach that debugger first.`),
  attachFailed: (pid: number, reason: string) =>
    new UserError(
      `Attaching to process ${pid} failed: ${reason}\nCheck that it still runs, or launch it from the debugger.`,
    ),
  attachLacksResources: (pid: number, said: string) =>
    new UserError(
      `The driver did not let the debugger attach to the GPU side of process ${pid}: ${said}\n${FREE_RESOURCES}`,
    ),
  attachFailedOnGpu: (pid: number, said: string) =>
    new UserError(
      `Attaching to the GPU side of process ${pid} failed: ${said}\n` +
        'Use the cuda-gdb of the CUDA version that nvidia-smi shows ("debuggerPath" chooses it), or launch the program from the debugger.',
    ),
  attachForbidden: (pid: number, reason: string) =>
    new UserError(
      `Attaching to process ${pid} failed: ${reason}\n` +
        'It must be your own process. If ptrace is not permitted, run "sudo sysctl kernel.yama.ptrace_scope=0", ' +
        "or start the container with --cap-add=SYS_PTRACE.",
    ),
  noTemporaryFolder: (path: string, isMissing: boolean) =>
    new UserError(
      `The temporary folder ${path} ${isMissing ? "does not exist" : "cannot be written"}. Set TMPDIR to a folder of your own.`,
    ),
  envNotText: (path: string, line: number) =>
    new UserError(`"envFile" ${path}, line ${line}, is not UTF-8, so its value would change. Save the file as UTF-8.`),
  dumpIsPacked: (path: string, packing: string, command: string) =>
    new UserError(
      `The dump ${path} is packed with ${packing}, which Lanewise cannot unpack. Run "${command}" on it, and open the result.`,
    ),
  noDumpsIn: (folder: string) =>
    new UserError(`There is no GPU dump in ${folder}. Name a compressed one itself, unless its name has .nvcudmp.`),
  dumpWontOpen: (path: string, reason: string) =>
    new UserError(
      `The dump ${path} did not open: ${reason}\nCheck that it is a whole GPU dump, and copy it again if not.`,
    ),
  dumpTooNew: (path: string) =>
    new UserError(
      `The dump ${path} did not open: this cuda-gdb is too old for the GPU code in it.\n` +
        'Use one at least as new as the CUDA that wrote the dump ("debuggerPath" chooses it).',
    ),
  noTerminal: (reason: string) =>
    new UserError(`The program's terminal did not open: ${reason}. Set "console" to "internalConsole".`),
  noPty: (reason: string) =>
    new UserError(`No pseudo-terminal could be made: ${reason}. Programs can be launched on Linux x64 and arm64.`),
};
