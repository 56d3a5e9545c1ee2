/** The rows of a GPU thread's stack that follow the kernel's own: who launched it. */
import type { DebugProtocol } from "@vscode/debugprotocol";
import { launchRows } from "../diagnose/summary";
import { ignoreUserError } from "../errors/userError";
import type { GpuThread } from "../protocol/coordinates";
import { shortName } from "../session/frameNames";
import { launchStackOf } from "../session/hook/launchStack";
import type { Stop } from "../session/stop";
import type { Adapter } from "./adapter";

/** A heading comes first, so there is always a row. */
export async function launchFrames(
  adapter: Adapter,
  stop: Stop,
  owner: GpuThread,
): Promise<DebugProtocol.StackFrame[]> {
  const stack = await launchStackOf(stop, owner).catch(ignoreUserError);
  return (stack ? launchRows(stack) : ["Its launch is not known"]).map((row) => {
    const id = adapter.frames.add({ stop, owner, frame: 0, isOfLaunch: true });
    if (typeof row === "string") return { id, name: row, line: 0, column: 0, presentationHint: "label" };
    const { path, line = 0, isUserCode } = row;
    return {
      ...{ id, name: shortName(row.function), presentationHint: isUserCode ? "normal" : "subtle" },
      source: path === undefined ? undefined : adapter.sources.ofFrame(path, isUserCode),
      ...(path === undefined
        ? { line: 0, column: 0 }
        : { line: line + adapter.lineOffset, column: adapter.firstColumn }),
    };
  });
}
