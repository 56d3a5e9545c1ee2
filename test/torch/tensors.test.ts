import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";
import { decodeElements } from "../../src/protocol/elements";
import { DebugSession, valuesOf } from "../support/debugSession";
import { temporaryFolder } from "../support/programs";

const SOURCE = resolve("test/torch/tensors.cpp");

for (const prefix of JSON.parse(process.env.LANEWISE_TEST_LIBTORCH)) {
  test(basename(prefix), async (t) => {
    const [program, lib] = [join(temporaryFolder(t), "tensors"), join(prefix, "lib")];
    const linking = [`-L${lib}`, `-Wl,-rpath,${lib}`, "-ltorch_cpu", "-lc10"];
    execFileSync("g++", ["-g", "-std=c++20", `-I${prefix}/include`, SOURCE, ...linking, "-o", program]);
    const told = execFileSync(program, { encoding: "utf8" }).trim().split("\n");
    const session = await DebugSession.launchAndStop(t, { program }, { [SOURCE]: ["look"] });
    const shown = async (...names) => Promise.all(names.map((name) => session.value(name)));

    await t.test("every layout and type opens in the array view with libtorch's own numbers", async () => {
      for (const [name, ...numbers] of told.map((line) => line.split(/:? |:/)).filter(([name]) => name !== "none")) {
        const expression = name === "deep" ? "deep[1][0][1][1]" : name;
        const { data, elementType } = await session.request("cuda/array", { expression });
        const read = Array.from<any>(decodeElements(Buffer.from(data, "base64"), elementType)).map(Number);
        assert.deepEqual(read, (name === "deep" ? numbers.slice(88, 96) : numbers).map(Number), name);
      }
    });

    await t.test("a tensor shows its type, shape, strides, device and elements", async () => {
      assert.deepEqual(await shown("x", "turned", "lone", "rows", "h"), [
        "float32 [2, 3], strides [3, 1], on cpu {{0.5, 1.5, 2.5}, {3.5, 4.5, 5.5}}",
        "float32 [3, 2], strides [1, 3], on cpu {{0.5, 3.5}, {1.5, 4.5}, {2.5, 5.5}}",
        "float64 [], strides [], on cpu {2.5}",
        "accessor [3, 2], strides [1, 3] {{0.5, 3.5}, {1.5, 4.5}, {2.5, 5.5}}",
        "2.5",
      ]);
      const row = (await session.children(await session.watch("turned")))["[1]"];
      const cells = await session.children(row);
      assert.deepEqual([valuesOf(cells)["[1]"], await session.value(cells["[1]"].evaluateName)], ["4.5", "4.5"]);
    });

    await t.test("subscripts and sizes mean what they do in the program", async () => {
      assert.deepEqual(
        await shown(
          "x[1]",
          "list[1][2][0]",
          "rows[2][1] + 1",
          "packed[1][3][1]",
          "part.size(-1)",
          "x.numel()",
          "packed.size(1)",
        ),
        ["{3.5, 4.5, 5.5}", "2.5", "6.5", "58", "2", "6", "4"],
      );
      assert.match(await session.refusal("evaluate", { expression: "x[2]", frameId: (await session.top()).id }), /2/);
    });

    await t.test("where the stored bytes are not the elements, none are shown, and the reason is", async () => {
      const reasons = {
        ...{ undefined: /^undefined tensor$/, none: /\[0, 3\].*no elements$/, shapeOnly: /on meta: its data is not/ },
        ...{ sparse: /SparseTensorImpl are not shown$/, pairs: /^complex64 .*not shown$/, negated: /negated view/ },
        zeros: /its data is not in memory/,
      };
      for (const [name, reason] of Object.entries(reasons)) assert.match(await session.value(name), reason);
    });

    await t.test("a tensor of inference mode shows its elements, unless it is negated", async () => {
      const [inferred, negated] = await shown("inferred", "negatedInferred");
      assert.equal(inferred, "float32 [2], strides [1], on cpu {0.5, 1.5}");
      assert.match(negated, /negated view/);
    });

    await t.test("a condition reads a tensor", async () => {
      const [{ verified }] = await session.setBreakpoints(SOURCE, [
        { tag: "callee", condition: "argument[1][2] == 5.5 && argument.dim() == 2" },
      ]);
      assert.deepEqual([verified, (await session.go("continue")).name], [true, "first"]);
      assert.doesNotMatch(session.output("console"), /condition/);
      assert.equal(await session.finish(), 0);
    });
  });
}
