import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listProcesses } from "../../src/host/processes";
import { DebugSession } from "../support/debugSession";
import { FAULT_CHECKS } from "../support/faultChecks";
import { startOnGpu } from "../support/gpuProcesses";
import { library } from "../support/jobs";
import { compile, startProgram, statusOf, temporaryFolder } from "../support/programs";
import { realPython } from "../support/python";

test("attaching finds a hung kernel, and detaching lets it go on", async (t) => {
  const child = await startOnGpu(t, compile("faults.cu"), ["hang"]);
  assert.equal((await listProcesses())[0].usesGpu, true);
  const session = await DebugSession.attach(t, { processId: child.pid, stopOnAttach: true });
  await session.stopped();
  await FAULT_CHECKS.hang(session);
  assert.doesNotMatch(session.output("console"), /\^running|\ufffd/);
  await session.type("flag[0] = -1");
  const ended = once(child, "exit");
  await session.request("disconnect");
  assert.deepEqual(await ended, [0, null]);
});

test("an attached kernel runs on, takes a breakpoint, and can be left while running and attached again", async (t) => {
  const child = await startOnGpu(t, compile("mixed.cu"), ["spin"]);
  const first = await DebugSession.attach(t, { processId: child.pid });
  assert.equal((await first.go("pause")).name, "spin");
  await first.request("continue", { threadId: 1 });
  await first.request("disconnect");
  assert.equal(statusOf(child.pid, "TracerPid"), "0");
  const second = await DebugSession.attach(t, { processId: child.pid }, { "mixed.cu": ["turn"] });
  assert.deepEqual([(await second.stopped()).reason, await second.value("tag")], ["breakpoint", "1"]);
  await second.setBreakpoints("mixed.cu", []);
  await second.type("*flag = 1");
  assert.equal(await second.finish(), 0);
});

test("two ranks are stopped in their kernels at once, each with its own values", async (t) => {
  const start = (rank) => startOnGpu(t, compile("mixed.cu"), ["spin"], { OMPI_COMM_WORLD_RANK: rank });
  const pids = (await Promise.all(["0", "1"].map(start))).map(({ pid }) => pid);
  const listed = (await listProcesses()).filter(({ pid }) => pids.includes(pid));
  assert.deepEqual(
    listed.map(({ pid, rank }) => [rank, pid]),
    [...pids.entries()],
  );
  const ranks = [];
  for (const processId of pids) {
    const session = await DebugSession.attach(t, { processId }, { "mixed.cu": ["turn"] });
    await session.stopped();
    await session.type(`flag[1] = ${processId}`);
    ranks.push(session);
  }
  for (const [rank, session] of ranks.entries()) {
    assert.equal((await session.go("next")).name, "spin");
    assert.equal(await session.value("flag[1]"), String(pids[rank]));
    await session.type("*flag = 1");
    await session.outputAtEnd("mixed.cu");
  }
});

test("once attached, a failed call is only a warning, and a fault stops on its line", async (t) => {
  const go = join(temporaryFolder(t), "go");
  const script = `import ctypes, os, sys, time
fill = ctypes.CDLL(sys.argv[1]).run_fill
print(fill(1), flush=True)
while not os.path.exists(sys.argv[2]): time.sleep(0.01)
ctypes.CDLL("libcuda.so.1").cuMemFree_v2(ctypes.c_void_p(8))
fill(1 << 22)`;
  const child = startProgram(t, realPython(), ["-c", script, library(), go]);
  await once(child.stdout, "data");
  const session = await DebugSession.attach(t, { processId: child.pid });
  writeFileSync(go, "");
  assert.match((await session.stopped()).text, /Address at lib\.cu:4 in fill/);
  assert.match(session.output("console"), /cuMemFree/);
});

test("attaching to Python finds a CuPy kernel that hangs", async (t) => {
  const kernel = 'extern "C" __global__ void hold(volatile int* flag, int mark) { while (!*flag); flag[1] = mark; }';
  const script = `import cupy
flag = cupy.zeros(2, "int32")
cupy.RawKernel(${JSON.stringify(kernel)}, "hold", ("-G",))((1,), (1,), (flag, cupy.int32(7)))
print("launched", flush=True)
raise SystemExit(int(flag.get()[1]))`;
  const child = startProgram(t, realPython(), ["-c", script], { CUPY_CACHE_DIR: temporaryFolder(t) });
  await once(child.stdout, "data");
  const session = await DebugSession.attach(t, { processId: child.pid, stopOnAttach: true });
  await session.stopped();
  assert.deepEqual([(await session.top()).name, await session.value("mark")], ["hold", "7"]);
  await session.type("*flag = 1");
  const ended = once(child, "exit");
  await session.request("disconnect");
  assert.deepEqual(await ended, [7, null]);
});
