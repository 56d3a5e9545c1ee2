// Moving round a dump's grid: written places, frames, and the sources that are shown.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { lineOf, PROGRAMS, temporaryFolder } from "../support/programs";
import { writeFiles } from "../support/projects";

test("in the tiles dump", async (t) => {
  const session = await DebugSession.openDump(t, "tiles");
  const find = (predicate, args = {}) => session.request("cuda/find", { predicate, ...args });
  const whereIs = ({ block, thread }) => `${block} ${thread}`;

  await t.test("what one view writes of a thread, the focus and Find both take", async () => {
    await session.focus("block 2 thread (3,2)");
    const [{ name: inCallStack }] = await session.threads();
    const texts = [
      inCallStack,
      await session.type("cuda"),
      "tiles kernel 0 block (2,0,0) thread (3,2,0) lane 3",
      "Block 2 Warp 1 Lane 3",
    ];
    for (const text of texts) {
      await session.focus("block 0 thread (0,0)");
      assert.equal(whereIs(await session.focus(text)), "2,0,0 3,2,0", text);
      assert.deepEqual((await find(text)).matches.map(whereIs), ["2,0,0 3,2,0"], text);
    }
    assert.equal(whereIs(await session.focus("block (1..3,*) warp 1 divergent")), "1,0,0 0,2,0");
    assert.equal((await find(`block 3 line ${lineOf("tiles.cu", "scaled")}`, { limit: 999 })).matches.length, 128);
    for (const [focus, cause] of [
      ["block 2 thread (3,2) lane 4", /has lane 3/],
      ["block 2 warp 8", /Warp 8 is out of range/],
      ["ramp block 2", /name ramp is not running/],
      ["line 1", /No resident thread is at "line 1"/],
    ])
      assert.match(await session.refusal("cuda/focus", { focus }), cause);
  });

  await t.test("a search that stops at its limit counts only the threads that its matches are among", async () => {
    assertIncludes(await find("tid >= 6"), { searched: 106, ended: "limit" });
  });

  await t.test("a value across threads names its frame, and coordinates and registers need none", async () => {
    await session.focus("block 2 thread (1,0)");
    const frameId = (await session.top()).id;
    const across = (expression) => session.request("cuda/across", { expression, frameId });
    assert.deepEqual([(await across("v")).frame, (await across("v + gid")).frame], ["scale", "tiles"]);
    assert.equal((await session.request("cuda/array", { expression: "tile", frameId })).frame, "tiles");
    for (const expression of ["threadIdx.x + 16 * threadIdx.y", "$R1", "__int_as_float($R0)"]) {
      const { values, frame } = await across(expression);
      assert.deepEqual([values.filter(({ error }) => error), frame], [[], undefined], expression);
    }
    assertIncludes(await find("threadIdx.x == 2", { frameId }), { unreadable: 0, frame: undefined });
    assertIncludes(await find("v == 1056", { frameId }), { unreadable: 512, frame: "scale" });
    const groups = await session.children(await session.scope("Registers"));
    const floats = valuesOf(await session.children(groups["General, as floats"]));
    assert.ok(Object.values(floats).includes("1056"));
    assert.equal(floats.R0, await session.value("__int_as_float($R0)"));
  });

  await t.test("errors are in the user's own terms", async () => {
    for (const predicate of ["v >", "tile", "$", "$$2", "p"]) {
      const { message = "" } = await session.send("cuda/find", {
        predicate: `blockIdx.x == 1 && tid == 0 && ${predicate}`,
      });
      assert.doesNotMatch(message, /\? 1 : 0|history/i, predicate);
    }
    for (const shape of [[1, 2, 3, 4], [0], [-1], [1.5]])
      assert.doesNotMatch(
        await session.refusal("cuda/array", { expression: "in", shape }),
        /expected|Too (big|small)|Invalid/,
      );
  });

  await t.test("a search with an id tells its matches as they come, and ends the one before it", async () => {
    const slow = `tid == 0 || ${Array(100).fill("p.id < 0").join(" || ")}`;
    const first = find(slow, { id: 1 });
    assert.equal((await session.event("cuda/found", ({ id }) => id === 1)).matches[0].block[0], 0);
    assert.equal((await find("block 1 thread (0,0)", { id: 2 })).matches.length, 1);
    assert.equal((await first).ended, "cancelled");
  });

  await t.test("each row of locations opens to exactly its threads", async () => {
    for (const { kernel, path, line, threads } of (await session.request("cuda/locations")).locations) {
      const { spans } = await session.request("cuda/threadsAt", { kernel, path, line });
      const { matches } = await find(`line ${line}`, { limit: 100 });
      assert.equal(threads, 512);
      assert.deepEqual(
        spans.map(({ block, first }) => whereIs({ block, thread: first })),
        matches.map(whereIs),
      );
    }
  });
});

test("the threads of a barrier's row are those that wait, and an assert's thread is on its line", async (t) => {
  const hang = await DebugSession.openDump(t, "hang");
  const { kernel, path, line } = (await hang.request("cuda/locations")).locations.find(({ waiting }) => waiting > 0);
  const { spans } = await hang.request("cuda/threadsAt", { kernel, path, line });
  assert.deepEqual(
    spans.map(({ block, first, last }) => `${block[0]}: ${first[0]}-${last[0]}`),
    ["0: 0-32", "0: 34-63", "1: 0-32", "1: 34-63"],
  );

  const failed = await DebugSession.openDump(t, "assert");
  const { locations } = await failed.request("cuda/locations");
  assert.deepEqual(
    locations.filter((each) => !each.path),
    [],
  );
  const { lanes } = await failed.request("cuda/lanes", { kernel: 0, block: [1, 0, 0], index: 0 });
  assert.equal(lanes[6].line, lineOf("faults.cu", "assert"));
});

test("a source of another version is called that, and one with other line endings is not", async (t) => {
  const text = readFileSync(join(PROGRAMS, "faults.cu"), "utf8");
  const cwd = writeFiles(temporaryFolder(t), { "faults.cu": `// A new line.\n${text}` });
  const session = await DebugSession.openDump(t, "bounds", { cwd, sourceFileMap: {} });
  assert.match(
    session.output("console"),
    /faults\.cu is not the version that was compiled: it has 1849 bytes, and that had 1834/,
  );
  assertIncludes(session.events("cuda/source").at(-1), { recorded: "/src/faults.cu", local: join(cwd, "faults.cu") });

  const other = writeFiles(temporaryFolder(t), { "faults.cu": text.replaceAll("\n", "\r\n") });
  await session.request("cuda/mapSource", { recorded: "/src/faults.cu", local: join(other, "faults.cu") });
  await session.stopped();
  assert.equal((await session.top()).source.path, join(other, "faults.cu"));
  assert.equal(session.output("console").match(/not the version/g).length, 1);
});
