import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";

const program = compile("host.cpp");
const line = (tag) => lineOf("host.cpp", tag);
const loop = { program, args: ["loop"] };

/** The value of `i` at each stop, up to the end. */
async function stopsOf(t, breakpoint) {
  const session = await DebugSession.launchAndStop(t, loop, {
    "host.cpp": [{ tag: "loop", ...breakpoint }, "loop-end"],
  });
  const seen = [];
  for (let frame = await session.top(); frame.line === line("loop"); frame = await session.go("continue")) {
    seen.push(Number(await session.value("i")));
  }
  return seen;
}

test("conditions and hit counts", async (t) => {
  assert.deepEqual(await stopsOf(t, { condition: "i % 4 == 1" }), [1, 5, 9]);
  assert.deepEqual(await stopsOf(t, { hitCondition: "3" }), [2]);
  assert.deepEqual(await stopsOf(t, { hitCondition: ">8" }), [8, 9]);
  assert.deepEqual(await stopsOf(t, { condition: "i > 2", hitCondition: "%3" }), [5, 8]);
});

test("a logpoint prints without stopping, and its text stays text", async (t) => {
  const logMessage = 'i={i} total={total + 1} "%s" \\{x\\} {nothing}';
  const session = await DebugSession.launch(t, loop, { "host.cpp": [{ tag: "loop", condition: "i < 2", logMessage }] });
  assert.equal(await session.finish(false), 45);
  const missing = '<No symbol "nothing" in current context.>';
  assert.deepEqual(session.output("console").split("\n"), [
    `i=0 total=1 "%s" {x} ${missing}`,
    `i=1 total=1 "%s" {x} ${missing}`,
    "The program exited with code 45.",
    "",
  ]);
});

test("a step carries on through a logpoint in the function that it steps over", async (t) => {
  const breakpoints = {
    "host.cpp": [
      { tag: "loop", hitCondition: "1" },
      { tag: "add", logMessage: "adding {amount}" },
    ],
  };
  const session = await DebugSession.launchAndStop(t, loop, breakpoints);
  assert.equal((await session.go("next")).line, line("loop") - 1);
  assert.equal(session.stop.reason, "step");
  assert.equal((await session.go("next")).line, line("loop"));
  assert.equal((await session.go("stepOut")).name, "main");
  assert.equal(session.output("console").match(/adding/g).length, 10);
});

test("one bad line, condition or hit count fails only itself", async (t) => {
  const session = await DebugSession.open(t);
  await session.request("launch", loop);
  const [far, condition, count, comment] = await session.setBreakpoints("host.cpp", [
    { line: 9999 },
    { tag: "loop", condition: 'nothing == "1\n-gdb-exit"' },
    { tag: "add", hitCondition: "often" },
    "comment",
  ]);
  assert.equal(far.verified, false);
  assertIncludes(condition, { verified: false, reason: "failed" });
  assert.match(condition.message, /No symbol "nothing"/);
  assert.match(count.message, /hit count "often"/);
  assertIncludes(comment, { verified: true, line: line("loop-end") });
  await session.request("configurationDone");
  assert.deepEqual((await session.stopped()).hitBreakpointIds, [comment.id]);
});

test("a template instantiated twice is one breakpoint, and editing another file leaves it alone", async (t) => {
  const session = await DebugSession.launchAndStop(
    t,
    { program, args: ["values"] },
    { "twice.h": ["twice"], "host.cpp": ["main"] },
  );
  await session.setBreakpoints("host.cpp", []);
  await session.go("continue");
  const first = session.stop.hitBreakpointIds;
  assert.equal(await session.value("value"), "20");
  await session.go("continue");
  assert.deepEqual([await session.value("value"), session.stop.hitBreakpointIds], ["1.5", first]);
});

test("function breakpoints", async (t) => {
  const session = await DebugSession.launchAndStop(t, { ...loop, stopAtEntry: true });
  const wanted = [{ name: "add", condition: "amount == 7" }, { name: "noSuchFunction" }];
  const { breakpoints } = await session.request("setFunctionBreakpoints", { breakpoints: wanted });
  assert.deepEqual(
    breakpoints.map(({ verified }) => verified),
    [true, false],
  );
  await session.go("continue");
  assert.deepEqual([session.stop.reason, await session.value("total")], ["function breakpoint", "21"]);
});

test("a conditional breakpoint in a library that is not loaded yet", async (t) => {
  const args = ["library", compile("plugin.cpp", ["-shared", "-fPIC"])];
  const session = await DebugSession.launchAndStop(
    t,
    { program, args },
    { "plugin.cpp": [{ tag: "entry", condition: "round == 3" }] },
  );
  assert.equal(await session.value("round"), "3");
  assert.equal(session.events("breakpoint").at(-1).breakpoint.verified, true);
  await session.finish();
});

test("a kernel's breakpoint stays on its line and does not stop in the host code that it slides to", async (t) => {
  const session = await DebugSession.open(t);
  await session.request("launch", { program: compile("sliding.cpp") });
  const [breakpoint] = await session.setBreakpoints("sliding.cpp", ["in-kernel"]);
  assertIncludes(breakpoint, { verified: false, line: lineOf("sliding.cpp", "in-kernel"), reason: "pending" });
  assert.match(breakpoint.message, /waiting for the kernel to load/);
  await session.request("configurationDone");
  assert.equal(await session.finish(false), 3);
});

test("editing while running shows no stop, and a hit that races the hidden pause is reported", async (t) => {
  const session = await DebugSession.launch(t, { program, args: ["spin"] });
  await session.printed(/spinning/);
  for (let round = 0; round < 10; round++) await session.setBreakpoints("host.cpp", round % 2 ? [] : ["crash"]);
  assert.deepEqual(session.events("stopped"), []);
  await session.setBreakpoints("host.cpp", ["spin"]);
  await session.stopped();
  for (let round = 1; round <= 30; round++) {
    const before = Number(await session.value("turns"));
    await session.request("continue", { threadId: 1 });
    await session.setBreakpoints("twice.h", round % 2 ? ["twice"] : []);
    assert.equal((await session.stopped()).reason, "breakpoint");
    assert.equal(Number(await session.value("turns")), before + 1);
  }
});

test("a watchpoint stops when the variable changes", async (t) => {
  const session = await DebugSession.launchAndStop(t, loop, { "host.cpp": [{ tag: "loop", hitCondition: "1" }] });
  const { variablesReference } = await session.scope("Locals");
  const { dataId } = await session.request("dataBreakpointInfo", { variablesReference, name: "total" });
  const forged = { breakpoints: [{ dataId: dataId.replace("0x", "bump() + 0x") }] };
  assert.match(await session.refusal("setDataBreakpoints", forged), /from another debugger or run/);
  const { breakpoints } = await session.request("setDataBreakpoints", { breakpoints: [{ dataId, hitCondition: "2" }] });
  await session.go("continue");
  assertIncludes(session.stop, {
    reason: "data breakpoint",
    text: "Changed from 1 to 3",
    hitBreakpointIds: [breakpoints[0].id],
  });
  await session.request("setDataBreakpoints", { breakpoints: [] });
  assert.equal(await session.finish(), 45);
});

test("breakpoints made and deleted in the console reach the client", async (t) => {
  const session = await DebugSession.launchAndStop(t, { ...loop, stopAtEntry: true });
  const number = /Breakpoint (\d+)/.exec(await session.type("-exec break add"))[1];
  const { reason, breakpoint } = await session.event("breakpoint");
  assert.deepEqual([reason, breakpoint.line], ["new", line("add")]);
  await session.go("continue");
  assert.deepEqual(session.stop.hitBreakpointIds, [breakpoint.id]);
  await session.type(`\`delete ${number}`);
  assertIncludes(await session.event("breakpoint"), { reason: "removed" });
  await session.finish();
});

for (const name of ["my ramp.cu", "café.cu"]) {
  test(`a breakpoint matches the GPU code of ${name} in a folder with accents`, async (t) => {
    const folder = temporaryFolder(t, "größe ");
    const [source, cubin] = [join(folder, name), join(temporaryFolder(t), "ramp.cubin")];
    copyFileSync(join(PROGRAMS, "ramp.cu"), source);
    execFileSync("nvcc", ["-G", "-cubin", source, "-o", cubin]);
    // With no GPU to load it, the module's symbols are added by hand.
    const session = await DebugSession.open(t);
    await session.request("launch", { program, initCommands: [`add-symbol-file ${cubin} -o 0x10000000`] });
    const [breakpoint] = await session.setBreakpoints(source, ["store"]);
    assertIncludes(breakpoint, { verified: true, line: lineOf("ramp.cu", "store") });
  });
}
