// Data breakpoints on device memory, with the real hook and cuda-gdb on the stand-in driver. Its launches run no code, so
// each change is found by comparing. The stores themselves are in the tapes, and in test/gpu/dataBreakpoints.test.ts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { assertAt } from "../support/probing";
import { buildLauncher, LAUNCHER, plainOutput, STAND_IN_DEBUGGER } from "../support/standInDriver";
import { nextStop, watchData } from "../support/storeStops";

const program = buildLauncher(["-G", "-arch=sm_90"]);

async function atAllocated(t, config = {}) {
  const launch = { program, args: ["memory"], debuggerPath: STAND_IN_DEBUGGER, ...config };
  const session = await DebugSession.launchAndStop(t, launch, { [LAUNCHER]: ["allocated"] });
  await session.setBreakpoints(LAUNCHER, []);
  return session;
}

test("each launch, copy and fill that changes a watched value stops, and freeing it ends the breakpoint", async (t) => {
  const session = await atAllocated(t);
  const [{ id, verified }] = await watchData(session, "cells[7]");
  assert.ok(verified);
  for (const [tag, text] of [
    ["store", /^cells\[7\]\.id changed from 0 to 1 in launch 3 \(tally\), which has just ended/],
    ["store", /from 1 to 2 in launch 4/],
    ["store", /from 2 to 3 in launch 5/],
    ["copy", /^cells\[7\]\.mass changed from 0 to 2\.5, cells\[7\]\.high from 0 to 9 by this call\.$/],
    ["fill", /^cells\[7\]\.id changed from 3 to 0, .* by this call\.$/],
    ["wait", /^cells\[7\]\.id changed from 0 to 2 before this call, and not in a launch or a copy/],
  ] as const) {
    assert.match(await nextStop(session), text);
    assert.deepEqual([session.stop.reason, session.stop.hitBreakpointIds], ["data breakpoint", [id]]);
    await assertAt(session, LAUNCHER, tag);
  }
  assert.equal(await session.finish(), 0);
  assert.equal(session.output().replaceAll("copy", "own"), plainOutput(program, ["memory"]));
  assert.match(session.output("important"), /memory of cells\[7\] was freed/);
  assert.equal(session.events("breakpoint").at(-1).breakpoint.verified, false);
});

test("a fill that is still queued when the breakpoint is set is not blamed on the next launch", async (t) => {
  const launch = { program, args: ["slow"], debuggerPath: STAND_IN_DEBUGGER };
  const session = await DebugSession.launchAndStop(t, launch, { [LAUNCHER]: ["queued"] });
  await session.setBreakpoints(LAUNCHER, []);
  await watchData(session, "cells[0]");
  assert.match(await nextStop(session), /from 1 to 5 in launch 2 /);
  assert.match(session.output("console"), /from 0 to 1 by a copy from before its breakpoint was set/);
  await session.request("restart", {});
  assert.match((await session.stopped()).text, /from 1 to 5 in launch 2 /);
});

test("conditions and hit counts choose among changes, and the user's own assignment is no stop", async (t) => {
  const session = await atAllocated(t);
  await watchData(
    session,
    { name: "cells[7].id", condition: "cells[7].id > limit && $old == limit" },
    { name: "cells,100", hitCondition: "2" },
  );
  assert.match(await nextStop(session), /^cells\[7\]\.id changed from 1 to 2 /);
  await session.type("cells[9].mass = 4", (await session.frames())[1]);
  assert.match(await nextStop(session), /^cells\[7\]\.id changed from 2 to 3 /);
  assert.match(session.output("console"), /cells\[9\]\.mass changed from 0 to 4 at or before the last stop/);
  await watchData(session, { name: "cells[7].id", condition: "missing > 1", level: 1 });
  assert.match(await nextStop(session), /from 3 to 0 by this call/);
  assert.match(session.output("console"), /condition "missing > 1" failed/);
});

test("one on a range or from the console finds its allocation again after a restart", async (t) => {
  const session = await atAllocated(t);
  const { memoryReference } = await session.watch("&cells[7].mass");
  await watchData(session, { name: memoryReference, asAddress: true, bytes: 4 });
  assert.equal(await session.type("cuda watch cells[7].id if $launch == 4"), "Watching cells[7].id if $launch == 4");
  await session.request("restart", {});
  assert.match((await session.stopped()).text, /^cells\[7\]\.id changed from 1 to 2 in launch 4/);
  assert.match(await session.type("cuda watch remove cells[7].id"), /watches nothing/);
  assert.match(await nextStop(session), /^The range ADDRESS \+ 4 changed from 0x0 to 0x40200000 by this call/);
});

test("an element of an array view is watched through its shape, pitch and type", async (t) => {
  const session = await atAllocated(t);
  const array = { expression: "cells", shape: [100, 2], pitch: 12, elementType: "float" };
  assert.deepEqual(await session.request("cuda/watch", { element: { array, at: [7, 1] } }), {
    watches: [{ expression: "cells[7][1]" }],
  });
  assert.match(await session.refusal("cuda/watch", { element: { array, at: [7, 2] } }), /100 × 2 has no element/);
  assert.equal(await nextStop(session), "cells[7][1] changed from 0 to 2.5 by this call.");
});

test("what cannot be watched is refused with its cause", async (t) => {
  const session = await atAllocated(t);
  const frameId = (await session.top()).id;
  const why = async (name, more = {}) =>
    (await session.request("dataBreakpointInfo", { name, frameId, ...more })).description;
  assert.match(await why("cells,2000000"), /limit is 16 MiB/);
  assert.match(await why("cells", { asAddress: true, bytes: 2 ** 30 }), /limit is 16 MiB/);
  const nine = await watchData(session, ...Array.from({ length: 9 }, (_, index) => `cells[${index}]`));
  assert.deepEqual(
    nine.map(({ verified }) => verified),
    [...Array(8).fill(true), false],
  );
  assert.match(nine[8].message, /At most 8/);
  assert.match((await watchData(session, { name: "cells[1]", accessType: "read" }))[0].message, /only a change/);
  const [{ verified, message }] = (await session.setFilters({ nan: "scale<float>(x)" })).breakpoints;
  assert.deepEqual([verified, /no kernel name/.test(message)], [false, true]);

  const bare = await atAllocated(t, { launchHook: false });
  const refused = await bare.request("dataBreakpointInfo", { name: "cells[7]", frameId: (await bare.top()).id });
  assert.deepEqual([refused.dataId, /needs the launch hook/.test(refused.description)], [null, true]);
  await bare.setFilters({ nan: "" });
  assert.match(bare.output("important"), /NaNs and infinities are not looked for/);
});
