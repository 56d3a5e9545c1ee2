import { homedir } from "node:os";
import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import { messageOf } from "../../errors/userError";
import { encodeNpy } from "../../protocol/npy";
import type { ArrayData, ArrayQuery, FromArrayViewer, Ready, ToArrayViewer } from "../../protocol/webviews";
import type { Connection } from "../connection";
import { Refresher } from "../refresher";
import { watchElement } from "../stores/watchedElements";
import { registerCommand } from "../workbench";
import { toArrayRequest } from "./arrayQuery";
import { chosenExpression, type ExpressionSource } from "./chosenExpression";
import { loadPage } from "./page";

/** One editor tab that shows one array, read in the selected frame at every stop. */
class ArrayViewer {
  private readonly refresher = new Refresher();
  private shown?: ArrayData;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private readonly connection: Connection,
    context: vscode.ExtensionContext,
    private query: ArrayQuery,
  ) {
    let wasVisible = panel.visible;
    const listeners = vscode.Disposable.from(
      loadPage<FromArrayViewer>(panel.webview, context, "array", (message) => this.receive(message)),
      connection.onDidChange(() => this.refresh()),
      connection.onDidChangeFrame(() => this.refresh()),
      panel.onDidChangeViewState(() => {
        if (panel.visible !== wasVisible) this.refresh();
        wasVisible = panel.visible;
      }),
    );
    panel.onDidDispose(() => {
      this.refresher.cancel();
      listeners.dispose();
    });
  }

  private refresh(): void {
    const { stop } = this.connection;
    this.refresher.cancel();
    this.shown = undefined;
    this.post({ kind: "notice", text: stop ? "Reading…" : this.connection.absence });
    if (!stop || !this.panel.visible) return;
    this.refresher.schedule(async (isNewest) => {
      await this.connection.settled();
      try {
        const request = { ...toArrayRequest(this.query), frameId: this.connection.frame?.id };
        const { data, ...description } = await stop.ask("cuda/array", request);
        if (!isNewest()) return;
        // VS Code passes a plain Uint8Array as binary, but a Buffer as JSON.
        this.shown = { ...description, bytes: new Uint8Array(Buffer.from(data, "base64")) };
        this.post({ kind: "array", array: this.shown });
      } catch (error) {
        if (isNewest()) this.post({ kind: "notice", text: messageOf(error) });
      }
    });
  }

  private async receive(message: FromArrayViewer | Ready): Promise<void> {
    if (message.kind === "save") return this.shown && this.save(this.shown);
    if (message.kind === "watch")
      return watchElement(this.connection, { array: toArrayRequest(this.query), at: message.at });
    if (message.kind === "query") this.query = message.query;
    else this.post({ kind: "query", query: this.query });
    this.panel.title = this.query.expression;
    this.refresh();
  }

  private async save({ bytes, elementType, shape }: ArrayData): Promise<void> {
    const folder = this.connection.session?.workspaceFolder?.uri ?? vscode.Uri.file(homedir());
    const name = this.query.expression.match(/\w+/g)?.join("_") ?? "array";
    const file = await vscode.window.showSaveDialog({
      defaultUri: vscode.Uri.joinPath(folder, `${name}.npy`),
      filters: { NumPy: ["npy"] },
    });
    if (!file) return;
    try {
      await vscode.workspace.fs.writeFile(file, encodeNpy(bytes, elementType, shape));
    } catch (error) {
      throw editorErrors.notSaved(file.fsPath, messageOf(error));
    }
  }

  private post(message: ToArrayViewer): void {
    void this.panel.webview.postMessage(message);
  }
}

export function registerArrayViewer(connection: Connection, context: vscode.ExtensionContext): vscode.Disposable[] {
  return [
    registerCommand<ExpressionSource>("viewArray", async (source) => {
      const expression = await chosenExpression("View as Array", source);
      if (!expression) return;
      // The retained page keeps its zoom and slice while another tab covers it.
      const panel = vscode.window.createWebviewPanel("lanewise.array", expression, vscode.ViewColumn.Two, {
        retainContextWhenHidden: true,
      });
      panel.iconPath = vscode.Uri.joinPath(context.extensionUri, "media", "icon.png");
      new ArrayViewer(panel, connection, context, {
        expression,
        shape: "",
        pitch: "",
        slicePitch: "",
        elementType: "",
      });
    }),
  ];
}
