import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DebugSession } from "../support/debugSession";
import { childrenOf, compile, isAlive, lineOf, temporaryFolder, until } from "../support/programs";

const program = compile("host.cpp");
const line = (tag) => lineOf("host.cpp", tag);

async function spinning(t) {
  const session = await DebugSession.launch(t, { program, args: ["spin"] });
  await session.printed(/spinning/);
  const pids = [(await session.event("process")).systemProcessId, ...childrenOf(session.process.pid)];
  return { session, pids };
}

async function assertGone(pids) {
  for (let waited = 0; waited < 100 && pids.some(isAlive); waited++) await sleep(20);
  assert.deepEqual(pids.filter(isAlive), []);
}

test("steps in, over and out, each answered before its stop", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["values"] }, { "host.cpp": ["shadow"] });
  const from = session.messages.length;
  assert.equal((await session.go("stepIn")).line, line("inner"));
  assert.equal((await session.go("next")).line, line("inner-return"));
  assert.equal((await session.go("stepOut")).line, line("shadow"));
  const order = session.messages.slice(from).map(({ command, event }) => command ?? event);
  const expected = ["stepIn", "stopped", "next", "stopped", "stepOut", "stopped"];
  assert.deepEqual(
    order.filter((name) => expected.includes(name)),
    expected,
  );
});

test("stepping out of main, or off its end, runs to the exit", async (t) => {
  for (const [command, tag] of [
    ["stepOut", "main"],
    ["next", "main-end"],
  ]) {
    const session = await DebugSession.launchAndStop(t, { program }, { "host.cpp": [tag] });
    await session.setBreakpoints("host.cpp", []);
    await session.request(command, { threadId: 1 });
    assert.equal(await session.finish(false), 0);
  }
});

test("threads and pause work while running, reads are refused, and a step leaves the library", async (t) => {
  const { session } = await spinning(t);
  assert.equal((await session.threads()).length, 1);
  assert.match(await session.refusal("stackTrace", { threadId: 1 }), /running/);
  assert.match(await session.refusal("next", { threadId: 1 }), /running/);
  await session.go("pause");
  assert.equal(session.stop.reason, "pause");
  assert.equal((await session.go("next")).name, "spin");
});

test("steps lead through the toolkit's headers, also where those are inlined, to the user's code", async (t) => {
  const folder = temporaryFolder(t);
  const source = join(folder, "caller.cpp");
  mkdirSync(join(folder, "include/thrust"), { recursive: true });
  writeFileSync(
    join(folder, "include/thrust/apply.h"),
    `#include <unistd.h>
    [[gnu::always_inline]] inline void nap() { usleep(1000); }
    [[gnu::always_inline]] inline void apply(void (*work)()) {
      work();
      nap();
    }`,
  );
  writeFileSync(
    source,
    `#include "include/thrust/apply.h"
    void work() {
    } // @done
    int main() {
      apply(work);
      for (;;) nap(); // @after
    }`,
  );
  const session = await DebugSession.launchAndStop(t, { program: compile(source) }, { [source]: ["done"] });
  await session.setBreakpoints(source, []);
  assert.equal((await session.go("next")).name, "main");
  await session.request("setFunctionBreakpoints", { breakpoints: [{ name: "usleep" }] });
  await session.go("continue");
  await session.request("setFunctionBreakpoints", { breakpoints: [] });
  assert.equal((await session.go("next")).name, "main");
});

test("a slow step shows progress, and cancelling that pauses", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["spin"], stopAtEntry: true });
  await session.request("stepOut", { threadId: 1 });
  const { progressId } = await session.event("progressStart", ({ title }) => title === "Stepping out");
  await session.request("cancel", { progressId });
  assert.equal((await session.stopped()).reason, "pause");
  await session.event("progressEnd", (body) => body.progressId === progressId);
});

test("a long name is short in the stack, and whole on demand", async (t) => {
  const source = join(temporaryFolder(t), "names.cpp");
  writeFileSync(
    source,
    `template <long... sizes> void tile() {
    } // @tile
    int main() { tile<1000000001, 1000000002, 1000000003, 1000000004, 1000000005, 1000000006>(); }`,
  );
  const session = await DebugSession.launchAndStop(t, { program: compile(source) }, { [source]: ["tile"] });
  const [tile, main] = await session.frames();
  const { stackFrames } = await session.request("stackTrace", { threadId: 1, format: { includeAll: true } });
  assert.equal(tile.name, "tile<…>");
  assert.match(stackFrames[0].name, /^tile<1000000001.*1000000006l?>$/);
  assert.equal((await session.children(await session.scope("Function", tile))).name.value, stackFrames[0].name);
  assert.equal(await session.scope("Function", main), undefined);
});

test("handles die with their stop, and their numbers are not reused", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["loop"] }, { "host.cpp": ["loop"] });
  const [frame, scope] = [await session.top(), await session.scope("Locals")];
  assert.ok((await session.go("continue")).id > frame.id);
  assert.match(await session.refusal("variables", { variablesReference: scope.variablesReference }), /earlier stop/);
  assert.match(await session.refusal("evaluate", { expression: "i", frameId: frame.id }), /earlier stop/);
});

test("a signal stops as an exception with its locals, and ends with its exit code", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["crash"] });
  assert.deepEqual([session.stop.reason, (await session.top()).line], ["exception", line("crash")]);
  assert.equal((await session.locals()).before.value, "12");
  assert.equal(await session.finish(), 128 + 11);
});

test("a signal can be passed to the program", async (t) => {
  const session = await DebugSession.launch(t, {
    program,
    args: ["signal"],
    initCommands: ["handle SIGUSR1 nostop pass"],
  });
  await session.finish(false);
  assert.equal(session.output(), "handled\n");
});

test("each host thread has its own stack", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["threads"] }, { "host.cpp": ["work"] });
  assert.deepEqual(
    (await session.threads()).map(({ id }) => id),
    [1, session.stop.threadId],
  );
  const [main, worker] = [(await session.frames(1)).find(({ name }) => name === "main"), await session.top()];
  assert.deepEqual(await Promise.all([session.value("mode", main), session.value("id", worker)]), ['"threads"', "7"]);
  await session.type("-exec thread 1", worker);
  assert.equal((await session.stopped()).threadId, 1);
});

test("console commands that resume update the client, and can be paused", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["spin"], stopAtEntry: true });
  const { line: before } = await session.top();
  await session.type("-exec next");
  await session.event("continued");
  await session.stopped();
  assert.ok((await session.top()).line > before);
  await session.type("-exec continue");
  await session.printed(/spinning/);
  await session.go("pause");
  await session.type("-exec kill");
  await session.event("terminated");
});

test("mistyped, multi-line and interactive console commands neither kill nor hang the session", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, stopAtEntry: true });
  const odd = [
    "-exec nonsense",
    "-mi -nonsense",
    "-mi",
    "-exec define mine",
    "-exec while 0",
    "-exec python",
    "-exec pi",
  ];
  for (const expression of [...odd, "-exec shell cat", "1 +\n-gdb-exit", '"', "-mi -break-list\n-gdb-exit", ""]) {
    await session.send("evaluate", { expression, context: "repl" });
    assert.equal(await session.type("argc"), "1", expression);
  }
  assert.equal(await session.type("  "), "");
  await assert.rejects(session.watch(" "), /The expression is empty/);
  assert.equal(await session.type("-exec echo one\\n\necho two"), "one\ntwo");
});

test("unknown requests fail, and missing or null arguments are handled", async (t) => {
  const session = await DebugSession.open(t);
  assert.match(await session.refusal("stepBack", {}), /does not support/);
  assert.match(await session.refusal("constructor"), /does not support/);
  assert.match(await session.refusal("scopes", null), /"frameId" is missing/);
  assert.match(await session.refusal("next", null), /No program/);
  await session.request("launch", { program, stopAtEntry: true, args: null });
  await session.request("configurationDone", null);
  await session.stopped();
  assert.equal((await session.request("stackTrace", { threadId: 1, levels: null })).stackFrames[0].name, "main");
  assert.match(await session.refusal("cuda/focus", null), /No kernel is on the GPU/);
  assert.match(await session.refusal("cuda/across", { scope: "grid" }), /"expression".*"scope"/);
});

test("restart keeps the breakpoints, and takes new arguments without the old environment", async (t) => {
  const config = { program, args: ["loop"], env: { LEFTOVER: "1" } };
  const session = await DebugSession.launchAndStop(t, config, { "host.cpp": [{ tag: "loop", hitCondition: "2" }] });
  const { systemProcessId } = await session.event("process");
  await session.go("restart");
  assert.equal(await session.value("i"), "1");
  assert.deepEqual([isAlive(systemProcessId), session.events("terminated")], [false, []]);
  await session.request("restart", { arguments: { program, args: ["echo"] } });
  await session.finish(false);
  assert.doesNotMatch(session.output(), /LEFTOVER/);
});

test("restarts that come together each succeed, and an end that follows one is final", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["loop"] }, { "host.cpp": ["loop"] });
  await Promise.all([1, 2, 3].map(() => session.request("restart")));
  await until(
    () =>
      session.events("process").length === 4 &&
      session.messages.at(-1).event === "cuda/state" &&
      session.messages.at(-1).body.cause === "stop",
  );
  assert.deepEqual([await session.type("i"), session.events("terminated")], ["0", []]);
  const [restart] = await Promise.all([session.send("restart"), session.request("terminate")]);
  assert.equal(restart.message, "cancelled");
  await assertGone(session.events("process").map(({ systemProcessId }) => systemProcessId));
});

for (const ending of ["Stop", "its own exit"]) {
  test(`a child that ignores SIGHUP ends with the program at ${ending}`, async (t) => {
    const script = `trap "" HUP; sleep 600 & echo "child $!"; read line`;
    const session = await DebugSession.launch(t, { program: "/bin/sh", args: ["-c", script] });
    await session.printed(/child \d+\n/);
    if (ending !== "Stop") await session.type("").then(() => session.event("terminated"));
    await session.request("disconnect");
    await assertGone([Number(/child (\d+)/.exec(session.output())[1])]);
  });
}

const ENDINGS = {
  terminate: (session) => session.request("terminate").then(() => session.event("terminated")),
  disconnect: (session) => session.request("disconnect").then(() => session.exited),
  "end of input": (session) => session.close(),
  SIGTERM: (session) => session.process.kill("SIGTERM") && session.exited,
  SIGKILL: (session) => session.process.kill("SIGKILL") && session.exited,
};

for (const [name, end] of Object.entries(ENDINGS)) {
  test(`${name} leaves no debugger and no program`, async (t) => {
    const { session, pids } = await spinning(t);
    await end(session);
    await assertGone(pids);
  });
}

test("when the debugger crashes, requests fail, the user sees why, and terminated comes once", async (t) => {
  const { session, pids } = await spinning(t);
  await session.locals(await session.go("pause"));
  process.kill(pids[1], "SIGSTOP");
  const pending = session.refusal("evaluate", { expression: "$pc", context: "watch" });
  await session.request("cancel", {});
  process.kill(pids[1], "SIGKILL");
  assert.match(await pending, /debugger ended unexpectedly \(SIGKILL\)/);
  await session.request("terminate");
  await session.request("disconnect");
  assert.match(session.output("important"), /SIGKILL/);
  assert.equal(session.events("terminated").length, 1);
  await assertGone(pids);
});
