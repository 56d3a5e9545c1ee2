/** The next step after a GPU exception or a pause at a barrier. */
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { sanitizerErrors } from "../../errors/sanitizer";
import { formatThread, type GpuThread } from "../../protocol/coordinates";
import type { Barrier, Diagnosis, Fault } from "../../protocol/diagnosis";
import { STATE_EVENT } from "../../protocol/events";
import type { Connection } from "../connection";
import { focusOn } from "../focus/target";
import { offer, pickUnlessOne } from "../prompts";
import { endForRerun } from "../run/configurations";
import { counted, formatPlace } from "../wording";
import { registerCommand, trackSessions } from "../workbench";
import type { Suspect } from "./problems";
import { sanitizerCommands } from "./sanitizer";

const MAX_LISTED = 2;

async function debugFaultedThread(session: vscode.DebugSession, title: string, runTo: Suspect["runTo"]): Promise<void> {
  await (await sanitizerCommands()).debugThread({ runTo, title, launch: await endForRerun(session) });
}

async function findExactThread(session: vscode.DebugSession, fault: Fault | undefined): Promise<void> {
  if (!fault?.memcheckHelps) throw sanitizerErrors.threadIsNoMystery();
  if (!session.configuration.program) throw sanitizerErrors.dumpHasNoProgram();
  await (await sanitizerCommands()).findExactThread(await endForRerun(session), fault.place);
}

function describeBarrier({ place, waiting, stragglers }: Barrier): string {
  const late = stragglers.reduce((sum, { threads }) => sum + threads, 0);
  const where = stragglers.slice(0, MAX_LISTED).map(formatPlace).join(", ");
  const more = stragglers.length > MAX_LISTED ? " and elsewhere" : "";
  const waits = `${counted(waiting, "thread")} ${waiting === 1 ? "waits" : "wait"}`;
  return `${waits} at the barrier at ${formatPlace(place)} for ${counted(late, "thread")} at ${where}${more}.`;
}

function stragglerItems(barriers: Barrier[]): (vscode.QuickPickItem & { thread: GpuThread })[] {
  return barriers.flatMap(({ kernelName, place, stragglers }) =>
    stragglers.flatMap((group) =>
      group.examples.map((thread) => ({
        label: formatThread(thread),
        description: `${formatPlace(group)}, holding up ${kernelName} at ${formatPlace(place)}`,
        thread,
      })),
    ),
  );
}

/** Asks afresh, since a notification outlives its stop. */
async function focusStraggler(connection: Connection, asks: boolean): Promise<void> {
  const items = stragglerItems((await connection.requireGpuStop().ask("cuda/diagnosis", {})).barriers);
  if (items.length === 0) throw sanitizerErrors.noStragglers();
  const chosen = asks ? await pickUnlessOne(items, "Focus a Straggler") : items[0];
  if (chosen) await focusOn(connection, chosen.thread);
}

/** The editor shows the exception itself, so there is a notification only when it has a button. */
function adviseOnFault(session: vscode.DebugSession, fault: Fault): void {
  if (!session.configuration.program) return;
  const { name, block, thread, place } = fault;
  const what = `${name}${place?.line ? ` at ${formatPlace(place)}` : ""}`;
  if (fault.memcheckHelps && !thread) {
    offer("information", `${what}. The GPU does not tell which thread did it; memcheck can.`, {
      "Find the Exact Thread": () => findExactThread(session, fault),
    });
  } else if (block && thread && place?.path && place.line) {
    const runTo = { path: place.path, line: place.line, focus: formatThread({ block, thread }) };
    offer("information", `${what}, in ${runTo.focus}. A new run can stop it before that, with its variables intact.`, {
      "Debug This Thread": () => debugFaultedThread(session, name, runTo),
    });
  }
}

function adviseOnBarriers(connection: Connection, barriers: Barrier[]): void {
  const heldUp = barriers.filter(({ stragglers }) => stragglers.length > 0);
  if (heldUp.length === 0) return;
  offer("information", heldUp.slice(0, MAX_LISTED).map(describeBarrier).join(" "), {
    "Focus a Straggler": () => focusStraggler(connection, false),
  });
}

export function registerStopAdvice(connection: Connection): vscode.Disposable[] {
  const watchStops = (session: vscode.DebugSession): vscode.DebugAdapterTracker => {
    let isNewStop = true;
    return {
      onDidSendMessage({ event, body }: DebugProtocol.Event) {
        const { reason, cause } = (body ?? {}) as { reason?: string; cause?: string };
        if (event === STATE_EVENT && cause === "resume") isNewStop = true;
        // A change of focus also comes as a stopped event.
        if (event !== "stopped" || !isNewStop) return;
        isNewStop = false;
        if (reason !== "exception" && reason !== "pause" && !session.configuration.coreFile) return;
        // Advice is unasked for, so a stop that ends before it is diagnosed is no error.
        session.customRequest("cuda/diagnosis", {}).then(
          ({ fault, barriers }: Diagnosis) =>
            fault ? adviseOnFault(session, fault) : adviseOnBarriers(connection, barriers),
          () => undefined,
        );
      },
    };
  };
  return [
    trackSessions(watchStops),
    registerCommand("focusStraggler", () => focusStraggler(connection, true)),
    registerCommand("findExactThread", async () => {
      const stop = connection.requireGpuStop();
      await findExactThread(stop.session, (await stop.ask("cuda/diagnosis", {})).fault);
    }),
  ];
}
