import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { lanewise } from "../support/cli";
import { startOnGpu } from "../support/gpuProcesses";
import { compile, isAlive, temporaryFolder } from "../support/programs";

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
  const taken = await lanewise("dump", ...ranks.map(({ pid }) => `${pid}`));
  assert.deepEqual(
    [taken.status, taken.stdout.trim().split("\n").length],
    [0, 3],
    `${taken.stderr}${readdirSync(folder)}`,
  );
  assert.ok(isAlive(ranks[0].pid));
  const { groups, unreadable } = JSON.parse((await lanewise("triage", "--json", folder)).stdout);
  assert.deepEqual(
    [groups.map(({ kind, dumps }) => `${kind} ${dumps.length}`), unreadable],
    [["idle 1", "barrier 2"], []],
  );
});
