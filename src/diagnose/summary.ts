/** A diagnosis in plain words. */
import { basename } from "node:path";
import { ADD_LINE_INFO } from "../errors/findings/build";
import { formatDim, formatThread } from "../protocol/coordinates";
import type { Barrier, CodePlace, Fault, ThreadsAt } from "../protocol/diagnosis";
import type { LaunchFrame, LaunchStack } from "../protocol/launches";

export const NOTHING_WRONG = "No GPU fault, and no thread waits at a barrier.";
const MAX_INLINED_CALLS = 4;

export function describePlace({ function: name, path, line }: CodePlace): string {
  const source = path && `${basename(path)}:${line}`;
  return (source && name ? `${source} in ${name}` : (source ?? name)) ?? "code without line information";
}

function describeCulprit({ kernelName, block, warp, thread }: Fault): string {
  if (!block) return "The warp had exited when the GPU stopped, so its threads and their variables are gone.";
  if (thread) return `Kernel ${kernelName}, ${formatThread({ block, thread })}.`;
  if (!warp) return `Kernel ${kernelName} was running. The GPU does not tell which warp or thread was at fault.`;
  const threads = `threads ${formatDim(warp.first)} to ${formatDim(warp.last)}`;
  return `Kernel ${kernelName}, block ${formatDim(block)}, warp ${warp.index}: one or more of ${threads}. The GPU does not tell which.`;
}

/** A library's calls can nest dozens deep, and the outermost are the user's. */
function describeInlining(calls: CodePlace[]): string[] {
  const lines = calls.map((call) => `  inlined at ${describePlace(call)}`);
  const hidden = lines.length - MAX_INLINED_CALLS;
  if (hidden > 1) lines.splice(1, hidden, `  … ${hidden} more inlined calls`);
  return lines;
}

/** The frames under their headings. */
export function launchRows({ launch, isGraph, frames, gap, lastOfPython }: LaunchStack): (LaunchFrame | string)[] {
  return [
    isGraph ? `Launch ${launch}, the replay of a graph` : `Launch ${launch}`,
    ...frames,
    ...(gap ? [gap] : []),
    ...(lastOfPython ? [`Python's last launch before it (${lastOfPython.launch})`, ...lastOfPython.frames] : []),
  ];
}

export function describeLaunch({ launch, isGraph, frames, lastOfPython }: LaunchStack): string {
  const placeIn = (stack: LaunchFrame[]): CodePlace | undefined => {
    const own = stack.filter(({ isUserCode }) => isUserCode);
    return own.find(({ path }) => path?.endsWith(".py")) ?? own[0] ?? stack[0];
  };
  const [place, before] = [placeIn(frames), lastOfPython && placeIn(lastOfPython.frames)];
  const at = place ? ` at ${describePlace(place)}` : "";
  const made = isGraph ? `Launch ${launch} was the replay of a graph${at}.` : `Launch ${launch} was made${at}.`;
  if (!before) return made;
  return `Launch ${launch} came from a thread without Python, such as autograd's. Python's last launch before it was at ${describePlace(before)}.`;
}

export function describeFault(fault: Fault): string {
  const { name, place, inlinedAt = [], stoppedAt, assertion, meaning, causes, thread, memcheckHelps } = fault;
  const lines = [
    place ? `${name} at ${describePlace(place)}.` : `${name}. The GPU does not tell which line caused it.`,
    ...describeInlining(inlinedAt),
    assertion ? `Assertion failed: ${assertion}` : meaning,
    describeCulprit(fault),
    fault.launchedBy && describeLaunch(fault.launchedBy),
    stoppedAt && `The warp ran on to ${describePlace(stoppedAt)}, and the variables shown are as they are there.`,
    /assert/i.test(name) &&
      "The assert has reused the thread's registers. To see every variable, run to this line in this thread.",
    !assertion && `Usual causes: ${causes.join("; ")}.`,
    place && !place.line && ADD_LINE_INFO,
    !thread && memcheckHelps && "compute-sanitizer's memcheck can find the exact thread.",
  ];
  return lines.filter(Boolean).join("\n");
}

export function nameThreads({ threads, examples }: ThreadsAt): string {
  return examples.map(formatThread).join(", ") + (threads > examples.length ? ", …" : "");
}

export function describeBarrier({ kernelName, place, waiting, stragglers }: Barrier): string {
  const late = stragglers.reduce((sum, { threads }) => sum + threads, 0);
  const wait = waiting === 1 ? "1 thread waits" : `${waiting} threads wait`;
  return [
    `${wait} at the barrier at ${describePlace(place)} in ${kernelName}. ${late} ${late === 1 ? "has" : "have"} not arrived:`,
    ...stragglers.map((group) => `  ${group.threads} at ${describePlace(group)}: ${nameThreads(group)}`),
  ].join("\n");
}
