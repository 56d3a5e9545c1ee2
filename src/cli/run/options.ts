/** The command line of `lanewise run`. */
import { parseArgs } from "node:util";
import { unattendedErrors } from "../../errors/unattended";
import { UserError } from "../../errors/userError";
import { parseBreakpoint } from "../../input/breakpointText";

export const USAGE = `Usage: lanewise run [OPTION…] -- PROGRAM [ARGUMENT…]
  --break 'FILE:LINE [if CONDITION]'  Report a stop there. It may be given again, and may name a function
  --print EXPRESSION                  Report its value at every stop. It may be given again
  --nan                               Report where a kernel first stores a NaN
  --timeout SECONDS                   Then report where the program is, and end it
  --max-stops COUNT                   Turn --break and --nan off after this many stops (10)
  --dump FILE                         Save a GPU dump at the first fault or at the timeout
  --json                              Write the report to standard output, and the program's to standard error
  --debugger CUDA_GDB                 The debugger to use`;

/** A timer holds no more. */
const MOST_SECONDS = 2 ** 31 / 1000;

export interface RunOptions {
  command: string[];
  breakpoints: string[];
  print: string[];
  nan: boolean;
  json: boolean;
  timeoutMs?: number;
  maxStops: number;
  dump?: string;
  debuggerPath?: string;
}

/** Nothing if help is asked for. */
export function parseOptions(args: string[]): RunOptions | undefined {
  const [text, list, flag] = [{ type: "string" }, { type: "string", multiple: true }, { type: "boolean" }] as const;
  const options = {
    break: list,
    print: list,
    nan: flag,
    json: flag,
    help: flag,
    timeout: text,
    "max-stops": text,
    dump: text,
    debugger: text,
  };
  const { values, positionals: command } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return undefined;
  if (command.length === 0) throw new UserError("Name a program.");
  const {
    break: breakpoints = [],
    print = [],
    nan = false,
    json = false,
    timeout,
    "max-stops": maxStops = "10",
    dump,
  } = values;
  breakpoints.forEach(parseBreakpoint);
  if (timeout !== undefined && !(Number(timeout) > 0 && Number(timeout) < MOST_SECONDS))
    throw unattendedErrors.badNumber("--timeout", timeout, "seconds, up to 24 days");
  if (!/^[1-9]\d*$/.test(maxStops))
    throw unattendedErrors.badNumber("--max-stops", maxStops, "a whole number from 1 on");
  const timeoutMs = timeout === undefined ? undefined : Number(timeout) * 1000;
  return {
    command,
    breakpoints,
    print,
    nan,
    json,
    timeoutMs,
    maxStops: Number(maxStops),
    dump,
    debuggerPath: values.debugger,
  };
}
