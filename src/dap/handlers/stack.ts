import { basename } from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { describePlace } from "../../diagnose/summary";
import { debuggingErrors } from "../../errors/debugging";
import { ignoreUserError } from "../../errors/userError";
import { formatAddress } from "../../protocol/hex";
import { shownStack } from "../../session/faults/shownStack";
import { shortName } from "../../session/frameNames";
import { representatives } from "../../session/grid/representatives";
import { isGpu } from "../../session/scheduler";
import type { Session } from "../../session/session";
import { hasSource, isUserCode, TOP_FRAMES } from "../../session/stack";
import { nameGpuThread } from "../../session/threads";
import { cudaCoordinates, locals, registers } from "../../session/values/scopes";
import { pageOf } from "../../session/values/variable";
import type { Adapter, Container } from "../adapter";
import type { Handlers } from "../handler";
import { launchFrames } from "../launchFrames";
import { FOCUS_THREAD_ID } from "../../protocol/coordinates";

async function gpuThreads({ threadIds }: Adapter, session: Session): Promise<DebugProtocol.Thread[]> {
  const { stop, report } = session.execution.requireStopped();
  const focus = await session.focus.get();
  if (!focus) return [];
  const others = (await representatives(stop, report, focus)).map(async ({ thread, label }) => ({
    id: threadIds.ofListed(thread),
    name: `${label}: ${await nameGpuThread(stop, thread)}`,
  }));
  return [{ id: FOCUS_THREAD_ID, name: await nameGpuThread(stop, focus) }, ...(await Promise.all(others))];
}

export const stackHandlers: Handlers = {
  /** Answers in every state. While the program runs, or resumes meanwhile, there is no GPU thread to show. */
  threads: {
    async run(adapter) {
      const session = adapter.lifecycle.current;
      const stop = session?.execution.current?.stop;
      const [onGpu] = await Promise.all([
        session && stop && gpuThreads(adapter, session).catch(ignoreUserError),
        stop?.target.hasHost && session?.hostThreads.refresh(stop).catch(ignoreUserError),
      ]);
      return {
        threads: [...(onGpu ?? []), ...(session?.hostThreads.known ?? []).map(({ id, name }) => ({ id, name }))],
      };
    },
  },
  stackTrace: {
    async run(adapter, { threadId, startFrame, levels, format }: DebugProtocol.StackTraceArguments) {
      const { session } = adapter;
      const { stop, report } = session.execution.requireStopped();
      const owner = await adapter.threadIds.ownerOf(session, threadId);
      const isKept = threadId === FOCUS_THREAD_ID && adapter.keptFrame.isSet;
      const above = isKept
        ? adapter.keptFrame.countAbove((await shownStack(stop, report, owner, 0, TOP_FRAMES)).frames)
        : 0;
      // VS Code asks for one frame, and for the rest half a second later. Until then it would select none.
      const [first, end] = [startFrame ?? 0, Math.max((startFrame ?? 0) + (levels || Infinity), above + 1)];
      const { frames, depth } = await shownStack(stop, report, owner, first, levels ? end - first : undefined);
      const stackFrames = frames.map((frame, index): DebugProtocol.StackFrame => {
        const isUsers = isUserCode(stop, owner, frame);
        // A step or breakpoint in a toolkit header was asked for, so the editor should show that frame.
        const wasSought =
          !startFrame && frame === frames[0] && report.reason !== "pause" && report.reason !== "exception";
        const located = frame.path !== undefined && hasSource(frame);
        const full = frame.function ?? (frame.library ? `[${basename(frame.library)}]` : formatAddress(frame.address));
        const name = format?.includeAll || format?.parameters ? full : shortName(full);
        const fullName = name === full ? undefined : full;
        const borrowedFrom = frame.variablesFrom && describePlace(frame.variablesFrom);
        return {
          id: adapter.frames.add({
            stop,
            owner,
            frame: frame.level,
            borrowedFrom,
            fullName,
            place: frame,
            isCaller: first + index > 0,
          }),
          name: borrowedFrom ? `${name} [faulted here]` : name,
          source: located ? adapter.sources.ofFrame(frame.path ?? "", isUsers || wasSought) : undefined,
          line: located ? (frame.line ?? 0) + adapter.lineOffset : 0,
          column: located ? adapter.firstColumn : 0,
          instructionPointerReference: formatAddress(frame.address),
          presentationHint: isUsers && first + index >= above ? "normal" : "subtle",
        };
      });
      if (!isGpu(owner) || stop.target.hook.whyAbsent) return { stackFrames, totalFrames: depth };
      // Editors ask for the top frame alone at first, and should not wait for the rest.
      if (end <= depth) return { stackFrames, totalFrames: depth + 1 };
      const launching = await launchFrames(adapter, stop, owner);
      stackFrames.push(...launching.slice(Math.max(0, first - depth), end - depth));
      return { stackFrames, totalFrames: depth + launching.length };
    },
  },
  exceptionInfo: {
    run({ session }) {
      const { reason, exceptionName, text } = session.execution.requireStopped().report;
      if (reason !== "exception") throw debuggingErrors.noException();
      return { exceptionId: exceptionName, description: text, breakMode: "always" };
    },
  },
  scopes: {
    requires: ["frameId"],
    run(adapter, { frameId, background }: DebugProtocol.ScopesArguments & { background?: boolean }) {
      const context = adapter.frames.get(frameId);
      if (context.isOfLaunch) return { scopes: [] };
      const scope = (name: string, read: Container["read"], presentationHint?: string): DebugProtocol.Scope => ({
        name,
        presentationHint,
        expensive: presentationHint === "registers",
        variablesReference: adapter.containers.add({ context, read, isIndexed: false, listed: new Map() }),
      });
      const { stop, owner, borrowedFrom, fullName } = context;
      const localsName = borrowedFrom ? `Locals (of ${borrowedFrom}, where the warp stopped)` : "Locals";
      const cuda = isGpu(owner)
        ? [scope("CUDA", async (page) => pageOf(await cudaCoordinates(stop, owner), page))]
        : [];
      const first: Container["read"] = async (page, radix) => {
        const values = await locals(context)(page, radix);
        if (!background) adapter.lifecycle.current?.prefetch.onVariablesShown();
        return values;
      };
      const last = registers(context);
      const named = fullName ? [scope("Function", () => Promise.resolve([{ name: "name", text: fullName }]))] : [];
      return { scopes: [scope(localsName, first, "locals"), ...cuda, ...named, scope("Registers", last, "registers")] };
    },
  },
};
