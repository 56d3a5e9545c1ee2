/** Starts the debugger behind a pipe, such as ssh or wsl.exe. */
import { posix } from "node:path";
import { join } from "shlex";
import { launchErrors } from "../../errors/launch";
import { ignoreUserError } from "../../errors/userError";
import type { Gdb } from "../../gdb/gdb";
import { fetchFile } from "../../gdb/remote";
import type { DumpFiles } from "../../host/dumpFile";
import { placeHookThere } from "../../host/hookFiles";
import type { LaunchPlan } from "../../host/launchPlan";
import * as far from "../../host/remote/farFiles";
import { FarTerminal } from "../../host/remote/farTerminal";
import type { Link, Pipe } from "../../host/remote/link";
import { claimProgram, PASS_LINES, printBytes, setVariables, signalUnlessStranger } from "../../host/remote/scripts";
import { wslPaths } from "../../host/remote/wsl";
import type { Site } from "../../host/site";
import { asRecord } from "../../protocol/attributes";
import { SAME_PATHS, WindowsPaths, type PathMap } from "../../protocol/pathMap";
import type { SessionClient } from "../client";
import { debuggerArgs, debuggerShell, namedDebugger } from "./debuggerCommandLine";
import type { Resources } from "./resources";
import { greet } from "./startDebugger";
import { type StartedDebugger } from "./resources";

/** What the configuration names, as found on the far machine. */
export interface FarSide {
  cwd: string;
  program?: string;
  dump?: DumpFiles;
  terminal?: FarTerminal;
  /** Its `SHELL`, which the program should inherit. */
  shell?: string;
  /** Settled: the launch hook's path there, or why it has none. */
  hook?: Promise<string>;
}

function farSite(link: Link, gdb: Gdb): Site {
  const control = (line: string): Promise<void> => Promise.resolve(link.control(line));
  let onMessage: ((message: string) => unknown) | undefined;
  link.on("message", (message) => onMessage?.(message));
  return {
    isLocal: false,
    scratchPath: (name) => posix.join(link.folder, name),
    write: (path, text) => control(`${printBytes(Buffer.from(text))} >${path}`),
    read: (path) => fetchFile(gdb, path),
    remove: (path) => control(`rm -f ${path}`),
    signal(process, signal) {
      const toDebugger = `kill -s ${signal.slice(3)} -- "$(cat "$folder/tool")"`;
      link.control(process === "debugger" ? toDebugger : signalUnlessStranger(process, signal));
    },
    stopUnlessHeld: (pid) =>
      link.control(`grep -qi "^State:.t" /proc/${pid}/status || ${signalUnlessStranger(pid, "SIGSTOP")}`),
    noteProgram(pid, disown) {
      const verdict = `stranger ${pid}`;
      onMessage = (message) => message === verdict && disown();
      link.control(pid === undefined ? ': >"$folder/program"' : claimProgram(pid, verdict));
    },
  };
}

async function survey(link: Link, plan: LaunchPlan, paths: PathMap, interrupt: () => void): Promise<FarSide> {
  const { config } = plan;
  const [program, dump, hostCore] = [config.program, config.coreFile, config.hostCoreFile].map(
    (path) => path && paths.toFar(path),
  );
  await link.require("Setting the environment", setVariables(asRecord(config.environment)));
  const cwd = await far.enterFolder(link, paths.toFar(config.cwd ?? "."));
  if (dump) return { cwd, dump: await far.stageFarDump(link, dump, hostCore, program) };
  const found = program && (await far.requireProgram(link, "program", program));
  if (config.attach) return { cwd, program: found ?? (await far.programOfFarProcess(link, config.attach.pid)) };
  if (plan.server) return { cwd, program: found };
  const shell = await link.find("printenv SHELL");
  const hook = found && config.launchHook && !config.noDebug ? placeHookThere(found, link) : undefined;
  await hook?.catch(ignoreUserError);
  return { cwd, program: found, shell, hook, terminal: await FarTerminal.open(link, interrupt) };
}

export async function startFarDebugger(
  plan: LaunchPlan,
  pipe: Pipe,
  client: SessionClient,
  resources: Resources,
): Promise<StartedDebugger & { far: FarSide }> {
  const link = await resources.openLink(pipe, client);
  const paths = plan.config.wsl ? await wslPaths(link) : process.platform === "win32" ? new WindowsPaths() : SAME_PATHS;
  const side = await survey(link, plan, paths, () => resources.pressCtrlC());
  const { attribute, named, usual } = namedDebugger(plan);
  const found = await far.requireTool(link, usual, attribute, named && paths.toFar(named));
  const minimal = await far.minimalInPlaceOf(link, found);
  if (minimal) client.print("console", `${found} does not start. Using ${minimal}, which has no Python.\n`);
  await link.require("Setting the environment", setVariables({ SHELL: debuggerShell(plan) }));
  await link.serve(join([minimal ?? found, ...debuggerArgs(plan)]), PASS_LINES);
  const gdb = await greet(link, paths, client, resources.signal);
  if (typeof gdb === "string") throw launchErrors.debuggerWontStart(minimal ?? found, gdb);
  return { gdb, process: link, site: farSite(link, gdb), far: side };
}
