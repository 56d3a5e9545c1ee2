import * as vscode from "vscode";
import { editorErrors } from "../errors/editor";
import { messageOf } from "../errors/userError";
import { commandId, type CommandName } from "../manifest/commands";
import type { FaultCommand } from "../manifest/faults";
import { DEBUG_TYPE } from "../manifest/ids";
import { withoutLinks } from "../protocol/plainText";

export function setContext(key: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", key, value);
}

/** Runs something that the user asked for, and shows its failure in the error's own words. */
export async function reportingFailure(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
  }
}

export function registerCommand<Argument>(
  name: CommandName | FaultCommand,
  run: (argument?: Argument) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(commandId(name), (argument?: Argument) =>
    reportingFailure(() => run(argument)),
  );
}

/** Listens to the messages of each of Lanewise's sessions. */
export function trackSessions(track: (session: vscode.DebugSession) => vscode.DebugAdapterTracker): vscode.Disposable {
  return vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, { createDebugAdapterTracker: track });
}

/** An input box's validator, from a parser that throws. */
export function validatorOf(parse: (text: string) => unknown): (text: string) => string | undefined {
  return (text) => {
    try {
      parse(text);
      return undefined;
    } catch (error) {
      return withoutLinks(messageOf(error));
    }
  };
}

/** Settles at the first event that passes, or when patience ends. */
export function nextEvent<Value>(
  event: vscode.Event<Value>,
  passes: (value: Value) => boolean,
  patienceMs: number,
): Promise<void> {
  return new Promise((resolve) => {
    const settle = (): void => {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    };
    const timer = setTimeout(settle, patienceMs);
    const listener = event((value) => passes(value) && settle());
  });
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw editorErrors.untrusted();
}

/** A command that runs programs. Menus pass it the file that they were opened on. */
export function registerTrustedCommand(id: string, run: (file?: vscode.Uri) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(id, (file?: unknown) =>
    reportingFailure(() => {
      requireTrust();
      return run(file instanceof vscode.Uri ? file : undefined);
    }),
  );
}
