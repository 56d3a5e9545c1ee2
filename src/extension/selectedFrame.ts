import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { trackSessions } from "./workbench";

export function outdatesFrames(message: DebugProtocol.Event): boolean {
  if (message.event !== "invalidated") return message.event === "stopped";
  return (message as DebugProtocol.InvalidatedEvent).body.areas?.includes("stacks") ?? true;
}

/**
 * The frame selected in the Call Stack. VS Code tells only its number, and keeps an old selection until it has read
 * the new stack, so this watches the adapter's messages for what the number means and for when it stops being current.
 */
export class SelectedFrame implements vscode.Disposable {
  private readonly frames = new WeakMap<vscode.DebugSession, Map<number, DebugProtocol.StackFrame>>();
  private readonly read = new vscode.EventEmitter<vscode.DebugSession>();
  readonly onDidReadStack = this.read.event;
  private readonly tracking = trackSessions((session) => {
    const [frames, { read }] = [new Map<number, DebugProtocol.StackFrame>(), this];
    this.frames.set(session, frames);
    return {
      onDidSendMessage(message: DebugProtocol.Event | DebugProtocol.StackTraceResponse) {
        if ("event" in message) {
          if (outdatesFrames(message)) frames.clear();
        } else if (message.command === "stackTrace" && message.success) {
          for (const frame of message.body.stackFrames) frames.set(frame.id, frame);
          read.fire(session);
        }
      },
    };
  });

  in(session: vscode.DebugSession): DebugProtocol.StackFrame | undefined {
    const item = vscode.debug.activeStackItem;
    if (!(item instanceof vscode.DebugStackFrame) || item.session.id !== session.id) return undefined;
    return this.frames.get(session)?.get(item.frameId);
  }

  dispose(): void {
    this.tracking.dispose();
  }
}
