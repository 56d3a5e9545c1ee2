import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { test } from "node:test";
import { placeOf as placeOfFinding } from "../../src/diagnose/sanitizer/report";
import { runSanitizer } from "../../src/diagnose/sanitizer/run";
import { decodeElements } from "../../src/protocol/elements";
import { launchParent } from "../support/childSessions";
import { DebugSession } from "../support/debugSession";
import { firstOwn, job, library, placeOf, program, ranksHere, stopIn, tagged, torchrun } from "../support/jobs";
import { plainRun } from "../support/plainRun";
import { temporaryFolder } from "../support/programs";

test("PyTorch's indexing assert has its text, and the Python line that launched it", async (t) => {
  const session = await stopIn(t, [job("torch_assert.py")]);
  assert.match(
    session.stop.text,
    /at \w+\.\w+:\d+[^]*Assertion failed: .*[<>][^]*made at torch_assert\.py:\d+ in lookup/,
  );
  assert.deepEqual(placeOf(firstOwn(await session.launchFrames())), tagged("torch_assert.py", "bad"));
  const code = await session.finish();
  assert.ok(code !== 0 || /a kernel had faulted/.test(session.output("important")));
});

const ORIGINS = {
  graph: "was the replay of a graph at",
  backward: "Python's last launch before it was at",
  custom: "was made at",
  compiled: "was made at",
};

for (const [way, said] of Object.entries(ORIGINS)) {
  test(`an assert leads to its Python line: ${way}`, async (t) => {
    const env = { TORCHINDUCTOR_CACHE_DIR: temporaryFolder(t), TORCHINDUCTOR_COMPILE_THREADS: "1" };
    const session = await stopIn(t, [job("torch_origins.py"), way], { env });
    const place = tagged("torch_origins.py", way);
    assert.match(session.stop.text, RegExp(`Assertion failed: [^]*${said} torch_origins\\.py:${place[1]}\\b`));
    assert.deepEqual(placeOf(firstOwn(await session.launchFrames())), place);
  });
}

test("of two PyTorch ranks, the one with the bad index stops, and names its Python line", async (t) => {
  const args = [...(await ranksHere(2)), job("torch_ranks.py")];
  const { session, twoRanks } = await launchParent(t, { program: torchrun, args, env: { GLOO_SOCKET_IFNAME: "lo" } });
  session.patienceMs = 120_000;
  const configurations = await twoRanks();
  const [sound, faulty] = await Promise.all(configurations.map((each) => DebugSession.attach(t, each)));
  assert.match((await faulty.stopped()).text, /Assertion failed: .*[<>][^]*made at torch_ranks\.py/);
  assert.deepEqual(placeOf(firstOwn(await faulty.launchFrames())), tagged("torch_ranks.py", "bad"));
  assert.equal(sound.stop, undefined);
});

test("tensors on the GPU open in the array view with PyTorch's own numbers", async (t) => {
  const env = { TORCH_EXTENSIONS_DIR: resolve(".cache/torch-extensions") };
  const script = job("tensor_views.py");
  const told = JSON.parse(execFileSync(program, [script], { env: { ...process.env, ...env }, encoding: "utf8" }));
  const session = await stopIn(t, [script], { env }, { [job("tensor_views.cpp")]: ["look"] });
  for (const [at, numbers] of told.entries()) {
    const { data, elementType } = await session.request("cuda/array", { expression: `all[${at}]` });
    const read = Array.from<any>(decodeElements(Buffer.from(data, "base64"), elementType)).map(Number);
    assert.deepEqual(read, numbers, `all[${at}]`);
  }
  assert.match(await session.value("all[2]"), /^float32 \[3, 3\], strides \[6, 2\], on cuda:0 \{\{7.5, 9.5, 11.5\}/);
  assert.match(await session.value(`all[${told.length}]`), /negated view/);
});

test("memcheck finds an overrun that stays inside one of PyTorch's blocks", async (t) => {
  const findingsWith = async (env) => {
    const run = plainRun(t, { program, args: [job("torch_overrun.py"), library()], env });
    return (await runSanitizer(run.plan(), "memcheck", [], run.controls)).report.findings;
  };
  const [[found], hidden] = await Promise.all([{}, { PYTORCH_NO_CUDA_MEMORY_CACHING: null }].map(findingsWith));
  const { path, line } = placeOfFinding(found);
  assert.deepEqual([[path, line], hidden], [tagged("lib.cu", "store"), []]);
});
