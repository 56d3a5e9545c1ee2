// Bugs that lie deep in a run.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { assertAt, BUILDS, built, loggedBy, notesOf, usualOutput, whereIs } from "../support/probing";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";

const DRIFT = join(PROGRAMS, "drift.cu");
const atStore = (spec) => ({ "drift.cu": [{ tag: "store", ...spec }] });

for (const [build, flags] of Object.entries(BUILDS)) {
  test(`${build}: the first NaN is reached, with no compile command given, and the program ends as usual`, async (t) => {
    const config = { program: compile("drift.cu", flags) };
    const session = await DebugSession.launchAndStop(t, config, atStore({ condition: "v != v" }));
    await assertAt(session, "drift.cu", "store");
    assert.deepEqual(await whereIs(session), [3038, 49, 3001]);
    assertIncludes(valuesOf(await session.locals()), { i: "777777", step: "1500", v: "nan(0x7fffff)" });
    assert.deepEqual(
      Object.keys(await session.locals()).filter((name) => /lanewise/.test(name)),
      [],
    );
    assert.deepEqual([await session.value("$kernelLaunch"), await session.value("source[i]")], ["1501", "1499.5"]);
    assert.match(
      notesOf(session),
      build === "-G" ? /tested on the GPU\.$/m : /tested on the GPU\. A -G copy of advance/,
    );
    const { launches } = await session.request("cuda/launches");
    assertIncludes(
      launches.find(({ state }) => state === "running"),
      {
        ...{ launch: 3001, kernel: "advance", grid: [4096, 1, 1], block: [256, 1, 1], stream: "default" },
        callSite: { function: "main", path: DRIFT, line: lineOf("drift.cu", "loop") + 1 },
      },
    );
    assert.equal(launches.find(({ launch }) => launch === 3000).state, "finished");
    await session.go("continue");
    assert.deepEqual(await whereIs(session), [3038, 49, 3003]);
    assert.equal((await session.go(build === "-G" ? "next" : "stepIn")).line, lineOf("drift.cu", "store") + 1);
    assert.equal(await session.outputAtEnd("drift.cu"), usualOutput(config));
  });
}

test("a rerun to a thread of one launch passes the kernel's other breakpoints", async (t) => {
  const runTo = { path: DRIFT, line: lineOf("drift.cu", "store"), focus: "block 3038 thread 49", launch: 3001 };
  const session = await DebugSession.launchAndStop(t, built("drift.cu", [], { runTo }), { "drift.cu": ["clobber"] });
  assert.deepEqual(await whereIs(session), [3038, 49, 3001]);
  await session.go("continue");
  await assertAt(session, "drift.cu", "clobber");
  assert.equal((await whereIs(session))[2], 3002);
});

test("stopAtLaunch stops at that launch's start, and nowhere else", async (t) => {
  const session = await DebugSession.launchAndStop(t, built("drift.cu", [], { stopAtLaunch: 1502 }));
  assertIncludes(await session.focus(), { kernelName: "tally", launch: 1502 });
  assert.equal(await session.value("step"), "750");
  assert.equal(await session.finish(), 0);
});

test("$kernelLaunch picks a launch", async (t) => {
  const session = await DebugSession.launchAndStop(t, built("drift.cu"), {
    "drift.cu": [{ tag: "clobber", condition: "$kernelLaunch == 751 && slot == 256" }],
  });
  assert.deepEqual(await whereIs(session), [0, 255, 1502]);
  assert.equal(await session.finish(), 0);
});

test("hits are counted on the GPU, for a block's rounds and for one thread", async (t) => {
  const breakpoints = {
    "drift.cu": [
      { tag: "clobber", hitCondition: "751" },
      { tag: "store", condition: "i == 777777", hitCondition: "%900" },
    ],
  };
  const session = await DebugSession.launch(t, built("drift.cu"), breakpoints);
  for (const [step, launch] of [
    ["750", 1502],
    ["899", 1799],
    ["1799", 3599],
  ]) {
    await session.stopped();
    assert.deepEqual([await session.value("step"), (await whereIs(session))[2]], [step, launch]);
    await session.request("continue", { threadId: session.stop.threadId });
  }
  assert.equal(await session.finish(false), 0);
});

test("a logpoint logs from the GPU in each of 2,000 launches", async (t) => {
  const config = built("drift.cu", ["-O3"]);
  const session = await DebugSession.launch(
    t,
    config,
    atStore({ condition: "i == 777777", logMessage: "{step}: {source[i] - step} {v != v} {v - v}" }),
  );
  await session.finish(false);
  const expected = Array.from(
    { length: 2000 },
    (_, step) =>
      `[block (3038,0,0) thread (49,0,0)] ${step}: ${1499.5 - step} ${step >= 1500 ? "true nan(0x7fffff)" : "false 0"}`,
  );
  assert.deepEqual(loggedBy(session), expected);
  assert.equal(session.output(), usualOutput(config));
});

test("a condition that is edited holds for the launches that are queued already", async (t) => {
  const inTally = (condition) => [{ tag: "clobber", condition }];
  const session = await DebugSession.launchAndStop(t, built("drift.cu"), { "drift.cu": inTally("slot == 256") });
  await session.setBreakpoints("drift.cu", inTally("step == 753 && slot == 9"));
  await session.go("continue");
  assert.deepEqual(await whereIs(session), [0, 9, 1508]);
});

test("a capture has every thread of a launch, at the start and from a stop", async (t) => {
  const request = { expression: "v", path: DRIFT, line: lineOf("drift.cu", "store") };
  const config = built("drift.cu", ["-O3"], { capture: { ...request, launch: 3001 } });
  const session = await DebugSession.launchAndStop(t, config);
  const { data, states, ...summary } = await session.request("cuda/captured");
  assertIncludes(summary, { launch: 3001, kernel: "advance", reached: 1 << 20, unreadable: 0, elementType: "float" });
  assert.equal(summary.statistics.nans, 1);
  assert.ok(Number.isNaN(Buffer.from(data, "base64").readFloatLE(4 * 777777)));
  assert.ok(Buffer.from(states, "base64").every((state) => state === 1));
  assert.deepEqual(session.events("cuda/captured"), [summary]);
  assert.equal((await session.top()).name, "main");
  await session.request("cuda/capture", { ...request, expression: "i + (long)source[i * 1000L]" });
  await session.stopped();
  const second = await session.request("cuda/captured");
  assertIncludes(second, { launch: 3003, elementType: "int64", reached: (1 << 20) - second.unreadable });
  assert.ok(second.unreadable > 1_000_000);
  assert.equal(Buffer.from(second.data, "base64").readBigInt64LE(8 * 1000), 5096n);
  await session.request("cuda/capture", { ...request, expression: "missing" });
  assert.match((await session.stopped()).text, /missing cannot be captured.*undefined/);
  assert.equal(await session.finish(), 0);
  assert.equal(session.output(), usualOutput(config));
});

test("a reloaded kernel goes on with the program's data, and can be stopped in", async (t) => {
  const folder = temporaryFolder(t);
  const [source, program] = [join(folder, "drift.cu"), join(folder, "drift")];
  copyFileSync(DRIFT, source);
  const command = ["nvcc", "-g", "-G", "-arch=native", "drift.cu", "-o", "drift"];
  execFileSync("nvcc", command.slice(1), { cwd: folder });
  writeFileSync(
    join(folder, "compile_commands.json"),
    JSON.stringify([{ directory: folder, file: "drift.cu", arguments: command }]),
  );
  const session = await DebugSession.launchAndStop(
    t,
    { program },
    { [source]: [{ line: lineOf(source, "loop") + 1, condition: "$launch == 2000" }] },
  );
  writeFileSync(
    source,
    readFileSync(source, "utf8").replace("sqrtf(budget)", "(step == 1999 ? 7 - 0.5f * field[i] : 0)"),
  );
  assertIncludes(await session.request("cuda/reloadKernel", { path: source }), {
    kernels: ["advance"],
    fromLaunch: 2001,
  });
  await session.setBreakpoints(source, [{ tag: "store", condition: "i == 5 && step == 1000" }]);
  await session.go("continue");
  assert.ok(Math.abs(Number(await session.value("v")) - Math.sqrt(3097)) < 0.1);
  assert.equal(await session.outputAtEnd(source), "field[777777] = 7, limit = 750\n");
});

test("kernel breakpoints still stop after a fork", async (t) => {
  const session = await DebugSession.launch(
    t,
    { program: compile("fork_once.cu"), args: ["fork"] },
    { "fork_once.cu": ["store"] },
  );
  for (const round of ["0", "1", "2"]) {
    await session.stopped();
    assert.equal(await session.value("round"), round);
    await session.request("continue", { threadId: session.stop.threadId });
  }
  assert.equal(await session.finish(false), 0);
});

for (const architecture of ["-arch=native", "-arch=compute_75"]) {
  test(`a wild store at the end of an optimised kernel stops, with ${architecture}`, async (t) => {
    const session = await DebugSession.launchAndStop(t, {
      program: compile("last_store.cu", ["-O3", "-lineinfo", architecture]),
    });
    assert.match(session.stop.description, /Illegal Address/);
    assert.equal((await session.request("cuda/diagnosis")).fault.place.line, lineOf("last_store.cu", "bad"));
  });
}

test("with no copy, the exit after that store is said to prove nothing", async (t) => {
  const config = { program: compile("last_store.cu", ["-O3", "-lineinfo", "-arch=native"]), debugCopies: false };
  const session = await DebugSession.launch(t, config);
  await session.finish(false);
  assert.match(session.output("console"), /does not prove[^]*compute-sanitizer/);
});

test("launches keep their numbers in two streams, and copies outlive a reset of the device", async (t) => {
  const condition = "i == 77 && round % 6 == 3";
  const session = await DebugSession.launch(t, built("resets.cu", ["-O3"]), {
    "resets.cu": [{ tag: "add", condition }],
  });
  for (const launch of [4, 10]) {
    await session.stopped();
    assert.deepEqual([await whereIs(session), await session.value("round")], [[0, 77, launch], `${launch - 1}`]);
    await session.request("continue", { threadId: session.stop.threadId });
  }
  assert.equal(await session.finish(false), 0);
  assert.equal(session.output(), "0 7\n0 7\n");
});
