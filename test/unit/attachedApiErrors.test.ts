import assert from "node:assert/strict";
import { test } from "node:test";
import { ExceptionFilters } from "../../src/session/faults/filters";

async function attached(setting) {
  const gdb: any = {
    cli: async () => `api_failures is set to '${setting}'.\n`,
    trySet: async (text) => (setting = text.split(" ").at(-1)),
  };
  const [filters, target]: any = [new ExceptionFilters(), { live: true, knowsCuda: true }];
  const state = () => [setting, target.passesApiErrors];
  const choose = async (...names) => {
    filters.choose(new Map(names.map((name) => [name, ""])));
    await filters.apply(gdb, target, {});
    return state();
  };
  await choose();
  await filters.watchApiErrors(gdb, target);
  return { state, choose };
}

test("an attached process halts at every failed call, and the filter only says whether that is shown", async () => {
  const { state, choose } = await attached("ignore");
  assert.deepEqual(state(), ["stop", true]);
  assert.deepEqual(await choose("apiErrors"), ["stop", false]);
  assert.deepEqual(await choose(), ["stop", true]);
});

test("stops that the user's own command has asked for are shown", async () => {
  assert.deepEqual((await attached("stop")).state(), ["stop", false]);
});
