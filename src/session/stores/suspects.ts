/** Who made a change that the hook has found by comparing. It claims no more than is known. */
import { kernelName } from "../hook/records";
import type { HookState } from "../hook/hook";
import { MOMENTS } from "../hook/layout";
import { recentLaunches } from "../hook/records";
import type { Stop } from "../stop";
import type { Coverage } from "./coverage";

const HOST_OR_EARLIER_COPY = "before this call: by host code, or by a copy from before the breakpoint was set.";

/** How things stood when the bytes were first read. */
export interface Arming {
  launches: number;
  unfinished: number[];
  hasBeenCompared: boolean;
}

export interface Verdict {
  /** It follows "changed from 1 to 2". */
  text: string;
  launch?: number;
  /** A new run would have the store checked. */
  wasQueued: boolean;
}

export async function armingAt(stop: Stop): Promise<Arming> {
  const state = await stop.target.hook.state(stop);
  const isHeld = state && ["held", "unit", "swapping", "done"].includes(state.event);
  const launches = isHeld ? Math.min(state.launches, state.subject - 1) : (state?.launches ?? 0);
  const unfinished = (await recentLaunches(stop)).flatMap(({ launch, progress }) =>
    launch <= launches && (progress === "unfinished" || progress === "unknown") ? launch : [],
  );
  return { launches, unfinished, hasBeenCompared: false };
}

/** Nothing for a copy that had returned before the breakpoint was set, though its bytes had yet to arrive. */
export async function blame(
  stop: Stop,
  state: HookState,
  arming: Arming,
  coverage: Coverage,
): Promise<Verdict | undefined> {
  const moment = MOMENTS[Number(state.moment)];
  const queued = arming.unfinished.filter((launch) => launch > state.settled);
  const after = Math.max(arming.launches, Number(state.settled));
  const [first = after + 1, last] = [queued[0], state.launches > after ? state.launches : queued.at(-1)];
  if (last === undefined) {
    if (moment === "after copy") return { text: "by this call.", wasQueued: false };
    if (!arming.hasBeenCompared) return state.isManaged ? { text: HOST_OR_EARLIER_COPY, wasQueued: false } : undefined;
    const writer = state.isManaged
      ? "Host code can write managed memory."
      : "Another process or device may share this memory.";
    return { text: `before this call, and not in a launch or a copy. ${writer}`, wasQueued: false };
  }
  const record = first === last ? (await recentLaunches(stop)).find(({ launch }) => launch === last) : undefined;
  const where =
    first === last
      ? `launch ${last}${record ? ` (${await kernelName(stop, record)})` : ""}`
      : `one of launches ${first} to ${last}`;
  const launch = first === last ? last : undefined;
  if (queued.length > 0) {
    const text = `in ${where}, or in a copy queued with ${launch ? "it" : "them"}. That work was under way when the breakpoint was set. Restart to stop at the store.`;
    return { text, launch, wasQueued: true };
  }
  if (record?.progress !== "finished" || moment !== "after launch")
    return {
      text: `in ${where}${moment === "after copy" ? " or by this call" : ""}, which ran too long to wait for.`,
      launch,
      wasQueued: false,
    };
  const mangled = record.name ? await stop.target.hook.text(stop, record.name) : undefined;
  return { text: `in ${where}, which has just ended. ${coverage.whyUnseen(mangled)}`, launch, wasQueued: false };
}
