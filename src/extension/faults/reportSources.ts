import { existsSync } from "node:fs";
import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Report } from "../../diagnose/sanitizer/report";
import { ownSourcePaths, relocateSources } from "../../diagnose/sanitizer/sourcePaths";
import { mapSourcePath } from "../../host/sourceMap";
import { findBySuffix } from "../../host/sourceSearch";
import { configuredSourceMaps } from "../run/workspaceChoices";
import { locateSource, rememberedMappings } from "./locatedSources";

async function candidatesFor(recorded: string, root: string): Promise<string[]> {
  const located = mapSourcePath(recorded, rememberedMappings());
  if (existsSync(located)) return [located];
  const known = [...new Set(configuredSourceMaps().map((map) => mapSourcePath(recorded, map)))].filter((path) =>
    existsSync(path),
  );
  return known.length > 0 ? known : findBySuffix(root, recorded);
}

/** Points a report that may come from another machine at the files here. Gives the paths that were found nowhere. */
export async function findReportSources(report: Report, uri: vscode.Uri): Promise<string[]> {
  const folder = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.workspace.workspaceFolders?.[0];
  const root = folder?.uri.fsPath ?? dirname(uri.fsPath);
  const found = new Map<string, string | undefined>();
  let mayAsk = true;
  for (const recorded of ownSourcePaths(report)) {
    const candidates = await candidatesFor(recorded, root);
    found.set(
      recorded,
      candidates.length > 1 ? (mayAsk ? await locateSource(recorded, candidates) : undefined) : candidates[0],
    );
    mayAsk &&= candidates.length <= 1 || found.get(recorded) !== undefined;
  }
  relocateSources(report, (recorded) => found.get(recorded) ?? recorded);
  return [...found.keys()].filter((recorded) => !found.get(recorded));
}
