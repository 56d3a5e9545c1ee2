import assert from "node:assert/strict";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { checkTensors, COLLECTIVES } from "../support/libraryChecks";
import { compile, lineOf } from "../support/programs";
import { assertValues, checkSpecimens } from "../support/specimenChecks";

test("specimens in a dump", async (t) => {
  await checkSpecimens(t, await DebugSession.openDump(t, "specimens"), true);
});

test("specimens on the host", async (t) => {
  const config = { program: compile("specimens.cpp") };
  const session = await DebugSession.launchAndStop(t, config, { "specimens.h": ["captured"] });
  const frames = await checkSpecimens(t, session, false);
  await assertValues(
    session,
    {
      ...{
        onHost: "thrust::host_vector of length 5 {12, 12, 12, 12, 12}",
        "onHost.size()": "5",
        "dp[0]": "7",
        "*(dp + 1)": "14",
      },
      ...{
        "dp,2": "{7, 14}",
        "dp.get()[2]": "21",
        "thrust::raw_pointer_cast(dp)[2]": "21",
        turn: "{real = 3, imag = -4}",
      },
    },
    frames[6],
  );

  await t.test("an assignment changes its own bits, and no others", async () => {
    for (const assignment of [
      "toBits->delta = -16",
      "holder.target += 2",
      "q = 500",
      "h2.y = 0.25",
      "row = {4, 5, 6}",
      'word = "ab"',
    ])
      await session.type(assignment, frames[5]);
    const expected = { bits: "{ready = 1, delta = -16, wide = 78187493530, on = true}", counter: "15", q: "448" };
    await assertValues(
      session,
      { ...expected, h2: "{x = 1, y = 0.25}", row: "{4, 5, 6}", word: '"ab\\000p"' },
      frames[5],
    );
  });
});

test("CuTe and CUTLASS in a dump", async (t) => checkTensors(t, await DebugSession.openDump(t, "tensors")));

for (const [mode, { check }] of Object.entries(COLLECTIVES)) {
  test(`collectives.cu's ${mode} in a dump`, async (t) => check(await DebugSession.openDump(t, mode)));
}

test("a release build's dump has its lines and coordinates, and says that it has no variables", async (t) => {
  const session = await DebugSession.openDump(t, "reduce-O3");
  assert.equal((await session.frames()).at(-1).line, lineOf("collectives.cu", "scanned"));
  assert.deepEqual(await session.locals(), {});
  await assertValues(session, { "min(blockDim.x, 500)": "128", sum: /No symbol "sum"/ });
});
