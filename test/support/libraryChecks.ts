/** The values of kernels built on libraries. The same checks run on dumps and on a live GPU. */
import assert from "node:assert/strict";
import { assertIncludes, valuesOf } from "./debugSession";
import { arrayOf, assertEvaluateNames, assertValues } from "./specimenChecks";

/** What CuTe's own `print` gives; the live test compares these with the program's output. */
export const CUTE_PRINTS = {
  fixed: "(_128,_8):(_1,_128)",
  dynamic: "(8,6):(_1,8)",
  nested: "((2,_3),6):((_1,16),-2)",
  swizzled: "Sw<2,0,3> o _0 o (_4,_8):(_8,_1)",
  shape: "(8,_4)",
};

/** tensors.cu at @read. */
export async function checkTensors(t, session) {
  await session.focus("block 1 thread 2");
  const frame = await session.top();

  await t.test("layouts read as CuTe prints them", async () => {
    assertIncludes(valuesOf(await session.locals()), CUTE_PRINTS);
    await assertValues(session, {
      "size(dynamic)": "48",
      "size<1>(fixed)": "8",
      "dynamic(3, 2)": "19",
      "get<0>(shape)": "8",
    });
  });

  await t.test("tensors are indexed through their layouts", () =>
    assertValues(session, {
      tile: /^gmem_ptr\[32b\]\(0x\w+\) o \(_4,_2\):\(_1,8\) \{20, 21, 22, 23, 28, 29, 30, 31\}$/,
      ...{ "tile(1, 1)": "29", "tile(5)": "29", "tile[5]": "29", "shared(3, 2)": "1259", "mixed(2, 1)": "1019" },
      ...{
        "folded(3, 1)": "47",
        "owned(1, 2)": "52",
        "size(tile)": "8",
        "tile(4, 0)": /out of range: the length is 4/,
      },
      // The program's own answer.
      "sum == tile(1, 1) + shared(3, 2) + mixed(2, 1) + folded(3, 1) + owned(1, 2)": "true",
    }),
  );

  await t.test("and open in the array view that way", async () => {
    assert.deepEqual(await arrayOf(session, frame, "tile"), {
      shape: [4, 2],
      elementType: "float",
      values: [20, 28, 21, 29, 22, 30, 23, 31],
    });
    assertIncludes(await arrayOf(session, frame, "owned"), { shape: [2, 3], values: [2, 22, 42, 12, 32, 52] });
    assert.deepEqual((await arrayOf(session, frame, "folded")).values.slice(18, 21), [49, 47, 45]);
    assert.deepEqual((await arrayOf(session, frame, "mixed")).values.slice(8, 12), [1009, 1008, 1011, 1010]);
    assert.equal((await arrayOf(session, frame, "shared")).values[3 * 8 + 2], 1259);
    const reshaped = { expression: "tile", shape: [8], frameId: frame.id };
    assert.match(await session.refusal("cuda/array", reshaped), /laid out as 4 × 2/);
  });

  await t.test("CUTLASS's numbers and arrays", async () => {
    await assertValues(session, {
      ...{ h: "2.5", b: "-0.75", t: "1.25", e4: "3.5", e5: "-12", "nibble,d": "-3", z: "{real = 1, imag = -2}" },
      ...{ floats: "{0.5, 1.5, 2.5, 3.5}", halves: "{0, 1.5, 3, 4.5}", nibbles: "{-4, -3, -2, -1, 0, 1, 2, 3}" },
      ...{ "e4 + 100": "103.5", "halves[1] * h": "3.75", "nibbles[1] < 0": "true" },
    });
    assertIncludes(await arrayOf(session, frame, "halves"), { elementType: "half", values: [0, 1.5, 3, 4.5] });
    assert.equal((await session.request("cuda/across", { expression: "owned(0, 0)" })).summary, "0..31");
  });

  await t.test("every evaluateName gives its value", async () =>
    assertEvaluateNames(session, frame, await session.locals(), 2),
  );
}

const summaryOf = async (session, expression) => (await session.request("cuda/across", { expression })).summary;

/** For each mode of collectives.cu, the line to stop at and what holds there. */
export const COLLECTIVES = {
  reduce: {
    tag: "scanned",
    async check(session) {
      await session.focus("thread 0");
      await assertValues(session, { sum: "8128", "in[127]": "127" });
      assert.equal(await summaryOf(session, "before / 2"), "0..31");
      await assertEvaluateNames(session, await session.top(), await session.locals(), 2);
    },
  },
  groups: {
    tag: "groups-end",
    async check(session) {
      await session.focus("thread 37");
      await assertValues(session, {
        sum: "496",
        "block._data.group": "{_unused = 0, type = 4}",
        rank: "5",
        "tile._data.coalesced.size": "32",
        "tile._data.coalesced.metaGroupRank": "1",
      });
      assert.equal(await summaryOf(session, "sum"), "uniform 496");
    },
  },
  matrices: {
    tag: "multiplied",
    async check(session) {
      await assertValues(session, {
        "a.x[0]": "1",
        "b.x[3] + c.x[7]": "34.5",
        c: `{${Array(8).fill(32.5).join(", ")}}`,
        "twos[255]": "2",
      });
      const { a } = await session.locals();
      assertIncludes(a, { indexedVariables: 16, value: `{${Array(16).fill(1).join(", ")}}` });
      const { "[raw]": raw } = await session.children(a, { filter: "named" });
      assert.deepEqual(Object.keys(await session.children(raw)), ["x"]);
      assert.equal(await summaryOf(session, "c.x[0]"), "uniform 32.5");
    },
  },
  transform: {
    tag: "shifted",
    async check(session) {
      await session.focus("thread 33");
      // Half of `this` is still in a register here, and cuda-gdb shows that half.
      await assertValues(session, {
        x: "33",
        scaled: "99",
        shifted: "101",
        this: "<optimized out>",
        a: "<optimized out>",
      });
      const [, caller] = await session.frames();
      await assertValues(session, { "f.a": "3", "f.offsets[2]": "2", "ins2[33]": "33" }, caller);
    },
  },
};
