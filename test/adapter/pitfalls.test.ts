/** Faults that are common in debug adapters, and that no test of a feature covers. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, lineOf, startProgram, statusOf, temporaryFolder, until, writeScript } from "../support/programs";

const [host, lingering] = [compile("host.cpp"), compile("lingering.cpp")];
const atEntry = { program: host, stopAtEntry: true };

function wrapper(t, script) {
  return writeScript(join(temporaryFolder(t), "wrapper"), script);
}

test("a program's PYTHONHOME does not reach a debugger that has Python", async (t) => {
  const config = { program: host, args: ["values"], debuggerPath: "gdb", env: { PYTHONHOME: "/nowhere" } };
  const session = await DebugSession.launchAndStop(t, config, { "host.cpp": ["shadow"] });
  assert.equal(await session.type("-exec python import json; print(json.dumps([1]))"), "[1]");
  assert.match(await session.type('(char*)getenv("PYTHONHOME")'), /"\/nowhere"/);
  assert.equal(await session.value("shape.label"), '"disc"');
});

test("the debugger's environment does not outlast its session", async (t) => {
  const session = await DebugSession.launchAndStop(t, { ...atEntry, environment: [{ name: "LEFTOVER", value: "1" }] });
  assert.equal(await session.type('-exec shell echo "[$LEFTOVER]"'), "[1]");
  await session.go("restart", { arguments: atEntry });
  assert.equal(await session.type('-exec shell echo "[$LEFTOVER]"'), "[]");
});

test("a slow answer shows progress, and is waited for", async (t) => {
  const session = await DebugSession.launchAndStop(t, atEntry);
  const gate = join(temporaryFolder(t), "gate");
  const answer = session.type(`-exec shell until [ -e ${gate} ]; do sleep 0.1; done; echo late`);
  const { progressId } = await session.event("progressStart", ({ title }) => title === "Waiting for the debugger");
  writeFileSync(gate, "");
  assert.equal(await answer, "late");
  await session.event("progressEnd", (body) => body.progressId === progressId);
});

test("shell output that lacks a newline, or ends in a digit, does not hang the session", async (t) => {
  const session = await DebugSession.launchAndStop(t, atEntry);
  for (const text of ["word", "7"]) assert.equal(await session.type(`-exec shell printf ${text}`), text);
});

test("an attach is tried first, and a refusal is explained", async (t) => {
  const withoutPrivilege = process.getuid() === 0 ? "setpriv --bounding-set=-sys_ptrace --inh-caps=-sys_ptrace" : "";
  const debuggerPath = wrapper(t, `exec ${withoutPrivilege} cuda-gdb "$@"`);
  const attach = async (mode) => {
    // An unprivileged debugger may not attach to a process with more privileges than its own.
    const child = startProgram(t, wrapper(t, `exec ${withoutPrivilege} ${lingering} ${mode}`), []);
    await once(child.stdout, "data");
    const session = await DebugSession.open(t);
    await session.request("configurationDone");
    return session.send("attach", { processId: child.pid, debuggerPath });
  };
  assert.equal((await attach("")).message, undefined);
  assert.match((await attach("private")).message, /not permitted[^]*ptrace_scope/);
});

test("records and stop reasons of a later debugger are tolerated", async (t) => {
  const edits = `-e 's/reason="end-stepping-range"/reason="novel",more={a=["b"]}/' -e '/^\\*stopped/i =novel,id="1"'`;
  const debuggerPath = wrapper(t, `cuda-gdb "$@" | sed -u ${edits} -e '/^\\*running/i +novel\\nplain words'`);
  const session = await DebugSession.launchAndStop(t, { ...atEntry, debuggerPath });
  assert.equal((await session.go("next")).line, lineOf("host.cpp", "main") + 1);
  assert.equal(await session.finish(), 0);
});

test("a resume that fails gives its cause, and leaves the program stopped and usable", async (t) => {
  // cuda-gdb runs on without a breakpoint that it cannot insert.
  const session = await DebugSession.launchAndStop(t, { ...atEntry, debuggerPath: "gdb" });
  await session.type("-exec break *8");
  const { message } = await session.send("continue", { threadId: 1 });
  await session.stopped();
  assert.match(`${message}${session.output("console")}`, /Cannot insert breakpoint/);
  assert.equal(await session.value("argc"), "1");
  await session.type("-exec delete");
  assert.equal(await session.finish(), 0);
});

test("a debugger that fails an assertion of its own says so, and leaves no core", async (t) => {
  const cwd = temporaryFolder(t);
  const session = await DebugSession.launchAndStop(t, { ...atEntry, cwd });
  await session.send("evaluate", { expression: "-exec maint internal-error staged" });
  await session.event("terminated");
  assert.match(session.output("important"), /ended unexpectedly[^]*staged/);
  assert.deepEqual(readdirSync(cwd), []);
});

test("frame 0 is a frame, and a failed watch gives the reason", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program: host, args: ["values"] }, { "host.cpp": ["inner"] });
  const { stackFrames } = await session.request("stackTrace", { threadId: 1, startFrame: 0, levels: 0 });
  assert.equal(await session.value("value", stackFrames[1]), "2");
  for (const frame of [stackFrames[0], { id: 0 }]) assert.equal(await session.value("value", frame), "20");
  const watch = { expression: "*(int*)8", frameId: stackFrames[0].id, context: "watch" };
  assert.equal(await session.refusal("evaluate", watch), "Cannot access memory at address 0x8");
});

test("after 1,000 steps the debugger holds no more objects than after one", async (t) => {
  const logFile = join(temporaryFolder(t), "trace.log");
  const session = await DebugSession.launchAndStop(t, { program: lingering, logFile }, { "lingering.cpp": ["loop"] });
  await session.type("nap = 0");
  await session.setBreakpoints("lingering.cpp", []);
  async function look(frame) {
    await session.children((await session.locals(frame)).count);
    await session.watch("large[0] = 1", frame);
  }
  async function holdings() {
    const sent = (command) => readFileSync(logFile, "utf8").split(command).length - 1;
    const lines = async (command) => (await session.type(`-exec ${command}`)).split("\n").length;
    const lists = [await lines("maint info breakpoints"), await lines("show convenience"), await lines("show values")];
    return [sent("-var-create") - sent("-var-delete"), ...lists];
  }
  await look(await session.go("next"));
  const afterOne = await holdings();
  for (let step = 2; step <= 1000; step++) {
    await session.request("next", { threadId: 1 });
    await session.stopped();
    // Nothing looks back at these, and every wait would search them.
    session.messages.length = 0;
    if (step % 10 === 0) await look(await session.top());
  }
  assert.equal(await session.value("count.turns"), "500");
  assert.deepEqual(await holdings(), afterOne);
});

test("100 MB of output neither stalls a pause nor piles up in the adapter, even for a slow client", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program: lingering, args: ["flood"], stopAtEntry: true });
  const { systemProcessId } = await session.event("process");
  const written = () => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${systemProcessId}/io`, "utf8"))[1]);
  let received = 0;
  session.on("message", ({ body }) => {
    if (body?.category !== "stdout") return;
    received += body.output.length;
    session.messages.pop();
  });
  await session.request("continue", { threadId: 1 });
  session.process.stdout.pause();
  const progress = [];
  const hasStalled = () => progress.unshift(written()) && progress[0] > 0 && progress[0] === progress[1];
  await until(hasStalled, 300);
  const pausing = session.go("pause");
  session.process.stdout.resume();
  await pausing;
  assert.ok(received < 20e6, `${received} bytes came before the stop.`);

  await session.request("continue", { threadId: 1 });
  await until(() => received > 50e6);
  await session.go("pause");
  assert.ok(received >= written(), "what was printed comes before the stop");
  await session.request("continue", { threadId: 1 });
  await until(() => received > 100e6);
  assert.equal(received, 100e6 + "lingering\n".length);
  assert.ok(parseInt(statusOf(session.process.pid, "VmHWM")) < 150_000);
});

test("a halt inside the driver that has no reason is no stop", async (t) => {
  const stray = '*stopped,frame={addr="0x10",func="cuLaunchKernel",from="/usr/lib/libcuda.so.1"},thread-id="1"';
  const script = `cuda-gdb "$@" | sed -u 's|^\\*stopped,reason="breakpoint-hit".*func="main".*|${stray}|'`;
  const debuggerPath = wrapper(t, script);
  const session = await DebugSession.launch(t, { ...atEntry, debuggerPath });
  await session.finish(false);
  assert.deepEqual(session.events("stopped"), []);
});

test("constant memory is read beside a namespace of that name", async (t) => {
  const initCommands = [`add-symbol-file ${compile("spaceNames.cpp", ["-shared", "-fPIC"])}`];
  const session = await DebugSession.openDump(t, "tiles", { initCommands });
  await assert.rejects(session.type("-exec print (@constant char*)0"), /syntax error/);
  assert.equal(await session.value("coeff"), "constant {1, 2, 3, 4}");
});
