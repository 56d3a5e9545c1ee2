import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { CaptureLayout, threadAt } from "../../src/protocol/captureLayout";
import { nextStoppingHit, parseHitCondition } from "../../src/session/breakpoints/hitCondition";
import { streamHeads } from "../../src/session/hook/records";
import { LOG } from "../../src/session/probes/gateCode";
import { LogRing, RING_BYTES } from "../../src/session/probes/logRing";
import { Schedule } from "../../src/session/probes/schedule";

const SEEDED = { seed: 13, numRuns: 60 };

test("a breakpoint is set during every launch that its condition allows", () => {
  const number = fc.integer({ min: 1, max: 60 });
  const comparison = fc.tuple(
    fc.constantFrom("$launch", "$kernelLaunch", "$launch % 7"),
    fc.constantFrom("==", "<", ">=", "!="),
    number,
  );
  const conditions = fc
    .tuple(comparison, fc.constantFrom("&&", "||"), comparison)
    .map((parts) => parts.flat().join(" "));
  const kernels = fc.array(fc.integer({ min: 0, max: 2 }), { minLength: 80, maxLength: 80 });
  const property = fc.property(conditions, kernels, (condition, order) => {
    const holds = new Function("$launch", "$kernelLaunch", `return ${condition}`);
    const [schedule, counts] = [new Schedule(), [0, 0, 0]];
    const breakpoint: any = { spec: { target: { kind: "line" }, condition } };
    schedule.follow([breakpoint]);
    for (const [index, kernel] of order.entries()) {
      const [launch, kernelLaunch] = [index + 1, ++counts[kernel]];
      const isHeld = schedule.windows.some(
        (w) =>
          launch >= w.first && launch <= w.last && kernelLaunch >= w.firstOfKernel && kernelLaunch <= w.lastOfKernel,
      );
      if (isHeld) schedule.update([{ launch, kernelLaunch, progress: "unfinished" } as any]);
      assert.ok(schedule.isDue(breakpoint) || !holds(launch, kernelLaunch), `launch ${launch}`);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 25 });
});

test("the next hit that stops is the first that the hit count allows", () => {
  const texts = fc.tuple(fc.constantFrom("", "==", ">", ">=", "<", "<=", "%"), fc.integer({ min: 1, max: 30 }));
  const property = fc.property(texts, fc.nat(40), (parts, hits) => {
    const allows = parseHitCondition(parts.join(""));
    const expected = Array.from({ length: 100 }, (_, index) => hits + 1 + index).find(allows) ?? Infinity;
    assert.equal(nextStoppingHit(parts.join(""), hits), expected);
  });
  fc.assert(property, SEEDED);
});

test("only a stream's first unfinished launch can be running", () => {
  const records = [
    [1, "finished"],
    [2, "failed"],
    [1, "unfinished"],
    [2, "unfinished"],
    [1, "unfinished"],
  ].map(([stream, progress], index) => ({ launch: index + 1, context: 1n, stream, progress }) as any);
  assert.deepEqual(
    streamHeads(records).map(({ launch }) => launch),
    [3, 4],
  );
});

test("a log's records wait until they are whole, and those that were overwritten are counted", () => {
  const bytes = Buffer.alloc(RING_BYTES);
  const ring = new LogRing({ read: (offset, size) => bytes.subarray(offset, offset + size) } as any, "x={x}");
  const write = (number, value, isWhole = true) => {
    const words = [BigInt(number), 3n, 1n << 32n, 2n, BigInt.asUintN(64, value)];
    const at = ((number - 1) % LOG.records) * 8 * LOG.words;
    words.forEach((word, index) => bytes.writeBigUInt64LE(word, at + 8 * index));
    if (isWhole)
      bytes.writeBigUInt64LE(
        words.reduce((a, b) => a ^ b),
        at + 8 * (LOG.words - 1),
      );
  };
  const line = (value) => `[block (3,0,0) thread (0,1,0)] x=${value}\n`;
  write(1, -5n);
  write(2, 6n, false);
  write(3, 7n);
  assert.deepEqual(ring.take(false), [line(-5)]);
  write(2, 6n);
  assert.deepEqual(ring.take(false), [line(6), line(7)]);
  write(4 + LOG.records, 8n);
  assert.deepEqual(ring.take(false), [
    `${LOG.records} more hits came too fast to be logged. Narrow the condition.\n`,
    line(8),
  ]);
  write(6 + LOG.records, 9n);
  assert.deepEqual([ring.take(false), ring.take(true)], [[], [line(9)]]);
});

test("a capture of two dimensions is drawn by global x and y", () => {
  const launch = { grid: [3, 2, 1], block: [4, 2, 1] } as const;
  const layout = new CaptureLayout(launch);
  assert.deepEqual(layout.shape, [4, 12]);
  assert.deepEqual(threadAt(layout.indexAt(3 * 12 + 9), launch), { block: [2, 1, 0], thread: [1, 1, 0] });
  assert.equal(new Set(Array.from({ length: 48 }, (_, position) => layout.indexAt(position))).size, 48);
});
