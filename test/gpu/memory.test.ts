import assert from "node:assert/strict";
import { test } from "node:test";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { compile } from "../support/programs";

async function assertValues(session, expected, frame?) {
  const read = async (expression) => [
    expression,
    await session.value(expression, frame).catch((error) => error.message),
  ];
  assert.deepEqual(Object.fromEntries(await Promise.all(Object.keys(expected).map(read))), expected);
}

test("device memory from a host frame", async (t) => {
  const config = { program: compile("mixed.cu"), args: ["memory"], stopAtEntry: true };
  const session = await DebugSession.launchAndStop(t, config, { "mixed.cu": ["filled"] });

  await t.test("a __device__ variable is not shown as zero before its module loads", async () => {
    assert.match(await session.refusal("evaluate", { expression: "launches" }), /not loaded yet/);
  });
  await session.go("continue");

  await t.test("expressions read the device's data, and the host's where that is meant", () =>
    assertValues(session, {
      ...{
        "numbers[3]": "103",
        "*numbers + numbers[1]": "201",
        "*(numbers + 2)": "102",
        "numbers,3": "{100, 101, 102}",
      },
      ...{ "pairs[3].second": "1.5", "(pairs + 2)->first": "2", "pairs[3]": "global {first = 3, second = 1.5}" },
      ...{ "buffers.onDevice[4]": "104", "((int*)untyped)[5]": "105", "numbers[pairs[2].first]": "102" },
      ...{
        "managed[1]": "101",
        "pinned[1]": "77",
        "onHost[1]": "9",
        "sizeof(numbers[0])": "4",
        "buffers.count * 2": "16",
      },
      ...{ launches: "51", "launches + table[2]": "58", table: "global {5, 6, 7}" },
    }),
  );

  await t.test("the Variables view, memory and the array viewer do too", async () => {
    const locals = await session.locals();
    assert.match(locals.numbers.value, /^0x\w+ \(device\)$/);
    assert.doesNotMatch(locals.onHost.value, /device/);
    assert.deepEqual(valuesOf(await session.children(locals.numbers)), { "*numbers": "100" });
    const third = (await session.children(await session.watch("*pairs@8")))["[3]"];
    assert.deepEqual(valuesOf(await session.children(third)), { first: "3", second: "1.5" });
    assert.equal((await session.bytes(locals.numbers.memoryReference, 4, 8)).readInt32LE(), 102);
    assert.equal((await session.bytes(locals.numbers.value.split(" ")[0], 4)).readInt32LE(), 100);
    assert.equal((await session.request("cuda/array", { expression: "numbers", shape: [8] })).statistics.max, "107");
    assert.deepEqual((await session.request("dataBreakpointInfo", { name: "numbers[0]" })).accessTypes, ["write"]);
  });

  await t.test("assignments reach the device", async () => {
    await session.type("pairs[1].second = 8.25");
    await session.request("setExpression", { expression: "launches", value: "3" });
    await assertValues(session, { "pairs[1]": "global {first = 1, second = 8.25}", launches: "3" });
  });
});

test("members, references and generic pointers, on the device and from the host", async (t) => {
  const config = { program: compile("lanes.cu"), args: ["members"] };
  const session = await DebugSession.launchAndStop(t, config, { "lanes.cu": ["reference", "synchronized"] });
  await session.focus("thread 3");
  const kernel = (await session.frames())[1];

  await t.test("references show what they refer to", async () => {
    const locals = await session.locals();
    assert.equal(locals.count.value, "3");
    assertIncludes(valuesOf(await session.children(locals.body)), { id: "103", position: "{x = 1, y = 2, z = 3}" });
    assert.equal((await session.request("cuda/across", { expression: "count" })).summary, "0..31");
  });

  await t.test("structs behind a kernel's pointer", () =>
    assertValues(
      session,
      {
        ...{ "bodies[4].id": "104", "bodies->position.y": "2", "bodies[4].weights[6]": "3", "*generic": "21" },
        ...{ "((Body*)bodies)[4].weights[6]": "3", "((float*)bodies)[2]": "0", "((int*)generic)[1]": "28" },
      },
      kernel,
    ),
  );

  await t.test("a generic pointer into shared memory can be read as memory, but not past its end", async () => {
    assert.match(
      await session.refusal("evaluate", { expression: "generic[5000]", frameId: kernel.id }),
      /cannot be read|Cannot access|not located in memory/,
    );
    assert.equal((await session.bytes((await session.locals(kernel)).generic.memoryReference, 4)).readInt32LE(), 21);
  });

  await t.test("the thread with a NaN is found", async () => {
    const { matches } = await session.request("cuda/find", { predicate: "ratio != ratio" });
    assert.deepEqual(
      matches.map(({ thread }) => thread),
      [[5, 0, 0]],
    );
    assert.match(
      (await session.request("cuda/across", { expression: "ratio", frameId: kernel.id })).summary,
      /max inf, 1 NaN/,
    );
  });

  await t.test(
    "a pointer stored on the device is followed from the host, and unmapped memory is not zeros",
    async () => {
      await session.go("continue");
      await assertValues(session, { "bodies[4].weights[6]": "3", "bodies[2].position.z": "2" });
      assert.match(
        await session.refusal("evaluate", { expression: "weights[1L << 28]" }),
        /cannot be read|Cannot access/,
      );
    },
  );
});
