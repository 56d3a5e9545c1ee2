import assert from "node:assert/strict";
import { test } from "node:test";
import { runCauses } from "../../src/session/explain/runCauses";

/** The ids of the causes for a breakpoint that is bound in a loaded module, in an ordinary run. */
function idsOf(history, run = {}, binding = {}) {
  const spec = { condition: "i == 3" };
  return runCauses(
    {
      binding: { hits: 0, breakpoint: { spec }, falseAddresses: new Set(), ...binding },
      causes: [],
      isInModule: true,
      ...history,
    },
    {
      blocked: false,
      doubted: false,
      attached: false,
      usedCuda: true,
      failuresHidden: false,
      kernelsThatRan: [],
      ...run,
    },
  ).map(({ id }) => id);
}

test("that no thread reached a line is said only when every thread was seen", () => {
  assert.deepEqual(idsOf({ wasOnGpu: true }), ["line-not-reached"]);
  assert.deepEqual(idsOf({ wasOnGpu: true }, { blocked: true }), []);
  assert.deepEqual(idsOf({ wasOnGpu: true }, {}, { mayHaveMissed: true }), ["line-not-seen"]);
});

test("that a kernel was never launched is said only when every launch was seen", () => {
  assert.deepEqual(idsOf({}), ["kernel-never-launched"]);
  assert.deepEqual(idsOf({}, { blocked: true }), []);
  assert.deepEqual(idsOf({}, { attached: true }), ["line-not-seen"]);
  assert.deepEqual(idsOf({ isInModule: false, hasStub: true }, { doubted: true }), ["line-not-seen"]);
});
