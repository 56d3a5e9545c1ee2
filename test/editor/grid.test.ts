import assert from "node:assert/strict";
import { test } from "node:test";
import { reportOf } from "../../src/extension/grid/findReport";
import { drawMask } from "../../src/extension/grid/masks";
import { Refresher } from "../../src/extension/refresher";
import { describeWarp } from "../../src/extension/wording";
import { admits, asPlace, parsePlace } from "../../src/input/place";
import { formatMask } from "../../src/protocol/hex";

test("a place takes numbers, ranges and wildcards", () => {
  const place = parsePlace("Block (2..3, *, 0) warp 1 divergent");
  assert.deepEqual(
    [admits(place, "block", 3, 9, 0), admits(place, "block", 4, 0, 0), admits(place, "block", 2, 0, 1)],
    [true, false, false],
  );
  assert.deepEqual(
    [admits(place, "warp", 1), admits(place, "warp", 0), admits(place, "lane", 7), place.isDivergent],
    [true, false, true, true],
  );
  for (const text of ["blok 1", "warp", "warp 1,2", "lane 1..", "block (1", "7"])
    assert.throws(() => parsePlace(text), /Cannot read/, text);
  for (const text of ["divergent", "block[3]", "lane == 3", "warp * 2", "line"])
    assert.equal(asPlace(text), undefined, text);
});

test("masks are drawn from lane 0, and the lanes that a partial warp lacks are not counted as exited", () => {
  const warp = { index: 1, warp: 9, activeMask: 0b0101, divergentMask: 0b10_0000_0010, thread: [32, 0, 0] as const };
  assert.equal(drawMask(warp, 10), "▮▯▮····· ·▯");
  assert.equal(describeWarp(warp, [42, 1, 1]), "no source · 2 active, 2 divergent, 6 exited");
  assert.equal(formatMask(1 << 31), "0x80000000");
});

test("a search that was cut short, or could not read some threads, says so", () => {
  assert.equal(
    reportOf({ matches: [], searched: 64, unreadable: 32, resident: 1024, ended: "cancelled" }),
    "True in none of the first 64 of 1,024 resident threads. The search was cancelled. It could not be evaluated in 32.",
  );
});

test("a reply that a newer read or a resume overtook may not be drawn", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const refresher = new Refresher();
  const started: (() => boolean)[] = [];
  const read = async (isNewest: () => boolean) => void started.push(isNewest);
  for (const burst of [3, 1]) {
    for (let event = 0; event < burst; event++) refresher.schedule(read);
    t.mock.timers.tick(1000);
  }
  assert.deepEqual(
    started.map((isNewest) => isNewest()),
    [false, true],
  );
  refresher.cancel();
  assert.equal(started[1]!(), false);
});
