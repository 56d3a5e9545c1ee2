/** GPU sessions that the live suite records, and that CI plays back through the real adapter. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { assertIncludes, valuesOf } from "../debugSession";
import { FAULT_CHECKS } from "../faultChecks";
import { lineOf } from "../programs";
import { watchData } from "../storeStops";
import { assertDisarmingIsTold, assertStepLeavesTrap, assertTrapStopsOnce } from "../trapChecks";

/** Reads what an editor would, so that nothing that is read ahead is cut short on the tape. */
async function look(session) {
  await session.threads();
  const { id, name, line } = await session.top();
  const [locals] = (await session.request("scopes", { frameId: id })).scopes;
  return { name, line, reason: session.stop.reason, ...valuesOf(await session.children(locals)) };
}

async function go(session, command?) {
  await (command ? session.go(command) : session.stopped());
  return look(session);
}

const tiles = (tag) => lineOf("tiles.cu", tag);

const laterTrap = (tag, check) => ({
  source: "laterTrap.cu",
  args: [tag],
  breakpoints: { "laterTrap.cu": [tag] },
  async check(session) {
    await go(session);
    await check(session, tag);
  },
});

const fault = (mode) => ({
  source: "faults.cu",
  args: [mode],
  async check(session) {
    await go(session);
    await FAULT_CHECKS[mode](session);
    const code = await session.finish();
    assert.equal(/exited with code 0, but a kernel had faulted/.test(session.output("important")), code === 0);
  },
});

export const SCENARIOS = {
  conditions: {
    source: "tiles.cu",
    breakpoints: {
      "tiles.cu": [
        { tag: "branch", condition: "blockIdx.x == 1 && threadIdx.x == 3 && threadIdx.y < 2", logMessage: "at {gid}" },
        { tag: "odd", condition: "gid == 701" },
      ],
    },
    async check(session) {
      assertIncludes(await go(session), { reason: "breakpoint", line: tiles("odd"), gid: "701" });
      assertIncludes(await session.focus(), { block: [2, 0, 0], thread: [13, 11, 0] });
      const { statistics } = await session.request("cuda/array", { expression: "in", shape: [1024] });
      assert.deepEqual([statistics.min, statistics.max], ["0", "1023"]);
      assert.equal(await session.finish(), 0);
      assert.deepEqual(
        session
          .output("console")
          .match(/(?<=at )\d+/g)
          .sort(),
        ["259", "275"],
      );
    },
  },

  steps: {
    source: "tiles.cu",
    breakpoints: { "tiles.cu": [{ tag: "odd", condition: "blockIdx.x == 2 && threadIdx.x == 1 && threadIdx.y == 0" }] },
    async check(session) {
      assertIncludes(await go(session), { name: "tiles", gid: "513", v: "528" });
      await session.setBreakpoints("tiles.cu", []);
      assertIncludes(await go(session, "stepIn"), { reason: "step", name: "scale", v: "528" });
      assertIncludes(await go(session, "next"), { line: tiles("scaled"), v: "1056" });
      assertIncludes(await go(session, "stepOut"), { reason: "step", name: "tiles", gid: "513" });
      assertIncludes(await session.focus(), { block: [2, 0, 0], thread: [1, 0, 0] });
      assert.equal(await session.finish(), 0);
    },
  },

  "divergent-lanes": {
    source: "tiles.cu",
    breakpoints: { "tiles.cu": ["scaled"] },
    async check(session) {
      await go(session);
      const { kernel, block } = await session.focus("block 2 thread (1,0,0)");
      const { lanes } = await session.request("cuda/lanes", { kernel, block, index: 0 });
      assert.deepEqual([lanes[0].state, lanes[1].state, lanes[1].line], ["divergent", "active", tiles("scaled")]);
      const frameId = (await session.frames())[1].id;
      assert.equal((await session.request("cuda/across", { expression: "gid", frameId })).summary, "512..543");
    },
  },

  "divergent-warps": {
    source: "lanes.cu",
    args: ["split"],
    breakpoints: { "lanes.cu": ["low", "high"] },
    async check(session) {
      const lines = [(await go(session)).line, (await go(session, "continue")).line];
      assert.deepEqual(lines.sort(), [lineOf("lanes.cu", "low"), lineOf("lanes.cu", "high")]);
      assert.equal(await session.finish(), 0);
    },
  },

  "large-grid": {
    source: "tiles.cu",
    args: ["32"],
    breakpoints: { "tiles.cu": ["transpose"] },
    async check(session) {
      await go(session);
      await session.setBreakpoints("tiles.cu", []);
      const { line } = await go(session, "next");
      const { kernel, block } = await session.focus();
      const { warps } = await session.request("cuda/warps", { kernel, block });
      const behind = warps.filter((warp) => warp.line !== line);
      const others = (await session.threads()).flatMap(({ name }) =>
        /^(\d+) in this block at tiles.cu:(\d+)/.exec(name) ? [name.split(": ")[0]] : [],
      );
      const lines = [...new Set(behind.map((warp) => warp.line))];
      const labelOf = (each) =>
        `${32 * behind.filter((warp) => warp.line === each).length} in this block at tiles.cu:${each}`;
      assert.deepEqual([behind.length, others.sort()], [7, lines.map(labelOf).sort()]);
      assert.equal(await session.finish(), 0);
    },
  },

  "host-trap": {
    source: "waves.cu",
    args: ["300"],
    breakpoints: {
      "waves.cu": [{ tag: "load", condition: "blockIdx.x % 512 == 0 && threadIdx.x == 0", logMessage: "at {i}" }],
    },
    async check(session) {
      await session.stopped();
      await session.go("continue");
      // The last block of the first wave may not have got to the line yet.
      assert.match(session.output("console"), /at 0\n.*at 131072\n(.*at 262144\n)?.*can let later blocks pass/);
    },
  },

  "data-breakpoint": {
    source: "drift.cu",
    usesHook: true,
    breakpoints: { "drift.cu": ["loop"] },
    async check(session) {
      await go(session);
      await session.setBreakpoints("drift.cu", []);
      await watchData(session, { name: "limits[0]", condition: "limits[0] > $old && slot == 256" });
      assertIncludes(await go(session, "continue"), { reason: "data breakpoint", line: lineOf("drift.cu", "clobber") });
      assert.equal(
        session.stop.text,
        "limits[0] changed from 42 to 750 by block (0,0,0) thread (255,0,0) of launch 1502 (tally).",
      );
      const [heading] = await session.launchFrames();
      assertIncludes(heading, { name: "Launch 1502", presentationHint: "label" });
      assert.deepEqual(await session.request("scopes", { frameId: heading.id }), { scopes: [] });
      assert.match(await session.refusal("evaluate", { expression: "slot", frameId: heading.id }), /has moved on/);
      const top = await session.request("stackTrace", { threadId: session.stop.threadId, levels: 1 });
      const next = await session.request("stackTrace", { threadId: session.stop.threadId, startFrame: 1, levels: 1 });
      assert.deepEqual([top.stackFrames.length, top.totalFrames, next.stackFrames[0].name], [1, 2, "Launch 1502"]);
      assert.equal(await session.finish(), 0);
    },
  },

  "non-finite": {
    source: "nonFinite.cu",
    args: ["integers", "mask", "half", "passes", "mask"],
    usesHook: true,
    filters: { nan: "", inf: "" },
    async check(session) {
      assertIncludes(await go(session), { reason: "exception", line: lineOf("nonFinite.cu", "mask") });
      assert.match(await session.type("cuda ignore here"), /^inf in mask, nonFinite.cu: if \(i % 2\)/);
      assertIncludes(await go(session, "continue"), { line: lineOf("nonFinite.cu", "roots"), i: "1234" });
      assert.match(session.stop.text, /launch 3 \(roots\) stored a NaN \(half\) to out\[1234\].* made it/);
      await go(session, "continue");
      assert.match(session.stop.text, /\(passes\) stored a NaN \(float\).* had loaded a NaN from in\[1234\]/);
      assert.equal(await session.finish(), 0);
    },
  },

  bounds: fault("bounds"),
  assert: fault("assert"),

  "hidden-trap": {
    source: "traps.cu",
    args: ["trap"],
    breakpoints: { "traps.cu": [{ line: lineOf("traps.cu", "check") + 1 }] },
    async check(session) {
      await go(session);
      await assertTrapStopsOnce(session, "continue");
    },
  },

  "stepped-trap": {
    source: "traps.cu",
    args: ["trap"],
    breakpoints: { "traps.cu": [{ tag: "check", condition: "blockIdx.x == 1 && threadIdx.x == 37" }] },
    async check(session) {
      await go(session);
      await session.setBreakpoints("traps.cu", []);
      await go(session, "next");
      await assertTrapStopsOnce(session, "next");
    },
  },

  "trap-beside-step": laterTrap("long", assertStepLeavesTrap),
  "disarmed-trap": laterTrap("short", assertDisarmingIsTold),

  "api-error": {
    source: "faults.cu",
    args: ["launch"],
    config: { onAPIError: "stop" },
    async check(session) {
      assertIncludes(await go(session), { reason: "exception", line: lineOf("faults.cu", "bad-launch") });
      assert.match(session.stop.text, /^cudaLaunchKernel returned[^]*block dimensions of \(4096,1,1\)/);
    },
  },

  pause: {
    source: "mixed.cu",
    args: ["spin"],
    async check(session) {
      await session.printed(/launched/);
      await sleep(300);
      assertIncludes(await go(session, "pause"), { reason: "pause", name: "spin", tag: "1" });
      assertIncludes(await go(session, "next"), { reason: "step", name: "spin" });
      await session.request("continue", { threadId: 1 });
      await sleep(300);
      await session.setBreakpoints("mixed.cu", ["turn"]);
      assertIncludes(await go(session), { reason: "breakpoint", line: lineOf("mixed.cu", "turn") });
      await session.setBreakpoints("mixed.cu", []);
      await session.type("*flag = 1");
      assert.equal(await session.finish(), 0);
    },
  },

  attach: {
    source: "faults.cu",
    args: ["hang"],
    attaches: true,
    config: { stopOnAttach: true },
    async check(session) {
      await go(session);
      await FAULT_CHECKS.hang(session);
      await session.request("disconnect");
    },
  },
};
