import assert from "node:assert/strict";
import { test } from "node:test";
import { launchParent } from "../support/childSessions";
import { DebugSession } from "../support/debugSession";
import { firstOwn, job, library, placeOf, program, ranksHere, stopIn, tagged, torchrun } from "../support/jobs";
import { compile, temporaryFolder } from "../support/programs";
import { checkNumba, checkTriton } from "../support/pythonChecks";

test("a C++ kernel's stack goes on into the host's at its launch", async (t) => {
  const breakpoints = { "drift.cu": [{ tag: "store", condition: "v != v" }] };
  const session = await DebugSession.launchAndStop(t, { program: compile("drift.cu") }, breakpoints);
  const [heading, caller] = await session.launchFrames();
  assert.deepEqual([heading.name, caller.name, caller.source.name], ["Launch 3001", "main", "drift.cu"]);
});

test("a CuPy fault has its launch's line", async (t) => {
  const session = await stopIn(t, [job("cupy_fault.py")], { env: { CUPY_CACHE_DIR: temporaryFolder(t) } });
  assert.deepEqual(placeOf(firstOwn(await session.launchFrames())), tagged("cupy_fault.py", "launch"));
});

test("a Triton fault has its own line and its launch's", async (t) => {
  const session = await stopIn(t, [job("triton_fault.py")]);
  assert.deepEqual(placeOf(await session.top()), tagged("triton_fault.py", "bad"));
  assert.deepEqual(placeOf(firstOwn(await session.launchFrames())), tagged("triton_fault.py", "launch"));
});

for (const framework of ["cupy", "triton"]) {
  test(`a trap in a kernel of ${framework} stops, and has its launch's line`, async (t) => {
    const session = await stopIn(t, [job("trapping.py"), framework], { env: { CUPY_CACHE_DIR: temporaryFolder(t) } });
    assert.equal(session.stop.description, "Trap");
    assert.deepEqual((await session.focus()).block, [2, 0, 0]);
    if (framework === "triton") assert.deepEqual(placeOf(await session.top()), tagged("trapping.py", "trap"));
    assert.deepEqual(placeOf(firstOwn(await session.launchFrames())), tagged("trapping.py", framework));
  });
}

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
  const args = [...(await ranksHere(2)), job("rank.py"), library(), String(1 << 30)];
  const { next } = await launchParent(t, { program: torchrun, args });
  const configurations = [await next(), await next()];
  assert.deepEqual(configurations.map(({ name }) => name.slice(0, 6)).sort(), ["Rank 0", "Rank 1"]);
  for (const configuration of configurations) {
    const child = await DebugSession.attach(t, configuration);
    assert.equal((await child.stopped()).reason, "exception");
    assert.deepEqual(placeOf(await child.top()), tagged("lib.cu", "store"));
  }
});

test("each rank under mpirun stops at the breakpoint in its own first kernel", async (t) => {
  const args = ["-n", "2", "-localhost", "127.0.0.1", program, job("rank.py"), library(), "1"];
  const { session, twoRanks } = await launchParent(t, { program: "mpiexec.hydra", args });
  const configurations = await twoRanks();
  for (const [rank, configuration] of configurations.entries()) {
    assert.match(configuration.name, RegExp(`^Rank ${rank} `));
    const breakpoints = { [job("lib.cu")]: [{ tag: "store", condition: `i == ${70 + rank}` }] };
    const child = await DebugSession.attach(t, configuration, breakpoints);
    await child.stopped();
    assert.equal(await child.value("threadIdx.x"), `${6 + rank}`);
    await child.outputAtEnd(job("lib.cu"));
  }
  assert.equal(await session.finish(false), 0);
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
  const session = await stopIn(t, [job("numba_shared.py")], {}, { [job("numba_shared.py")]: ["store"] });
  await checkNumba(session);
  assert.deepEqual(placeOf(firstOwn(await session.launchFrames())), [job("numba_shared.py"), 16]);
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
