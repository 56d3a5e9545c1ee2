/** Each party is killed while a kernel is on the GPU. */
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BLOWS } from "../support/blows";
import { DebugSession } from "../support/debugSession";
import { Leftovers } from "../support/leftovers";
import { compile } from "../support/programs";

/** Each goes on from a stop in a kernel that never ends, and gives the requests that it leaves open. */
const STATES = {
  stopped: () => [],
  async running(session) {
    await session.setBreakpoints("mixed.cu", []);
    await session.request("continue", { threadId: session.stop.threadId });
    await sleep(200);
    return [];
  },
  reading: (session) =>
    Array.from({ length: 20 }, () => session.send("cuda/across", { expression: "turns", scope: "warp" })),
};

for (const [state, enter] of Object.entries(STATES)) {
  for (const [blow, strike] of Object.entries(BLOWS)) {
    test(`in a kernel, ${state}: ${blow}`, async (t) => {
      const leftovers = new Leftovers(t);
      const config = { program: compile("mixed.cu"), args: ["spin"] };
      const session = await DebugSession.launchAndStop(t, config, { "mixed.cu": ["turn"] }, { env: leftovers.env });
      await strike({ session, leftovers, open: await enter(session) }, state);
      await leftovers.assertNone();
    });
  }
}
