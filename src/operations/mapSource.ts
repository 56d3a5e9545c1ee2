import * as z from "zod";
import { mapSource as map } from "../session/faults/dumpSources";
import { operation } from "./operation";

/** Says which file on this machine a recorded source path means. */
export const mapSource = operation({
  name: "mapSource",
  schema: z.object({ recorded: z.string(), local: z.string() }),
  needs: "stop",
  async run(call, { recorded, local }) {
    await map(call.stop, recorded, local);
    call.answerFirst();
    const { dumpView, execution, client } = call.session;
    if (dumpView) return dumpView.showAgain(call.stop, client);
    call.stop.changes++;
    call.focusMoved((await call.session.focus.get()) ?? execution.requireStopped().report.owner, true);
  },
  respond: () => ({}),
});
