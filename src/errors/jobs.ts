import { UserError } from "./userError";

const VARIABLES = `  CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1
  CUDA_COREDUMP_PIPE=/tmp/corepipe.%h.%p
  CUDA_COREDUMP_FILE=%h.%p.nvcudmp
  CUDA_COREDUMP_GENERATION_FLAGS=skip_abort`;

function cureForUnfinished(folder: string, flags: string): string {
  return flags.includes("skip_global_memory") && !flags.includes("skip_constbank_memory")
    ? "With skip_global_memory, the driver can hang on the constant banks. Add skip_constbank_memory to CUDA_COREDUMP_GENERATION_FLAGS."
    : `Check that ${folder} is writable and has room.`;
}

export const jobErrors = {
  notOnLinux: () => new UserError("A running process can be dumped only on Linux. Run this on the job's own machine."),
  noProcess: (pid: number) =>
    new UserError(`There is no process ${pid} on this machine. "nvidia-smi" lists those that use a GPU.`),
  notYours: (pid: number, why: string) =>
    new UserError(`Process ${pid} cannot be inspected (${why}). Run this as the user that owns it.`),
  notPrepared: (pid: number) =>
    new UserError(
      `Process ${pid} was not started so that it can be dumped. Start the job with:\n${VARIABLES}\nFor this run, attach to it and use "cuda save FILE".`,
    ),
  noPipe: (pid: number, folder: string) =>
    new UserError(
      `Process ${pid} has no dump pipe in ${folder}. The driver makes it when CUDA starts, so name a worker and not its launcher; "nvidia-smi" lists them. If it has changed its folder since, set CUDA_COREDUMP_PIPE to an absolute path.`,
    ),
  dumpIsPiped: (pid: number, pipe: string) =>
    new UserError(
      `CUDA_COREDUMP_FILE sends the dump of process ${pid} to a program, so there is no file to wait for. To trigger it, write to ${pipe}.`,
    ),
  pipeRefuses: (pid: number, pipe: string, why: string) =>
    new UserError(`Process ${pid} does not read ${pipe} (${why}). It may be left from an earlier run, or used up.`),
  endedWithoutDump: (pid: number, folder: string, flags: string) =>
    new UserError(`Process ${pid} ended without a whole dump. ${cureForUnfinished(folder, flags)}`),
  dumpStalled: (pid: number, folder: string, flags: string) =>
    new UserError(
      `The dump of process ${pid} is unfinished, and has not grown for a minute. ${cureForUnfinished(folder, flags)}`,
    ),
  noDump: (pid: number, folder: string) =>
    new UserError(
      `Process ${pid} was asked for a dump, and has begun none in ${folder} after a minute. Its own output may say why.`,
    ),
};
