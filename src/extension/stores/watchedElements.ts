/** Data breakpoints on elements of the array view. VS Code lets no extension add them to its Breakpoints view. */
import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import type { ArrayRequest } from "../../protocol/messages";
import { subscripted } from "../../protocol/stores";
import { ask, type Connection } from "../connection";
import { offer } from "../prompts";
import { registerCommand } from "../workbench";

export async function watchElement(
  connection: Connection,
  element: { array: ArrayRequest; at: number[] },
): Promise<void> {
  const [stop, expression] = [connection.requireStop(), subscripted(element.array.expression, element.at)];
  await stop.ask("cuda/watch", { element, frameId: connection.frame?.id });
  offer("information", `The program will stop when ${expression} changes.`, {
    Remove: () => ask(stop.session, "cuda/watch", { expression, remove: true }),
  });
}

export function registerWatchedElements(connection: Connection): vscode.Disposable[] {
  return [
    registerCommand("removeWatchedElements", async () => {
      const { session } = connection;
      if (!session) throw editorErrors.notStopped();
      const { watches } = await ask(session, "cuda/watch", {});
      if (watches.length === 0)
        return offer("information", "No element is watched. The Breakpoints view has the other data breakpoints.");
      const items = watches.map(({ expression, message }) => ({ label: expression, description: message }));
      const chosen = await vscode.window.showQuickPick(items, {
        title: "Stop Watching Array Elements",
        canPickMany: true,
      });
      for (const { label } of chosen ?? []) await ask(session, "cuda/watch", { expression: label, remove: true });
    }),
  ];
}
