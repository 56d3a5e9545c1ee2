import * as z from "zod";
import { gridErrors } from "../errors/grid";
import { ignoreUserError } from "../errors/userError";
import { threadCondition } from "../session/breakpoints/threadCondition";
import { resolveFocus } from "../session/grid/resolveFocus";
import { frameOf } from "../session/stack";
import { changeFocus } from "./focus";
import { operation } from "./operation";
import { focusLine } from "./tables";

/** Runs until the named thread reaches a line. It only gets the focus if it stands there already. */
export const runToThread = operation({
  name: "runToThread",
  schema: z.object({ path: z.string(), line: z.number().int().positive(), focus: z.string() }),
  needs: "live stop",
  async run(call, { path, line, focus }) {
    const { session, stop } = call;
    const { block, thread, condition } = threadCondition(focus);
    const { breakpoints } = session;
    const binding = await breakpoints.setForOneRun({ target: { kind: "line", path, line }, condition });
    if (typeof binding !== "object") {
      await breakpoints.setForOneRun();
      throw gridErrors.runToFailed(binding ?? "");
    }
    // Resuming would carry a thread that is at the line past it.
    const resident = await resolveFocus(stop, { block, thread }, await session.focus.get()).catch(ignoreUserError);
    if (resident && binding.deviceAddresses.has((await frameOf({ stop, owner: resident, frame: 0 })).address)) {
      await breakpoints.setForOneRun();
      return changeFocus(call, () => Promise.resolve(resident));
    }
    call.answerFirst();
    await session.resume(false);
    return undefined;
  },
  respond: () => ({}),
  command: {
    form: "runto [FILE:]LINE block B thread T",
    purpose: "run until that thread reaches the line",
    pattern: /^(?:(.+):)?(\d+)\s+(.+)$/,
    async parse([file, line, focus = ""], call) {
      return { path: file ?? (await frameOf(await call.context())).path ?? "", line: Number(line), focus };
    },
    print: (there) => (there ? focusLine(there) : ""),
  },
});
