/** A restart keeps the program's terminal, which the build before it has just covered with its own. */
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { trackSessions } from "../workbench";

function track(): vscode.DebugAdapterTracker {
  let title: string | undefined;
  return {
    onDidSendMessage(message: DebugProtocol.RunInTerminalRequest | DebugProtocol.RestartResponse) {
      if ("arguments" in message && message.command === "runInTerminal") title = message.arguments.title;
      if (message.command === "restart") vscode.window.terminals.findLast(({ name }) => name === title)?.show(true);
    },
  };
}

export function registerRestartedTerminal(): vscode.Disposable[] {
  return [trackSessions(track)];
}
