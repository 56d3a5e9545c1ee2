/** The text and place of a failed device assert. */
import type { Frame } from "../../gdb/frames";
import { readSourceText } from "../../host/textFiles";
import type { GpuThread } from "../../protocol/coordinates";
import type { Fault } from "../../protocol/diagnosis";

/** The driver prints one for each thread that fails. */
const PRINTED = /^(.*?):(\d+): (.*): block: \[([\d,]+)\], thread: \[([\d,]+)\] Assertion `(.*)` failed/gm;

function inSource({ path, line = 0 }: Frame): string | undefined {
  const code = path && readSourceText(path)?.split("\n")[line - 1];
  return /assert\w*\s*\((.*)\)\s*;/i.exec(code ?? "")?.[1];
}

/** `caller` has no line in a release build, such as PyTorch's. A dump has no output, so its source is next best. */
export function failedAssertion(
  programOutput: string,
  { block, thread }: GpuThread,
  caller: Frame | undefined,
): Pick<Fault, "assertion" | "place"> {
  const printed = Array.from(programOutput.matchAll(PRINTED), ([, path, line, , inBlock, inThread, text]) => ({
    ...{ path, line: Number(line), text },
    isOwn: inBlock === block.join() && inThread === thread.join(),
  }));
  if (caller?.line)
    return { assertion: printed.findLast(({ line }) => line === caller.line)?.text ?? inSource(caller) };
  // Thousands of threads may have failed, and pushed this one's line out of what is kept.
  const areAlike = printed.every(({ line, text }) => line === printed[0]?.line && text === printed[0].text);
  const own = printed.findLast(({ isOwn }) => isOwn) ?? (areAlike ? printed.at(-1) : undefined);
  return own ? { assertion: own.text, place: { function: caller?.function, path: own.path, line: own.line } } : {};
}
