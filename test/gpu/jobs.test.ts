import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { lanewise } from "../support/cli";
import { DebugSession } from "../support/debugSession";
import { startOnGpu } from "../support/gpuProcesses";
import { job, program, ranksHere, torchrun } from "../support/jobs";
import { compile, isAlive, startProgram, temporaryFolder } from "../support/programs";

test("a hung job's ranks are dumped, and the one without a kernel leads their triage", async (t) => {
  const folder = temporaryFolder(t);
  const byDefault = { CUDA_ENABLE_USER_TRIGGERED_COREDUMP: "1" };
  const named = {
    ...{ ...byDefault, CUDA_COREDUMP_GENERATION_FLAGS: "skip_abort" },
    ...{ CUDA_COREDUMP_PIPE: `${folder}/pipe.%h.%p`, CUDA_COREDUMP_FILE: `${folder}/%h.%p.nvcudmp` },
  };
  const start = (env, ...command) =>
    startOnGpu(t, "sh", ["-c", 'cd "$0"; ulimit -c 0; exec "$@"', folder, ...command], env);
  const [faults, waves] = [compile("faults.cu"), compile("waves.cu")];
  const ranks = await Promise.all([
    start(named, faults, "hang"),
    start(byDefault, faults, "hang"),
    start(named, waves, "600000000"),
  ]);
  const said = text(ranks[0].stdout);
  const taken = await lanewise("dump", ...ranks.map(({ pid }) => `${pid}`));
  assert.deepEqual(
    [taken.status, taken.stdout.trim().split("\n").length],
    [0, 3],
    `${taken.stderr}${readdirSync(folder)}`,
  );
  // Even with skip_abort the kernel is ended, as the command says.
  assert.match(await said, /unspecified launch failure/);
  const { groups, unreadable } = JSON.parse((await lanewise("triage", "--json", folder)).stdout);
  assert.deepEqual(
    [groups.map(({ kind, dumps }) => `${kind} ${dumps.length}`), unreadable],
    [["idle 1", "barrier 2"], []],
  );
});

const recipeFor = (folder) => ({
  ...{ CUDA_ENABLE_COREDUMP_ON_EXCEPTION: "1", CUDA_ENABLE_USER_TRIGGERED_COREDUMP: "1" },
  ...{ CUDA_COREDUMP_PIPE: `${folder}/corepipe.%h.%p`, CUDA_COREDUMP_FILE: `${folder}/%h.%p.nvcudmp` },
  CUDA_COREDUMP_GENERATION_FLAGS: /GENERATION_FLAGS=(.*)/.exec(readFileSync("docs/jobs.md", "utf8"))[1],
});

async function dumpOfCrash(t, ...[command, ...args]: string[]) {
  const folder = temporaryFolder(t);
  await once(startProgram(t, command, args, recipeFor(folder)), "exit");
  return join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".nvcudmp")),
  );
}

test("with the manual's recipe, PyTorch's assert leaves a dump that names it", async (t) => {
  const { stdout } = await lanewise("triage", await dumpOfCrash(t, program, job("torch_assert.py")));
  assert.match(stdout, /^Warp Assert[^]*index/i);
});

test("a dump by that recipe has true parameters and locals, and no value for what it lacks", async (t) => {
  const session = await DebugSession.launchAndStop(t, {
    coreFile: await dumpOfCrash(t, compile("faults.cu"), "bounds"),
  });
  const [, kernel] = await session.frames();
  const { idx, data, tile } = await session.locals(kernel);
  assert.equal(idx.value, "96");
  assert.match(`${data.value} ${tile.value}`, /0x7\w{11}\b.*\{192, 195,/);
  assert.equal(session.output("important"), "");
  assert.match(await session.refusal("evaluate", { expression: "data[0]", frameId: kernel.id }), /not in this dump/);
});

test("such a dump of a cooperative launch says that it lacks the grid's size", async (t) => {
  const coreFile = await dumpOfCrash(t, compile("cooperative.cu"), "trap");
  const session = await DebugSession.launchAndStop(t, { coreFile });
  assert.match(session.output("important"), /lacks the grid size of pass/);
});

test("the manual's recipe dumps PyTorch's ranks under torchrun, and the late one leads", async (t) => {
  const folder = temporaryFolder(t);
  const args = [...(await ranksHere(3)), job("torch_hang.py")];
  const launcher = startProgram(t, torchrun, args, recipeFor(folder));
  const pids = new Map();
  for await (const line of createInterface(launcher.stdout)) {
    for (const [, pid, rank] of line.matchAll(/ready (\d+) (\d)/g)) {
      pids.set(rank, pid);
      t.after(() => isAlive(+pid) && process.kill(+pid, "SIGKILL"));
    }
    if (pids.size === 3) break;
  }
  const taken = await lanewise("dump", ...pids.values());
  assert.equal(taken.status, 0, taken.stderr);
  const { groups, unreadable } = JSON.parse((await lanewise("triage", "--json", folder)).stdout);
  assert.deepEqual(
    [groups.map(({ kind, dumps }) => `${kind} ${dumps.length}`), unreadable],
    [["idle 1", "running 2"], []],
  );
  assert.match(groups[0].dumps[0], RegExp(`\\.${pids.get("1")}\\.nvcudmp$`));
});
