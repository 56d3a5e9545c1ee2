import type * as vscode from "vscode";
import type { Connection } from "../connection";
import { registerCommand } from "../workbench";
import { FocusPicker } from "./picker";
import { focusOn, type FocusTarget } from "./target";

const MOVES = [
  ["nextLane", "lane", 1],
  ["previousLane", "lane", -1],
  ["nextWarp", "warp", 1],
  ["previousWarp", "warp", -1],
  ["nextBlock", "block", 1],
  ["previousBlock", "block", -1],
] as const;

export function registerFocusCommands(connection: Connection): vscode.Disposable[] {
  return [
    // A key binding may pass focus text, which skips the picker.
    registerCommand<unknown>("changeFocus", (text) => {
      const stop = connection.requireGpuStop();
      return typeof text === "string"
        ? connection.moveFocus({ focus: text })
        : new FocusPicker(connection, stop).show();
    }),
    registerCommand<{ target?: FocusTarget; view?: string }>(
      "focusThread",
      (row) => row?.target && focusOn(connection, row.target, row.view),
    ),
    ...MOVES.map(([name, unit, by]) => registerCommand(name, () => connection.moveFocus({ move: { unit, by } }))),
  ];
}
