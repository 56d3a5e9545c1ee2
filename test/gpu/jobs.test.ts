import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { lanewise } from "../support/cli";
import { startOnGpu } from "../support/gpuProcesses";
import { job, ranksHere, torchrun } from "../support/jobs";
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

test("the manual's recipe dumps PyTorch's ranks under torchrun, and the late one leads", async (t) => {
  const folder = temporaryFolder(t);
  const launcher = startProgram(t, torchrun, [...(await ranksHere(3)), job("torch_hang.py")], {
    ...{ CUDA_ENABLE_COREDUMP_ON_EXCEPTION: "1", CUDA_ENABLE_USER_TRIGGERED_COREDUMP: "1" },
    ...{ CUDA_COREDUMP_PIPE: `${folder}/corepipe.%h.%p`, CUDA_COREDUMP_FILE: `${folder}/%h.%p.nvcudmp` },
    CUDA_COREDUMP_GENERATION_FLAGS: "skip_abort,skip_global_memory,skip_nonrelocated_elf_images",
  });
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
