import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { compile, isAlive, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";

const program = compile("ramp.cu");
const line = (tag) => lineOf("ramp.cu", tag);
const stopAt = (t, ...breakpoints) => DebugSession.launchAndStop(t, { program }, { "ramp.cu": breakpoints });

test("a kernel breakpoint waits on its own line, binds, and stops with true values", async (t) => {
  const session = await DebugSession.open(t);
  await session.request("launch", { program });
  const [breakpoint] = await session.setBreakpoints("ramp.cu", ["store"]);
  assertIncludes(breakpoint, { verified: false, line: line("store") });
  assert.match(breakpoint.message, /waiting for the kernel to load/);
  await session.request("configurationDone");
  assertIncludes(await session.stopped(), { reason: "breakpoint", hitBreakpointIds: [breakpoint.id] });
  assertIncludes(valuesOf(await session.locals()), { i: "0", count: "10" });
  await session.focus("thread 7");
  assert.equal(await session.value("i"), "7");
  assert.equal(await session.finish(), 0);
  assert.deepEqual(
    session.events("breakpoint").map((each) => [each.breakpoint.verified, each.breakpoint.line]),
    [[true, line("store")]],
  );
  assert.equal(session.output(), "last = 90\n");
  assert.equal(session.output("console"), "The program exited with code 0.\n");
});

test("host and device frames are readable at one stop, and the driver is de-emphasised", async (t) => {
  const session = await stopAt(t, "store");
  const [gpu, host, ...driver] = await session.threads();
  assert.deepEqual([gpu.name, host.name], ["ramp block (0,0,0) thread (0,0,0)", "ramp (thread 1)"]);
  assert.ok(driver.length > 0 && driver.every(({ name }) => name.startsWith("CUDA driver")), JSON.stringify(driver));
  const [kernel, frames] = [await session.top(), await session.frames(host.id)];
  const main = frames.find(({ presentationHint }) => presentationHint === "normal");
  assert.deepEqual([main.name, frames[0].presentationHint], ["main", "subtle"]);
  const [onDevice, values, i] = await Promise.all([
    session.value("onDevice", main),
    session.value("values", kernel),
    session.value("i", kernel),
  ]);
  assert.deepEqual([onDevice, i], [`${values} (device)`, "0"]);
});

test("stepping keeps the focused lane, and off the end of the kernel stops in main", async (t) => {
  const session = await stopAt(t, "store");
  await session.focus("thread 7");
  await session.value("count", (await session.frames(1)).at(-1));
  assert.equal((await session.go("next")).line, 9);
  assert.deepEqual([await session.value("threadIdx.x"), await session.value("values[7]")], ["7", "70"]);
  const back = await session.go("next");
  assert.deepEqual([back.name, session.stop.threadId, session.stop.reason], ["main", 1, "step"]);
  assert.equal(await session.finish(), 0);
});

test("stepping into a launch enters the kernel, and stepping out returns to main", async (t) => {
  const session = await stopAt(t, "alloc");
  await session.go("next");
  assert.equal((await session.go("stepIn")).name, "ramp");
  assert.equal(await session.value("threadIdx.x"), "0");
  assert.equal((await session.go("stepOut")).name, "main");
  assert.equal(await session.finish(), 0);
});

for (const condition of ["i == 6", "threadIdx.x == 6", "blockIdx.x == 0 && i * 2 == 12"]) {
  test(`the condition ${condition}, set before launch, stops in its thread`, async (t) => {
    const session = await stopAt(t, { tag: "store", condition });
    assert.deepEqual([(await session.focus()).thread, await session.value("i")], [[6, 0, 0], "6"]);
    assert.equal(await session.finish(), 0);
  });
}

test("a condition that the kernel cannot evaluate is reported on its breakpoint", async (t) => {
  const session = await stopAt(t, { tag: "store", condition: "nothing == 1" }, "report");
  assert.equal((await session.top()).line, line("report"));
  assert.match(session.events("breakpoint").at(-1).breakpoint.message, /"nothing == 1" cannot be evaluated/);
});

test("a logpoint prints once for every thread", async (t) => {
  const session = await DebugSession.launch(
    t,
    { program },
    { "ramp.cu": [{ tag: "store", condition: "i != 4", logMessage: "i is {i}" }] },
  );
  await session.finish(false);
  const expected = [0, 1, 2, 3, 5, 6, 7, 8, 9].map((i) => `[block (0,0,0) thread (${i},0,0)] i is ${i}`);
  assert.deepEqual(session.output("console").split("\n").slice(0, -2), expected);
});

test("a function breakpoint stops in the kernel, not in its host stub", async (t) => {
  const session = await DebugSession.open(t);
  await session.request("launch", { program });
  const { breakpoints } = await session.request("setFunctionBreakpoints", {
    breakpoints: [{ name: "ramp", condition: "threadIdx.x == 2" }],
  });
  assert.match(breakpoints[0].message, /waiting for the kernel/);
  await session.request("configurationDone");
  assert.equal((await session.stopped()).reason, "function breakpoint");
  assert.equal(await session.value("threadIdx.x"), "2");
});

test("a value set in a lane changes the result, and a register cannot be watched", async (t) => {
  const session = await stopAt(t, "store");
  await session.focus("thread 9");
  const { variablesReference } = await session.scope("Locals");
  const watch = await session.request("dataBreakpointInfo", { variablesReference, name: "i" });
  assert.deepEqual([watch.dataId, /only global memory/.test(watch.description)], [null, true]);
  assert.equal((await session.request("setVariable", { variablesReference, name: "i", value: "3" })).value, "3");
  assert.deepEqual(
    (await session.request("cuda/across", { expression: "i" })).values.slice(8).map(({ value }) => value),
    ["8", "3"],
  );
  await session.go("next");
  await session.request("setExpression", { expression: "values[9]", value: "123", frameId: (await session.top()).id });
  await session.finish();
  assert.equal(session.output(), "last = 123\n");
});

test("a host watchpoint lasts through the driver's start, a module load and steps in a kernel", async (t) => {
  const session = await stopAt(t, "alloc", "store");
  const frameId = (await session.top()).id;
  const watch = async (name) => ({ dataId: (await session.request("dataBreakpointInfo", { name, frameId })).dataId });
  const breakpoints = [await watch("onDevice"), { ...(await watch("onHost[9]")), hitCondition: "2" }];
  await session.request("setDataBreakpoints", { breakpoints });
  const stops = [];
  for (const command of ["continue", "continue", "next", "continue"])
    stops.push(await session.go(command).then(() => session.stop.reason));
  assert.deepEqual(stops, ["data breakpoint", "breakpoint", "step", "data breakpoint"], session.output("console"));
  assert.match(session.stop.text, /to 90$/);
});

test("a host stop right after the launch does not swallow the kernel's breakpoint", async (t) => {
  const afterLaunch = line("alloc") + 2;
  const session = await stopAt(t, { tag: "store", condition: "i == 4" }, { line: afterLaunch });
  const lines = [(await session.top()).line, (await session.go("continue")).line];
  assert.deepEqual(new Set(lines), new Set([afterLaunch, line("store")]));
  assert.equal(await session.finish(), 0);
  assert.doesNotMatch(session.output("console"), /not hit/);
});

test("stepping over a launch and on stops at the kernel's breakpoint, once", async (t) => {
  const session = await stopAt(t, "alloc", "store");
  for (let steps = 0; steps < 4 && session.stop.threadId === 1; steps++) await session.go("next");
  assert.deepEqual([(await session.top()).line, session.stop.reason], [line("store"), "breakpoint"]);
  assert.equal(await session.finish(), 0);
});

test("a kernel's source may have spaces and accents in its path", async (t) => {
  const source = join(temporaryFolder(t, "größe "), "my ramp.cu");
  copyFileSync(join(PROGRAMS, "ramp.cu"), source);
  const session = await DebugSession.launchAndStop(t, { program: compile(source) }, { [source]: ["store"] });
  const { locations } = await session.request("cuda/locations");
  assert.deepEqual([(await session.top()).source.path, locations[0].path], [source, source]);
});

test("restart and disconnect from inside a kernel", async (t) => {
  const session = await stopAt(t, "store");
  assert.equal((await session.go("restart")).line, line("store"));
  await session.request("disconnect");
  assert.deepEqual(
    session.events("process").map(({ systemProcessId }) => isAlive(systemProcessId)),
    [false, false],
  );
});
