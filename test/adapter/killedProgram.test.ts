/** SIGKILL, as from the out-of-memory killer, at the moments when the debugger does not report it. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { childrenOf, compile, startProgram, temporaryFolder } from "../support/programs";
import { debuggerThroughSed, logged } from "../support/rewrittenDebugger";

const program = compile("lingering.cpp");
const AT_LOOP = { "lingering.cpp": ["loop"] };
const pidOf = (session) => session.events("process")[0].systemProcessId;

/** Each leads to a halt that is no stop for a living program. */
const MOTIONS = {
  async "a condition is tried"(session) {
    await session.setBreakpoints("lingering.cpp", [{ tag: "loop", condition: "nap == 7" }]);
    return "continue";
  },
  async "a step passes a breakpoint"(session) {
    await session.setBreakpoints("lingering.cpp", []);
    await session.request("setFunctionBreakpoints", { breakpoints: [{ name: "usleep", condition: "0" }] });
    return "stepOut";
  },
};

for (const [moment, prepare] of Object.entries(MOTIONS)) {
  test(`a program that is killed while ${moment} ends, and does not stop`, async (t) => {
    const blow = join(temporaryFolder(t), "blow");
    writeFileSync(blow, "");
    const debuggerPath = debuggerThroughSed(t, `/^\\*stopped/e sh '${blow}'`);
    const session = await DebugSession.launchAndStop(t, { program, debuggerPath }, AT_LOOP);
    const command = await prepare(session);
    const pid = pidOf(session);
    writeFileSync(blow, `kill -KILL ${pid}; until grep -q '^State:.Z' /proc/${pid}/status; do sleep 0.01; done`);
    await session.request(command, { threadId: 1 });
    assert.equal(await session.finish(false), 137);
    assert.match(session.output("console"), /The program was ended by SIGKILL/);
  });
}

/** All that cuda-gdb says when the kill lands just as it resumes the program. */
const LAST_WORDS = [
  "Couldn't get registers: No such process.",
  "Cannot find user-level thread for LWP 1: generic error",
];

const inSed = (words) => logged(words).replace("\\", "\\\\");

async function killUnreported(t, lastWords, start) {
  const debuggerPath = debuggerThroughSed(
    t,
    `/^=thread-group-exited\\|Program terminated\\|no longer exists/d
/^\\*stopped,reason="exited/c ${inSed(lastWords)}`,
  );
  const session = await start(debuggerPath);
  await session.stopped();
  await session.setBreakpoints("lingering.cpp", []);
  await session.request("continue", { threadId: 1 });
  process.kill(pidOf(session), "SIGKILL");
  await session.event("terminated");
  return session;
}

test("a program that the debugger has lost and nobody has collected is known to be killed", async (t) => {
  const parent = startProgram(t, "sh", ["-c", '"$0" & exec sleep 600', program]);
  await once(parent.stdout, "data");
  const [processId] = childrenOf(parent.pid);
  const session = await killUnreported(t, LAST_WORDS[0], (debuggerPath) =>
    DebugSession.attach(t, { processId, debuggerPath }, AT_LOOP),
  );
  assert.deepEqual(session.events("exited"), [{ exitCode: 137 }]);
});

test("a program that the debugger has lost without a trace ends the session, with no exit code", async (t) => {
  const session = await killUnreported(t, LAST_WORDS[1], (debuggerPath) =>
    DebugSession.launch(t, { program, debuggerPath }, AT_LOOP),
  );
  assert.match(session.output("console"), /The program has ended, and the debugger did not say how/);
  assert.deepEqual(session.events("exited"), []);
});

test("the same words about a living program end nothing", async (t) => {
  const debuggerPath = debuggerThroughSed(t, `/^\\*running/a ${inSed(LAST_WORDS[0])}`);
  const session = await DebugSession.launchAndStop(t, { program, debuggerPath }, AT_LOOP);
  // 300 naps outlast the time that the debugger is given to report an exit.
  await session.setBreakpoints("lingering.cpp", [{ tag: "loop", condition: "count.turns == 300" }]);
  await session.go("continue");
  assert.equal((await session.watch("count.turns")).result, "300");
});
