import * as vscode from "vscode";
import { examine, type Examination } from "../../diagnose/doctor/doctor";
import { DOCTOR_COMMANDS } from "../../manifest/doctor";
import { DEBUG_TYPE } from "../../manifest/ids";
import type { Finding } from "../../protocol/findings";
import { configuredDebugger, withChosenToolkit } from "../run/workspaceChoices";
import { requireTrust } from "../workbench";
import { configuredExamination, examinationOf, isExaminable } from "./examination";
import { reportPage } from "./reportPage";

/** Runs the doctor and shows its findings in one editor tab. */
class Doctor implements vscode.Disposable {
  /** What was last debugged or chosen, which is what the user is likely to be asking about. */
  latest: { examination: Examination; configuration?: string } | undefined;
  private panel: vscode.WebviewPanel | undefined;

  async run(program?: unknown): Promise<Finding[]> {
    requireTrust();
    const path = program instanceof vscode.Uri ? program.fsPath : program;
    if (typeof path === "string") this.latest = { examination: { ...this.subject(), program: path } };
    const subject = this.subject();
    const examination = { ...subject, env: await withChosenToolkit(subject.env) };
    const progress = { location: vscode.ProgressLocation.Window, title: "Checking the CUDA set-up" };
    const findings = await vscode.window.withProgress(progress, () => examine(examination));
    this.show(reportPage(findings, examination.program));
    return findings;
  }

  async chooseProgram(): Promise<void> {
    const [program] =
      (await vscode.window.showOpenDialog({
        title: "Program or Shared Library to Check",
        openLabel: "Check",
        defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
      })) ?? [];
    if (program) await this.run(program);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  /** launch.json may have been edited since the session, so it is read again. */
  private subject(): Examination {
    if (!this.latest) return configuredExamination() ?? { env: process.env, debuggerPath: configuredDebugger() };
    const { examination, configuration } = this.latest;
    const current = configuration === undefined ? undefined : configuredExamination(configuration);
    return current && current.program === examination.program ? current : examination;
  }

  private show(html: string): void {
    if (!this.panel) {
      const options = {
        enableCommandUris: Object.values(DOCTOR_COMMANDS),
        enableFindWidget: true,
        localResourceRoots: [],
      };
      this.panel = vscode.window.createWebviewPanel(
        "lanewise.doctor",
        "Lanewise Doctor",
        vscode.ViewColumn.Active,
        options,
      );
      this.panel.onDidDispose(() => (this.panel = undefined));
    }
    this.panel.webview.html = html;
    this.panel.reveal();
  }
}

export function registerDoctor(): vscode.Disposable[] {
  const doctor = new Doctor();
  return [
    doctor,
    vscode.commands.registerCommand(DOCTOR_COMMANDS.run, (program?: unknown) => doctor.run(program)),
    vscode.commands.registerCommand(DOCTOR_COMMANDS.copy, async (text: string) => {
      await vscode.env.clipboard.writeText(text);
      vscode.window.setStatusBarMessage("Copied", 3000);
    }),
    vscode.commands.registerCommand(DOCTOR_COMMANDS.checkProgram, () => doctor.chooseProgram()),
    vscode.debug.onDidStartDebugSession(({ type, configuration, workspaceFolder }) => {
      if (type !== DEBUG_TYPE || !isExaminable(configuration)) return;
      doctor.latest = { examination: examinationOf(configuration, workspaceFolder), configuration: configuration.name };
    }),
  ];
}
