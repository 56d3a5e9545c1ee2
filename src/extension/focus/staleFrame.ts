/**
 * When a stack is slow to come, the Call Stack view asks for it again, and VS Code keeps a selected frame that is no
 * longer one of the thread's. The view then highlights another row, and a fault gets no exception box. Selecting the
 * frame anew cures both.
 */
import { setTimeout as sleep } from "node:timers/promises";
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { FOCUS_THREAD_ID } from "../../protocol/coordinates";
import type { Connection } from "../connection";
import { outdatesFrames } from "../selectedFrame";
import { trackSessions } from "../workbench";
import { selectTopFrame } from "./frameSelection";

const [RETRY_MS, TRIES] = [100, 30];

function track(connection: Connection, session: vscode.DebugSession): vscode.DebugAdapterTracker {
  let stack: { threadId?: number; isNewFault: boolean; readsFromTop: number[] } | undefined;

  async function selectAgain(frames: DebugProtocol.StackFrame[]): Promise<void> {
    const [told, top] = [stack, frames.find(({ source, presentationHint }) => source && presentationHint !== "subtle")];
    if (!told || !top) return;
    for (let left = TRIES; left > 0; left--) {
      await sleep(RETRY_MS);
      if (stack !== told || connection.session?.id !== session.id) return;
      const { frame } = connection;
      if (!frame) continue;
      // The user has chosen another.
      if (frame.name !== top.name || frame.line !== top.line) return;
      if (told.isNewFault) await selectTopFrame();
      else if (told.threadId === FOCUS_THREAD_ID) await connection.frameSelection.selectQuietly();
      return;
    }
  }

  return {
    onWillReceiveMessage({ command, seq, arguments: args }: DebugProtocol.StackTraceRequest) {
      if (command === "stackTrace" && args.startFrame === 0 && args.threadId === stack?.threadId)
        stack.readsFromTop.push(seq);
    },
    onDidSendMessage(message: DebugProtocol.StoppedEvent | DebugProtocol.StackTraceResponse) {
      if (!("event" in message)) {
        // Only a second reading makes the frame stale.
        if (message.success && stack?.readsFromTop.includes(message.request_seq, 1))
          void selectAgain(message.body.stackFrames);
      } else if (outdatesFrames(message)) {
        // An invalidation is about the thread of the last stop.
        const { reason, threadId = stack?.threadId } = message.body;
        stack = { threadId, isNewFault: reason === "exception", readsFromTop: [] };
      }
    },
  };
}

export function registerStaleFrame(connection: Connection): vscode.Disposable[] {
  return [trackSessions((session) => track(connection, session))];
}
