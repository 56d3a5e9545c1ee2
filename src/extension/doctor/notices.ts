import * as vscode from "vscode";
import { commandId } from "../../manifest/commands";
import { DEBUG_TYPE } from "../../manifest/ids";
import { FINDING_EVENT, type Finding } from "../../protocol/findings";
import { withoutLinks } from "../../protocol/plainText";
import { reportingFailure } from "../workbench";
import { addSourceMapping } from "./sourceMapping";
import { openTroubleshooting } from "./troubleshooting";

const ADD_MAPPING = "Add Source Mapping";
const SHOW_FIX = "Show Fix";
const CHECK_MEMORY = "Run the Memory Check";
const UNCHECKED = "stores-unchecked";

async function notify(session: vscode.DebugSession, { id, message, topic, mapping }: Finding): Promise<void> {
  const choice = await vscode.window.showWarningMessage(
    withoutLinks(message),
    ...(mapping ? [ADD_MAPPING] : []),
    id === UNCHECKED ? CHECK_MEMORY : SHOW_FIX,
  );
  if (choice === CHECK_MEMORY) await vscode.commands.executeCommand(commandId("runSanitizer"), { tool: "memcheck" });
  if (choice === SHOW_FIX) await openTroubleshooting(topic);
  if (choice === ADD_MAPPING && mapping) await addSourceMapping(session, mapping);
}

/** The debug console is often hidden behind the program's terminal, so each kind of obstacle gets one notification. */
export function registerNotices(): vscode.Disposable[] {
  const shown = new WeakMap<object, Set<string>>();
  return [
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      if (event !== FINDING_EVENT || session.type !== DEBUG_TYPE) return;
      const finding = body as Finding;
      const kind = `${finding.id} ${finding.mapping?.from}`;
      // Every run of a PyTorch program ends with this one, so a window shows it once.
      const scope = finding.id === UNCHECKED ? shown : session;
      const kinds = shown.get(scope) ?? new Set();
      if (kinds.has(kind)) return;
      shown.set(scope, kinds.add(kind));
      void reportingFailure(() => notify(session, finding));
    }),
  ];
}
