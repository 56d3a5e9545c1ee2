import assert from "node:assert/strict";
import { test } from "node:test";
import { Watchdog } from "../../src/session/execution/watchdog";

function watching(t) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const [replies, bark] = [[], t.mock.fn()];
  const gdb: any = { mi: () => new Promise((reply) => replies.push(reply)) };
  const watchdog = new Watchdog({ list: (job) => job(gdb) } as any, bark);
  watchdog.start();
  const answer = () => (replies.shift()(), new Promise((done) => setImmediate(done)));
  const barksInAMinute = () => (t.mock.timers.tick(60_000), bark.mock.callCount());
  return { watchdog, answer, barksInAMinute };
}

test("the time that the debugger spends without answering does not make a step slow", async (t) => {
  const { answer, barksInAMinute } = watching(t);
  assert.equal(barksInAMinute(), 0);
  await answer();
  assert.equal(barksInAMinute(), 1);
});

test("an answer that comes after the halt interrupts nothing", async (t) => {
  const { watchdog, answer, barksInAMinute } = watching(t);
  barksInAMinute();
  watchdog.stop();
  await answer();
  assert.equal(barksInAMinute(), 0);
});
