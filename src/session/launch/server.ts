/** Connects the debugger to a server that runs the program: cuda-gdbserver, or its QNX counterpart. */
import { basename, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { remoteErrors } from "../../errors/remote";
import type { ResumeCommand } from "../../gdb/control";
import { listHostThreads } from "../../gdb/frames";
import type { Gdb } from "../../gdb/gdb";
import { breakOnceAtMain, connect, loadImage, loadSymbolFile, uploadToQnx } from "../../gdb/remote";
import type { LaunchPlan } from "../../host/launchPlan";
import { Pty } from "../../host/pty";
import { startLinuxServer, startQnxServer } from "../../host/remote/debugServer";
import { FarTerminal } from "../../host/remote/farTerminal";
import { asRecord } from "../../protocol/attributes";
import type { SessionClient } from "../client";
import { loadSymbols, prepareArguments, runCommands } from "./configure";
import { ProgramTerminal } from "./programTerminal";
import type { Resources, StartedDebugger } from "./resources";

const DEFAULT_PORT = 2345;
const DEFAULT_QNX_PORT = 2346;
/** A program that is slow to start or a far network must not look like a lost packet. */
const REPLY_PATIENCE_S = 60;

const failedAt =
  (attribute: string) =>
  (error: unknown): never => {
    throw remoteErrors.serverStepFailed(attribute, keepRefusal(error).withCause);
  };

function pathThere({ gdb, site }: StartedDebugger, { cwd }: LaunchPlan, path: string): string {
  return site.isLocal ? resolve(cwd, path) : gdb.paths.toFar(path);
}

/** Starts the server if that is asked for, and says where the debugger finds it. */
async function reachServer(plan: LaunchPlan, client: SessionClient, resources: Resources): Promise<string> {
  const { config, server } = plan;
  const { host = "localhost", parameters = [] } = config.target ?? {};
  let port = Number(config.target?.port ?? (server?.type === "qnx" ? DEFAULT_QNX_PORT : DEFAULT_PORT));
  const link = server?.pipe && (await resources.openLink(server.pipe, client));
  if (link && server.type !== "qnx") {
    const terminal = config.autostart?.mode === "local" ? new Pty() : await FarTerminal.open(link);
    await (resources.terminal = new ProgramTerminal(terminal, client)).open(plan, resources.scratch, resources.signal);
    const socket = resources.scratch.path("server");
    await startLinuxServer(link, plan, terminal, socket);
    return socket;
  }
  if (link) port = await startQnxServer(link, plan, port);
  const address = host.replace(/^.*@/, "");
  return parameters.join(" ") || `${/^[^[]*:/.test(address) ? `[${address}]` : address}:${port}`;
}

async function connectAndExplain(
  gdb: Gdb,
  type: string,
  where: string,
  client: SessionClient,
  resources: Resources,
): Promise<void> {
  const found = await connect(gdb, type, where).catch(keepRefusal);
  if (found instanceof DebuggerRefusal) {
    throw (await resources.serverFailure()) ?? remoteErrors.cannotConnect(where, found.withCause);
  }
  if (found.otherBuild) client.print("important", `${remoteErrors.otherBuild().message}\n`);
  if (found.noLoader) client.print("important", `${remoteErrors.noLoader().message}\n`);
}

export async function connectToServer(
  started: StartedDebugger,
  plan: LaunchPlan,
  program: string | undefined,
  client: SessionClient,
  resources: Resources,
): Promise<void> {
  const { gdb } = started;
  const { autostart, imageAndSymbols: symbols, sysroot, target: server } = plan.config;
  await gdb.trySet(`remotetimeout ${REPLY_PATIENCE_S}`);
  // Otherwise the debugger copies every library through the server.
  if (autostart?.mode === "local" && !sysroot) await gdb.trySet("sysroot /");
  if (program) await loadSymbols(gdb, program);
  if (symbols?.symbolFileName) {
    const path = pathThere(started, plan, symbols.symbolFileName);
    await loadSymbolFile(gdb, path, symbols.symbolOffset).catch(failedAt("imageAndSymbols.symbolFileName"));
  }
  const where = await reachServer(plan, client, resources);
  await sleep(server?.serverStartupDelay ?? 0, undefined, { signal: resources.signal });
  if (server?.connectCommands.length)
    await runCommands(started, "target.connectCommands", server.connectCommands, client);
  else await connectAndExplain(gdb, plan.server?.type ?? "remote", where, client, resources);
  if (program && !(await hasProcess(gdb))) await prepareRun(gdb, plan, program);
}

async function hasProcess(gdb: Gdb): Promise<boolean> {
  return (await listHostThreads(gdb)).threads.length > 0;
}

/** For a server that waits to be told what to run. */
async function prepareRun(gdb: Gdb, plan: LaunchPlan, program: string): Promise<void> {
  const { autostart, environment, executableUploadPath } = plan.config;
  const there = executableUploadPath ?? autostart?.remoteExecutable;

  await prepareArguments(gdb, plan.config.args, { ...asRecord(environment), ...plan.programEnv });
  if (plan.server?.type !== "qnx") await gdb.cli(`set remote exec-file ${there ?? program}`);
  else if (autostart?.mode === "qnx-remote" && autostart.remoteExecutable) {
    await gdb.cli(`set nto-executable ${autostart.remoteExecutable}`);
  } else await uploadToQnx(gdb, program, there ?? `/tmp/${basename(program)}`).catch(failedAt("executableUploadPath"));
}

export async function loadConfiguredImage(started: StartedDebugger, plan: LaunchPlan): Promise<void> {
  const { imageFileName, imageOffset } = plan.config.imageAndSymbols ?? {};
  if (!imageFileName) return;
  await loadImage(started.gdb, pathThere(started, plan, imageFileName), imageOffset).catch(
    failedAt("imageAndSymbols.imageFileName"),
  );
}

/** How to set the program going. Most servers have started it already, and hold it at its first instruction. */
export async function firstCommand(gdb: Gdb, viaServer: boolean, stopsAtEntry: boolean): Promise<ResumeCommand> {
  if (!viaServer || !(await hasProcess(gdb))) return stopsAtEntry ? "run --start" : "run";
  if (stopsAtEntry) await breakOnceAtMain(gdb);
  return "continue";
}
