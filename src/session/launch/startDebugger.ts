import { resolve } from "node:path";
import { Cancelled, ignoreRefusal } from "../../errors/debugging";
import { launchErrors } from "../../errors/launch";
import { Gdb } from "../../gdb/gdb";
import { DebuggerProcess, type ToolProcess } from "../../host/debuggerProcess";
import type { LaunchPlan } from "../../host/launchPlan";
import { LOCAL_PATHS, localSite } from "../../host/site";
import { toolBeside, type Environment } from "../../host/toolkit";
import type { PathMap } from "../../protocol/pathMap";
import type { SessionClient } from "../client";
import { commandOf, debuggerShell, findDebugger } from "./debuggerCommandLine";
import type { Resources, StartedDebugger } from "./resources";

/** Gives what the debugger said when it dies before its first answer. */
export async function greet(
  process: ToolProcess,
  paths: PathMap,
  client: SessionClient,
  signal: AbortSignal,
): Promise<Gdb | string> {
  const gdb = new Gdb(process, paths);
  // A link has paused it, to keep its first bytes for us.
  process.stdout.resume();
  gdb.on("traffic", (direction, line) => client.trace(direction, line));
  const giveUp = (): void => void process.stop(0);
  signal.addEventListener("abort", giveUp);
  const answered = gdb
    .mi("-gdb-set mi-async on")
    .catch(ignoreRefusal)
    .then(() => undefined);
  const ending = await Promise.race([answered, process.ended]);
  signal.removeEventListener("abort", giveUp);
  if (signal.aborted) throw new Cancelled();
  return ending === undefined ? gdb : `${process.stderr}${gdb.lastWords}`.trim() || ending;
}

export async function startDebugger(
  plan: LaunchPlan,
  folder: string,
  client: SessionClient,
  resources: Resources,
): Promise<StartedDebugger> {
  const { signal, scratch } = resources;
  const env: Environment = { ...plan.debuggerEnv, SHELL: debuggerShell(plan) };
  const tryStart = async (path: string): Promise<StartedDebugger | string> => {
    const process = new DebuggerProcess(...commandOf(path, plan), folder, env);
    if (process.pid) resources.watchDebugger(process.pid, resolve(folder, env.TMPDIR || "/tmp"));
    const gdb = await greet(process, LOCAL_PATHS, client, signal);
    return typeof gdb === "string" ? gdb : { gdb, process, site: localSite(scratch, process) };
  };
  const path = findDebugger(plan);
  const started = await tryStart(path);
  if (typeof started !== "string") return started;
  // The toolkit's cuda-gdb picks a build by the Python that it finds; the minimal build beside it needs none.
  const minimal = toolBeside(path, "cuda-gdb-minimal");
  const fallback = minimal && minimal !== path ? await tryStart(minimal) : started;
  if (typeof fallback === "string") throw launchErrors.debuggerWontStart(path, started);
  client.print("console", `${path} did not start: ${started}\nUsing ${minimal}, which has no Python.\n`);
  return fallback;
}
