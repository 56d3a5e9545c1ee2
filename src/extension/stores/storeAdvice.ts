/** The next step after a stop on a store, or after a run that could not check every kernel. */
import * as vscode from "vscode";
import { commandId } from "../../manifest/commands";
import { formatThread } from "../../protocol/coordinates";
import { STORE_EVENT, UNCHECKED_EVENT, type StoreEvent } from "../../protocol/stores";
import { rerun } from "../launches/rerun";
import { offer } from "../prompts";
import { endForRerun } from "../run/configurations";
import { searchForNan } from "./firstNan";

const NO_VARIABLES = "The kernel is optimised and shows no variables. A new run can stop this thread in a -G copy.";

function adviseOnStore(session: vscode.DebugSession, { kind, text, launch, rerun: better }: StoreEvent): void {
  if (better === "restart")
    return offer("information", text, {
      Restart: () => vscode.commands.executeCommand("workbench.action.debug.restart"),
    });
  const actions: Record<string, () => unknown> = {};
  if (kind !== "change") actions["Ignore This Place"] = () => vscode.commands.executeCommand(commandId("ignoreStore"));
  if (better)
    actions["Debug This Thread"] = () =>
      rerun(session, { runTo: { path: better.path, line: better.line, focus: formatThread(better), launch } });
  const deliberate = `Is this ${kind === "nan" ? "NaN" : "infinity"} meant?`;
  if (Object.keys(actions).length > 0)
    offer("information", [kind !== "change" && deliberate, better && NO_VARIABLES].filter(Boolean).join(" "), actions);
}

export function registerStoreAdvice(): vscode.Disposable[] {
  return [
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      if (event === STORE_EVENT) adviseOnStore(session, body as StoreEvent);
      if (event === UNCHECKED_EVENT)
        offer("warning", (body as { message: string }).message, {
          "Find First NaN": async () => searchForNan(await endForRerun(session)),
        });
    }),
  ];
}
