import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { Scheduler } from "../../src/session/scheduler";

/** Jobs that end when the test says so. */
function heldJobs() {
  const running = new Map();
  return {
    job: (name) => () => new Promise((end) => running.set(name, end)),
    async runningAfter(name?) {
      running.get(name)?.();
      running.delete(name);
      await turn();
      return [...running.keys()].join();
    },
  };
}

test("listings share a turn, three at most, and never overlap or overtake another job", async () => {
  const scheduler = new Scheduler({} as any);
  const { job, runningAfter } = heldJobs();
  void scheduler.run(job("first"));
  for (const name of "abcd") void scheduler.list(job(name));
  void scheduler.run(job("second"));
  void scheduler.list(job("e"));
  assert.equal(await runningAfter(), "first");
  assert.equal(await runningAfter("first"), "a,b,c");
  assert.equal(await runningAfter("c"), "a,b");
  assert.equal(await runningAfter("b"), "a");
  assert.equal(await runningAfter("a"), "d");
  assert.equal(await runningAfter("d"), "second");
  assert.equal(await runningAfter("second"), "e");
});

test("a read that is sent at once sees no reply from another thread, and is run again in its own", async () => {
  const own = { device: 0, kernel: 0, block: [0, 0, 0], thread: [5, 0, 0] } as const;
  let selected = 9;
  const focus = () => ({
    CudaFocus: {
      device: "0",
      kernel: "0",
      sm: "0",
      warp: "0",
      lane: "0",
      blockIdx: "(0,0,0)",
      threadIdx: `(${selected},0,0)`,
    },
  });
  const mi = async (command) => {
    if (command.startsWith("-cuda-focus-switch")) selected = 5;
    return command.startsWith("-cuda-focus") ? focus() : { value: selected };
  };
  const scheduler = new Scheduler({ mi } as any);
  scheduler.forgetSelection(own);
  const seen = [];
  await scheduler.readAtOnce(
    async (gdb) => seen.push((await gdb.mi("-data-evaluate-expression")).value),
    own,
    () => {},
  );
  assert.deepEqual(seen, [5]);
});
