import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import { messageOf } from "../../errors/userError";
import { VIEWS } from "../../manifest/ids";
import { sameDim, type GpuThread } from "../../protocol/coordinates";
import type { AcrossResult } from "../../protocol/messages";
import type { FromLaneWatch, LaneWatchRow, LaneWatchSettings, Ready, ToLaneWatch } from "../../protocol/webviews";
import type { Connection } from "../connection";
import { focusOn } from "../focus/target";
import { Refresher } from "../refresher";
import { registerCommand } from "../workbench";
import { chosenExpression, type ExpressionSource } from "./chosenExpression";
import { toCsv } from "./csv";
import { loadPage } from "./page";

const DEFAULTS: LaneWatchSettings = { expressions: [], scope: "warp", display: "table" };
const EMPTY = "Add an expression above, or from the context menu of the editor or Variables, to see it in every lane.";

/** When no thread has a value, the reason says more than a row of question marks. */
function outcomeOf(result: AcrossResult, focus: GpuThread): Omit<LaneWatchRow, "expression"> {
  const live = result.values.filter(({ state }) => state !== "exited");
  if (live.some(({ value }) => value !== undefined)) return { result };
  return { error: (live.find(({ thread }) => sameDim(thread, focus.thread)) ?? live[0])?.error ?? result.summary };
}

class LaneWatch implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private readonly refresher = new Refresher();
  private settings: LaneWatchSettings;
  private shown: LaneWatchRow[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.settings = context.workspaceState.get(VIEWS.laneWatch, DEFAULTS);
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const listeners = vscode.Disposable.from(
      loadPage<FromLaneWatch>(view.webview, this.context, "lanes", (message) => this.receive(message)),
      view.onDidChangeVisibility(() => this.refresh()),
    );
    view.onDidDispose(() => {
      listeners.dispose();
      if (this.view === view) this.view = undefined;
    });
  }

  refresh(): void {
    const { settings } = this;
    const stop = this.connection.gpuStop;
    this.refresher.cancel();
    this.shown = [];
    if (!this.view?.visible) return;
    if (!stop) return this.post({ kind: "notice", settings, text: this.connection.absence });
    if (settings.expressions.length === 0) return this.post({ kind: "notice", settings, text: EMPTY });
    this.post({ kind: "reading" });
    this.refresher.schedule(async (isNewest) => {
      await this.connection.settled();
      if (!isNewest()) return;
      const frameId = this.connection.frame?.id;
      const rows: LaneWatchRow[] = [];
      for (const expression of settings.expressions) {
        const outcome = await stop.ask("cuda/across", { expression, frameId, scope: settings.scope }).then(
          (result) => outcomeOf(result, stop.state.focus),
          (error: unknown) => ({ error: messageOf(error) }),
        );
        if (!isNewest()) return;
        rows.push({ expression, ...outcome });
      }
      this.shown = rows;
      this.post({ kind: "rows", settings, rows, focus: stop.state.focus, frame: this.connection.frame?.name });
    });
  }

  change(changes: Partial<LaneWatchSettings>): void {
    this.settings = { ...this.settings, ...changes };
    void this.context.workspaceState.update(VIEWS.laneWatch, this.settings);
    this.refresh();
  }

  add(expression: string): void {
    this.change({ expressions: [...new Set([...this.settings.expressions, expression])] });
  }

  async copy(): Promise<void> {
    const csv = toCsv(this.shown);
    if (!csv) throw editorErrors.nothingToCopy();
    await vscode.env.clipboard.writeText(csv);
    vscode.window.setStatusBarMessage("Copied Lane Watch as CSV", 3000);
  }

  private receive(message: FromLaneWatch | Ready): void | Promise<void> {
    switch (message.kind) {
      case "ready":
        return this.refresh();
      case "add":
        return this.add(message.expression);
      case "remove":
        return this.change({ expressions: this.settings.expressions.filter((each) => each !== message.expression) });
      case "choose":
        return this.change(message.choice);
      case "focus":
        return focusOn(this.connection, message.thread, VIEWS.laneWatch);
    }
  }

  private post(message: ToLaneWatch): void {
    void this.view?.webview.postMessage(message);
  }
}

export function registerLaneWatch(connection: Connection, context: vscode.ExtensionContext): vscode.Disposable[] {
  const watch = new LaneWatch(connection, context);
  return [
    vscode.window.registerWebviewViewProvider(VIEWS.laneWatch, watch),
    connection.onDidChange(() => watch.refresh()),
    connection.onDidChangeFrame(() => watch.refresh()),
    registerCommand("copyLaneWatch", () => watch.copy()),
    registerCommand("clearLaneWatch", () => watch.change({ expressions: [] })),
    registerCommand<ExpressionSource>("addToLaneWatch", async (source) => {
      const expression = await chosenExpression("Add to Lane Watch", source);
      if (!expression) return;
      watch.add(expression);
      await vscode.commands.executeCommand(`${VIEWS.laneWatch}.focus`, { preserveFocus: true });
    }),
  ];
}
