/** What the modes of traps.cu and laterTrap.cu must lead to, in their dumps and on a live GPU. */
import assert from "node:assert/strict";
import { basename } from "node:path";
import { assertIncludes } from "./debugSession";
import { lineOf, until } from "./programs";

const line = (tag) => lineOf("traps.cu", tag);

async function assertFault(session, expected, tag) {
  const { fault } = await session.request("cuda/diagnosis");
  assertIncludes(session.stop, { reason: "exception", description: expected.name });
  assertIncludes(fault, expected);
  assert.deepEqual([basename(fault.place.path), fault.place.line], ["traps.cu", line(tag)]);
  assert.equal((await session.top()).line, line(tag));
}

export const TRAP_CHECKS = {
  async trap(session) {
    await assertFault(session, { name: "Trap", kernelName: "checks", block: [1, 0, 0], thread: [37, 0, 0] }, "trap");
    assert.match(session.stop.text, /^Trap at traps\.cu:7 in checked\./);
    assertIncludes(await session.focus(), { block: [1, 0, 0], thread: [37, 0, 0] });
  },

  async sync(session) {
    await assertFault(session, { name: "Trap", kernelName: "syncs" }, "sync");
    assert.match(session.stop.text, /not launched with cudaLaunchCooperativeKernel/);
  },

  async deep(session) {
    await assertFault(session, { name: "Lane User Stack Overflow", kernelName: "deep", thread: [37, 0, 0] }, "descend");
  },
};

/** The program prints cudaSuccess, which no real run does. So there must be a stop, and a word at the end. */
export async function assertTrapStopsOnce(session, command) {
  while (session.stop.reason !== "exception") await session.go(command);
  await TRAP_CHECKS.trap(session);
  assert.match(session.stop.text, /If you continue, it runs on past the trap/);
  await session.setBreakpoints("traps.cu", []);
  assert.equal(await session.finish(), 0);
  assert.match(session.output("important"), /a kernel had faulted/);
}

async function assertLaterTrap(session, tag) {
  assert.equal(session.stop.description, "Trap");
  assert.equal((await session.top()).line, lineOf("laterTrap.cu", `${tag}-trap`));
}

/** From a stop at the line `tag` of laterTrap.cu. */
export async function assertStepLeavesTrap(session, tag) {
  await session.setBreakpoints("laterTrap.cu", []);
  await session.go("next");
  await session.go("continue");
  await assertLaterTrap(session, tag);
}

/** From a stop at its line "short". */
export async function assertDisarmingIsTold(session) {
  await session.setBreakpoints("laterTrap.cu", ["short-trap", "between"]);
  await session.go("continue");
  assert.equal(session.output("important"), "");
  await session.setBreakpoints("laterTrap.cu", []);
  await until(() => session.output("important"));
  assert.match(session.output("important"), /disarms the trap/);
  await session.setBreakpoints("laterTrap.cu", ["short-trap"]);
  while (session.stop.reason !== "exception") await session.go("continue");
  await assertLaterTrap(session, "short");
}
