import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses } from "../../src/host/processes";
import { DebugSession } from "../support/debugSession";
import { assertRunsFree, compile, isAlive, lineOf, startProgram } from "../support/programs";
import { debuggerSending, logged } from "../support/rewrittenDebugger";

const program = compile("host.cpp");
const spinner = (t, env = {}) => startProgram(t, program, ["spin"], env).pid;

test("an attached process runs on, can be paused and broken in, and outlives the session", async (t) => {
  const pid = spinner(t);
  const session = await DebugSession.attach(t, { processId: `${pid}:host` });
  assert.deepEqual([(await session.event("process")).startMethod, session.events("stopped")], ["attach", []]);
  await session.go("pause");
  await session.setBreakpoints("host.cpp", ["spin"]);
  assert.equal((await session.go("continue")).line, lineOf("host.cpp", "spin"));
  assert.equal(await session.value("done"), "false");
  await session.request("disconnect");
  await assertRunsFree(pid);
});

test("breakpoints set before attaching hit, and the exit is reported", async (t) => {
  const session = await DebugSession.attach(t, { processId: spinner(t), program }, { "host.cpp": ["spin"] });
  await session.stopped();
  await session.type("done = true");
  assert.equal(await session.finish(), 0);
});

test("stopOnAttach pauses, and restart attaches again", async (t) => {
  const session = await DebugSession.attach(t, { processId: spinner(t), stopOnAttach: true });
  assert.equal((await session.stopped()).reason, "pause");
  await session.go("restart");
  assert.ok((await session.frames()).some(({ name }) => name === "main"));
});

test("leaving a process that keeps hitting a logpoint never ends it", async (t) => {
  const pid = spinner(t);
  const endings = [
    (session) => session.request("disconnect"),
    (session) => session.close(),
    (session) => session.process.kill("SIGTERM"),
  ];
  for (const end of [...endings, ...endings]) {
    const session = await DebugSession.attach(
      t,
      { processId: pid },
      { "host.cpp": [{ tag: "spin", logMessage: "turn" }] },
    );
    await session.printed(/turn\nturn/, "console");
    await end(session);
    await session.exited;
    await assertRunsFree(pid);
  }
});

test("terminateDebuggee ends an attached process", async (t) => {
  const pid = spinner(t);
  await (await DebugSession.attach(t, { processId: pid })).request("disconnect", { terminateDebuggee: true });
  await sleep(100);
  assert.equal(isAlive(pid), false);
});

test("a bad id, a missing process and one that is debugged already are told apart", async (t) => {
  const refusal = async (processId) => {
    const session = await DebugSession.open(t);
    await session.request("configurationDone");
    return session.refusal("attach", { processId });
  };
  for (const bad of [undefined, "host", 0, "${command:x}"])
    assert.match(await refusal(bad), /"processId": expected a process id/);
  assert.match(await refusal(2 ** 30), /no such process/);
  const pid = spinner(t);
  await DebugSession.attach(t, { processId: pid });
  assert.match(await refusal(pid), /is being debugged by process \d+/);
});

test("attaching prints nothing, though its reply has freed memory for a token", async (t) => {
  const stray = ["\xd0\x9f\xf1\xc3^running", "p\x13U^running", "\xe1\x07", "\xf3U^running"];
  const debuggerPath = debuggerSending(t, "^=thread-group-started", ...stray);
  const session = await DebugSession.attach(t, { processId: spinner(t), debuggerPath, stopOnAttach: true });
  await session.stopped();
  assert.equal(session.output("console"), "");
});

test("an attach whose GPU side fails is refused with that cause, and the process runs on", async (t) => {
  const lack = "The CUDA driver could not allocate operating system resources for attaching to the application.";
  for (const [record, cause] of [
    [logged(lack), /could not allocate operating system resources[^]*TMPDIR/],
    [`^error,msg="${lack}"`, /could not allocate operating system resources[^]*TMPDIR/],
    ['\xd0\x9f^error,msg="Attach failed due to an internal driver error: 10"', /GPU side.*internal driver error/],
  ] as const) {
    const [pid, session] = [spinner(t), await DebugSession.open(t)];
    await session.request("configurationDone");
    const debuggerPath = debuggerSending(t, "^=thread-group-started", record);
    const refusal = await session.refusal("attach", { processId: pid, debuggerPath });
    assert.match(refusal, cause);
    assert.doesNotMatch(refusal, /ptrace/);
    await session.close();
    await assertRunsFree(pid);
  }
});

test("processes are listed with their rank, in its order", async (t) => {
  const pids = [
    spinner(t, { PMI_RANK: "0" }),
    spinner(t, { OMPI_COMM_WORLD_RANK: "1", SLURM_PROCID: "5" }),
    spinner(t),
  ];
  const listed = (await listProcesses()).filter(({ pid }) => pids.includes(pid));
  assert.deepEqual(
    listed,
    pids.map((pid, index) => ({ pid, commandLine: [program, "spin"], usesGpu: false, rank: [0, 1][index] })),
  );
});
