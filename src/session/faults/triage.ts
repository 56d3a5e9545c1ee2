/** Everything that `lanewise triage` reports, read from a session that shows a dump. */
import type { CodePlace, Diagnosis, ThreadsAt } from "../../protocol/diagnosis";
import type { Focus } from "../../protocol/messages";
import { describeFocus } from "../focus";
import { crowdsOf } from "../grid/crowds";
import { threadGroups } from "../grid/locations";
import { kernelById } from "../grid/residency";
import type { Session } from "../session";
import { inspect } from "../values/inspector";
import { placeOf } from "./fault";
import { threadsAt } from "./hang";
import { diagnose } from "./judge";
import { shownStack } from "./shownStack";

const MAX_FRAMES = 64;

export interface TriageFrame extends CodePlace {
  /** The row of a faulting instruction that the warp has left has no variables. */
  locals?: { name: string; type?: string; value: string }[];
}

export interface Triage extends Diagnosis {
  /** The thread whose stack this is. It is the culprit only if `fault.thread` says so. */
  focus: Omit<Focus, "threadId">;
  stack: TriageFrame[];
  locations: (ThreadsAt & { kernel: number; kernelName: string; waiting: number })[];
  absentMemory: string[];
  /** What of the rest cannot be trusted. */
  warning?: string;
}

export async function triage(session: Session): Promise<Triage> {
  const { stop, report } = session.execution.requireStopped();
  const owner = await session.focus.require();
  const { frames } = await shownStack(stop, report, owner, 0, MAX_FRAMES);
  const stack = frames.map(async (frame): Promise<TriageFrame> => {
    if (frame.variablesFrom) return placeOf(frame);
    const values = await inspect({ stop, owner, frame: frame.level }, (language) => language.locals());
    return { ...placeOf(frame), locals: values.map(({ name, type, text }) => ({ name, type, value: text })) };
  });
  const locations = (await crowdsOf(stop, await threadGroups(stop))).map(async ({ location, shares }) => {
    const { kernel, kernelName, path, line, threads, waiting } = location;
    const { examples } = threadsAt(await kernelById(stop, kernel), shares);
    return { kernel, kernelName, path, line, threads, examples, waiting };
  });
  return {
    ...(await diagnose(stop, report)),
    focus: await describeFocus(stop, owner),
    stack: await Promise.all(stack),
    locations: await Promise.all(locations),
    absentMemory: session.dumpView?.absent ?? [],
    warning: session.dumpView?.warning,
  };
}
