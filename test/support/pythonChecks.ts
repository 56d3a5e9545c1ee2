/** What holds at the @store of jobs/numba_shared.py and jobs/triton_types.py, live and in their dumps. */
import assert from "node:assert/strict";
import { assertIncludes, valuesOf } from "./debugSession";
import { arrayOf, assertValues } from "./specimenChecks";

export async function checkNumba(session) {
  assert.doesNotMatch((await session.top()).name, /abi:/);
  await session.focus("thread 3");
  assertIncludes(valuesOf(await session.locals()), { scale: "2", i: "3" });
  await assertValues(session, { "tile[3]": "103", "tile.data[i]": "103", "out[i] * scale": "6", "table[1][2]": "-1" });
  assertIncludes(await arrayOf(session, await session.top(), "table"), {
    shape: [2, 3],
    values: [-6, -5, -4, -3, -2, -1],
  });
}

export async function checkTriton(session) {
  await session.focus("block 2");
  const { far, chosen } = valuesOf(await session.locals());
  assert.equal(far, "17179869184");
  assert.match(chosen, /^<not known: Triton records no type/);
}
