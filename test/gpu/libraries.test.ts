import assert from "node:assert/strict";
import { test } from "node:test";
import { DebugSession, valuesOf } from "../support/debugSession";
import { checkDifferential } from "../support/differential";
import { checkTensors, COLLECTIVES, CUTE_PRINTS } from "../support/libraryChecks";
import { compileTensors } from "../support/libraryKernels";
import { compile, lineOf } from "../support/programs";
import { arrayOf, assertValues, checkSpecimens } from "../support/specimenChecks";

const specimens = { program: compile("specimens.cu") };
const collectives = compile("collectives.cu");

test("specimens in a kernel, and thrust's device memory from the host", async (t) => {
  const session = await DebugSession.launchAndStop(t, specimens, {
    "specimens.h": ["captured"],
    "specimens.cu": ["round"],
  });
  const frames = await checkSpecimens(t, session, true);

  await t.test("assignments reach bit-fields, generic pointers and a caller's registers", async () => {
    for (const assignment of [
      "toBits->delta = 7",
      "*toShared += 1",
      "memory.hp[2] = 0.5",
      "toShared = memory.shared + 4",
    ])
      await session.type(assignment, frames[5]);
    const expected = { bits: "{ready = 1, delta = 7, wide = 78187493530, on = true}", "*toShared": "28" };
    await assertValues(session, { ...expected, "memory.shared[3]": "22", "memory.hp,3": "{100, 101, 0.5}" }, frames[5]);
    const lane = await session.value("lane", frames[5]);
    for (const wanted of ["-9", lane]) {
      await session.type(`lane = ${wanted}`, frames[5]);
      assert.equal(await session.value("lane", frames[5]), wanted);
    }
  });

  await t.test("thrust's vectors and pointers are read without calling the program", async () => {
    await session.setBreakpoints("specimens.h", []);
    const frame = await session.go("continue");
    await assertValues(session, {
      ...{ onDevice: "thrust::device_vector of length 5 {10, 0, 12, 13, 14}", "onDevice[4] + onDevice.size()": "19" },
      ...{
        onHost: "thrust::host_vector of length 5 {10, 11, 12, 13, 14}",
        dp: /^0x\w+ \(device\)$/,
        "dp[1]": "12",
        "*dp": "0",
      },
      ...{
        "memory.bp[3]": "1.5",
        "memory.flags[5].delta": "-11",
        "deviceFlags.delta": "-7",
        "constantDerived[1].hidden": "22",
      },
    });
    assert.deepEqual(valuesOf(await session.children((await session.locals()).dp)), { "*dp": "0", "[raw]": "" });
    assert.deepEqual((await arrayOf(session, frame, "onDevice")).values, [10, 0, 12, 13, 14]);
    await session.setBreakpoints("specimens.cu", [{ tag: "round", condition: "dp[0] > 100" }]);
    await session.go("continue");
    assert.equal(await session.value("round"), "2");
    assert.equal(await session.outputAtEnd("specimens.cu"), "0\n60\n120\n");
  });
});

for (const [tag, condition, lane] of [
  ["specimens", "isnan(ratio)", 5],
  ["specimens", "memory.flags[lane].delta == -2 && colour == Colour::Green", 14],
  ["specimens", "lane > 8 && q + b > 7.4 && holder.target % 2 == 1", 21],
  ["captured", "byReference == 47 && this->a == 3", 7],
] as const) {
  test(`the condition ${condition} stops in its thread, and is never called wrong`, async (t) => {
    const session = await DebugSession.launchAndStop(t, specimens, { "specimens.h": [{ tag, condition }] });
    assert.deepEqual(
      [(await session.focus()).thread, (await session.top()).line],
      [[lane, 0, 0], lineOf("specimens.h", tag)],
    );
    assert.ok(session.events("breakpoint").every(({ breakpoint }) => breakpoint.reason !== "failed"));
    assert.equal(session.output("console"), "");
  });
}

test("a condition that is false in every thread stops in none", async (t) => {
  const breakpoints = [{ tag: "specimens", condition: "isnan(scale) || toBits->delta > 0" }];
  const session = await DebugSession.launch(t, specimens, { "specimens.h": breakpoints });
  assert.equal(await session.finish(false), 0);
});

for (const condition of ["blockIdx.x == 3125 && lane == 77", "(size_t)in[lane] == 77 && blockIdx.x == 3125"]) {
  test(`${condition} finds its thread in a later wave`, async (t) => {
    const config = { program: collectives, args: ["flow", "3200"] };
    const session = await DebugSession.launchAndStop(t, config, {
      "collectives.cu": [{ tag: "inlined-loop", condition }],
    });
    const { block, thread } = await session.focus();
    assert.deepEqual([block[0], thread[0]], [3125, 77]);
  });
}

test("a condition that is false at several halts stops at the one where it holds", async (t) => {
  const breakpoints = [{ tag: "round", condition: "round == 3 && abs(total) > 0" }];
  const config = { program: compile("mixed.cu"), args: ["loop"] };
  const session = await DebugSession.launchAndStop(t, config, { "mixed.cu": breakpoints });
  assert.equal(await session.value("round"), "3");
  assert.equal(await session.finish(), 0);
});

test("a condition and a logpoint see their line's variables where it begins with an inlined call", async (t) => {
  const config = { program: collectives, args: ["reduce", "1"] };
  const breakpoints = [
    { tag: "sum", condition: "mine == 70" },
    { tag: "scan", condition: "mine > 126", logMessage: "mine is {mine}" },
  ];
  const session = await DebugSession.launchAndStop(t, config, { "collectives.cu": breakpoints });
  assert.deepEqual([(await session.focus()).thread[0], await session.value("mine")], [70, "70"]);
  await session.setBreakpoints("collectives.cu", breakpoints.slice(1));
  assert.equal(await session.finish(), 0);
  assert.match(session.output("console"), /^(\[block \(0,0,0\) thread \(127,0,0\)\] mine is 127\n)+The program exited/);
});

test("CuTe and CUTLASS", async (t) => {
  const program = compileTensors();
  const session = await DebugSession.launchAndStop(t, { program }, { "tensors.cu": ["read"] });
  await checkTensors(t, session);
  const printed = Object.entries(CUTE_PRINTS).map(([name, text]) => `${name} = ${text}\n`);
  assert.equal(await session.outputAtEnd("tensors.cu"), printed.join(""));
});

for (const [mode, { tag, check }] of Object.entries(COLLECTIVES)) {
  test(`collectives.cu's ${mode}`, async (t) => {
    await check(
      await DebugSession.launchAndStop(t, { program: collectives, args: [mode, "1"] }, { "collectives.cu": [tag] }),
    );
  });
}

test("a functor's members, through a generic `this`, in a program that uses thrust", async (t) => {
  const breakpoint = { tag: "functor", condition: "x == 70 && offsets[5] == 5" };
  const session = await DebugSession.launchAndStop(
    t,
    { program: collectives, args: ["transform"] },
    { "collectives.cu": [breakpoint] },
  );
  await assertValues(session, { "this->a * x": "210", "offsets[2]": "2", "*this": /^\{a = 3, offsets = 0x\w+\}$/ });
});

test("generated expressions and structs have the values that the kernel computes", (t) => checkDifferential(t, true));
