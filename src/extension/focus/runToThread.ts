import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import { formatThread } from "../../protocol/coordinates";
import { parseFocus } from "../../input/focus";
import type { Connection } from "../connection";
import { askForText } from "../prompts";
import { formatPlace } from "../wording";
import { registerCommand, validatorOf } from "../workbench";

/** What the line number's context menu passes. */
export interface ClickedLine {
  uri?: vscode.Uri;
  lineNumber?: number;
}

export function chosenLine(clicked?: ClickedLine): { path: string; line: number } {
  if (clicked?.uri && clicked.lineNumber) return { path: clicked.uri.fsPath, line: clicked.lineNumber };
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw editorErrors.noLine();
  return { path: editor.document.uri.fsPath, line: editor.selection.active.line + 1 };
}

export function registerRunToThread(connection: Connection): vscode.Disposable[] {
  return [
    registerCommand<ClickedLine>("runToThread", async (clicked) => {
      const place = chosenLine(clicked);
      const focus = await askForText({
        title: `Run to ${formatPlace(place)}`,
        prompt: "The block, the thread, or both. The block need not have started yet.",
        value: formatThread(connection.requireStop().state.focus ?? { block: [0, 0, 0], thread: [0, 0, 0] }),
        validateInput: validatorOf(parseFocus),
      });
      if (focus) await connection.requireStop().ask("cuda/runToThread", { ...place, focus });
    }),
  ];
}
