import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { DebugAdapter } from "./debugAdapter";
import { median, printTable, shown } from "./results";
import type { Job } from "./side";

/** By then the first wave of blocks is at the breakpoint, and takes many seconds to test. */
const BUSY_AFTER_MS = 1000;

async function timePause(adapter: DebugAdapter, job: Job) {
  await adapter.load({ ...job, condition: "in[gid] < 0", config: { launchHook: false } });
  await adapter.request("configurationDone");
  await adapter.client.event("breakpoint", ({ breakpoint }) => breakpoint.verified);
  await sleep(BUSY_AFTER_MS);
  const start = performance.now();
  await adapter.runBy("pause", { threadId: 1 });
  const elapsed = performance.now() - start;
  assert.equal((await adapter.stack())[0].line, job.line);
  return elapsed;
}

export async function printBusyPause(open: () => DebugAdapter, job: Job, rounds: number) {
  const times = [];
  while (times.length < rounds) {
    const adapter = open();
    times.push(await timePause(adapter, job).finally(() => adapter.close()));
  }
  printTable("Pause", ["While", "Lanewise"], [["A condition is tried in every thread", shown(median(times))]]);
}
