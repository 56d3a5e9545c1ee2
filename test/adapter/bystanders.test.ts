/** The debugger names a process id for a dump, and for a program on another machine. Here it is somebody else's. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { Leftovers } from "../support/leftovers";
import { assertRunsFree, compile, startProgram, temporaryFolder, writeScript } from "../support/programs";
import { SHELL_PIPE } from "../support/sshServer";

const program = compile("lingering.cpp");
const PLACES = { here: {}, "behind a pipe": { pipeTransport: SHELL_PIPE } };
const ENDINGS = {
  Stop: (session) => session.request("disconnect"),
  "the adapter's death": (session) => session.process.kill("SIGKILL"),
};

/** A process that leads its group, as a job does, and a core of it. */
async function liveJobWithCore(t) {
  const job = startProgram(t, "setsid", [program]);
  await once(job.stdout, "data");
  const core = join(temporaryFolder(t), "job.core");
  execFileSync("gdb", ["-nx", "-batch", "-p", `${job.pid}`, "-ex", `gcore ${core}`], { stdio: "ignore" });
  return { pid: job.pid, core };
}

const CONFIGS = {
  "as a dump's host core": (hostCoreFile) => ({
    coreFile: resolve("test/fixtures/dumps/bounds.nvcudmp.xz"),
    hostCoreFile,
  }),
  "by a command of the user's": (core) => ({ initCommands: [`target core ${core}`] }),
};

for (const [how, configOf] of Object.entries(CONFIGS)) {
  test(`a job outlives the session that opened its core ${how}`, async (t) => {
    const { pid, core } = await liveJobWithCore(t);
    for (const place of Object.values(PLACES)) {
      for (const end of Object.values(ENDINGS)) {
        const leftovers = new Leftovers(t);
        const session = await DebugSession.open(t, { env: leftovers.env });
        await session.request("launch", { program, ...place, ...configOf(core) });
        await end(session);
        await leftovers.assertNone();
        await assertRunsFree(pid);
      }
    }
  });
}

/** What the far side has to tell arrives after the pause has been asked for. */
const SLOW_PIPE = { pipeProgram: "bash", pipeArgs: ["-c", 'sh -c "$0" 2> >(sleep 1; exec cat >&2)'] };

for (const [where, place] of Object.entries({ here: {}, "behind a slow pipe": { pipeTransport: SLOW_PIPE } })) {
  test(`Pause goes through a debugger that is no child of its wrapper, as in a container, ${where}`, async (t) => {
    const script = '{ setsid -f cuda-gdb "$@" <&3 | cat; } 3<&0';
    const debuggerPath = writeScript(join(temporaryFolder(t), "wrapper"), script);
    const session = await DebugSession.launch(t, { program, debuggerPath, ...place });
    await session.event("process");
    await session.go("pause");
    assert.equal(session.stop.reason, "pause");
    assert.match(await session.type("-exec info program"), /signal SIGINT/);
  });
}
