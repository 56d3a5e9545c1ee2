import { quote } from "shlex";
import { ignoreRefusal, keepRefusal } from "../../errors/debugging";
import { launchErrors } from "../../errors/launch";
import { loadProgram, mapSourceFolder } from "../../gdb/control";
import type { Gdb } from "../../gdb/gdb";
import { MAX_VALUE_BYTES } from "../../gdb/memory";
import type { EnvironmentChanges } from "../../host/envFile";
import type { LaunchPlan } from "../../host/launchPlan";
import { shellArguments } from "../../host/shellArguments";
import type { Terminal } from "../../host/terminal";
import type { Environment } from "../../host/toolkit";
import type { LaunchConfig } from "../../protocol/launch";
import type { SessionClient } from "../client";
import { runDebuggerCommand } from "../debuggerCommand";
import type { StartedDebugger } from "./resources";

const SETTINGS = [
  ...["confirm off", "pagination off", "width 0", "breakpoint pending on", "unwindonsignal on"],
  ...["print pretty off", "print static-members off", "print elements 200", `max-value-size ${MAX_VALUE_BYTES}`],
  "debuginfod enabled off",
  // With these on, a variable that is no longer live shows its last known or a guessed value.
  ...["cuda ptx_cache off", "cuda value_extrapolation off"],
  "cuda printf_flushing on",
];

export async function applySettings(gdb: Gdb, config: LaunchConfig): Promise<void> {
  const { sysroot, additionalSOLibSearchPath, sourceFileMap } = config;
  // The most specific folder goes first.
  const mappings = Object.entries(sourceFileMap).sort(([a], [b]) => b.length - a.length);
  const libraryFolders = (additionalSOLibSearchPath ?? "").split(";").map((folder) => gdb.paths.toFar(folder));
  const settings = [
    ...SETTINGS,
    sysroot && `sysroot ${gdb.paths.toFar(sysroot)}`,
    additionalSOLibSearchPath && `solib-search-path ${libraryFolders.join(":")}`,
  ];
  await Promise.all([
    ...settings.flatMap((setting) => (setting ? [gdb.trySet(setting)] : [])),
    // Our way of pausing, which the program must never get.
    gdb.cli("handle SIGSTOP nopass").catch(ignoreRefusal),
    gdb.mi("-enable-pretty-printing").catch(ignoreRefusal),
    // Otherwise a failed assertion in the debugger leaves its core in the user's folder, whatever `ulimit` says.
    gdb.cli("maint set internal-error corefile no").catch(ignoreRefusal),
    ...mappings.map(([from, to]) => mapSourceFolder(gdb, from, to).catch(ignoreRefusal)),
  ]);
}

/** `env` takes a program with `=` in its path for one more variable, so it serves only for names that a shell refuses. */
function wrapperFor(assignments: string[]): string {
  if (!assignments.every((word) => /^'?[A-Za-z_]\w*=/.test(word))) return `/usr/bin/env ${assignments.join(" ")}`;
  const script = `${assignments.map(() => 'export "$1"; shift; ').join("")}exec "$@"`;
  return ["/bin/sh -c", quote(script), "sh", ...assignments].join(" ");
}

/** `set environment` trims its value and loaders act on the start-up shell too, so those go through a wrapper. */
function environmentCommands(changes: EnvironmentChanges, redirections: string, preloads?: string): string[] {
  const commands: string[] = [];
  const wrapped: string[] = [];
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) commands.push(`unset environment ${name}`);
    else if (/^[A-Za-z_]\w*$/.test(name) && /^\S(.*\S)?$/.test(value) && name !== "LD_PRELOAD") {
      commands.push(`set environment ${name}=${value}`);
    } else wrapped.push(quote(`${name}=${value}`));
  }
  // Last in the list, where the hook looks for itself and takes itself and the rest out.
  const preloaded = changes.LD_PRELOAD;
  const before = typeof preloaded === "string" ? `${quote(preloaded)}:` : '"${LD_PRELOAD+$LD_PRELOAD:}"';
  if (preloads) wrapped.push(`LD_PRELOAD=${before}${preloads}`);
  // Redirections ride on the wrapper, where a user's `set args` cannot undo them.
  return wrapped.length > 0 || redirections
    ? [...commands, `set exec-wrapper ${wrapperFor(wrapped)}${redirections}`]
    : commands;
}

export async function loadSymbols(gdb: Gdb, program: string): Promise<void> {
  await loadProgram(gdb, program).catch((error: unknown) => {
    throw launchErrors.unusablePath("program", program, keepRefusal(error).message);
  });
}

export async function prepareArguments(
  gdb: Gdb,
  args: LaunchConfig["args"],
  changes: EnvironmentChanges,
  redirections = "",
  preloads?: string,
): Promise<void> {
  const commands = [`set args ${shellArguments(args)}`, ...environmentCommands(changes, redirections, preloads)];
  await Promise.all(commands.map((command) => gdb.cli(command)));
}

/** `inherited` is the environment that the debugger was given. */
export async function prepareProgram(
  gdb: Gdb,
  { config, programEnv }: LaunchPlan,
  program: string,
  { path, inputPath, errorPath = "&1" }: Terminal,
  inherited: Environment,
  preloads?: string,
): Promise<void> {
  // Undoes what the debugger and we have added to the environment that the program inherits.
  const restored = Object.fromEntries(["SHELL", "LINES", "COLUMNS"].map((name) => [name, inherited[name] ?? null]));
  await Promise.all([
    loadSymbols(gdb, program),
    prepareArguments(
      gdb,
      config.args,
      { ...restored, ...programEnv },
      inputPath && ` <${inputPath} >${path} 2>${errorPath}`,
      preloads,
    ),
    inputPath ?? gdb.cli(`set inferior-tty ${path}`),
  ]);
}

/** Runs the commands of one attribute of the configuration. */
export async function runCommands(
  { gdb, site }: Pick<StartedDebugger, "gdb" | "site">,
  attribute: string,
  commands: (string | LaunchConfig["setupCommands"][number])[],
  client: SessionClient,
): Promise<void> {
  for (const entry of commands) {
    const { text, ignoreFailures } = typeof entry === "string" ? { text: entry, ignoreFailures: false } : entry;
    try {
      const output = await runDebuggerCommand(gdb, site, text);
      if (output) client.print("console", `${output.trimEnd()}\n`);
    } catch (error) {
      const refusal = keepRefusal(error);
      if (!ignoreFailures) throw launchErrors.commandFailed(attribute, text, refusal.withCause);
    }
  }
}
