/** Decides when clangd runs, and says how it is doing in the language status, which interrupts nobody. */
import * as vscode from "vscode";
import { NotAllowedYet } from "../../errors/build";
import { messageOf } from "../../errors/userError";
import { BUILD_COMMANDS, BUILD_SETTINGS, CUDA_LANGUAGES } from "../../manifest/buildIds";
import { withoutLinks } from "../../protocol/plainText";
import { currentSource, isCudaSource, textSetting } from "../build/workspace";
import { registerTrustedCommand } from "../workbench";
import { Consent } from "./consent";
import { isServedByAnother, OTHER_SERVERS } from "./otherServers";
import type { ClangdServer } from "./server";

const SETTLE_MS = 500;
const SETTINGS = [...Object.values(BUILD_SETTINGS), ...OTHER_SERVERS.map(({ setting }) => setting), "tasks"];

const REVIEW = { title: "Review", command: BUILD_COMMANDS.allowEditingPrograms };
const SELECT_TOOLKIT = { title: "Select Toolkit", command: BUILD_COMMANDS.selectToolkit };

function isWanted(): boolean {
  const mode = textSetting(BUILD_SETTINGS.clangdMode);
  return vscode.workspace.isTrusted && (mode === "on" || (mode !== "off" && !isServedByAnother()));
}

class Editing implements vscode.Disposable {
  private readonly consent: Consent;
  private server?: ClangdServer;
  private status?: vscode.LanguageStatusItem;
  /** Why clangd is not running, or not running well. */
  private trouble?: unknown;
  private timer?: NodeJS.Timeout;
  private updating = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {
    this.consent = new Consent(context.workspaceState);
  }

  /** Changes come in bursts, and a build writes compile_commands.json in pieces. */
  updateSoon(delay = SETTLE_MS): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.enqueue(() => this.update()), delay);
  }

  restart(): void {
    this.enqueue(async () => this.server?.stop());
    this.updateSoon(0);
  }

  async review(): Promise<void> {
    const { trouble } = this;
    if (trouble instanceof NotAllowedYet) {
      await this.consent.ask(trouble);
      this.updateSoon(0);
    } else if (trouble && (await vscode.window.showWarningMessage(withoutLinks(messageOf(trouble)), "Open Settings"))) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "lanewise");
    }
  }

  onOpened(document: vscode.TextDocument): void {
    if (!this.status && isCudaSource(document)) this.updateSoon(0);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.status?.dispose();
    this.server?.dispose();
  }

  private enqueue(job: () => Promise<void>): void {
    this.updating = this.updating.then(job);
  }

  private async stop(): Promise<void> {
    this.status?.dispose();
    this.status = undefined;
    await this.server?.stop();
  }

  private async update(): Promise<void> {
    const file = currentSource() ?? vscode.workspace.textDocuments.find(isCudaSource)?.uri;
    if (!file || !isWanted()) return this.stop();
    this.trouble = undefined;
    try {
      this.server ??= new (await import("./server")).ClangdServer(this.context);
      const { toolkitVersion, problems } = await this.server.serve(file, this.consent);
      if (problems.length > 0) this.warn("clangd", "Some build flags are missing.", problems.join(" "));
      else this.report("clangd", `CUDA ${toolkitVersion}`, SELECT_TOOLKIT);
    } catch (error) {
      await this.server?.stop();
      this.warn("No completion", error instanceof NotAllowedYet ? error.message : "clangd could not start.", error);
    }
  }

  /** The language status does not wrap, so it has a few words, and its link tells the rest. */
  private warn(text: string, summary: string, trouble: unknown): void {
    this.trouble = trouble;
    this.report(text, summary, REVIEW, vscode.LanguageStatusSeverity.Warning);
  }

  private report(
    text: string,
    detail: string,
    command: vscode.Command,
    severity = vscode.LanguageStatusSeverity.Information,
  ): void {
    this.status ??= vscode.languages.createLanguageStatusItem("lanewise.clangd", CUDA_LANGUAGES);
    Object.assign(this.status, { name: "CUDA Editing", text, detail: withoutLinks(detail), command, severity });
  }
}

export function registerClangd(context: vscode.ExtensionContext): vscode.Disposable[] {
  const editing = new Editing(context);
  const update = (): void => editing.updateSoon();
  // A new folder is reported in place of the files that appear with it.
  const databases = vscode.workspace.createFileSystemWatcher("**/{compile_commands.json,includes_CUDA.rsp,build,out}");
  vscode.workspace.textDocuments.forEach((document) => editing.onOpened(document));
  return [
    editing,
    databases,
    ...[databases.onDidCreate, databases.onDidChange, databases.onDidDelete].map((event) => event(update)),
    vscode.workspace.onDidOpenTextDocument((document) => editing.onOpened(document)),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
    vscode.workspace.onDidChangeWorkspaceFolders(update),
    vscode.extensions.onDidChange(update),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (SETTINGS.some((setting) => event.affectsConfiguration(setting))) update();
    }),
    registerTrustedCommand(BUILD_COMMANDS.restartClangd, () => editing.restart()),
    registerTrustedCommand(BUILD_COMMANDS.allowEditingPrograms, () => editing.review()),
  ];
}
