// The launch hook on another machine, on a driver that stands in for the GPU's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";
import { assertNothingLeft, SHELL_PIPE, startSshd } from "../support/sshServer";
import { buildLauncher, LAUNCHER, plainOutput } from "../support/standInDriver";

const [debug, optimised] = ["-G", "-O3"].map((kind) => buildLauncher([kind, "-arch=sm_90"]));

test("over ssh, $launch stops there alone, the launches are listed, and nothing is left behind", async (t) => {
  const sshd = await startSshd(t);
  const [logFile, args] = [join(temporaryFolder(t), "trace"), ["2000", "preload"]];
  const env = { IS_QUIET: "1", LD_PRELOAD: join(dirname(debug), "interposer.so") };
  const config = { program: debug, args, env, logFile, pipeTransport: sshd.pipeTransport };
  const breakpoints = { [LAUNCHER]: [{ tag: "tally", condition: "$launch == 3001" }] };
  const session = await DebugSession.launch(t, config, breakpoints, sshd.options);
  await session.stopped();
  assert.deepEqual([await session.value("step"), await session.value("$kernelLaunch")], ["1500", "1501"]);
  const { launches, total } = await session.request("cuda/launches", { count: 2 });
  assert.equal(total, 3001);
  assert.deepEqual(
    launches.map(({ launch, kernel, callSite }) => [launch, kernel, callSite.path, callSite.line]),
    [
      [3000, "tally", LAUNCHER, lineOf(LAUNCHER, "tally")],
      [3001, "advance", LAUNCHER, lineOf(LAUNCHER, "advance")],
    ],
  );
  assert.equal(await session.finish(), 0);
  assert.equal(session.output(), plainOutput(debug, args, env));
  assert.ok(readFileSync(logFile, "utf8").match(/\*stopped/g).length < 20);
  await assertNothingLeft(sshd);
});

test("behind a pipe, a fork is an unseen halt", async (t) => {
  const [logFile, args] = [join(temporaryFolder(t), "trace"), ["1", "fork", "1"]];
  const session = await DebugSession.launch(t, { program: debug, args, logFile, pipeTransport: SHELL_PIPE });
  assert.equal(await session.finish(false), 0);
  assert.equal(session.output(), plainOutput(debug, args));
  assert.equal(readFileSync(logFile, "utf8").match(/\*stopped.*SIGTRAP/g).length, 1);
});

test("behind a pipe, kernels run as they were built, and whatever needs a copy says why", async (t) => {
  const config = { program: optimised, args: ["2"], pipeTransport: SHELL_PIPE };
  const session = await DebugSession.launchAndStop(t, config, { "drift.cu": ["store"], [LAUNCHER]: ["end"] });
  const cause = /runs on another machine, where Lanewise does not compile/;
  const [path, line] = [join(PROGRAMS, "drift.cu"), lineOf("drift.cu", "store")];
  assert.match(session.output("console"), cause);
  assert.match(await session.refusal("cuda/reloadKernel", { path }), cause);
  assert.match(await session.refusal("cuda/capture", { expression: "v", path, line }), cause);
  assert.equal(await session.outputAtEnd(LAUNCHER), plainOutput(optimised, ["2"]));
  assert.match(session.output("console"), /does not prove/);
});

test("under cuda-gdbserver, $launch stops with the cause", async (t) => {
  const config = { program: debug, args: ["2"], autostart: { mode: "local" } };
  const session = await DebugSession.launchAndStop(t, config, {
    [LAUNCHER]: [{ tag: "tally", condition: "$launch == 3" }],
  });
  assert.match(session.output("console"), /Launches are not counted, because Lanewise did not start the program/);
});

test("a static program is given no hook, here or behind a pipe", async (t) => {
  const program = compile("preloaded.cpp", ["-static"]);
  for (const where of [{}, { pipeTransport: SHELL_PIPE }]) {
    const session = await DebugSession.launchAndStop(t, { program, stopAtEntry: true, ...where });
    assert.match((await session.request("cuda/launches")).unavailable, /loader does not take it/);
    assert.equal(await session.finish(), 0);
    assert.equal(session.output(), "none\n");
  }
});
