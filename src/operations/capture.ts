import * as z from "zod";
import { captureErrors } from "../errors/copies";
import { captureSchema } from "../protocol/launch";
import { expressionText } from "../protocol/limits";
import { frameOf } from "../session/stack";
import { operation } from "./operation";

/** Runs on, and stops when the launch has finished. */
export const capture = operation({
  name: "capture",
  schema: captureSchema.extend({ expression: expressionText }),
  needs: "live stop",
  async run(call, request) {
    await call.session.probes.capture(call.stop, request);
    call.answerFirst();
    await call.session.resume(false);
  },
  respond: () => ({}),
  command: {
    form: "capture [FILE:]LINE EXPRESSION",
    purpose: "its value at that line in every thread of the next launch",
    pattern: /^(?:(.+?):)?(\d+)\s+(.+)$/,
    async parse([file, line, expression = ""], call) {
      return { path: file ?? (await frameOf(await call.context())).path ?? "", line: Number(line), expression };
    },
    print: () => "",
  },
});

export const captured = operation({
  name: "captured",
  schema: z.object({}),
  needs: "session",
  run({ session }) {
    const result = session.probes.goals.captured;
    if (!result) throw captureErrors.nothingYet();
    return result;
  },
  respond: (result) => result,
});
