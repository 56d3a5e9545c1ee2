/** What the user has said of sources that were built elsewhere. It is kept for the workspace. */
import { existsSync } from "node:fs";
import { basename, win32 } from "node:path";
import * as vscode from "vscode";
import { mappingBetween } from "../../host/sourceMap";

const KEY = "lanewise.locatedSources";

let state: vscode.Memento | undefined;

export function keepLocatedSourcesIn(workspaceState: vscode.Memento): void {
  state = workspaceState;
}

/** Each recorded path's file here. */
export function locatedSources(): Record<string, string> {
  return state?.get(KEY) ?? {};
}

/** As `sourceFileMap` has them. A program that was built on this machine keeps its own files. */
export function rememberedMappings(): Record<string, string> {
  const valid = Object.entries(locatedSources()).filter(
    ([recorded, local]) => !existsSync(recorded) && existsSync(local),
  );
  return Object.fromEntries(
    valid.map(([recorded, local]) => mappingBetween(recorded, local)).map(({ from, to }) => [from, to]),
  );
}

export async function forgetSource(recorded: string): Promise<void> {
  await state?.update(KEY, { ...locatedSources(), [recorded]: undefined });
}

async function browse(recorded: string): Promise<string | undefined> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const options = { title: `Locate ${win32.basename(recorded)}`, openLabel: "Use This File", defaultUri };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}

async function pick(
  recorded: string,
  candidates: string[],
  cancel?: vscode.CancellationToken,
): Promise<string | undefined> {
  const items = candidates.map((path) => ({ label: vscode.workspace.asRelativePath(path), path }));
  const options = {
    title: `Which file is ${recorded}?`,
    placeHolder: `Files named ${basename(recorded)}`,
    ignoreFocusOut: true,
  };
  const chosen = await vscode.window.showQuickPick([...items, { label: "Browse…", path: "" }], options, cancel);
  return chosen && (chosen.path || browse(recorded));
}

/** Asks, and remembers the answer. */
export async function locateSource(
  recorded: string,
  candidates: string[],
  cancel?: vscode.CancellationToken,
): Promise<string | undefined> {
  const local = await (candidates.length > 0 ? pick(recorded, candidates, cancel) : browse(recorded));
  // The latest answer comes last, where it wins over one for a neighbour.
  const others = Object.entries(locatedSources()).filter(([each]) => each !== recorded);
  if (local) await state?.update(KEY, Object.fromEntries([...others, [recorded, local]]));
  return local;
}
