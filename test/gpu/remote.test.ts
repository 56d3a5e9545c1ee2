import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DebugSession } from "../support/debugSession";
import { FAULT_CHECKS } from "../support/faultChecks";
import { checkTilesAcross, checkTilesMemory } from "../support/gridChecks";
import { compile, temporaryFolder } from "../support/programs";
import { assertNothingLeft, serveOnLoopback, startSshd } from "../support/sshServer";
import { checkTilesFocus, checkTilesValues, HOME } from "../support/tilesChecks";

const PIPE = { pipeTransport: { pipeProgram: "env" } };
const ON_LOOPBACK = { sysroot: "/", target: { host: "127.0.0.1" } };

/** Each gives the attributes that run a program with these arguments, and the adapter's options. */
const WAYS = {
  "behind a pipe": () => [PIPE],
  async "behind ssh"(t) {
    const { pipeTransport, options } = await startSshd(t);
    return [{ pipeTransport }, options];
  },
  "under a server that autostart runs": () => [{ autostart: { mode: "local" } }],
  async "under a server that autostart runs over ssh, after an upload"(t) {
    const { autostart, options } = await startSshd(t);
    return [{ ...ON_LOOPBACK, autostart: { ...autostart, mode: "linux-remote-upload" } }, options];
  },
  async "under a running server"(t, command) {
    const { port } = await serveOnLoopback(t, "cuda-gdbserver", ["-", ...command]);
    return [{ ...ON_LOOPBACK, target: { ...ON_LOOPBACK.target, port } }];
  },
};

async function launchAndStop(t, way, source, args, breakpoints = {}) {
  const program = compile(source);
  const sessions = [];
  // Before the far side's folder is removed, which tells its shell what to end.
  t.after(() => sessions[0]?.close());
  const [config, options] = await way(t, [program, ...args]);
  sessions.push(await DebugSession.launchAndStop(t, { program, args, ...config }, breakpoints, options));
  return sessions[0];
}

for (const [name, way] of Object.entries(WAYS)) {
  test(`${name}, tiles holds what its dump holds, and steps`, async (t) => {
    const session = await launchAndStop(t, way, "tiles.cu", ["4"], { "tiles.cu": ["scaled"] });
    for (const check of [checkTilesValues, checkTilesFocus, checkTilesAcross, checkTilesMemory])
      await check(t, session);
    await session.setBreakpoints("tiles.cu", []);
    await session.focus(HOME);
    const { line } = await session.top();
    assert.notEqual((await session.go("next")).line, line);
    assert.equal(await session.finish(), 0);
  });

  test(`${name}, a hung kernel is paused and explained`, async (t) => {
    const session = await launchAndStop(t, way, "faults.cu", ["hang"], { "faults.cu": ["spin"] });
    await session.setBreakpoints("faults.cu", []);
    await session.request("continue", { threadId: session.stop.threadId });
    await sleep(500);
    await session.go("pause");
    await FAULT_CHECKS.hang(session);
  });

  test(`${name}, an illegal address leads to its line`, async (t) => {
    await FAULT_CHECKS.bounds(await launchAndStop(t, way, "faults.cu", ["bounds"]));
  });
}

test("a dump saved behind a pipe opens here", async (t) => {
  const session = await launchAndStop(t, WAYS["behind a pipe"], "tiles.cu", ["4"], { "tiles.cu": ["scaled"] });
  const coreFile = join(temporaryFolder(t), "saved.nvcudmp");
  await session.request("cuda/saveDump", { path: coreFile });
  const dump = await DebugSession.launchAndStop(t, { coreFile });
  await dump.focus(HOME);
  assert.equal(await dump.value("v"), "1056");
});

test("a session behind ssh that ends in a kernel leaves nothing there", async (t) => {
  const sshd = await startSshd(t);
  const way = () => [{ pipeTransport: sshd.pipeTransport }, sshd.options];
  const session = await launchAndStop(t, way, "tiles.cu", ["4"], { "tiles.cu": ["scaled"] });
  await session.request("disconnect");
  await assertNothingLeft(sshd);
});
