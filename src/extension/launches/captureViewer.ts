/** A tab for each capture. It outlives its session, so that several launches can be compared. */
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import { messageOf } from "../../errors/userError";
import { formatThread } from "../../protocol/coordinates";
import type { CaptureData, FromCaptureViewer, Ready, ToCaptureViewer } from "../../protocol/webviews";
import { ask } from "../connection";
import { abortedBy } from "../prompts";
import { loadPage } from "../values/page";
import { captureCsv } from "./captureCsv";
import { rerun } from "./rerun";

async function save(session: vscode.DebugSession, capture: CaptureData): Promise<void> {
  const folder = session.workspaceFolder?.uri ?? vscode.Uri.file(homedir());
  const name = `${capture.expression.match(/\w+/g)?.join("_") ?? "capture"}_${capture.launch}.csv`;
  const file = await vscode.window.showSaveDialog({
    title: "Save the Capture",
    defaultUri: vscode.Uri.joinPath(folder, name),
    filters: { CSV: ["csv"] },
  });
  if (!file) return;
  const options = { location: vscode.ProgressLocation.Notification, title: "Saving the capture", cancellable: true };
  await vscode.window.withProgress(options, (_progress, token) =>
    writeFile(file.fsPath, captureCsv(capture), { signal: abortedBy(token).signal }).catch((error: unknown) => {
      throw editorErrors.notSaved(file.fsPath, messageOf(error));
    }),
  );
}

/** A click must not end a session by accident. */
async function stopIn(session: vscode.DebugSession, { path, line, launch }: CaptureData, focus: string): Promise<void> {
  const label = `Restart and stop in ${focus}`;
  const chosen = await vscode.window.showQuickPick([{ label, description: `launch ${launch}` }], {
    title: "Stop in a Thread",
  });
  if (!chosen) return;
  const active = vscode.debug.activeDebugSession;
  // The one that captured may have been restarted since.
  await rerun(active?.name === session.name ? active : session, { runTo: { path, line, focus, launch } });
}

export async function showCapture(session: vscode.DebugSession, context: vscode.ExtensionContext): Promise<void> {
  const { data, states, ...summary } = await ask(session, "cuda/captured", {});
  // VS Code passes a plain Uint8Array as binary, but a Buffer as JSON.
  const decode = (text: string): Uint8Array => new Uint8Array(Buffer.from(text, "base64"));
  const capture: CaptureData = { ...summary, bytes: decode(data), states: decode(states) };
  const title = `${capture.expression}, launch ${capture.launch}`;
  const panel = vscode.window.createWebviewPanel("lanewise.capture", title, vscode.ViewColumn.Two, {
    retainContextWhenHidden: true,
  });
  panel.iconPath = vscode.Uri.joinPath(context.extensionUri, "media", "icon.png");
  const receive = (message: FromCaptureViewer | Ready): unknown => {
    if (message.kind === "ready") return panel.webview.postMessage({ capture } satisfies ToCaptureViewer);
    return message.kind === "save" ? save(session, capture) : stopIn(session, capture, formatThread(message));
  };
  const listener = loadPage<FromCaptureViewer>(panel.webview, context, "capture", receive);
  panel.onDidDispose(() => void listener.dispose());
}
