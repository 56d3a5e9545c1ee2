import assert from "node:assert/strict";
import { test } from "node:test";
import { SCENARIOS } from "../support/tapes/scenarios";
import { playFromTape } from "../support/tapes/stages";

for (const [name, scenario] of Object.entries(SCENARIOS))
  test(`from an H100's tape: ${name}`, (t) => playFromTape(t, name, scenario));

test("a run with other breakpoints than the tape's does not get the tape's stops", async (t) => {
  const scenario = { ...SCENARIOS["divergent-warps"], breakpoints: { "lanes.cu": ["low"] } };
  await assert.rejects(playFromTape(t, "divergent-warps", scenario), /The tape has -exec-run[^]*test:record/);
});
