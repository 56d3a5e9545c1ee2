import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DebugSession } from "../support/debugSession";
import { compile, lineOf } from "../support/programs";

test("a program that takes SIGINT in sigwait notices no pause of its kernel, and no new breakpoint", async (t) => {
  const session = await DebugSession.launch(t, { program: compile("signals.cu") });
  await session.printed(/launched/);
  await sleep(300);
  assert.equal((await session.go("pause")).name, "spin");
  await session.request("continue", { threadId: 1 });
  await session.setBreakpoints("signals.cu", ["turn"]);
  assert.equal((await session.stopped()).reason, "breakpoint");
  await session.setBreakpoints("signals.cu", []);
  const turn = lineOf("signals.cu", "turn");
  assert.deepEqual([(await session.go("next")).line, (await session.go("next")).line], [turn - 1, turn]);
  await session.type("*flag = 1");
  assert.equal(await session.finish(), 0);
});

test("Pause gets through while a condition is being tried in every resident thread", async (t) => {
  const condition = "in[gid] + tile[0][0] < -1";
  const config = { program: compile("tiles.cu"), args: ["4096"], launchHook: false };
  const session = await DebugSession.launch(t, config, { "tiles.cu": [{ tag: "branch", condition }] });
  await session.event("breakpoint", ({ breakpoint }) => breakpoint.verified);
  await session.event("progressStart", ({ title }) => title.includes(condition));
  await sleep(1000);
  assert.equal((await session.go("pause")).name, "tiles");
  assert.equal(session.stop.reason, "pause");
  assert.match(await session.outputAtEnd("tiles.cu"), /\S/);
});

test("a pause loses none of the threads that the condition has not been tried in", async (t) => {
  const config = { program: compile("tiles.cu"), args: ["32"], launchHook: false };
  const breakpoints = [{ tag: "branch", condition: "in[gid] + tile[0][0] > 0 && gid == 8190" }];
  const session = await DebugSession.launch(t, config, { "tiles.cu": breakpoints });
  await session.event("breakpoint", ({ breakpoint }) => breakpoint.verified);
  await sleep(100);
  await session.go("pause");
  if (session.stop.reason === "pause") await session.go("continue");
  assert.deepEqual([session.stop.reason, await session.value("gid")], ["breakpoint", "8190"]);
});

for (const microseconds of ["300", "20000"]) {
  test(`host traps ${microseconds} µs apart hide no wave of blocks from a breakpoint silently`, async (t) => {
    const config = { program: compile("waves.cu"), args: [microseconds], launchHook: false };
    const logpoint = { tag: "load", condition: "blockIdx.x % 512 == 0 && threadIdx.x == 0", logMessage: "at {i}" };
    const session = await DebugSession.launchAndStop(t, config, { "waves.cu": [logpoint] });
    for (let halt = 1; halt < 6; halt++) await session.go("continue");
    assert.equal(await session.finish(), 0);
    assert.equal(session.output("stdout").trim(), "4.25, no error");
    if (session.output("console").match(/at \d+/g)?.length !== 8)
      assert.match(session.output("console"), /can let later blocks pass/);
  });
}
