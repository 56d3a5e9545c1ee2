import * as z from "zod";
import { describeLaunch, describePlace } from "../diagnose/summary";
import { ignoreUserError } from "../errors/userError";
import { formatThread, type Dim3 } from "../protocol/coordinates";
import type { CodePlace, Fault } from "../protocol/diagnosis";
import type { LaunchStack } from "../protocol/launches";
import { expressionText } from "../protocol/limits";
import type { StopReason } from "../session/client";
import { shownStack } from "../session/faults/shownStack";
import { describeFocus } from "../session/focus";
import { shortName } from "../session/frameNames";
import { launchStackOf } from "../session/hook/launchStack";
import { isGpu } from "../session/scheduler";
import { isUserCode } from "../session/stack";
import { inspect } from "../session/values/inspector";
import { valuesIn } from "./evaluate";
import { operation } from "./operation";

/** So that a stop fits on a screen. The user's code is looked for further down than the stack is listed. */
const [MOST_FRAMES, SEARCHED_FRAMES, MOST_LOCALS] = [8, 200, 24];

/** The place is the innermost in the user's code. */
export interface StopDescription extends CodePlace {
  reason: StopReason;
  /** The explanation of a fault, a NaN or a hang. */
  text?: string;
  fault?: Fault;
  /** On the GPU. */
  kernel?: string;
  launch?: number;
  block?: Dim3;
  thread?: Dim3;
  launchedBy?: LaunchStack;
  /** On the host. */
  hostThread?: number;
  stack: (CodePlace & { level: number })[];
  locals: Record<string, string>;
  values: Record<string, string>;
  /** How many more there are. */
  leftOut?: { frames: number; locals: number };
}

export function stopAsText(stop: Omit<StopDescription, "reason"> & { reason: string }): string {
  const { reason, text, fault, kernel, launch, block, thread, launchedBy, stack, leftOut } = stop;
  const who =
    block && thread
      ? `${kernel}${launch ? `, launch ${launch}` : ""}, ${formatThread({ block, thread })}`
      : `host thread ${stop.hostThread}`;
  const listed = (values: Record<string, string>): string[] =>
    Object.entries(values).map(([name, value]) => `${name} = ${value}`);
  const lines = [
    ...(text?.split("\n") ?? []),
    ...stack.map((frame) => `#${frame.level} ${describePlace(frame)}`),
    !!leftOut?.frames && `… ${leftOut.frames} more frames`,
    launchedBy && !fault && describeLaunch(launchedBy),
    ...listed(stop.locals),
    !!leftOut?.locals && `… ${leftOut.locals} more locals`,
    ...listed(stop.values).map((line) => `print ${line}`),
  ];
  return [`${reason} at ${describePlace(stop)}: ${who}`, ...lines.flatMap((line) => (line ? `  ${line}` : []))].join(
    "\n",
  );
}

/** All that an editor would show of a stop at first sight, for the thread that was looked at last. */
export const describeStop = operation({
  name: "describeStop",
  schema: z.object({ print: z.array(expressionText).default([]) }),
  needs: "stop",
  async run({ session, stop }, { print }): Promise<StopDescription> {
    const { report } = session.execution.requireStopped();
    const { owner } = await session.defaultContext();
    const { frames, depth } = await shownStack(stop, report, owner, 0, SEARCHED_FRAMES);
    const first = Math.max(
      0,
      frames.findIndex((frame) => isUserCode(stop, owner, frame)),
    );
    const context = { stop, owner, frame: frames[first]?.level ?? 0 };
    const locals = (await inspect(context, (language) => language.locals()).catch(ignoreUserError)) ?? [];
    // Of the library's frames above it, the innermost says enough.
    const listed = [...(first > 0 ? frames.slice(0, 1) : []), ...frames.slice(first)].slice(0, MOST_FRAMES);
    const stack = listed.map(({ level, function: name, path, line }) => ({
      level,
      function: name && shortName(name),
      path,
      line,
    }));
    const leftOut = { frames: depth - listed.length, locals: Math.max(0, locals.length - MOST_LOCALS) };
    const focus = isGpu(owner) ? await describeFocus(stop, owner) : undefined;
    const { function: name, path, line } = stack[first > 0 ? 1 : 0] ?? {};
    return {
      ...{ reason: report.reason, path, line, function: name, text: report.text, fault: report.fault },
      ...(isGpu(owner)
        ? {
            kernel: shortName(focus?.kernelName ?? ""),
            launch: focus?.launch,
            block: owner.block,
            thread: owner.thread,
          }
        : { hostThread: owner }),
      launchedBy: isGpu(owner) ? await launchStackOf(stop, owner).catch(ignoreUserError) : undefined,
      ...{ stack, locals: Object.fromEntries(locals.slice(0, MOST_LOCALS).map(({ name, text }) => [name, text])) },
      values: await valuesIn(context, print),
      leftOut: leftOut.frames + leftOut.locals > 0 ? leftOut : undefined,
    };
  },
});
