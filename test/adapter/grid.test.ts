import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { checkHang, checkTilesAcross, checkTilesMemory } from "../support/gridChecks";
import { compile, temporaryFolder, writeScript } from "../support/programs";

const summarize = ({ locations }) =>
  locations.map(({ kernel, line, threads, waiting }) => [kernel, line, threads, waiting]);

test("the whole grid of the tiles dump", async (t) => {
  const session = await DebugSession.openDump(t, "tiles");
  await checkTilesAcross(t, session);
  await checkTilesMemory(t, session);
  await t.test("divergent threads are not taken for waiting ones", async () => {
    assert.deepEqual(summarize(await session.request("cuda/locations")), [
      [0, 15, 512, 0],
      [0, 35, 512, 0],
    ]);
  });
});

test("the hang dump", async (t) => checkHang(t, await DebugSession.openDump(t, "hang")));

test("barriers are found without the source too", async (t) => {
  const session = await DebugSession.openDump(t, "hang", { sourceFileMap: {} });
  assert.deepEqual(
    summarize(await session.request("cuda/locations")).map(([, , , waiting]) => waiting),
    [0, 126],
  );
});

test("locations and searches cover every kernel", async (t) => {
  const session = await DebugSession.openDump(t, "pair");
  assert.deepEqual(
    summarize(await session.request("cuda/locations")).map(([kernel, , threads]) => [kernel, threads]),
    [
      [0, 32],
      [1, 32],
    ],
  );
  const found = await session.request("cuda/find", { predicate: "mark == 22 && threadIdx.x == 4" });
  assertIncludes(found, { matches: [{ device: 0, kernel: 1, block: [0, 0, 0], thread: [4, 0, 0] }], unreadable: 32 });
});

test("exited lanes are marked and have no value", async (t) => {
  const session = await DebugSession.openDump(t, "early");
  const { values } = await session.request("cuda/across", { expression: "id", scope: "block" });
  assert.deepEqual(
    values.map(({ value, state }) => value ?? state),
    Array.from({ length: 64 }, (_, id) => (id % 4 === 3 || id >= 32 ? "exited" : String(id))),
  );
  const { lanes } = await session.request("cuda/lanes", { kernel: 0, block: [0, 0, 0], index: 0 });
  assert.deepEqual(lanes[3], { lane: 3, thread: [3, 0, 0], state: "exited" });
});

test("a kernel's cluster size is listed", async (t) => {
  const session = await DebugSession.openDump(t, "cluster");
  assert.deepEqual((await session.request("cuda/kernels")).kernels[0].clusterDim, [2, 1, 1]);
});

test("host memory, arrays and instructions", async (t) => {
  const config = { program: compile("host.cpp"), args: ["values"] };
  const session = await DebugSession.launchAndStop(t, config, { "host.cpp": ["shadow"] });
  const frame = await session.top();
  const { grid } = await session.locals();
  await session.request("writeMemory", { memoryReference: grid.memoryReference, offset: 4, data: btoa("\x09") });
  assert.equal(await session.value("grid"), "{{1, 9, 3}, {4, 5, 6}}");
  assertIncludes(await session.request("cuda/array", { expression: "numbers" }), { shape: [3], space: "host" });
  assert.equal((await session.request("cuda/array", { expression: "large" })).statistics.max, "299999");
  assert.deepEqual(await session.request("cuda/locations"), { locations: [] });
  assert.match(await session.refusal("cuda/across", { expression: "value", frameId: frame.id }), /needs a GPU thread/);

  const memoryReference = frame.instructionPointerReference;
  const { instructions } = await session.request("disassemble", { memoryReference, instructionCount: 4 });
  await session.request("setInstructionBreakpoints", {
    breakpoints: [{ instructionReference: instructions[2].address }],
  });
  assert.equal(
    BigInt((await session.go("next", { granularity: "instruction" })).instructionPointerReference),
    BigInt(instructions[1].address),
  );
  await session.go("continue");
  assert.equal(session.stop.reason, "instruction breakpoint");
});

test("a coordinate that cannot be read is an error, and never (0,0,0)", async (t) => {
  const spoil = `s/\\(InfoCudaWarpsRow={[^}]*blockIdx=\\)"(2,0,0)"/\\1"<2 0 0>"/g`;
  const debuggerPath = writeScript(join(temporaryFolder(t), "gdb"), `cuda-gdb "$@" | sed -u '${spoil}'`);
  const session = await DebugSession.openDump(t, "tiles", { debuggerPath });
  const refusal = await session.refusal("cuda/warps", { kernel: 0, block: [2, 0, 0] });
  assert.match(refusal, /gave "<2 0 0>" where a GPU coordinate belongs/);
});
