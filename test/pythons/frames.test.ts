import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { checkPythonFrames, stopAfterLaunches } from "../support/pythonFrames";

const { known, freeThreaded } = JSON.parse(process.env.LANEWISE_TEST_PYTHONS);

for (const program of known)
  test(`the frames of ${basename(program)} are noted at each launch`, (t) => checkPythonFrames(t, program));

test("a free-threaded Python runs undisturbed, and is said to have none", async (t) => {
  const session = await stopAfterLaunches(t, freeThreaded);
  assert.match((await session.request("cuda/launchStack", { launch: 1 })).gap, /with the GIL/);
  assert.equal(await session.finish(), 0);
});
