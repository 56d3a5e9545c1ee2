import { parseArgs } from "node:util";
import { describePlace, nameThreads, NOTHING_WRONG } from "../diagnose/summary";
import { launchErrors } from "../errors/launch";
import { messageOf, UserError } from "../errors/userError";
import { planLaunch } from "../host/launchPlan";
import { findTool, toolkitFolders } from "../host/toolkit";
import { formatDim, formatThread } from "../protocol/coordinates";
import { parseLaunchConfig } from "../input/launch";
import { withoutControls } from "../protocol/plainText";
import { BreakpointList } from "../session/breakpoints/list";
import type { SessionClient } from "../session/client";
import { ExceptionFilters } from "../session/faults/filters";
import { triage, type Triage } from "../session/faults/triage";
import { launch } from "../session/launch/launch";
import { Resources } from "../session/launch/resources";
import { Session } from "../session/session";

const USAGE = "lanewise triage [--json] [--debugger CUDA_GDB] DUMP";
const EXIT = { printed: 0, unreadableDump: 1, usage: 2, noDebugger: 3 };

const ignore = (): void => undefined;
const NO_EDITOR: SessionClient = {
  ...{ stopped: ignore, resumed: ignore, started: ignore, hostThreadChanged: ignore, ended: ignore },
  ...{ print: ignore, notify: ignore, trace: ignore },
  progress: () => ({ signal: new AbortController().signal, update: ignore, end: ignore }),
};

async function readDump(coreFile: string, debuggerPath: string): Promise<Triage> {
  const resources = new Resources();
  const leave = (): void => void resources.release().then(() => process.exit(EXIT.unreadableDump));
  process.once("SIGINT", leave).once("SIGTERM", leave);
  try {
    const plan = planLaunch(parseLaunchConfig({ coreFile, debuggerPath }).config);
    const wishes = { breakpoints: new BreakpointList(), filters: new ExceptionFilters() };
    const session = new Session(plan, await launch(plan, NO_EDITOR, resources), resources, wishes, NO_EDITOR);
    await session.start();
    return await triage(session);
  } finally {
    await resources.release();
  }
}

function asText({ summary, focus, stack, locations, absentMemory }: Triage): string {
  const frames = stack.flatMap((frame, level) => [
    `  #${level} ${describePlace(frame)}${frame.locals ? "" : " (the faulting instruction; its variables are gone)"}`,
    ...(frame.locals ?? []).map(({ name, value }) => `       ${name} = ${value}`),
  ]);
  const places = locations.map((group) => {
    const names = group.threads <= group.examples.length ? `: ${nameThreads(group)}` : "";
    const waiting = group.waiting > 0 ? `, ${group.waiting} waiting at a barrier` : "";
    return `  ${String(group.threads).padStart(7)} in ${group.kernelName} at ${describePlace(group)}${waiting}${names}`;
  });
  const sections = [
    summary || NOTHING_WRONG,
    absentMemory.length > 0 && `This is a lightweight dump. It has no ${absentMemory.join(", ")} memory.`,
    `Kernel ${focus.kernelName}, grid ${formatDim(focus.gridDim)}, block size ${formatDim(focus.blockDim)}, device ${focus.device}`,
    [`Stack of ${formatThread(focus)}:`, ...frames].join("\n"),
    ["Threads by location:", ...places].join("\n"),
  ];
  return withoutControls(sections.filter(Boolean).join("\n\n"));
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

export async function runTriage(args: string[]): Promise<number> {
  let request: ReturnType<typeof parse>;
  try {
    request = parse(args);
  } catch (error) {
    return fail(EXIT.usage, `${messageOf(error)}\nUsage: ${USAGE}`);
  }
  // From Windows, it is looked for in WSL.
  const debuggerPath = request.named ?? (process.platform === "win32" ? "" : findTool("cuda-gdb", process.env));
  if (debuggerPath === undefined)
    return fail(EXIT.noDebugger, launchErrors.noDebugger("cuda-gdb", toolkitFolders(process.env)).message);
  try {
    const report = await readDump(request.dump, debuggerPath);
    console.log(request.json ? JSON.stringify(report, undefined, 2) : asText(report));
    return EXIT.printed;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return fail(EXIT.unreadableDump, withoutControls(error.message).replace('"coreFile" names', "The command names"));
  }
}
