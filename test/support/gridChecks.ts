/** The whole-grid requests on `tiles 4` with its odd lanes at @scaled, and on `faults hang`. Run on dumps and live. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertIncludes, valuesOf } from "./debugSession";
import { lineOf, PROGRAMS, temporaryFolder } from "./programs";
import { HOME, transposed } from "./tilesChecks";

const numbers = (Type, bytes) => [...new Type(new Uint8Array(bytes).buffer)];
const floatsOf = (array) => numbers(Float32Array, Buffer.from(array.data, "base64"));

export async function checkTilesAcross(t, session) {
  await session.focus(HOME);
  const [scale, tiles] = await session.frames();
  const across = (expression, frame, scope = "warp") =>
    session.request("cuda/across", { expression, frameId: frame.id, scope });

  await t.test("a block of values, each lane read in its own matching frame", async () => {
    const { values, summary, blockDim } = await across("gid", tiles, "block");
    assert.deepEqual(
      values.map(({ thread, value }) => [thread, value]),
      Array.from({ length: 256 }, (_, tid) => [[tid % 16, tid >> 4, 0], String(512 + tid)]),
    );
    assert.deepEqual([summary, blockDim], ["512..767", [16, 16, 1]]);
    assert.deepEqual(
      values.slice(0, 2).map(({ state }) => state),
      ["divergent", "active"],
    );
    assertIncludes(await session.focus(), { thread: [1, 0, 0] });
  });

  await t.test("a lane with no matching frame says so, and gets no neighbour's value", async () => {
    const { values, summary } = await across("v", scale);
    for (const [lane, { value, error }] of values.entries()) {
      if (lane % 2) assert.equal(value, String(transposed(2, lane % 16, lane >> 4) * ((lane & 3) + 1)));
      else assert.deepEqual([value, error], [undefined, "no scale frame: this thread is in tiles"]);
    }
    assert.match(summary, /^min 1056, max 3012 in 16 of 32 threads$/);
  });

  await t.test("summaries, casts, errors and assignments", async () => {
    assert.equal((await across("blockIdx.x", tiles)).summary, "uniform 2");
    assert.equal((await across("gid", scale)).summary, "512..543");
    assert.equal((await across("in[gid]", tiles)).summary, "512..543");
    assert.equal((await across("h", tiles)).summary, "min 1.5, max 32.5");
    assert.equal((await across("((int*)local)[1]", tiles)).summary, "1..32");
    assert.ok((await across("nothing", tiles)).values.every(({ error }) => /No symbol "nothing"/.test(error)));
    assert.match(await session.refusal("cuda/across", { expression: "gid = 0", frameId: tiles.id }), /would change/);
    assert.match(await session.type("cuda across tid", tiles), /^block \(2,0,0\): 0\.\.31\n\(0,0,0\) +0 +divergent/);
  });

  await t.test("finding threads", async () => {
    const find = (predicate, args = {}) => session.request("cuda/find", { predicate, ...args });
    const found = await find("gid == 513 || gid == 1022");
    assert.deepEqual(
      found.matches.map(({ block, thread }) => [block, thread]),
      [
        [
          [2, 0, 0],
          [1, 0, 0],
        ],
        [
          [3, 0, 0],
          [14, 15, 0],
        ],
      ],
    );
    assertIncludes(found, { searched: 1024, resident: 1024, unreadable: 0, ended: "complete" });
    assertIncludes(await find("v != v", { frameId: scale.id }), { matches: [], unreadable: 512 });
    assert.equal((await find("in[gid] == 700")).matches[0].block[0], 2);
    const limited = await find("threadIdx.x == 3", { limit: 5 });
    assert.deepEqual([limited.matches.length, limited.ended], [5, "limit"]);
    assert.match(await session.refusal("cuda/find", { predicate: "v >" }), /syntax error/);
    assert.match(
      await session.refusal("cuda/find", { predicate: "blockIdx.x == 1 && nothing" }),
      /No symbol "nothing"/,
    );
    assert.match(
      await session.type("cuda find blockIdx.x == 1 && p.id == 300"),
      /^1 found.*\ncuda kernel 0 block \(1,0,0\) thread \(12,2,0\)$/,
    );
  });

  await t.test("a search can be cancelled, and other reads get their turn meanwhile", async () => {
    const searching = session.request("cuda/find", { predicate: "gid < 0" });
    const requestId = session.lastSeq;
    assert.equal(await session.value("gid", tiles), "513");
    await session.request("cancel", { requestId });
    const { ended, searched } = await searching;
    assert.ok(ended === "cancelled" && searched < 1024, `${ended} after ${searched}`);
  });

  await t.test("so can one from the console, and no event waits for it", async () => {
    const searching = session.type("cuda find gid < 0");
    const requestId = session.lastSeq;
    const from = session.messages.length;
    await session.focus(`thread (${(await session.focus()).thread})`);
    await session.take("news of the focus", ({ event }) => event === "cuda/state", from);
    await session.request("cancel", { requestId });
    assert.match(await searching, /cancelled/i);
  });

  await t.test("kernels, blocks, warps and lanes", async () => {
    const { devices, kernels } = await session.request("cuda/kernels");
    assert.match(devices[0].architecture, /^sm_\d+/);
    assert.deepEqual(kernels, [
      { device: 0, kernel: 0, name: "tiles", gridDim: [4, 1, 1], blockDim: [16, 16, 1], residentBlocks: 4 },
    ]);
    assert.deepEqual(
      (await session.request("cuda/blocks", { kernel: 0 })).blocks.map(([x]) => x),
      [0, 1, 2, 3],
    );
    const { warps } = await session.request("cuda/warps", { kernel: 0, block: [2, 0, 0] });
    assert.equal(warps.length, 8);
    assertIncludes(warps[0], {
      index: 0,
      activeMask: 0xaaaaaaaa,
      divergentMask: 0x55555555,
      thread: [1, 0, 0],
      line: 15,
    });
    const { lanes } = await session.request("cuda/lanes", { kernel: 0, block: [2, 0, 0], index: 0 });
    assertIncludes(lanes[17], { lane: 17, thread: [1, 1, 0], state: "active", line: 15 });
    assert.equal(lanes[16].state, "divergent");
    assert.match(
      await session.type("cuda gpu"),
      /kernel 0: tiles, grid \(4,1,1\) block \(16,16,1\), 4 of 4 blocks resident/,
    );
    assert.match(await session.type("cuda warps"), /0xaaaaaaaa +0x55555555/);
    assert.match(await session.type("cuda lanes"), /\n1 +\(1,0,0\) +active .*tiles\.cu:15/);
  });
}

export async function checkTilesMemory(t, session) {
  await session.focus(HOME);
  const [scale, tiles] = await session.frames();
  const locals = await session.locals(tiles);
  const array = (expression, args = {}) => session.request("cuda/array", { expression, frameId: tiles.id, ...args });
  const refusal = (expression, args = {}) => session.refusal("cuda/array", { expression, frameId: tiles.id, ...args });

  await t.test("memory of every space, through its owner even after the focus has moved", async () => {
    const coeff = await session.watch("coeff", tiles);
    await session.focus("block 0 thread 3");
    assert.deepEqual(numbers(Float32Array, await session.bytes(locals.in.memoryReference, 8, 400)), [100, 101]);
    assert.equal(numbers(Float32Array, await session.bytes(locals.tile.memoryReference, 1024))[16], 528);
    assert.deepEqual(numbers(Int32Array, await session.bytes(locals.local.memoryReference, 16)), [1, 2, 3, 4]);
    assert.deepEqual(numbers(Float32Array, await session.bytes(coeff.memoryReference, 16)), [1, 2, 3, 4]);
    assert.deepEqual(numbers(Float32Array, await session.bytes(locals.in.value, 8, 4)), [1, 2]);
    await session.focus(HOME);
    assert.match(await session.type("cuda memory local 8", tiles), /^0x\w+ +01 00 00 00 02 00 00 00$/);
  });

  await t.test("memory that cannot be read is not filled with zeros", async () => {
    for (const expression of ["in[1 << 19]", "in[1 << 22] + 1", "((float3*)in)[1 << 20]"]) {
      assert.match(
        await session.refusal("evaluate", { expression, frameId: tiles.id }),
        /cannot be read|Cannot access|not in this dump/,
      );
    }
    assert.match(await refusal("in", { shape: [1 << 20] }), /Only the first \d+ of/);
    const past = await session.request("readMemory", { memoryReference: locals.tile.memoryReference, count: 1 << 19 });
    const readable = Buffer.from(past.data, "base64").length;
    assert.ok(
      readable >= 2048 && readable + past.unreadableBytes === 1 << 19 && past.unreadableBytes > 0,
      `${readable}`,
    );
    assertIncludes(await session.request("readMemory", { memoryReference: "0x10", count: 4 }), {
      data: "",
      unreadableBytes: 4,
    });
  });

  await t.test("pointers and dynamic shared memory take a length", async () => {
    assertIncludes(await session.watch("dyn,4", tiles), { result: "{0, 2, 4, 6}", type: "int [4]" });
    const hundred = await session.watch("*in@100", tiles);
    assert.deepEqual(valuesOf(await session.children(hundred, { start: 98, count: 9 })), {
      "[98]": "98",
      "[99]": "99",
    });
    assert.equal((await session.watch("in,1024", tiles)).indexedVariables, 1024);
  });

  await t.test("arrays as tensors", async () => {
    const tile = await array("tile");
    assertIncludes(tile, { shape: [16, 16], elementType: "float", space: "shared" });
    assert.deepEqual(tile.statistics, { min: "512", max: "767", mean: 639.5, nans: 0, infinities: 0 });
    const whole = await array("in", { shape: ["gridDim.x", "blockDim.y", 16] });
    assert.equal(whole.space, "global");
    assert.deepEqual((await array("tile", { frameId: scale.id })).shape, [16, 16]);
    assert.deepEqual(floatsOf(whole), [...Array(1024).keys()]);
    const pitched = await array("in + 1", { shape: [2, 2, 3], pitch: "16 * sizeof(float)", slicePitch: 1024 });
    assert.deepEqual(floatsOf(pitched), [1, 2, 3, 17, 18, 19, 257, 258, 259, 273, 274, 275]);
    assertIncludes(await array("dyn,256"), { shape: [256], elementType: "int32" });
    assertIncludes(await array("(float3*)in,4"), { shape: [4, 3], elementType: "float" });
    for (const [pointer, elementType, min] of [
      ["&h", "half", "2.5"],
      ["&b", "bf16", "0.25"],
      ["&q", "fp8_e4m3", "2"],
    ]) {
      const small = await array(pointer, { shape: [1] });
      assert.deepEqual([small.elementType, small.statistics.min], [elementType, min]);
    }
    assert.equal((await array("in", { shape: [2], elementType: "uint32" })).statistics.max, String(0x3f800000));
  });

  await t.test("arrays that cannot be shown are refused with the reason", async () => {
    assert.match(await refusal("in"), /Give a shape/);
    assert.match(await refusal("&p", { shape: [1] }), /Particle.*Choose an element type/);
    assert.match(await refusal("in", { shape: [1 << 13, 1 << 13] }), /256 MiB, and the limit is 64 MiB/);
    assert.match(await refusal("in", { shape: [4, 4], pitch: 4 }), /counts bytes/);
    assert.match(await refusal("dyn", { shape: [100_000] }), /Only the first \d+ of 400000 bytes/);
    assert.match(await refusal("in", { shape: ["-1"] }), /positive whole number/);
    assert.match(await refusal("in", { shape: ["(4, 4)"] }), /positive whole number, but is a list/);
  });

  await t.test("the console prints an array, and saves it without overwriting", async () => {
    assert.match(
      await session.type("cuda array in shape (min(2, 5), 3) pitch 64", tiles),
      /^float 2 × 3: min 0, max 18.*\n0 +1 +2\n16 +17 +18$/,
    );
    const expression = `cuda array tile save ${join(temporaryFolder(t), "tile.npy")}`;
    const file = readFileSync((await session.type(expression, tiles)).replace("Saved ", ""));
    assert.match(file.toString("latin1", 0, 128), /NUMPY.*'<f4'.*\(16, 16,\)/s);
    assert.equal(file.readFloatLE(128 + 64), 528);
    assert.match(
      await session.refusal("evaluate", { expression, frameId: tiles.id, context: "repl" }),
      /already exists/,
    );
  });

  await t.test("disassembly has SASS, source lines, and exactly the rows asked for", async () => {
    const window = {
      memoryReference: scale.instructionPointerReference,
      instructionOffset: -200,
      instructionCount: 400,
    };
    const { instructions } = await session.request("disassemble", window);
    const addresses = instructions.map(({ address }) => BigInt(address));
    assert.deepEqual(
      addresses,
      Array.from({ length: 400 }, (_, row) => BigInt(window.memoryReference) + 16n * BigInt(row - 200)),
    );
    assert.deepEqual([instructions[200].line, instructions[200].location.path], [15, join(PROGRAMS, "tiles.cu")]);
    assert.ok(instructions.some(({ instruction, line }) => /^FMUL /.test(instruction) && line === 14));
    assert.equal(instructions[0].presentationHint, "invalid");
    assert.match(await session.type("cuda sass"), /\n=> 0x\w+ +[A-Z]+/);
  });
}

export async function checkHang(t, session) {
  const spin = lineOf("faults.cu", "spin");
  await t.test("two threads spin while 126 wait at the barrier", async () => {
    const { locations } = await session.request("cuda/locations");
    assert.deepEqual(
      locations.map(({ line, threads, waiting }) => [line, threads, waiting]),
      [
        [spin, 2, 0],
        [34, 126, 126],
      ],
    );
    assertIncludes(locations[0], { kernel: 0, kernelName: "hang", path: join(PROGRAMS, "faults.cu") });
    assert.deepEqual(locations[0].representative.thread, [33, 0, 0]);
    assert.match(await session.type("cuda where"), /0 hang +2 +0 .*faults\.cu:32 +block \(0,0,0\) thread \(33,0,0\)/);
  });
  await t.test(
    "the Call Stack has one thread for each other place, and reading it leaves the focus alone",
    async () => {
      await session.focus("block 0 thread 0");
      const [, spinner, waiter] = await session.threads();
      assert.equal(spinner.name, `2 at faults.cu:${spin}: hang block (0,0,0) thread (33,0,0)`);
      assert.match(waiter.name, /^62 at faults\.cu:34/);
      const [frame] = await session.frames(spinner.id);
      assert.deepEqual([frame.line, await session.value("threadIdx.x", frame)], [spin, "33"]);
      assertIncludes(await session.focus(), { thread: [0, 0, 0] });
    },
  );
}
