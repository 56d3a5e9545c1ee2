// Real Python, hook and cuda-gdb, on the stand-in driver. A line of that driver stands for the kernel.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { launchParent } from "../support/childSessions";
import { DebugSession } from "../support/debugSession";
import { Leftovers } from "../support/leftovers";
import { assertRunsFree, compile, isAlive, until } from "../support/programs";
import { realPython } from "../support/python";
import { DRIVER, DRIVER_SOURCES, driverEnvironment } from "../support/standInDriver";

const env = { ...driverEnvironment(), IS_QUIET: "1", PYTHONDONTWRITEBYTECODE: "1" };
const program = realPython();
const job = (...ways) => ({ program, args: [join(DRIVER_SOURCES, "job.py"), ...ways], env });
const plainRun = ({ program, args, env }) =>
  execFileSync(program, args, { encoding: "utf8", env: { ...process.env, ...env } });

async function stopInChild(t, configuration, breakpoint = {}) {
  const child = await DebugSession.attach(t, configuration, { [DRIVER]: [{ tag: "kernel", ...breakpoint }] });
  await child.stopped();
  return child;
}

test("however a child starts, its first launch stops in a session of its own, and it notices nothing", async (t) => {
  const ways = ["spawn", "fork", "forkserver", "system", "posix_spawn"];
  const config = job("idle", ...ways);
  const { session, next } = await launchParent(t, config);
  for (const way of ways) {
    const configuration = await next();
    assert.equal(configuration.name, `Rank 5 (process ${configuration.processId})`, way);
    const child = await stopInChild(t, configuration);
    assert.deepEqual([await child.value("$launch"), await child.value("blocks")], ["1", "6"], way);
    assert.match(await child.type("cuda launch 1"), /work .*job\.py:\d+/);
    await child.outputAtEnd(DRIVER);
  }
  assert.equal(await session.finish(false), 0);
  assert.equal(session.output(), plainRun(config));
});

test("ranks stop apart, each at its own launch, and the parent blames no breakpoint", async (t) => {
  const { session, twoRanks } = await launchParent(t, job("ranks"), { "tiles.cu": ["odd"] });
  const configurations = await twoRanks();
  const children = await Promise.all(
    configurations.map((each, rank) => stopInChild(t, each, { condition: `$launch == ${rank + 2}` })),
  );
  for (const [rank, child] of children.entries()) {
    assert.deepEqual([await child.value("blocks"), await child.value("$launch")], [`${rank + 1}`, `${rank + 2}`]);
    assert.equal(await child.finish(), 0);
  }
  assert.equal(await session.finish(false), 0);
  assert.match(session.output(), /ended with \[0, 0\]/);
  assert.doesNotMatch(session.output("console"), /not hit|never loaded/);
});

test("a list picks ranks, and a session that cannot attach lets its child go", async (t) => {
  const { session, next } = await launchParent(t, { ...job("ranks"), childProcesses: [1] });
  const configuration = await next();
  assert.match(configuration.name, /^Rank 1 /);
  const child = await DebugSession.open(t);
  assert.match(await child.refusal("attach", { ...configuration, initCommands: ["nonsense"] }), /initCommands/);
  assert.equal(await session.finish(false), 0);
  assert.match(
    session.output("console"),
    /Rank 0 \(process \d+\) runs undebugged, since "childProcesses" does not list it/,
  );
});

test("a client that lacks sessions, or refuses one, is told how to attach; false turns it all off", async (t) => {
  const lacking = await DebugSession.launch(t, job("spawn"));
  const refusing = await DebugSession.launch(t, job("spawn"), {}, { client: { supportsStartDebuggingRequest: true } });
  const off = await DebugSession.launch(t, { ...job("spawn", "fork"), childProcesses: false });
  for (const session of [lacking, refusing, off]) assert.equal(await session.finish(false), 0);
  assert.match(lacking.output("console"), /Rank 5 \(process (\d+)\) launches kernels.*"processId": \1\./);
  assert.match(refusing.output("console"), /Rank 5 \(process (\d+)\) runs undebugged.*"processId": \1\./);
  assert.doesNotMatch(off.output("console"), /Rank/);
});

test("a child that is left runs on, another session can attach, and Stop ends every rank", async (t) => {
  const leftovers = new Leftovers(t);
  const { session, next } = await launchParent(t, job("linger"), {}, { env: leftovers.env });
  const [first, second] = [await next(), await next()];
  const child = await stopInChild(t, first);
  await child.request("disconnect");
  await session.printed(/worker/);
  await assertRunsFree(first.processId);
  const again = await DebugSession.attach(t, { ...first, stopOnAttach: true });
  await again.stopped();
  assert.match((await again.request("cuda/launches")).unavailable, /did not start the program/);
  await again.request("disconnect");
  await session.request("disconnect");
  await until(() => !isAlive(first.processId) && !isAlive(second.processId));
  await leftovers.assertNone();
});

test("no child is left waiting when the adapter is killed", async (t) => {
  const leftovers = new Leftovers(t);
  const { session, next } = await launchParent(t, job("ranks"), {}, { env: leftovers.env });
  const waiting = [await next(), await next()];
  assert.ok(waiting.every(({ processId }) => isAlive(processId)));
  session.process.kill("SIGKILL");
  await leftovers.assertNone();
});

test("a child that is built with AddressSanitizer runs, and so does each way of starting one", async (t) => {
  const config = {
    program: compile("starters.cpp"),
    args: [compile("starters.cpp", ["-fsanitize=address"])],
    env: { LD_PRELOAD: "" },
  };
  const session = await DebugSession.launch(t, config);
  assert.equal(await session.finish(false), 0);
  assert.equal(session.output().match(/ has the hook$/gm).length, 10);
  assert.equal(session.output().replaceAll("has the hook", "lacks it"), plainRun(config));
});
