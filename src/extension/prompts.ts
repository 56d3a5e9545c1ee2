import * as vscode from "vscode";
import { withoutLinks } from "../protocol/plainText";
import { reportingFailure } from "./workbench";

/** Shows a notification whose buttons run the actions of their names. Nothing waits for the answer. */
export function offer(
  level: "information" | "warning",
  text: string,
  actions: Record<string, () => unknown> = {},
): void {
  const [message, buttons] = [withoutLinks(text), Object.keys(actions)];
  const answer =
    level === "warning"
      ? vscode.window.showWarningMessage(message, ...buttons)
      : vscode.window.showInformationMessage(message, ...buttons);
  void answer.then((chosen) => reportingFailure(() => chosen && actions[chosen]?.()));
}

/** Asks only when there is a choice. */
export async function pickUnlessOne<Item extends vscode.QuickPickItem>(
  items: Item[],
  title: string,
): Promise<Item | undefined> {
  return items.length === 1 ? items[0] : vscode.window.showQuickPick(items, { title, matchOnDescription: true });
}

/** The box stays when the keyboard leaves it, which a stop or a view can cause while the user types. */
export async function askForText(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
}

export async function askForFile(title: string, filters: Record<string, string[]>): Promise<vscode.Uri | undefined> {
  return (await vscode.window.showOpenDialog({ title, filters: { ...filters, "All Files": ["*"] } }))?.[0];
}

export function abortedBy(token: vscode.CancellationToken): AbortController {
  const controller = new AbortController();
  token.onCancellationRequested(() => controller.abort());
  return controller;
}
