import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { PROGRAMS, temporaryFolder } from "../support/programs";
import { checkTilesFocus, checkTilesValues } from "../support/tilesChecks";

const unpacked = () => execFileSync("xz", ["-dc", "test/fixtures/dumps/tiles.nvcudmp.xz"], { maxBuffer: 1 << 26 });

test("the tiles dump", async (t) => {
  const session = await DebugSession.openDump(t, "tiles");
  await t.test("opens on its GPU thread, with no host thread made up", async () => {
    const threads = await session.threads();
    assert.deepEqual(threads[0], { id: session.stop.threadId, name: "tiles block (2,0,0) thread (1,0,0)" });
    assert.ok(threads.every(({ name }) => name.includes("tiles block")));
    assert.equal((await session.top()).source.path, join(PROGRAMS, "tiles.cu"));
  });
  await checkTilesValues(t, session);
  await checkTilesFocus(t, session);
  await t.test("has no frames past the last", async () => {
    const page = await session.request("stackTrace", { threadId: session.stop.threadId, startFrame: 2, levels: 5 });
    assert.deepEqual(page, { stackFrames: [], totalFrames: 2 });
  });
  await t.test("refuses to run or change, and stays readable", async () => {
    const frame = await session.top();
    assert.match(await session.refusal("next", { threadId: session.stop.threadId }), /snapshot/);
    assert.match(await session.refusal("continue", { threadId: session.stop.threadId }), /snapshot/);
    assert.match(await session.refusal("evaluate", { expression: "v = 1", frameId: frame.id }), /snapshot/);
    assert.equal(await session.value("v", frame), "1056");
  });
});

test("two kernels with equal indices keep their own values", async (t) => {
  const session = await DebugSession.openDump(t, "pair");
  assert.equal(await session.value("tag"), "11");
  assertIncludes(await session.focus("kernel 1 thread 3"), { kernel: 1, kernelName: "otherSpin", thread: [3, 0, 0] });
  assert.equal(await session.value("mark"), "22");
  assert.match((await session.threads())[0].name, /^otherSpin \(kernel 1, GPU 0\)/);
  assertIncludes(await session.focus("sm 124"), { kernel: 0, lane: 3 });
  assert.match(await session.refusal("cuda/focus", { focus: "kernel 7" }), /not running.*kernel 0 \(spin\)/);
  assert.match(await session.refusal("cuda/focus", { focus: "device 1" }), /Device 1 is out of range/);
});

test("a cluster is shown, and a block of another cluster can be focused", async (t) => {
  const session = await DebugSession.openDump(t, "cluster");
  assertIncludes(await session.focus("block 3"), { block: [3, 0, 0], cluster: [1, 0, 0], clusterDim: [2, 1, 1] });
  const scope = valuesOf(await session.children(await session.scope("CUDA")));
  assertIncludes(scope, { clusterIdx: "(1,0,0)", clusterDim: "(2,1,1)" });
});

test("finished threads are refused as finished, and skipped by next lane", async (t) => {
  const session = await DebugSession.openDump(t, "early");
  for (const focus of ["thread 3", "lane 7", "thread 40"]) {
    assert.match(await session.refusal("cuda/focus", { focus }), /has finished/);
  }
  await session.focus("thread 2");
  assertIncludes(await session.request("cuda/focus", { move: { unit: "lane", by: 1 } }), { thread: [4, 0, 0] });
});

test("a client without invalidation is shown a typed focus change as a stop", async (t) => {
  const session = await DebugSession.openDump(t, "tiles", {}, { client: { supportsInvalidatedEvent: false } });
  await session.type("cuda thread 5");
  await session.stopped();
  assert.equal(await session.value("k"), "5");
  assert.deepEqual(session.events("invalidated"), []);
});

test("plain and gzip dumps open from awkward paths, and leave no temporary files", async (t) => {
  const [folder, scratch] = [temporaryFolder(t, 'a "dump" é '), temporaryFolder(t)];
  writeFileSync(join(folder, "plain.nvcudmp"), unpacked());
  writeFileSync(join(folder, "packed.nvcudmp.gz"), gzipSync(unpacked(), { level: 1 }));
  for (const coreFile of ["plain.nvcudmp", "packed.nvcudmp.gz"]) {
    const config = { coreFile, cwd: folder, sourceFileMap: { "/src": folder } };
    const session = await DebugSession.launchAndStop(t, config, {}, { env: { TMPDIR: scratch } });
    assert.equal(await session.value("v"), "1056");
    assert.equal((await session.top()).source.path, join(folder, "tiles.cu"));
    await session.close();
    assert.deepEqual(
      readdirSync(scratch).filter((name) => name.startsWith("lanewise")),
      [],
    );
  }
});

test("a truncated dump fails the launch with its name", async (t) => {
  const coreFile = join(temporaryFolder(t), "cut");
  writeFileSync(coreFile, unpacked().subarray(0, 100_000));
  const refusal = await (await DebugSession.open(t)).refusal("launch", { coreFile });
  assert.ok(refusal.includes(`${coreFile} did not open: it is truncated`), refusal);
});

test("a packing that cannot be opened is named, with the command that unpacks it", async (t) => {
  const cwd = temporaryFolder(t);
  writeFileSync(join(cwd, "dump"), unpacked().subarray(0, 100_000));
  const packings = {
    "xz and a SHA-256 check": "xz -C sha256 <dump >packed",
    tar: "tar -czf packed dump",
    bzip2: 'python3 -c \'import bz2; open("packed", "wb").write(bz2.compress(b"dump"))\'',
    zip: "python3 -m zipfile -c packed dump",
    zstd: String.raw`printf '\050\265\057\375\040\000\001\000\000' >packed`,
  };
  for (const [name, script] of Object.entries(packings)) {
    execFileSync("sh", ["-c", script], { cwd });
    assert.match(
      await DebugSession.refusedLaunch(t, { cwd, coreFile: "packed" }),
      new RegExp(`^The dump \\S+ is packed with ${name}, .*Run "[^\\n]*$`),
    );
  }
});

test("a temporary folder that does not exist is named", async (t) => {
  const [options, coreFile] = [{ env: { TMPDIR: "/no/such" } }, "test/fixtures/dumps/tiles.nvcudmp.xz"];
  const message = /^The temporary folder \/no\/such does not exist. Set TMPDIR[^\n]*$/;
  assert.match(await DebugSession.refusedLaunch(t, { coreFile }, options), message);
  const { stderr } = spawnSync(process.execPath, ["dist/cli.js", "triage", coreFile], {
    env: { ...process.env, ...options.env },
  });
  assert.match(stderr.toString().trim(), message);
});

test("a register takes casts and arithmetic", async (t) => {
  const session = await DebugSession.openDump(t, "tiles");
  assert.deepEqual(
    [await session.value("(unsigned)$R4 >> 16 & 0x7fff"), await session.value("$R4 + 1 > $R4")],
    ["17540", "true"],
  );
});
