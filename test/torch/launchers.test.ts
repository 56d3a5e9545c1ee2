// The real launchers, whose ranks use the stand-in driver.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { launchParent } from "../support/childSessions";
import { DebugSession } from "../support/debugSession";
import { Leftovers } from "../support/leftovers";
import { until } from "../support/programs";
import { realPython } from "../support/python";
import { DRIVER, DRIVER_SOURCES, driverEnvironment } from "../support/standInDriver";

const env = {
  ...driverEnvironment(),
  IS_QUIET: "1",
  PYTHONDONTWRITEBYTECODE: "1",
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
};
const worker = [join(DRIVER_SOURCES, "job.py"), "work"];
const ARGS = {
  torchrun: ["--nproc-per-node=2", "--master-addr=127.0.0.1", ...worker],
  "Open MPI": ["-n", "2", "--oversubscribe", realPython(), ...worker],
  MPICH: ["-n", "2", "-localhost", "127.0.0.1", realPython(), ...worker],
};

for (const [name, program] of Object.entries(JSON.parse(process.env.LANEWISE_TEST_LAUNCHERS))) {
  const start = async (t, more = [], options = {}) => {
    const { session, twoRanks } = await launchParent(t, { program, args: [...ARGS[name], ...more], env }, {}, options);
    session.patienceMs = 60_000;
    return { session, ranks: await twoRanks() };
  };

  test(`each rank of ${name} stops in its first launch, in a session of its own`, async (t) => {
    const { session, ranks } = await start(t);
    for (const [rank, configuration] of ranks.entries()) {
      assert.equal(configuration.name, `Rank ${rank} (process ${configuration.processId})`);
      const child = await DebugSession.attach(t, configuration, { [DRIVER]: ["kernel"] });
      await child.stopped();
      assert.equal(await child.value("$launch"), "1");
      await child.outputAtEnd(DRIVER);
    }
    assert.equal(await session.finish(false), 0);
    assert.equal(session.output().match(/has LD_PRELOAD None/g).length, 2);
  });

  test(`Stop ends the ranks of ${name}, stopped or running`, async (t) => {
    const leftovers = new Leftovers(t);
    const { session, ranks } = await start(t, ["linger"], { env: leftovers.env });
    await (await DebugSession.attach(t, ranks[0], { [DRIVER]: ["kernel"] })).stopped();
    await DebugSession.attach(t, ranks[1]);
    await session.printed(/worker/);
    await session.request("disconnect");
    await until(() => leftovers.processes.length === 0);
    assert.deepEqual(leftovers.processes, []);
  });
}
