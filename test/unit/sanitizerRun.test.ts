import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";
import { placeOf } from "../../src/diagnose/sanitizer/report";
import { runSanitizer } from "../../src/diagnose/sanitizer/run";
import { captureDump } from "../../src/host/dumpCapture";
import { dumpStem } from "../../src/host/dumpName";
import { plainRun, watchTemporaryFiles } from "../support/plainRun";
import { isAlive } from "../support/programs";

const FIXTURES = resolve("test/fixtures/sanitizer");
const script = (text) => ({ program: "/bin/sh", args: ["-c", text] });
const LINGERS = script('setsid sleep 60 & echo "pids $$ $!"; sleep 60');

function replay(t, report, { env = {}, ...config }) {
  const REPLAY = report && join(FIXTURES, `${report}.xml`);
  const run = plainRun(t, { debuggerPath: join(FIXTURES, "cuda-gdb"), env: { REPLAY, ...env }, ...config });
  return { ...run, start: (options = []) => runSanitizer(run.plan(), "memcheck", options, run.controls) };
}

test("the program gets its arguments, folder and environment, and sources are mapped", async (t) => {
  const words = ["a b", "", "$HOME; echo 'x'", "two\nlines"];
  const { program, args } = script('printf "[%s]" "$@" "$PWD" "$A" "$B" "${HOME-gone}" "$TMPDIR"');
  const run = replay(t, "bounds", {
    ...{ program, args: [...args, "sh", ...words], envFile: ".env", sourceFileMap: { "/src": "kernels" } },
    env: { A: "env", HOME: null, TMPDIR: "/my tmp" },
  });
  writeFileSync(join(run.cwd, ".env"), "A=file\nB=file\n");
  const { report, caveats } = await run.start(["--print-limit=5"]);
  assert.equal(run.output(), `[${[...words, run.cwd, "env", "file", "gone", "/my tmp"].join("][")}]`);
  assert.match(run.printed(), /--tool memcheck --print-limit=5 --launch-timeout 0 --target/);
  assert.deepEqual([placeOf(report.findings[0]).path, caveats], [join(run.cwd, "kernels/faults.cu"), []]);
});

test("PyTorch's allocator is turned off, unless the configuration says otherwise", async (t) => {
  const seen = async (env) => {
    const run = replay(t, "clean", { ...script('printf "$PYTORCH_NO_CUDA_MEMORY_CACHING"'), env });
    return run.start().then(run.output);
  };
  assert.deepEqual([await seen({}), await seen({ PYTORCH_NO_CUDA_MEMORY_CACHING: null })], ["1", ""]);
});

test("a string of arguments is the shell's", async (t) => {
  const run = replay(t, "clean", { program: "echo", args: "$((6 * 7)) 'a  b' > out.txt" });
  assert.deepEqual((await run.start()).caveats, []);
  assert.equal(readFileSync(join(run.cwd, "out.txt"), "utf8"), "42 a  b\n");
});

test("a run that may have missed errors does not pass for clean", async (t) => {
  assert.match((await replay(t, "clean", script("exit 3")).start()).caveats.join(), /exited with code 3/);
  const limited = replay(t, "bounds", { program: "true", env: { REPLAY_LOG: join(FIXTURES, "limit.log") } });
  assert.deepEqual((await limited.start()).caveats, ["31 more errors were over its print limit."]);
  const unchecked = replay(t, null, { program: "true" });
  await assert.rejects(unchecked.start(), /nothing was checked. It said: Target application terminated before/);
  await assert.rejects(unchecked.start(["--save=x"]), /Lanewise sets --save itself/);
});

for (const [way, report] of [
  ["cancel", "bounds"],
  ["cancel", null],
  ["abandon", "bounds"],
]) {
  test(`${way} ${report ? "with" : "without"} findings leaves no process and no file`, async (t) => {
    const run = replay(t, report, LINGERS);
    const leftOver = watchTemporaryFiles(t);
    const finished = run.start().catch((error) => error);
    const [, shell, child] = await run.says(/pids (\d+) (\d+)/);
    run[way].abort();
    if (way === "abandon") assert.deepEqual(leftOver(), []);
    const result = await finished;
    if (way === "cancel" && report)
      assert.deepEqual([result.report.findings.length, result.caveats], [2, ["The run was cancelled."]]);
    if (!report) assert.equal(result.name, "AbortError");
    assert.deepEqual([isAlive(shell), isAlive(child), leftOver()], [false, false, []]);
  });
}

const FAULTS = script(
  '[ "$CUDA_ENABLE_COREDUMP_ON_EXCEPTION" = 1 ] && echo gpu > "$(echo "$CUDA_COREDUMP_FILE" | sed "s/%p/$$/")"; ' +
    "[ -e core ] && ulimit -c || echo host > core",
);

test("captures never replace a dump or a host core", async (t) => {
  const run = plainRun(t, FAULTS);
  const dumps = [];
  for (let round = 0; round < 2; round++) dumps.push(...(await captureDump(run.plan(), run.controls)).dumps);
  assert.match(basename(dumps[1]), /^sh-\d{8}-\d{6}(-2)?\.\d+\.nvcudmp$/);
  const expected = dumps.flatMap((dump) => [basename(dump), basename(dump).replace("nvcudmp", "core")]);
  assert.deepEqual(readdirSync(run.cwd).sort(), expected.sort());
  writeFileSync(join(run.cwd, "core"), "mine");
  await captureDump(run.plan(), run.controls);
  assert.deepEqual([readFileSync(join(run.cwd, "core"), "utf8"), run.output()], ["mine", "0\n"]);
  assert.equal(
    dumpStem("a.%p", ["a_p-20260102-030405.7.nvcudmp"], new Date(2026, 0, 2, 3, 4, 5)),
    "a_p-20260102-030405-2",
  );
});

test("a capture that the driver has compressed is found, with its host core", async (t) => {
  const run = plainRun(
    t,
    script('echo gpu > "$(echo "$CUDA_COREDUMP_FILE" | sed "s/%p/$$/").gz"; echo host > core.$$'),
  );
  const [dump] = (await captureDump(run.plan(), run.controls)).dumps;
  assert.deepEqual(readdirSync(run.cwd).sort(), [basename(dump).replace("nvcudmp.gz", "core"), basename(dump)]);
});

test("a cancelled capture waits for a child that left the group and is slow to die", async (t) => {
  // Freeing this much takes longer than its parent needs to die.
  const child = "import os, time; held = b'x' * (1 << 30); print('pid', os.getpid(), flush=True); time.sleep(60)";
  const run = plainRun(t, script(`setsid python3 -c "${child}" 2>/dev/null & sleep 60`));
  const finished = captureDump(run.plan(), run.controls);
  const [, pid] = await run.says(/pid (\d+)\s/);
  run.cancel.abort();
  await finished;
  assert.equal(isAlive(pid), false);
});

test("a cancelled capture ends the program's children too", async (t) => {
  const run = plainRun(t, LINGERS);
  const finished = captureDump(run.plan(), run.controls);
  const [, ...pids] = await run.says(/pids (\d+) (\d+)/);
  run.cancel.abort();
  assert.deepEqual(await finished, { dumps: [], ending: { code: null, signal: "SIGKILL" } });
  assert.deepEqual(pids.map(isAlive), [false, false]);
});
