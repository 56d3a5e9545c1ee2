// nvcc's debug information gives these variables another's register.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { checkParkedBranches } from "../support/branchChecks";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { compile } from "../support/programs";

test("in callers' frames, each variable has its own value on both sides of a branch", async (t) => {
  const session = await DebugSession.launch(t, { program: compile("branches.cu") });
  await session.printed(/launched/);
  await sleep(500);
  await session.go("pause");
  await checkParkedBranches(session);
});

for (const launchHook of [false, true]) {
  test(`so it has at a breakpoint and in its condition, ${launchHook ? "with" : "without"} the hook`, async (t) => {
    const inLast = (tag, condition) => ({ tag, condition: `blockIdx.x == 7 && threadIdx.x == 0 && ${condition}` });
    const breakpoints = [
      inLast("else", "x == 11"),
      inLast("joined", "x == 11"),
      inLast("chosen", "y == 20"),
      inLast("wide", "wide == 1.5"),
      inLast("grows", "m == 60"),
    ];
    const session = await DebugSession.launch(
      t,
      { program: compile("branches.cu"), launchHook },
      { "branches.cu": breakpoints },
    );
    for (const expected of [
      { x: "11" },
      { x: "11", z: "30" },
      { y: "20", z: "30", m: "30" },
      { wide: "1.5", narrow: "-7", small: "3" },
      { m: "60", i: "2" },
    ]) {
      await session.stopped();
      assertIncludes(valuesOf(await session.locals()), expected);
      await session.request("continue", { threadId: session.stop.threadId });
    }
  });
}

test("a condition on a register, with arithmetic, picks its thread", async (t) => {
  const condition = "blockIdx.x == 7 && threadIdx.x == 3 && ((unsigned)$R1 & 3) == 0";
  const session = await DebugSession.launchAndStop(
    t,
    { program: compile("branches.cu") },
    { "branches.cu": [{ tag: "else", condition }] },
  );
  assert.deepEqual([(await session.focus()).thread[0], /failed/.test(session.output("console"))], [3, false]);
});
