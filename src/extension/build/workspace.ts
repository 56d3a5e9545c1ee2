import { dirname, relative } from "node:path";
import * as vscode from "vscode";
import { buildErrors } from "../../errors/build";
import { BUILD_SETTINGS, CUDA_LANGUAGES } from "../../manifest/buildIds";

export function textSetting(name: string, scope?: vscode.ConfigurationScope): string {
  return vscode.workspace.getConfiguration(undefined, scope).get<string>(name)?.trim() ?? "";
}

/** Empty unless the user has named one. */
export function chosenCompileCommands(project: string): string {
  return textSetting(BUILD_SETTINGS.compileCommands, vscode.Uri.file(project)).replace(
    "${workspaceFolder}",
    () => project,
  );
}

export function isCudaSource({ uri, languageId }: vscode.TextDocument): boolean {
  return uri.scheme === "file" && CUDA_LANGUAGES.includes(languageId);
}

/** The CUDA file in the active editor, or else one beside it, as when a listing or the walkthrough is active. */
export function currentSource(): vscode.Uri | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor && isCudaSource(editor.document))?.document.uri;
}

export function requireSource(file = currentSource()): vscode.Uri {
  if (file?.scheme !== "file") throw buildErrors.noSource();
  return file;
}

/** Windows ignores case, and the editor writes a drive's letter in another than most tools do. */
export function isSameFile(path: string, { fsPath }: vscode.Uri): boolean {
  return relative(path, fsPath) === "";
}

/** The folder that a file's relative settings start in. */
export function projectOf(file: vscode.Uri): string {
  return vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? dirname(file.fsPath);
}

/** Where things are kept that do not belong in the user's project. */
export function storagePath(context: vscode.ExtensionContext, ...names: string[]): string {
  return vscode.Uri.joinPath(context.storageUri ?? context.globalStorageUri, ...names).fsPath;
}

export function chosenToolkit(project: string): string {
  return textSetting(BUILD_SETTINGS.toolkit, vscode.Uri.file(project));
}
