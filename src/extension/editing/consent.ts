import * as vscode from "vscode";
import { NotAllowedYet } from "../../errors/build";
import { textSetting } from "../build/workspace";

const ALLOWED = "allowedEditingPrograms";

/** Even the user's own setting can lead into the folder, if it is a relative path or a version. */
function isFoldersChoice(setting: string, program: string, file: vscode.Uri): boolean {
  if (!textSetting(setting, file)) return false;
  const { workspaceValue, workspaceFolderValue } =
    vscode.workspace.getConfiguration(undefined, file).inspect(setting) ?? {};
  return Boolean(
    workspaceValue || workspaceFolderValue || vscode.workspace.getWorkspaceFolder(vscode.Uri.file(program)),
  );
}

/** Editing starts by merely opening a file, so a program that the folder chooses waits until the user allows it. */
export class Consent {
  constructor(private readonly state: vscode.Memento) {}

  /** `programs` holds the path that each setting has led to. */
  require(programs: Record<string, string>, file: vscode.Uri): void {
    const allowed = this.state.get<string[]>(ALLOWED, []);
    const wanted = Object.entries(programs).flatMap(([setting, program]) =>
      isFoldersChoice(setting, program, file) && !allowed.includes(program) ? [program] : [],
    );
    if (wanted.length > 0) throw new NotAllowedYet(wanted);
  }

  async ask({ programs }: NotAllowedYet): Promise<void> {
    const question = "Run this folder's tools for completion?";
    const detail = `This folder's settings choose ${programs.join(" and ")}. Allow that only if you know it.`;
    if (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Allow"))
      await this.state.update(ALLOWED, [...this.state.get<string[]>(ALLOWED, []), ...programs]);
  }
}
