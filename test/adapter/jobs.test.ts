// `lanewise dump` on a shell that plays the driver, and `lanewise triage` on the real dumps of several ranks.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { DumpGroups } from "../../src/diagnose/dumpGroups";
import { DumpTrigger } from "../../src/host/dumpTrigger";
import { lanewise } from "../support/cli";
import { dump, unpacked } from "../support/dumps";
import { startProgram, temporaryFolder } from "../support/programs";

test("a folder's ranks are grouped, those that differ lead, and an unreadable dump stops nothing", async (t) => {
  const folder = temporaryFolder(t);
  mkdirSync(join(folder, "node 2"));
  const ranks = {
    "r10.nvcudmp.xz": "hang",
    "r2.nvcudmp.xz": "hang",
    "node 2/r3.nvcudmp.xz": "bounds",
    "r1.nvcudmp.xz": "idle",
  };
  for (const [name, source] of Object.entries(ranks)) copyFileSync(dump(source), join(folder, name));
  writeFileSync(join(folder, "r4"), unpacked("hang"));
  writeFileSync(join(folder, "r5.nvcudmp"), unpacked("hang").subarray(0, 9000));
  writeFileSync(join(folder, "job.log"), "not a dump");
  const { status, stdout } = await lanewise("triage", "--json", folder, join(folder, "r4"));
  const { groups, unreadable } = JSON.parse(stdout);
  assert.deepEqual(
    [status, ...groups.map(({ kind, dumps }) => [kind, ...dumps.map((path) => basename(path))].join(" "))],
    [0, "fault r3.nvcudmp.xz", "idle r1.nvcudmp.xz", "barrier r2.nvcudmp.xz r4 r10.nvcudmp.xz"],
  );
  assert.match(groups[0].time, /^2026-/);
  assert.deepEqual([unreadable.length, unreadable[0].path], [1, join(folder, "r5.nvcudmp")]);
  assert.match(unreadable[0].error, /truncated/);
});

test("the text lists the groups, and explains the first", async (t) => {
  const { stdout } = await lanewise("triage", dump("hang"), dump("bounds"), "missing");
  assert.match(
    stdout,
    /^1 dump, from .*: Warp Illegal Address at faults\.cu:\d+ in .*\n {2}.*bounds\.nvcudmp\.xz\n\n1 dump/,
  );
  assert.match(stdout, /1 dump could not be read:\n.*missing.*\n\nIn .*bounds\.nvcudmp\.xz:\n\nWarp Illegal Address/);
  assert.match((await lanewise("triage", temporaryFolder(t))).stderr, /no GPU dump in/);
});

test("the crowd comes last, and before it the earliest fault and then the rarest state", () => {
  const order = (...ranks) => {
    const groups = new DumpGroups<any>();
    for (const [time, name] of ranks.entries()) {
      const fault = /^[A-Z]/.test(name) ? { name } : undefined;
      const report = name === "idle" ? undefined : { fault, barriers: [], locations: [{ kernelName: name }] };
      groups.add({ path: name, time, report });
    }
    return groups.inOrder().map(({ dumps }) => dumps[0]);
  };
  assert.deepEqual(order("sum", "sum", "sum", "idle", "A", "A", "B"), ["A", "B", "idle", "sum"]);
  assert.deepEqual(order("A", "A", "A", "gemm", "gemm", "idle"), ["idle", "gemm", "A"]);
  assert.deepEqual(order("sum", "B", "A"), ["B", "A", "sum"]);
});

/** It writes the dump in two parts, as the driver takes its time. */
async function startRank(t, folder, pipe, file, env = {}, then = "exec sleep 600") {
  const write = `xz -dc "$1" | { head -c 99 >${file}; sleep 0.5; cat >>${file}; }`;
  const script = `cd "$0"; mkfifo ${pipe}; exec 3<>${pipe}; echo; head -c 1 <&3 >/dev/null; ${then === "exit" ? "" : `${write};`} ${then}`;
  const variables = { CUDA_ENABLE_USER_TRIGGERED_COREDUMP: "1", ...env };
  const rank = startProgram(t, "sh", ["-c", script, folder, dump("hang")], variables);
  await once(rank.stdout, "data");
  return String(rank.pid);
}

test("each process is dumped under the names that it was given, and only a whole file is named", async (t) => {
  const folder = temporaryFolder(t);
  const named = { CUDA_COREDUMP_PIPE: "p+%p.%t", CUDA_COREDUMP_FILE: `${folder}/%h.%p.nvcudmp` };
  const env = { ...named, CUDA_COREDUMP_GENERATION_FLAGS: "skip_abort" };
  const [first, second] = await Promise.all([
    startRank(t, folder, "p+$$.17", `${hostname()}.$$.nvcudmp`, env),
    startRank(t, folder, "corepipe_h_$$", "core_17_h_$$.nvcudmp", {}, "true"),
  ]);
  const { status, stdout, stderr } = await lanewise("dump", `${first}, ${second}`);
  const paths = stdout.trim().split("\n");
  const names = [`${hostname()}.${first}.nvcudmp`, `core_17_h_${second}.nvcudmp`];
  assert.deepEqual([status, paths.sort()], [0, names.map((name) => join(folder, name)).sort()]);
  assert.ok(paths.every((path) => readFileSync(path).equals(unpacked("hang"))));
  assert.deepEqual(stderr.match(/\d+(?=\. The driver then ends it,)/g), [second]);
  assert.deepEqual(stderr.match(/\d+(?=\. The driver then ends its kernels)/g), [first]);
});

test("a dump that is never begun, or stops growing, is not waited for without end", async (t) => {
  const folder = temporaryFolder(t);
  const take = async (first, flags = "") => {
    const pid = await startRank(
      t,
      folder,
      "corepipe.$$",
      "/dev/null",
      { CUDA_COREDUMP_GENERATION_FLAGS: flags },
      `${first}; exec sleep 600`,
    );
    return new DumpTrigger(Number(pid)).take(t.signal, 3000);
  };
  const begin = 'xz -dc "$1" | head -c 99 >core.$$';
  await Promise.all([
    assert.rejects(take("true"), /has begun none/),
    assert.rejects(take(begin, "skip_global_memory,skip_constbank_memory"), /has not grown.*has room/),
    assert.rejects(take(begin, "skip_global_memory"), /has not grown.*Add skip_constbank_memory/),
  ]);
});

test("a process that cannot be dumped is explained, and the others are left alone", async (t) => {
  const ready = await startRank(t, temporaryFolder(t), "corepipe.$$", "core.$$", {}, "exit");
  const sleeper = (env?) => String(startProgram(t, "sleep", ["600"], env).pid);
  for (const [args, status, message] of [
    [[ready, sleeper()], 1, /Start the job with:\n {2}CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1/],
    [[sleeper({ CUDA_ENABLE_USER_TRIGGERED_COREDUMP: "1" })], 1, /name a worker and not its launcher/],
    [["99999999"], 1, /no process 99999999/],
    [["python"], 2, /Usage/],
    [[ready], 1, /ended without a whole dump/],
  ] as const) {
    const outcome = await lanewise("dump", ...args);
    assert.deepEqual([outcome.status, outcome.stdout], [status, ""]);
    assert.match(outcome.stderr, message);
  }
});
