import assert from "node:assert/strict";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { assertAt, BUILDS, built, usualOutput, whereIs } from "../support/probing";
import { compile, lineOf } from "../support/programs";
import { nextStop, watchData } from "../support/storeStops";

async function ready(t, flags, ways, ...watched) {
  const config = built("stores.cu", flags, { args: ways.split(" ") });
  const session = await DebugSession.launchAndStop(t, config, { "stores.cu": ["ready"] });
  await session.setBreakpoints("stores.cu", []);
  await watchData(session, ...watched);
  const stopsAt = async (tag, expected) => {
    const text = await nextStop(session);
    if (typeof expected === "string") assert.equal(text, expected);
    else assert.match(text, expected);
    assert.equal(session.stop.reason, "data breakpoint");
    await assertAt(session, "stores.cu", tag);
  };
  const endsAsUsual = async () => assert.equal(await session.outputAtEnd("stores.cu"), usualOutput(config));
  return { session, stopsAt, endsAsUsual };
}

const by = (thread, launch, kernel) => `by block (0,0,0) thread (${thread},0,0) of launch ${launch} (${kernel}).`;

for (const [build, flags] of Object.entries(BUILDS)) {
  test(`${build}: the store that overwrites limits[0] is found, with no compile command given`, async (t) => {
    const config = { program: compile("drift.cu", flags) };
    const session = await DebugSession.launchAndStop(t, config, {
      "drift.cu": [{ line: lineOf("drift.cu", "loop") - (build === "-G" ? 0 : 1) }],
    });
    await session.setBreakpoints("drift.cu", []);
    // An optimised `main` has no `limits`, and no instruction that begins its loop.
    const [{ id }] = await watchData(session, build === "-G" ? "limits[0]" : { name: "bins[256]", condition: "$old" });
    assert.match(
      await nextStop(session),
      /\] changed from 42 to 750 by block \(0,0,0\) thread \(255,0,0\) of launch 1502/,
    );
    await assertAt(session, "drift.cu", "clobber");
    assert.deepEqual([await whereIs(session), session.stop.hitBreakpointIds], [[0, 255, 1502], [id]]);
    if (build === "-G") assert.equal(await session.value("slot"), "256");
    assert.equal(await session.outputAtEnd("drift.cu"), usualOutput(config));
  });
}

for (const [build, flags] of Object.entries({ "-G": [], "-O3": ["-lineinfo"] })) {
  test(`${build}: plain, vector, partial and atomic stores each stop in their thread, and an equal value does not`, async (t) => {
    const { session, stopsAt, endsAsUsual } = await ready(
      t,
      flags,
      "same plain vector same partial same atomic",
      "cells[70]",
    );
    await stopsAt("plain", `cells[70] changed from 70 to 4 ${by(70, 2, "plain")}`);
    await stopsAt("vector", `cells[70] changed from 4 to -68 ${by(17, 3, "vector")}`);
    await nextStop(session);
    await stopsAt("partial", `cells[70] changed from 70 to 326 ${by(9, 5, "partial")}`);
    await nextStop(session);
    const threads = [];
    for (const old of [70, 170, 270]) {
      await stopsAt("atomic", new RegExp(`from ${old} to ${old + 100} by`));
      threads.push((await whereIs(session))[1]);
    }
    assert.deepEqual(threads.sort(), [5, 6, 69]);
    await endsAsUsual();
  });

  test(`${build}: members, bit-fields and variables are named`, async (t) => {
    const { stopsAt, endsAsUsual } = await ready(
      t,
      flags,
      "bodies count setting",
      "all,4",
      ...(build === "-G" ? ["counter", "setting"] : []),
    );
    await stopsAt("weigh", `all[1].mass changed from 0 to 2.5 ${by(3, 1, "bodies")}`);
    await stopsAt("bits", `all[1].high changed from 0 to 9 ${by(40, 1, "bodies")}`);
    if (build === "-G") await stopsAt("count", `counter changed from 7 to 8 ${by(33, 2, "count")}`);
    if (build === "-G") await stopsAt("setting", "setting changed from 1 to 9 by this call.");
    await endsAsUsual();
  });
}

test("copies and fills stop on their call, and freeing ends the breakpoint", async (t) => {
  const { session, stopsAt, endsAsUsual } = await ready(
    t,
    [],
    "copy copy fill async rows patient free plain",
    "cells[70]",
  );
  await stopsAt("copy", "cells[70] changed from 70 to 9 by this call.");
  await stopsAt("fill", "cells[70] changed from 9 to 0 by this call.");
  await stopsAt("async", "cells[70] changed from 0 to 16843009 by this call.");
  await stopsAt("rows", "cells[70] changed from 16843009 to 1 by this call.");
  await endsAsUsual();
  assert.match(session.output("important"), /The memory of cells\[70\] was freed/);
  assert.doesNotMatch(session.output("console"), /API error|Driver error/i);
});

test("what cannot be checked at its store stops right after its launch, and library code is followed", async (t) => {
  const { session, stopsAt, endsAsUsual } = await ready(
    t,
    [],
    "indirect graph managed thrust",
    "cells[70]",
    "*managed",
  );
  await stopsAt(
    "indirect",
    /^cells\[70\] changed from 70 to -70 in launch 1 \(indirect\), which has just ended.*function pointers/,
  );
  await stopsAt("graph", /from -70 to 22 in launch 2 \(graph\), which has just ended.*in a graph/);
  await stopsAt("wait", /^\*managed changed from 7 to 8 before this call, and not in a launch or a copy/);
  assert.match(await nextStop(session), /from 22 to 5 by block .* of launch 3/);
  await endsAsUsual();
});

test("conditions see the values, the writer and the frame that they were set in", async (t) => {
  const watches = [
    { name: "cells,1024", condition: "$new == 4 && $old == 2 && blockIdx.x == 3 && i == 970" },
    { name: "cells[170]", condition: "cells[170] > 4 && argc == 5" },
    { name: "cells[270]", hitCondition: "4" },
  ];
  const { session, stopsAt, endsAsUsual } = await ready(t, [], "plain plain plain plain", ...watches);
  await stopsAt("plain", /^cells\[970\] changed from 2 to 4 /);
  await stopsAt("plain", /^cells\[170\] changed from 4 to 6 /);
  await watchData(session, watches[2]);
  await stopsAt("plain", /^cells\[270\] changed from 6 to 8 /);
  await endsAsUsual();
});

test("an address range stops, and a step goes on from the store and comes upon the next", async (t) => {
  const { session, stopsAt, endsAsUsual } = await ready(t, [], "plain plain");
  const { memoryReference } = await session.watch("cells + 70");
  await watchData(session, { name: memoryReference, asAddress: true, bytes: 2 });
  await stopsAt("plain", /\+ 2 changed from 0x46 to 0x2 by/);
  assert.equal((await session.go("next")).line, lineOf("stores.cu", "after"));
  assert.deepEqual(await whereIs(session), [0, 70, 1]);
  await session.setBreakpoints("stores.cu", [{ tag: "twice", condition: "i == 70 && value == 2" }]);
  await session.go("continue");
  await session.setBreakpoints("stores.cu", []);
  assert.equal((await session.go("next")).line, lineOf("stores.cu", "plain"));
  await session.go("stepIn");
  assert.match(session.stop.text, /from 0x2 to 0x4 by/);
  await endsAsUsual();
});

test("one that is set in a running kernel names that launch, and a restart stops at the store", async (t) => {
  const config = built("stores.cu", [], { args: ["same", "plain"] });
  const session = await DebugSession.launchAndStop(t, config, { "stores.cu": ["begin"] });
  await session.setBreakpoints("stores.cu", []);
  await watchData(session, "cells[70]");
  assert.match(
    await nextStop(session),
    /^cells\[70\] changed from 70 to 4 in launch 2 \(plain\).*Restart to stop at the store/,
  );
  await session.request("restart", {});
  assert.equal((await session.stopped()).text, `cells[70] changed from 70 to 4 ${by(70, 2, "plain")}`);
  assert.equal(await session.finish(), 0);
});

test("a fill that is still queued when the breakpoint is set is not blamed on the next launch", async (t) => {
  const config = built("stores.cu", [], { args: ["late", "plain"] });
  const session = await DebugSession.launchAndStop(t, config, { "stores.cu": ["late"] });
  await session.setBreakpoints("stores.cu", []);
  await watchData(session, "cells[70]");
  const atStore = `cells[70] changed from 16843009 to 4 ${by(70, 2, "plain")}`;
  assert.equal(await nextStop(session), atStore);
  assert.match(session.output("console"), /from 70 to 16843009 by a copy from before its breakpoint was set/);
  await session.request("restart", {});
  assert.equal((await session.stopped()).text, atStore);
});

test("a first change to managed memory may be the host's or an earlier copy's", async (t) => {
  const { stopsAt } = await ready(t, [], "managed", "*managed");
  await stopsAt("wait", /from 7 to 8 before this call: by host code, or by a copy from before/);
});

test("an element of an array view is watched as a half, from a kernel", async (t) => {
  const session = await DebugSession.launchAndStop(t, built("stores.cu", [], { args: ["plain", "fill"] }), {
    "stores.cu": ["after"],
  });
  await session.setBreakpoints("stores.cu", []);
  await session.request("cuda/watch", {
    element: { array: { expression: "cells", shape: [32, 64], elementType: "half" }, at: [0, 2] },
  });
  assert.match(await nextStop(session), /^cells\[0\]\[2\] changed from [\d.]+e-0?8 to 0 by this call/);
});

test("a hit count passes over hundreds of changes, and loses none", async (t) => {
  const session = await DebugSession.launchAndStop(t, built("drift.cu"), { "drift.cu": ["loop"] });
  await session.setBreakpoints("drift.cu", []);
  await watchData(session, { name: "bins[3]", hitCondition: "200" });
  session.patienceMs = 120_000;
  assert.match(await nextStop(session), /^bins\[3\] changed from 199 to 200 by /);
});

test("one that is set in a kernel catches a later launch, and $launch spares the others", async (t) => {
  const session = await DebugSession.launchAndStop(t, built("drift.cu"), { "drift.cu": ["clobber"] });
  await session.setBreakpoints("drift.cu", []);
  await watchData(session, "bins[256]", { name: "bins[3]", condition: "$launch == 3000" });
  assert.match(await nextStop(session), /^bins\[256\] changed from 42 to 750 by .* launch 1502/);
  assert.match(await nextStop(session), /^bins\[3\] changed from 1498 to 1499 by .* launch 3000/);
  assert.equal(await session.finish(), 0);
});
