import * as vscode from "vscode";
import { VIEWS } from "../../manifest/ids";
import type { Connection } from "../connection";

const OPENED_KEY = "lanewise.viewsWereOpened";

/** VS Code starts an extension's views closed. It happens once in a workspace, so that closing one lasts. */
export function registerFirstStop(
  connection: Connection,
  { workspaceState }: vscode.ExtensionContext,
): vscode.Disposable[] {
  const open = async (): Promise<void> => {
    if (!connection.gpuStop || workspaceState.get(OPENED_KEY)) return;
    if (vscode.workspace.getConfiguration("debug").get("openDebug") === "neverOpen") return;
    void workspaceState.update(OPENED_KEY, true);
    for (const view of [VIEWS.locations, VIEWS.gpu, VIEWS.laneWatch])
      await vscode.commands.executeCommand(`${view}.focus`, { preserveFocus: true });
    // Lane Watch's panel may now cover the line of the stop, where the cursor is.
    const editor = vscode.window.activeTextEditor;
    editor?.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  };
  return [connection.onDidChange(() => void open())];
}
