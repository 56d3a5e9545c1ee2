import assert from "node:assert/strict";
import { test } from "node:test";
import { focusText, type GpuThread } from "../../src/protocol/coordinates";
import type { StopReport } from "../../src/session/client";
import { SeenBreakpoints } from "../../src/session/execution/seenBreakpoints";

const [own, other] = [0, 32].map((x): GpuThread => ({ device: 0, kernel: 0, block: [0, 0, 0], thread: [x, 0, 0] }));
const at = (address: bigint, line: number) => ({ level: 0, address, path: "/k.cu", line });
const [START, SAME_LINE, CALLEE] = [at(0x580n, 23), at(0xb60n, 23), at(0x2000n, 5)];

/** Breakpoint 1 has stopped, and `own` is stepping from there. */
function stepping(spec = {}) {
  const printed = [];
  const seen = new SeenBreakpoints(
    () => own,
    (text) => printed.push(text),
  );
  const bindings: any[] = [1, 2].map((id) => ({ breakpoint: { id, spec } }));
  seen.onStopped({ reason: "breakpoint", owner: own, breakpointIds: [1] });
  seen.onStep(START);
  const stopWith = (ownFrame, otherFrame): any => ({
    frames: new Map([
      [`${focusText(own)} frame 0`, ownFrame],
      [`${focusText(other)} frame 0`, otherFrame],
    ]),
  });
  const stopsIn = async (owner, ownFrame, otherFrame, breakpointIds = [1]) => {
    const report: StopReport = { reason: "breakpoint", owner, breakpointIds };
    return (await seen.admitReport(stopWith(ownFrame, otherFrame), report, bindings))?.owner;
  };
  return { seen, printed, stopsIn, swept: (threads) => seen.admit(stopWith(CALLEE, CALLEE), bindings[0], threads) };
}

test("a second location on the line that is being stepped over does not stop, whichever thread is named", async () => {
  const { stopsIn, printed } = stepping();
  assert.deepEqual(
    [await stopsIn(own, SAME_LINE, START), await stopsIn(other, SAME_LINE, SAME_LINE)],
    [undefined, undefined],
  );
  assert.deepEqual(printed, []);
});

test("the stepping thread stops when it comes back to the breakpoint, or to it on another line", async () => {
  const { stopsIn, swept } = stepping();
  assert.deepEqual([await stopsIn(own, START, CALLEE), await stopsIn(other, CALLEE, CALLEE)], [own, own]);
  assert.deepEqual(await swept([other, own]), [own, other]);
});

test("a warp that lags passes the breakpoint, and that is told once", async () => {
  const { stopsIn, swept, printed } = stepping();
  assert.deepEqual([await stopsIn(other, CALLEE, START), await swept([other])], [undefined, []]);
  assert.deepEqual(printed, [
    "During the step, other warps passed the breakpoint at k.cu:23, first block (0,0,0) thread (32,0,0).\n",
  ]);
});

test("a condition, a hit count, a logpoint, another breakpoint and any after a Continue are not passed", async () => {
  for (const spec of [{ condition: "v != v" }, { hitCondition: "%2" }, { logMessage: "here" }]) {
    assert.deepEqual(await stepping(spec).swept([other]), [other]);
  }
  const { seen, stopsIn } = stepping();
  assert.equal(await stopsIn(other, CALLEE, START, [1, 2]), other);
  seen.onContinued();
  assert.equal(await stopsIn(other, CALLEE, START), other);
});
