/** A stop's editor and its exception box each take the keyboard when their text comes, even from an open picker. */
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { trackSessions } from "../workbench";

const SHOWN_AFTER_MS = 300;
const TAKERS = ["source", "exceptionInfo"];

export function returnKeyboardToQuestions(isAsking: (session: vscode.DebugSession) => boolean): vscode.Disposable {
  return trackSessions((session) => ({
    onDidSendMessage({ type, command }: DebugProtocol.Response) {
      if (type !== "response" || !TAKERS.includes(command)) return;
      setTimeout(() => {
        if (isAsking(session)) void vscode.commands.executeCommand("workbench.action.focusQuickOpen");
      }, SHOWN_AFTER_MS);
    },
  }));
}
