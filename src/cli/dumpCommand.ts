/** Runs an operation on a dump, with no editor. */
import { parseArgs } from "node:util";
import { launchErrors } from "../errors/launch";
import { messageOf, UserError } from "../errors/userError";
import { planLaunch } from "../host/launchPlan";
import { findTool, toolkitFolders } from "../host/toolkit";
import { parseLaunchConfig } from "../input/launch";
import type { Call, Operation } from "../operations/operation";
import { perform } from "../operations/perform";
import { withoutControls } from "../protocol/plainText";
import { BreakpointList } from "../session/breakpoints/list";
import type { SessionClient } from "../session/client";
import { ExceptionFilters } from "../session/faults/filters";
import { launch } from "../session/launch/launch";
import { Resources } from "../session/launch/resources";
import { Session } from "../session/session";

const EXIT = { printed: 0, unreadableDump: 1, usage: 2, noDebugger: 3 };

const ignore = (): void => undefined;
const NO_EDITOR: SessionClient = {
  ...{ stopped: ignore, resumed: ignore, started: ignore, hostThreadChanged: ignore, ended: ignore },
  ...{ print: ignore, notify: ignore, trace: ignore },
  progress: () => ({ signal: new AbortController().signal, update: ignore, end: ignore }),
};

function callOf(session: Session): Call {
  const context: Call["context"] = () => session.defaultContext();
  return {
    ...{ session, stop: session.execution.requireStopped().stop, namesFrame: false, context, gpuContext: context },
    ...{ progress: (title) => NO_EDITOR.progress(title), focusMoved: ignore, answerFirst: ignore },
  };
}

async function readDump(operation: Operation, coreFile: string, debuggerPath: string): Promise<unknown> {
  const resources = new Resources();
  const leave = (): void => void resources.release().then(() => process.exit(EXIT.unreadableDump));
  process.once("SIGINT", leave).once("SIGTERM", leave);
  try {
    const plan = planLaunch(parseLaunchConfig({ coreFile, debuggerPath }).config);
    const wishes = { breakpoints: new BreakpointList(), filters: new ExceptionFilters() };
    const session = new Session(plan, await launch(plan, NO_EDITOR, resources), resources, wishes, NO_EDITOR);
    await session.start();
    return await perform(operation, callOf(session), {});
  } finally {
    await resources.release();
  }
}

function parse(args: string[]): { dump: string; json: boolean; named?: string } {
  const options = { json: { type: "boolean" }, debugger: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [dump] = positionals;
  if (!dump || positionals.length > 1) throw new UserError("Name one dump.");
  return { dump, json: values.json ?? false, named: values.debugger };
}

function fail(code: number, message: string): number {
  console.error(message);
  return code;
}

export async function runOnDump(operation: Operation, args: string[]): Promise<number> {
  let request: ReturnType<typeof parse>;
  try {
    request = parse(args);
  } catch (error) {
    return fail(
      EXIT.usage,
      `${messageOf(error)}\nUsage: lanewise ${operation.name} [--json] [--debugger CUDA_GDB] DUMP`,
    );
  }
  // From Windows, it is looked for in WSL.
  const debuggerPath = request.named ?? (process.platform === "win32" ? "" : findTool("cuda-gdb", process.env));
  if (debuggerPath === undefined)
    return fail(EXIT.noDebugger, launchErrors.noDebugger("cuda-gdb", toolkitFolders(process.env)).message);
  try {
    const report = await readDump(operation, request.dump, debuggerPath);
    console.log(
      request.json ? JSON.stringify(report, undefined, 2) : withoutControls(operation.forDumps?.print(report) ?? ""),
    );
    return EXIT.printed;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return fail(EXIT.unreadableDump, withoutControls(error.message).replace('"coreFile" names', "The command names"));
  }
}
