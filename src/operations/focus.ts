import * as z from "zod";
import { parseFocus } from "../input/focus";
import { FOCUS_THREAD_ID, type GpuThread } from "../protocol/coordinates";
import type { Focus } from "../protocol/messages";
import { describeFocus } from "../session/focus";
import { moveFocus, resolveFocus } from "../session/grid/resolveFocus";
import { operation, type Call } from "./operation";

/** Makes the chosen thread the focus, and tells the client. */
export async function changeFocus(
  call: Call,
  choose: (current: GpuThread) => Promise<GpuThread>,
  reveal = true,
): Promise<Omit<Focus, "threadId">> {
  const { session, stop } = call;
  const thread = await session.focus.change(choose);
  const described = await describeFocus(stop, thread);
  call.focusMoved(thread, reveal);
  return described;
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
  }),
  needs: "stop",
  async run(call, { focus: text, move, dryRun, reveal = false }) {
    const { session, stop } = call;
    const spec = text === undefined ? undefined : parseFocus(text);
    const choose = async (current: GpuThread): Promise<GpuThread> => {
      const named = spec ? await resolveFocus(stop, spec, current) : current;
      return move ? moveFocus(stop, move, named) : named;
    };
    if (!dryRun && (spec || move)) return changeFocus(call, choose, reveal);
    return describeFocus(stop, await session.focus.require().then(choose));
  },
  respond: (described): Focus => ({ threadId: FOCUS_THREAD_ID, ...described }),
});
