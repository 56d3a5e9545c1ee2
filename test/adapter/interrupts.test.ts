import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { assertRunsFree, compile, lineOf, startProgram } from "../support/programs";

const program = compile("signals.cpp");
const FINISH = "*(bool*)&done = true";

async function running(t, mode, breakpoints = {}) {
  const session = await DebugSession.launch(t, { program, args: [mode] }, breakpoints);
  await session.printed(/ready/);
  return session;
}

async function stopped(t) {
  const session = await DebugSession.launchAndStop(t, { program, args: ["blocks"] }, { "signals.cpp": ["turn"] });
  await session.setBreakpoints("signals.cpp", []);
  return session;
}

for (const mode of ["waits", "blocks", "handles"]) {
  test(`a program that ${mode} SIGINT notices neither a pause nor a new breakpoint`, async (t) => {
    const session = await running(t, mode);
    await session.go("pause");
    assert.equal(session.stop.reason, "pause");
    await session.request("continue", { threadId: 1 });
    await session.setBreakpoints("signals.cpp", ["turn"]);
    assert.equal((await session.stopped()).reason, "breakpoint");
    await session.setBreakpoints("signals.cpp", []);
    await session.type("-exec continue");
    await session.go("pause");
    await session.type(FINISH);
    assert.equal(await session.finish(), 0);
  });

  test(`a process that ${mode} SIGINT runs on after a detach`, async (t) => {
    const child = startProgram(t, program, [mode]);
    await once(child.stdout, "data");
    const session = await DebugSession.attach(t, { processId: child.pid });
    await session.go("pause");
    await session.request("continue", { threadId: 1 });
    await session.request("disconnect");
    await assertRunsFree(child.pid);
  });
}

test("a program's own SIGSTOP is a stop, and one Continue goes on", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["stops"] });
  assert.match(session.stop.text, /^SIGSTOP/);
  await session.request("continue", { threadId: 1 });
  await session.printed(/ready/);
});

for (const condition of ["turn < 0", "twice(turn) < 0"]) {
  test(`the busy condition ${condition} shows progress, and Pause ends it unharmed`, async (t) => {
    const session = await running(t, "busy", { "signals.cpp": [{ tag: "turn", condition }] });
    await session.event("progressStart", ({ title }) => title === `Running until ${condition}`);
    for (let round = 0; round < 20; round++) {
      await session.go("pause");
      assert.equal(session.stop.reason, "pause");
      await session.request("continue", { threadId: 1 });
    }
    assert.equal(session.output("console"), "");
  });
}

const WAYS_OUT = {
  "cancelling its request": (session, requestId) => session.request("cancel", { requestId }),
  "cancelling its progress": (session, _, progressId) => session.request("cancel", { progressId }),
  Pause: (session) => session.request("pause", { threadId: 1 }),
};

for (const [way, leave] of Object.entries(WAYS_OUT)) {
  test(`a call that never returns is given up by ${way}, and the stop is as it was`, async (t) => {
    const session = await stopped(t);
    const frameId = (await session.top()).id;
    for (const [expression, context] of [
      ["never()", "watch"],
      ["-exec print never()", "repl"],
    ]) {
      const refusal = session.refusal("evaluate", { expression, frameId, context });
      const requestId = session.lastSeq;
      const { progressId } = await session.event("progressStart", ({ cancellable }) => cancellable);
      await leave(session, requestId, progressId);
      assert.match(await refusal, /had not returned, and was given up/);
      assert.equal(await session.value("twice(21)", { id: frameId }), "42");
    }
    await session.type(FINISH);
    assert.equal(await session.finish(), 0);
  });
}

test("a signal that ends a call neither runs the program nor makes a stop", async (t) => {
  const session = await stopped(t);
  const [frame, heard] = [await session.top(), session.messages.length];
  const refusalOf = (expression) => session.refusal("evaluate", { expression, frameId: frame.id, context: "repl" });
  assert.match(await refusalOf("-exec print ((int (*)())8)()"), /signal SIGSEGV/);
  const refusal = refusalOf("never()");
  await session.event("progressStart", ({ title }) => title === "Waiting for never()");
  await session.request("pause", { threadId: 1 });
  assert.match(await refusal, /had not returned, and was given up/);
  assert.equal(await session.value("twice(turn + 21)", frame), "42");
  const moves = session.messages.slice(heard).filter(({ event }) => event === "continued" || event === "stopped");
  assert.deepEqual(moves, []);
});

test("a step gives up a call that never returns, and waits for one that is merely slow", async (t) => {
  const session = await stopped(t);
  const stepDuring = async (expression) => {
    const answer = session.send("evaluate", { expression, frameId: (await session.top()).id, context: "repl" });
    await new Promise((wait) => setTimeout(wait, 100));
    await session.go("next", { threadId: 1 });
    assert.equal(session.stop.reason, "step");
    return answer;
  };
  await stepDuring("handled = slowly(7)");
  assert.equal(await session.value("handled"), "7");
  assert.match((await stepDuring("never()")).message, /given up|cancelled/);
});

test("Pause ends a condition whose call never returns", async (t) => {
  const session = await running(t, "blocks", { "signals.cpp": [{ tag: "turn", condition: "never() > 0" }] });
  await session.event("progressStart", ({ title }) => title === "Waiting for never()");
  assert.equal((await session.go("pause")).line, lineOf("signals.cpp", "turn"));
  assert.match(session.output("console"), /given up/);
});

test("a breakpoint in a called function stops there", async (t) => {
  const session = await stopped(t);
  await session.setBreakpoints("signals.cpp", ["twice"]);
  await session.send("evaluate", { expression: "twice(4)", context: "repl" });
  await session.stopped();
  assert.deepEqual([(await session.top()).name, await session.value("value")], ["twice", "4"]);
});

test("an attached process is let go in the middle of a call that never returns", async (t) => {
  const child = startProgram(t, program, ["blocks"]);
  await once(child.stdout, "data");
  const session = await DebugSession.attach(t, { processId: child.pid }, { "signals.cpp": ["turn"] });
  await session.stopped();
  void session.send("evaluate", { expression: "never()", context: "repl" });
  await session.event("progressStart", ({ title }) => title === "Waiting for never()");
  await session.request("disconnect");
  await assertRunsFree(child.pid);
  const again = await DebugSession.attach(t, { processId: child.pid }, { "signals.cpp": ["turn"] });
  assert.equal((await again.stopped()).reason, "breakpoint");
});
