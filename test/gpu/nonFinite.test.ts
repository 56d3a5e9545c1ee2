import assert from "node:assert/strict";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { assertAt, BUILDS, built, usualOutput, whereIs } from "../support/probing";
import { compile, lineOf } from "../support/programs";
import { nextStop, withoutAddresses } from "../support/storeStops";

const SOURCE = "nonFinite.cu";
const BOTH = { nan: "", inf: "" };

function start(t, flags, ways, filters, more = {}, breakpoints = {}) {
  const config = built(SOURCE, flags, { args: ways.split(" "), ...more });
  return DebugSession.launch(t, config, breakpoints, { filters }).then((session) => ({ session, config }));
}

async function assertStop(session, tag, [block, thread], pattern) {
  assert.equal((await session.stopped()).reason, "exception");
  assert.match(withoutAddresses(session.stop.text), pattern);
  await assertAt(session, SOURCE, tag);
  assert.deepEqual((await whereIs(session)).slice(0, 2), [block, thread]);
}

const goOn = (session) => session.request("continue", { threadId: session.stop.threadId });

for (const [build, flags] of Object.entries(BUILDS)) {
  test(`${build}: drift's first NaN stops at its store, with no compile command given, and only once`, async (t) => {
    const config = { program: compile("drift.cu", flags) };
    const session = await DebugSession.launchAndStop(t, config, {}, { filters: { nan: "" } });
    await assertAt(session, "drift.cu", "store");
    assert.deepEqual(await whereIs(session), [3038, 49, 3001]);
    const destination = build === "-G" ? "field[777777]" : "ADDRESS (element 777777 of its allocation)";
    assert.equal(
      withoutAddresses((await session.request("exceptionInfo", { threadId: session.stop.threadId })).description),
      `Block (3038,0,0) thread (49,0,0) of launch 3001 (advance) stored a NaN (float) to ${destination}. The thread made it: it had loaded none.`,
    );
    if (build === "-G") assert.equal(await session.value("budget"), "-0.5");
    assert.equal(await session.outputAtEnd("drift.cu"), usualOutput(config));
  });

  for (const [way, name] of [
    ["double", "double"],
    ["half", "half"],
    ["bfloat16", "bfloat16"],
  ]) {
    test(`${build}: a NaN of type ${name} is found`, async (t) => {
      const { session } = await start(t, flags, way, { nan: "" });
      await assertStop(
        session,
        "roots",
        [4, 210],
        new RegExp(`a NaN \\(${name}\\) to (out\\[1234\\]|.*element 1234 ).* made it`),
      );
    });
  }

  test(`${build}: vectors, atomics, tiles, constants and loaded values stop, integers do not, and no result changes`, async (t) => {
    const { session, config } = await start(
      t,
      flags,
      "integers rounds pairs quads held passes overflows sums mask tiles rounds",
      BOTH,
    );
    for (const [tag, thread, pattern] of [
      ["pairs", [2, 105], /a NaN \(half\) to .*(element 1235 )/],
      ["quads", [1, 52], /a NaN \(float\) to .*element 1234 /],
      ["held", [4, 210], /a NaN \(bfloat16\)/],
      [
        "passes",
        [4, 210],
        new RegExp(`had loaded a NaN from (in\\[1234\\]|.*element 1234 .*) at ${SOURCE}:${lineOf(SOURCE, "given")}\\.`),
      ],
      ["overflows", [7, 208], /stored infinity \(half\).* made it/],
    ]) {
      await assertStop(session, tag, thread, pattern);
      await goOn(session);
    }
    for (const [tag, pattern] of [
      ["sums", /stored infinity \(float\)/],
      ["mask", /minus infinity \(float\)/],
      ["tiles", /a NaN \(float\) to the tile/],
    ]) {
      assert.match((await session.stopped()).text, pattern);
      await assertAt(session, SOURCE, tag);
      await goOn(session);
    }
    assert.equal(await session.finish(false), 0);
    assert.equal(session.output(), usualOutput(config));
  });
}

test("an ignored place stays ignored after a restart and in a new session, and a kernel can be left out", async (t) => {
  const { session } = await start(t, ["-O3"], "mask sums mask overflows", { inf: "!sums" });
  await session.stopped();
  const { ignored } = await session.request("cuda/ignoreStore", { here: true });
  assert.deepEqual(
    ignored.map(({ kernel, code }) => [kernel, code]),
    [["mask", "if (i % 2) out[i] = -INFINITY;"]],
  );
  await session.request("restart", {});
  await assertStop(session, "overflows", [7, 208], /infinity/);
  assert.match(session.output("console"), /mask stores minus infinity at nonFinite.cu:\d+, a place that is ignored/);
  const again = await start(t, ["-O3"], "mask overflows", { inf: "" }, { ignoredStores: ignored });
  await assertStop(again.session, "overflows", [7, 208], /infinity/);
});

test("a filter that is turned on at a stop in a -G copy checks the optimised kernels beside it", async (t) => {
  const { session, config } = await start(t, ["-O3"], "mask rounds passes", {}, {}, { [SOURCE]: ["mask"] });
  await session.stopped();
  await session.setBreakpoints(SOURCE, [{ tag: "mask", condition: "i < 0" }]);
  await session.setFilters({ nan: "" });
  assert.match(await nextStop(session), /\(passes\) stored a NaN/);
  assert.deepEqual(session.events("cuda/store")[0].rerun.thread, [210, 0, 0]);
  assert.equal(await session.outputAtEnd(SOURCE), usualOutput(config));
});

for (const flags of [[], ["-O3"]]) {
  test(`${flags[0] ?? "-G"}: healthy library kernels give no finding and the same output`, async (t) => {
    for (const way of ["reduce", "matrices"]) {
      const config = built("collectives.cu", flags, { args: [way] });
      const session = await DebugSession.launch(t, config, {}, { filters: BOTH });
      assert.equal(await session.finish(false), 0);
      assert.deepEqual(
        [session.output(), /not looked for/.test(session.output("console"))],
        [usualOutput(config), false],
      );
    }
  });
}
