import { debuggingErrors } from "../errors/debugging";
import { diagnose } from "../session/faults/judge";
import { nothing } from "./arguments";
import { changeFocus } from "./focus";
import { operation } from "./operation";
import { focusLine } from "./tables";

export const straggler = operation({
  name: "straggler",
  schema: nothing,
  needs: "stop",
  async run(call) {
    const thread = (await diagnose(call.stop, {})).barriers[0]?.stragglers[0]?.examples[0];
    if (!thread) throw debuggingErrors.noStraggler();
    return changeFocus(call, () => Promise.resolve(thread));
  },
  command: { form: "straggler", purpose: "focus a thread that a barrier waits for", print: focusLine },
});
