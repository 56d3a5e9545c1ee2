import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { sanitizerErrors } from "../../errors/sanitizer";
import { commandId } from "../../manifest/commands";
import { DUMP_EDITOR } from "../../manifest/faults";
import { DEBUG_TYPE } from "../../manifest/ids";
import type { Connection } from "../connection";
import { selectTopFrame } from "../focus/frameSelection";
import { askForFile, offer } from "../prompts";
import { startLiterally, without, type Launch } from "../run/configurations";
import { configuredDebugger, configuredSourceMaps } from "../run/workspaceChoices";
import { nextEvent, registerCommand } from "../workbench";

const [TAB_OPENS_MS, CLOSE_PATIENCE_MS] = [100, 1000];

/** The sessions that show a dump, and when each one's file was written. */
const shown = new Map<vscode.DebugSession, number | undefined>();
/** A double click asks twice, and the second must find the first one's session. */
let opening: Promise<unknown> = Promise.resolve();

const writtenAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** VS Code does this by itself only at a breakpoint. */
async function showDebugView(): Promise<void> {
  if (vscode.workspace.getConfiguration("debug").get("openDebug") === "neverOpen") return;
  await vscode.commands.executeCommand("workbench.view.debug");
}

function launchFor(path: string, origin: Launch | undefined): Launch {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path)) ?? vscode.workspace.workspaceFolders?.[0];
  const own = { type: DEBUG_TYPE, request: "launch", name: basename(path), coreFile: path };
  if (origin) {
    const base = without(
      origin,
      "preLaunchTask",
      "postDebugTask",
      "preRunCommands",
      "runTo",
      "stopAtEntry",
      "breakOnLaunch",
    );
    return { folder: base.folder, config: { ...base.config, ...own } };
  }
  // Of two configurations' rules for one folder, the first wins.
  const sourceFileMap = Object.fromEntries(
    configuredSourceMaps()
      .reverse()
      .flatMap((map) => Object.entries(map)),
  );
  return {
    folder,
    config: { cwd: folder?.uri.fsPath ?? dirname(path), debuggerPath: configuredDebugger(), sourceFileMap, ...own },
  };
}

/** VS Code does not leave a stopped session for another, so a dump takes the place of those that are open. */
async function replaceDumps({ folder, config }: Launch): Promise<void> {
  const active = vscode.debug.activeDebugSession;
  await showDebugView();
  if (
    active &&
    active.configuration.coreFile === config.coreFile &&
    shown.get(active) === writtenAt(config.coreFile as string)
  )
    return void (await selectTopFrame());
  await Promise.all([...shown.keys()].map((session) => vscode.debug.stopDebugging(session)));
  const isHidden =
    active && !active.configuration.coreFile && vscode.debug.activeStackItem instanceof vscode.DebugStackFrame;
  if ((await startLiterally({ folder, config })) && isHidden)
    offer(
      "information",
      `The views still show ${active.name}. Select ${config.name} in the Call Stack to see the dump.`,
    );
}

function open(launch: Launch): Promise<void> {
  const opened = opening.then(() => replaceDumps(launch));
  opening = opened.catch(() => undefined);
  return opened;
}

/** `origin` is the run that made the dump. Its program lets "Find the Exact Thread" run it again. */
export function openDump(path: string, origin?: Launch): Promise<void> {
  return open(launchFor(path, origin));
}

function openExample({ extensionUri }: vscode.ExtensionContext): Promise<void> {
  const examples = join(extensionUri.fsPath, "examples");
  const { folder, config } = launchFor(join(examples, "tiles.nvcudmp.xz"), undefined);
  return open({ folder, config: { ...config, sourceFileMap: { "/src": examples } } });
}

function page(text: string): string {
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
  return `<!DOCTYPE html><html lang="en"><head>${policy}</head><body><p>${text}</p></body></html>`;
}

const UNTRUSTED_PAGE = page(
  "Opening a GPU dump runs cuda-gdb on it, and this workspace is not trusted. " +
    '<a href="command:workbench.trust.manage">Manage Workspace Trust</a>',
);

/** A dump has no editor of its own: its tab starts a debug session and then closes. */
function openFromTab({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
  const start = async (): Promise<void> => {
    // The tab goes first. Closing it later would take the source's editor, or its exception box, with it.
    await sleep(TAB_OPENS_MS);
    const closed = nextEvent(
      vscode.window.tabGroups.onDidChangeTabs,
      ({ closed }) => closed.length > 0,
      CLOSE_PATIENCE_MS,
    );
    panel.dispose();
    await closed;
    await vscode.commands.executeCommand(commandId("openDump"), uri);
  };
  if (vscode.workspace.isTrusted) return void start();
  panel.webview.options = { enableCommandUris: ["workbench.trust.manage"] };
  panel.webview.html = UNTRUSTED_PAGE;
  const waiting = vscode.workspace.onDidGrantWorkspaceTrust(start);
  panel.onDidDispose(() => void waiting.dispose());
}

export function registerOpenDump(_: Connection, context: vscode.ExtensionContext): vscode.Disposable[] {
  return [
    registerCommand<vscode.Uri>("openDump", async (given) => {
      const uri = given ?? (await askForFile("Open GPU Dump", { "GPU Dumps": ["nvcudmp", "gz", "xz"] }));
      if (uri && uri.scheme !== "file") throw sanitizerErrors.dumpNotOnDisk(uri.toString(true));
      if (uri) await openDump(uri.fsPath);
    }),
    vscode.window.registerCustomEditorProvider(DUMP_EDITOR, {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: openFromTab,
    }),
    registerCommand("openExampleDump", () => openExample(context)),
    vscode.debug.onDidStartDebugSession((session) => {
      const { coreFile } = session.configuration;
      if (session.type === DEBUG_TYPE && typeof coreFile === "string" && coreFile)
        shown.set(session, writtenAt(coreFile));
    }),
    vscode.debug.onDidTerminateDebugSession((session) => shown.delete(session)),
  ];
}
