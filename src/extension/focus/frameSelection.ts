/**
 * Has VS Code select the frame of a new focus. When it does so by itself, its editor takes the keyboard, and a key that
 * was meant for a view edits the source.
 */
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { SelectedFrame } from "../selectedFrame";
import { nextEvent } from "../workbench";

/** It selects the first stopped thread of the first session, and leaves the keyboard alone. */
const SELECT_QUIETLY = "workbench.action.debug.focusProcess";
const [PATIENCE_MS, RETRY_MS, TRIES] = [3000, 25, 20];

export const selectTopFrame = (): Thenable<unknown> =>
  vscode.commands.executeCommand("workbench.action.debug.callStackTop");

export class FrameSelection implements vscode.Disposable {
  private readonly sessions = new Set([vscode.debug.activeDebugSession?.id].filter(Boolean));
  private readonly subscriptions = vscode.Disposable.from(
    vscode.debug.onDidStartDebugSession(({ id }) => this.sessions.add(id)),
    vscode.debug.onDidTerminateDebugSession(({ id }) => this.sessions.delete(id)),
  );

  constructor(private readonly selected: SelectedFrame) {}

  /** Among several sessions no command selects one, so there the keyboard is handed back to `view`. */
  async after(
    session: vscode.DebugSession,
    move: (isQuiet: boolean) => Promise<unknown>,
    view?: string,
  ): Promise<void> {
    const isQuiet = view !== undefined && this.sessions.size === 1;
    const stackRead = nextEvent(this.selected.onDidReadStack, (each) => each === session, PATIENCE_MS);
    await move(isQuiet);
    await stackRead;
    // The extension sees the adapter's answer a moment before VS Code does.
    for (let left = TRIES; left > 0 && !this.selected.in(session); left--) {
      await sleep(RETRY_MS);
      if (isQuiet) await this.selectQuietly();
    }
    if (view && !isQuiet) await vscode.commands.executeCommand(`${view}.focus`);
  }

  /** The frame of the GPU's focus, whose thread is listed first. */
  async selectQuietly(): Promise<void> {
    if (this.sessions.size === 1) await vscode.commands.executeCommand(SELECT_QUIETLY);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
