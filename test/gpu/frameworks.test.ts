// The programs are in test/fixtures/programs/jobs, each with its right answer on its first line.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { launchParent } from "../support/childSessions";
import { DebugSession } from "../support/debugSession";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";
import { realPython } from "../support/python";
import { checkNumba, checkTriton } from "../support/pythonChecks";

const program = realPython();
const job = (name) => join(PROGRAMS, "jobs", name);
const library = () => compile("jobs/lib.cu", ["-shared", "-Xcompiler", "-fPIC"]);
const placeOf = ({ source, line }) => [source?.path, line];
const tagged = (name, tag) => [job(name), lineOf(job(name), tag)];
const firstOwn = (frames) => frames.find(({ presentationHint }) => presentationHint === "normal");

async function stopIn(t, args, config = {}, breakpoints = {}) {
  const session = await DebugSession.launch(t, { program, args, ...config }, breakpoints);
  session.patienceMs = 120_000;
  await session.stopped();
  return session;
}

test("a C++ kernel's stack goes on into the host's at its launch", async (t) => {
  const breakpoints = { "drift.cu": [{ tag: "store", condition: "v != v" }] };
  const session = await DebugSession.launchAndStop(t, { program: compile("drift.cu") }, breakpoints);
  const [heading, caller] = await session.launchFrames();
  assert.deepEqual([heading.name, caller.name, caller.source.name], ["Launch 3001", "main", "drift.cu"]);
});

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

test("a Triton fault has its own line and its launch's", async (t) => {
  const session = await stopIn(t, [job("triton_fault.py")]);
  assert.deepEqual(placeOf(await session.top()), tagged("triton_fault.py", "bad"));
  assert.deepEqual(placeOf(firstOwn(await session.launchFrames())), tagged("triton_fault.py", "launch"));
});

test("a spawned worker stops in its first kernel", async (t) => {
  const { session, next } = await launchParent(t, { program, args: [job("spawn_child.py"), library(), "1"] });
  const child = await DebugSession.attach(t, await next(), {
    [job("lib.cu")]: [{ tag: "store", condition: "i == 70" }],
  });
  await child.stopped();
  assert.deepEqual([await child.value("threadIdx.x"), await child.value("$launch")], ["6", "1"]);
  await child.outputAtEnd(job("lib.cu"));
  assert.deepEqual([await session.finish(false), session.output()], [0, "worker got 0\n"]);
});

test("a spawned worker stops at its fault, with the Python line that launched it", async (t) => {
  const { next } = await launchParent(t, { program, args: [job("spawn_child.py"), library(), String(1 << 22)] });
  const child = await DebugSession.attach(t, await next());
  assert.equal((await child.stopped()).reason, "exception");
  assert.deepEqual(placeOf(await child.top()), tagged("lib.cu", "store"));
  assert.ok((await child.launchFrames()).some(({ name }) => name === "work"));
});

test("two ranks under torchrun, on one GPU, each stop at their fault", async (t) => {
  const args = ["--nproc-per-node=2", "--master-addr=127.0.0.1", job("rank.py"), library()];
  const { next } = await launchParent(t, { program: join(dirname(program), "torchrun"), args });
  const configurations = [await next(), await next()];
  assert.deepEqual(configurations.map(({ name }) => name.slice(0, 6)).sort(), ["Rank 0", "Rank 1"]);
  for (const configuration of configurations) {
    const child = await DebugSession.attach(t, configuration);
    assert.equal((await child.stopped()).reason, "exception");
    assert.deepEqual(placeOf(await child.top()), tagged("lib.cu", "store"));
  }
});

test("JAX stops at its fault", async (t) => {
  const session = await stopIn(t, [job("jax_fault.py")], { env: { XLA_PYTHON_CLIENT_PREALLOCATE: "false" } });
  assert.match(session.stop.text, /Address.* at far_read[^]*made at jax_fault\.py:10/);
});

for (const onAPIError of ["stop", undefined]) {
  test(`a healthy start of NCCL is no error, with onAPIError ${onAPIError}`, async (t) => {
    const config = { onAPIError, env: { NCCL_SOCKET_IFNAME: "lo" } };
    const session = await stopIn(t, [job("nccl_one.py"), library()], config, { [job("lib.cu")]: ["store"] });
    assert.equal(session.stop.reason, "breakpoint", session.stop.text);
    assert.doesNotMatch(session.output("console"), /^warning: Cuda.*error detected/im);
  });
}

test("Numba shows no false value", async (t) => {
  await checkNumba(await stopIn(t, [job("numba_shared.py")], {}, { [job("numba_shared.py")]: ["store"] }));
});

const withVariables = (t) => ({ env: { LLVM_EXTRACT_DI_LOCAL_VARIABLES: "1", TRITON_CACHE_DIR: temporaryFolder(t) } });

test("Triton's wide integers are whole, and its masks are not called false", async (t) => {
  const breakpoints = { [job("triton_types.py")]: [{ tag: "store", condition: "blockIdx.x == 2" }] };
  await checkTriton(await stopIn(t, [job("triton_types.py")], withVariables(t), breakpoints));
});

test("Triton shows the variables that can be trusted, and each of the others once", async (t) => {
  const breakpoints = {
    [job("triton_fault.py")]: [{ tag: "store", condition: "blockIdx.x == 2 && threadIdx.x == 5" }],
  };
  const session = await stopIn(t, [job("triton_fault.py"), "ok"], withVariables(t), breakpoints);
  const locals = await session.locals();
  assert.deepEqual(Object.keys(locals).sort(), ["at", "got", "pid", "where"]);
  assert.match(locals.pid.value, /^2$|^<optimized out>$/);
  assert.equal(locals.at.value, "261");
  assert.match(locals.got.value, /Triton lists several values/);
});
