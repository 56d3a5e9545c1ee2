import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { launchErrors } from "../errors/launch";
import { messageOf, UserError } from "../errors/userError";
import { windowsErrors } from "../errors/windows";
import { asRecord } from "../protocol/attributes";
import type { LaunchConfig } from "../protocol/launch";
import { startOfFile } from "./binaryFile";
import { hostCoreBeside } from "./dumpFile";
import { readEnvFile, type EnvironmentChanges } from "./envFile";
import { behindPythonShim } from "./python";
import type { Pipe } from "./remote/link";
import { autostartPipe, configuredPipe } from "./remote/pipes";
import { isLinuxPath, withWslSettled, wslPipe } from "./remote/wsl";
import { shellArguments } from "./shellArguments";
import { executableAt, findTool, hasFolder, isExecutable, type Environment } from "./toolkit";

/** A configuration with its paths resolved and checked. */
export interface LaunchPlan {
  config: LaunchConfig;
  /** A folder on this machine, whichever one the program runs on. */
  cwd: string;
  /** Set when the debugger runs behind a pipe. `program` and `dump` are then unchecked paths of that machine. */
  pipe?: Pipe;
  /** Set when a server runs the program; with a `pipe` when we start that server. */
  server?: { type: string; pipe?: Pipe };
  program?: string;
  dump?: string;
  hostCore?: string;
  debuggerEnv: Environment;
  /** What the program's environment has over the debugger's. */
  programEnv: EnvironmentChanges;
}

export function requireFile(attribute: string, path: string, fix: string): string {
  if (!existsSync(path)) throw launchErrors.missingPath(attribute, path, fix);
  if (statSync(path).isDirectory()) throw launchErrors.unusablePath(attribute, path, "it is a folder");
  return path;
}

function findProgram(program: string, cwd: string, env: Environment): string {
  const local = executableAt(cwd, program) ?? resolve(cwd, program);
  const onPath = hasFolder(program) || existsSync(local) ? undefined : findTool(program, env);
  const path = requireFile("program", onPath ?? local, "Build it first, with nvcc -g -G.");
  if (!isExecutable(path)) throw launchErrors.unusablePath("program", path, "it is not executable");
  return behindPythonShim(path, cwd, env);
}

/** A script, such as torchrun, runs as the system would run it. */
function withInterpreter(plan: LaunchPlan, program: string): LaunchPlan {
  const [, interpreter, argument] = /^#![ \t]*(\S+)[ \t]*(.*?)[ \t]*\n/.exec(startOfFile(program, 256) ?? "") ?? [];
  if (!interpreter) return { ...plan, program };
  const isByName = basename(interpreter) === "env" && /^\w[\w.-]*$/.test(argument ?? "");
  const [{ args }, first] = [plan.config, [...(argument && !isByName ? [argument] : []), program]];
  const path = isByName ? (findTool(argument ?? "", programEnvironment(plan)) ?? "") : interpreter;
  if (!isExecutable(path))
    throw launchErrors.unusablePath(
      "program",
      program,
      `its interpreter, ${isByName ? argument : path}, was not found`,
    );
  return {
    ...{ ...plan, program: behindPythonShim(path, plan.cwd, plan.debuggerEnv) },
    config: {
      ...plan.config,
      args: typeof args === "string" ? `${shellArguments(first)} ${args}` : [...first, ...args],
    },
  };
}

/** Nothing for another user's process, or one whose file has been replaced; the debugger then finds what it can. */
function programOfProcess(pid: number, named: string | undefined, cwd: string, env: Environment): string | undefined {
  if (process.platform === "win32") throw windowsErrors.noAttach();
  if (!existsSync(`/proc/${pid}`)) throw launchErrors.noProcess(pid);
  if (named) return findProgram(named, cwd, env);
  try {
    return realpathSync(`/proc/${pid}/exe`);
  } catch {
    return undefined;
  }
}

function loadEnvFile(path: string): EnvironmentChanges {
  try {
    return readEnvFile(requireFile("envFile", path, "Create it, or remove the attribute."));
  } catch (error) {
    throw error instanceof UserError ? error : launchErrors.unusablePath("envFile", path, messageOf(error));
  }
}

/** Whether this machine's files and driver are the ones that the program has. */
export function runsHere({ pipe, server, config }: LaunchPlan): boolean {
  return !pipe && (!server || config.autostart?.mode === "local");
}

function localFolder({ cwd: given = ".", pipeTransport, wsl }: LaunchConfig): string {
  // For WSL it may be a folder of either system.
  const cwd = resolve(pipeTransport || (wsl && isLinuxPath(given)) ? "." : given);
  if (!existsSync(cwd)) throw launchErrors.missingPath("cwd", cwd, "Create the folder, or name another.");
  if (!statSync(cwd).isDirectory()) throw launchErrors.unusablePath("cwd", cwd, "it is not a folder");
  return cwd;
}

function planServer(config: LaunchConfig, cwd: string): LaunchPlan["server"] {
  const { target, autostart } = config;
  if (!autostart) return target && { type: target.type ?? "remote" };
  return {
    type: autostart.mode.startsWith("qnx") ? "qnx" : "remote",
    pipe: autostartPipe(config, cwd, ownEnvironment()),
  };
}

function ownEnvironment(): Environment {
  const env = { ...process.env };
  // An editor sets this to run the adapter; it would turn any Electron program into Node.
  delete env.ELECTRON_RUN_AS_NODE;
  return env;
}

export function debuggerPipe({ pipeTransport, wsl }: LaunchConfig, cwd: string): Pipe | undefined {
  if (pipeTransport) return configuredPipe(pipeTransport, cwd, ownEnvironment());
  return wsl ? wslPipe(wsl, cwd, ownEnvironment()) : undefined;
}

export function planLaunch(given: LaunchConfig): LaunchPlan {
  const config = withWslSettled(given);
  const cwd = localFolder(config);
  const debuggerEnv = { ...ownEnvironment(), ...asRecord(config.environment) };
  const programEnv = { ...(config.envFile && loadEnvFile(resolve(cwd, config.envFile))), ...config.env };
  const plan = { config, cwd, debuggerEnv, programEnv, server: planServer(config, cwd) };
  const { program } = config;
  const pipe = debuggerPipe(config, cwd);
  if (pipe) return { ...plan, pipe, program, dump: config.coreFile };
  if (plan.server && config.autostart?.mode !== "local") {
    const fix = "With a server, it is this machine's copy of the program, which has the symbols.";
    return { ...plan, program: program && requireFile("program", resolve(cwd, program), fix) };
  }
  if (config.attach) return { ...plan, program: programOfProcess(config.attach.pid, config.program, cwd, debuggerEnv) };
  if (!config.coreFile) return withInterpreter(plan, findProgram(config.program ?? "", cwd, debuggerEnv));
  // A GPU dump holds its own code and symbols, so the program is not needed.
  const dump = requireFile("coreFile", resolve(cwd, config.coreFile), "Check the path.");
  const named =
    config.hostCoreFile && requireFile("hostCoreFile", resolve(cwd, config.hostCoreFile), "Check the path.");
  return { ...plan, dump, hostCore: named ?? hostCoreBeside(dump) };
}

export function programEnvironment({ debuggerEnv, programEnv }: LaunchPlan): Environment {
  const all = [...Object.entries(debuggerEnv), ...Object.entries(programEnv)];
  // On Windows, PATH in a configuration replaces the inherited Path.
  const keyOf = (name: string): string => (process.platform === "win32" ? name.toUpperCase() : name);
  const entries = [...new Map(all.map((entry) => [keyOf(entry[0]), entry])).values()];
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** For the toolkit's other programs, which may lie beside a configured debugger. */
export function toolEnvironment({ debuggerEnv, config, cwd }: LaunchPlan): Environment {
  const debuggerPath = config.miDebuggerPath ?? config.debuggerPath;
  const folders = [debuggerEnv.PATH, debuggerPath && dirname(resolve(cwd, debuggerPath))];
  return { ...debuggerEnv, PATH: folders.filter(Boolean).join(":") };
}
