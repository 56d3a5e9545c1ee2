import * as z from "zod";
import { focusErrors } from "../errors/focus";
import { parseFocus } from "../input/focus";
import { isPattern, parsePlace } from "../input/place";
import { FOCUS_THREAD_ID, type FocusSpec, type GpuThread } from "../protocol/coordinates";
import type { Focus } from "../protocol/messages";
import { describeFocus } from "../session/focus";
import { firstThreadAt } from "../session/grid/places";
import { moveFocus, resolveFocus } from "../session/grid/resolveFocus";
import type { Stop } from "../session/stop";
import { operation, type Call, type Reveal } from "./operation";

/** Makes the chosen thread the focus, and tells the client. */
export async function changeFocus(
  call: Call,
  choose: (current: GpuThread) => Promise<GpuThread>,
  reveal: Reveal = true,
): Promise<Omit<Focus, "threadId">> {
  const { session, stop } = call;
  const thread = await session.focus.change(choose);
  const described = await describeFocus(stop, thread);
  call.focusMoved(thread, reveal);
  return described;
}

/** A pattern stands for the first thread that fits it. */
async function specOf(stop: Stop, text: string): Promise<FocusSpec> {
  const place = parsePlace(text);
  if (!isPattern(place)) return parseFocus(text);
  const first = await firstThreadAt(stop, place);
  if (!first) throw focusErrors.noneThere(text);
  return first;
}

export const focus = operation({
  name: "focus",
  schema: z.object({
    focus: z.string().optional(),
    /** Goes to the next or previous live lane, warp or resident block, and wraps around. */
    move: z.object({ unit: z.enum(["lane", "warp", "block"]), by: z.union([z.literal(1), z.literal(-1)]) }).optional(),
    /** Answers, or refuses, without changing the focus. */
    dryRun: z.boolean().optional(),
    /** Also makes the client select the GPU thread. */
    reveal: z.boolean().optional(),
    /** Leaves selecting to the client, whose editor would otherwise take the keyboard. */
    preserveFocus: z.boolean().optional(),
  }),
  needs: "stop",
  async run(call, { focus: text, move, dryRun, reveal = false, preserveFocus }) {
    const { session, stop } = call;
    const spec = text === undefined ? undefined : await specOf(stop, text);
    const choose = async (current: GpuThread): Promise<GpuThread> => {
      const named = spec ? await resolveFocus(stop, spec, current) : current;
      return move ? moveFocus(stop, move, named) : named;
    };
    if (!dryRun && (spec || move)) return changeFocus(call, choose, preserveFocus ? "quietly" : reveal);
    return describeFocus(stop, await session.focus.require().then(choose));
  },
  respond: (described): Focus => ({ threadId: FOCUS_THREAD_ID, ...described }),
});
