/** What the launch hook costs a session that has no breakpoint. */
import { join } from "node:path";
import { compile, PROGRAMS } from "../support/programs";
import { realPython } from "../support/python";
import type { DebugAdapter } from "./debugAdapter";
import { timed } from "./launches";
import { median, printTable, shown } from "./results";

export async function printHookCost(open: () => DebugAdapter, rounds: number) {
  const toEnd = async (job, launchHook: boolean) => {
    const adapter = open();
    const whole = await timed(adapter, async () => {
      await adapter.load({ ...job, config: { launchHook } });
      await Promise.all([adapter.request("configurationDone"), adapter.client.event("exited")]);
    });
    return job.timesItself ? parseFloat(adapter.client.output()) : whole;
  };
  const training = { program: realPython(), args: [join(PROGRAMS, "jobs/train.py")], timesItself: true };
  // The smaller a cost is beside what two runs differ by, the more pairs it needs.
  const jobs = [
    ["drift.cu, -G", { program: compile("drift.cu") }, rounds * 9],
    ["drift.cu, -O3", { program: compile("drift.cu", ["-O3"]) }, rounds * 3],
    ["500 training steps", training, rounds],
  ] as const;
  for (const [name, job, pairs] of jobs) {
    const [without, hooked] = [[], []];
    for (let pair = 0; pair < pairs; pair++)
      for (const launchHook of pair % 2 ? [true, false] : [false, true])
        (launchHook ? hooked : without).push(await toEnd(job, launchHook));
    const costs = hooked.map((time, pair) => (time / without[pair] - 1) * 100).sort((a, b) => a - b);
    const middle = [costs[pairs >> 2], costs.at(-1 - (pairs >> 2))].map((cost) => cost.toFixed(1)).join(" to ");
    printTable(
      `The hook's cost: ${name}`,
      ["Pairs", "Without", "With", "Cost", "Middle half of the pairs"],
      [[`${pairs}`, shown(median(without)), shown(median(hooked)), shown(median(costs), "%"), middle]],
    );
  }
}
