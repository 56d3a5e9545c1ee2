/**
 * When a stack is slow to come, the Call Stack view asks for it again, and VS Code keeps a selected frame that is no
 * longer one of the thread's. An editor that opens then gets no exception box. Selecting the frame anew brings it.
 */
import { setTimeout as sleep } from "node:timers/promises";
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { DEBUG_TYPE } from "../../manifest/ids";
import type { Connection } from "../connection";

const [RETRY_MS, TRIES] = [100, 30];

export const selectTopFrame = (): Thenable<unknown> =>
  vscode.commands.executeCommand("workbench.action.debug.callStackTop");

function track(connection: Connection, session: vscode.DebugSession): vscode.DebugAdapterTracker {
  let fault: { threadId?: number; readsFromTop: number[] } | undefined;

  async function selectAgain(frames: DebugProtocol.StackFrame[]): Promise<void> {
    const [told, top] = [fault, frames.find(({ source }) => source)];
    if (!top) return;
    for (let left = TRIES; left > 0; left--) {
      await sleep(RETRY_MS);
      if (fault !== told || connection.session?.id !== session.id) return;
      const { frame } = connection;
      if (frame?.name === top.name && frame.line === top.line) await selectTopFrame();
      if (frame) return;
    }
  }

  return {
    onWillReceiveMessage({ command, seq, arguments: args }: DebugProtocol.StackTraceRequest) {
      if (command === "stackTrace" && args.startFrame === 0 && args.threadId === fault?.threadId)
        fault.readsFromTop.push(seq);
    },
    onDidSendMessage(message: DebugProtocol.StoppedEvent | DebugProtocol.StackTraceResponse) {
      if (!("event" in message)) {
        if (message.success && fault?.readsFromTop[1] === message.request_seq)
          void selectAgain(message.body.stackFrames);
      } else if (message.event === "stopped") {
        const { reason, threadId, preserveFocusHint } = message.body;
        fault = reason === "exception" && !preserveFocusHint ? { threadId, readsFromTop: [] } : undefined;
      } else if (message.event === "invalidated") fault = undefined;
    },
  };
}

export function registerExceptionBox(connection: Connection): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: (session) => track(connection, session),
    }),
  ];
}
