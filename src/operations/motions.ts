/** DAP has requests of its own for these. */
import * as z from "zod";
import { dim3, index, nothing } from "./arguments";
import { operation } from "./operation";

export const resume = operation({
  name: "continue",
  schema: nothing,
  needs: "live stop",
  run(call) {
    call.answerFirst();
    return call.session.resume();
  },
});

export const step = operation({
  name: "step",
  schema: z.object({
    kind: z.enum(["over", "in", "out"]),
    /** A host thread's id, or a GPU thread, with its hardware coordinates where those are known. */
    thread: z.union([index, z.looseObject({ device: index, kernel: index, block: dim3, thread: dim3 })]),
    byInstruction: z.boolean().default(false),
    stepping: z.enum(["auto", "frozen"]).optional(),
  }),
  needs: "live stop",
  run(call, { kind, thread, byInstruction, stepping }) {
    call.answerFirst();
    return call.session.step(kind, thread, byInstruction, stepping);
  },
});

export const pause = operation({
  name: "pause",
  schema: nothing,
  needs: "session",
  run(call) {
    call.answerFirst();
    call.session.execution.pause();
  },
});
