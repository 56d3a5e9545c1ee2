import { NOTHING_WRONG } from "../diagnose/summary";
import { diagnose } from "../session/faults/judge";
import { nothing } from "./arguments";
import { operation } from "./operation";

export const diagnosis = operation({
  name: "diagnosis",
  schema: nothing,
  needs: "stop",
  run: ({ session, stop }) => diagnose(stop, session.execution.requireStopped().report),
  respond: (result) => result,
  command: {
    form: "why",
    purpose: "explain the fault, or who waits at a barrier for whom",
    print: ({ summary }) => summary || NOTHING_WRONG,
  },
});
