/** Keeps the places where a NaN or an infinity is meant, for every later session of the workspace. */
import { basename } from "node:path";
import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import { DEBUG_TYPE } from "../../manifest/ids";
import { IGNORED_EVENT, type IgnoredStore } from "../../protocol/stores";
import { ask, type Connection } from "../connection";
import { offer } from "../prompts";
import { registerCommand } from "../workbench";

const KEY = "lanewise.ignoredStores";

export function registerIgnoredStores(
  connection: Connection,
  { workspaceState }: vscode.ExtensionContext,
): vscode.Disposable[] {
  const kept = (): IgnoredStore[] => workspaceState.get(KEY, []);
  return [
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      resolveDebugConfigurationWithSubstitutedVariables(_folder, config) {
        const given: unknown = config.ignoredStores ?? [];
        const applies = config.request === "launch" && kept().length > 0 && Array.isArray(given);
        return applies ? { ...config, ignoredStores: [...(given as unknown[]), ...kept()] } : config;
      },
    }),
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ event, body }) => {
      if (event !== IGNORED_EVENT) return;
      const distinct = new Map(
        (body as { ignored: IgnoredStore[] }).ignored.map((each) => [JSON.stringify(each), each]),
      );
      void workspaceState.update(KEY, [...distinct.values()]);
    }),
    registerCommand("ignoreStore", async () => {
      if (!connection.session) throw editorErrors.notStopped();
      const { ignored } = await ask(connection.session, "cuda/ignoreStore", { here: true });
      vscode.window.setStatusBarMessage(`That place in ${ignored.at(-1)?.kernel} is ignored from now on`, 5000);
    }),
    registerCommand("unignoreStores", async () => {
      if (kept().length === 0) return offer("information", "No place is ignored.");
      const items = kept().map((place) => ({
        label: place.code ?? place.kernel,
        description: `${place.kind === "nan" ? "NaN" : "Infinity"} in ${place.kernel}${place.path ? `, ${basename(place.path)}` : ""}`,
        place,
      }));
      const chosen = await vscode.window.showQuickPick(items, {
        title: "Stop at Ignored Places Again",
        canPickMany: true,
      });
      if (!chosen) return;
      const ignored = items.flatMap((item) => (chosen.includes(item) ? [] : item.place));
      await workspaceState.update(KEY, ignored);
      if (connection.session) await ask(connection.session, "cuda/ignoreStore", { ignored });
    }),
  ];
}
