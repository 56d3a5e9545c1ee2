import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { compile, temporaryFolder } from "../support/programs";

const program = compile("host.cpp");
const config = { program, args: ["values"] };

test("host values", async (t) => {
  const session = await DebugSession.launchAndStop(t, config, { "host.cpp": ["inner"] });
  const [inner, frame] = await session.frames();
  const locals = await session.locals(frame);

  await t.test("a caller's frame and a shadowed name keep their own values", async () => {
    assert.equal((await session.locals(inner)).value.value, "20");
    assertIncludes(locals.value, { value: "2", evaluateName: "value" });
    assertIncludes(locals["value (shadowed)"], { value: "1", evaluateName: undefined });
  });

  await t.test("structs list inherited, hidden and anonymous members; one bad pointer costs one value", async () => {
    for (const name of ["shape", "pointer", "alias"]) {
      const members = await session.children(locals[name]);
      assertIncludes(valuesOf(members), {
        inherited: "4",
        "Base::hidden": "1",
        hidden: "2",
        whole: "9",
        label: '"disc"',
      });
      assert.equal(members.centre.value, "{x = 1, y = 2, z = 3}");
      assert.match(Object.values<any>(await session.children(members.dangling))[0].value, /^<Cannot access memory/);
      for (const { evaluateName, value } of Object.values<any>(members))
        assert.equal(await session.value(evaluateName, frame), value);
    }
  });

  await t.test("templates, typedefs, 64-bit numbers and containers", async () => {
    assertIncludes(valuesOf(locals), { box: "{items = {5, 6}}", huge: "18446744073709551615" });
    assert.match(locals.text.value, /^"gr.+er \\"als\\""$/);
    assert.equal(locals.numbers.value, "std::vector of length 3 {10, 20, 30}");
    assert.deepEqual(valuesOf(await session.children(locals.numbers, { filter: "indexed" })), {
      "[0]": "10",
      "[1]": "20",
      "[2]": "30",
    });
    assert.deepEqual(valuesOf(await session.children(locals.row)), { "[0]": "7", "[1]": "8", "[2]": "9" });
    const hex = await session.locals(frame, { format: { hex: true } });
    assertIncludes(hex.huge, { value: "0xffffffffffffffff", variablesReference: 0 });
  });

  await t.test("large arrays are paged, or come as ranges for a client that does not page", async () => {
    const large = await session.watch("large", frame);
    assert.equal(large.indexedVariables, 300000);
    const page = await session.children(large, { filter: "indexed", start: 299998, count: 100 });
    assert.deepEqual(valuesOf(page), { "[299998]": "299998", "[299999]": "299999" });
    assert.deepEqual(await session.children(large, { filter: "named" }), {});
    const range = (await session.children(large))["[2000..2999]"];
    assert.equal((await session.children(range))["[2500]"].value, "2500");
  });

  await t.test("a pointer with a count is an array", async () => {
    for (const expression of ["first,4", "*first@4", "first, value * 2", "grid[0][0]@4"]) {
      assertIncludes(await session.watch(expression, frame), {
        result: "{1, 2, 3, 4}",
        indexedVariables: 4,
        type: "int [4]",
      });
    }
    assert.match(
      await session.refusal("evaluate", { expression: "first,-1", frameId: frame.id }),
      /positive whole number/,
    );
  });

  await t.test("a call happens once, and never on hover", async () => {
    assert.equal(await session.type("bump()", frame), "1");
    assert.match(await session.refusal("evaluate", { expression: "bump()", context: "hover" }), /would change/);
    assert.equal(await session.value("calls"), "1");
  });

  await t.test("copying a value does not shorten it", async () => {
    assert.match((await session.watch("large,300", frame, { context: "clipboard" })).result, /^\{0, 1, .*, 299\}$/);
  });

  await t.test("values can be set, and a shadowed one is refused", async () => {
    const { variablesReference } = await session.scope("Locals", frame);
    assert.equal(
      (await session.request("setVariable", { variablesReference, name: "value", value: "3.9" })).value,
      "3",
    );
    await session.request("setVariable", {
      variablesReference: locals.numbers.variablesReference,
      name: "[1]",
      value: "-1",
    });
    await session.request("setExpression", { expression: "shape.centre.y", value: "0.5", frameId: frame.id });
    assert.equal(await session.value("numbers", frame), "std::vector of length 3 {10, -1, 30}");
    assert.deepEqual(
      [await session.value("pointer->centre.y", frame), await session.value("value", inner)],
      ["0.5", "20"],
    );
    const shadowed = { variablesReference, name: "value (shadowed)", value: "5" };
    assert.match(await session.refusal("setVariable", shadowed), /cannot be set/);
  });
});

test("a deep stack is paged", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, args: ["deep"], stopAtEntry: true });
  await session.request("setFunctionBreakpoints", { breakpoints: [{ name: "bump" }] });
  await session.go("continue");
  const page = await session.request("stackTrace", { threadId: 1, startFrame: 2990, levels: 5 });
  assert.deepEqual([page.stackFrames.length, page.totalFrames], [5, 3003]);
  assert.equal(await session.value("left", page.stackFrames[1]), "2990");
});

const PRINTERS = `
import gdb
class Centre:
    def __init__(self, value): self.value = value
    def to_string(self): return "point"
    def children(self): return [("sum", self.value["x"] + self.value["y"] + self.value["z"])]
class Broken:
    def to_string(self): raise ValueError("broken printer")
gdb.pretty_printers.append(lambda v: Centre(v) if str(v.type) == "float3" else Broken() if "Box" in str(v.type) else None)
`;

test("with Python, pretty-printers are used, and a failing one costs one value", async (t) => {
  // conda-forge's cuda-gdb has no Python, but brings a gdb that has.
  const debuggerPath = "gdb";
  assert.equal(execFileSync(debuggerPath, ["-batch", "-ex", "python print(1)"], { encoding: "utf8" }), "1\n");
  const script = join(temporaryFolder(t), "printers.py");
  writeFileSync(script, PRINTERS);
  const logFile = join(temporaryFolder(t), "trace.log");
  const withPrinters = { ...config, logFile, debuggerPath, initCommands: [`source ${script}`] };
  const session = await DebugSession.launchAndStop(t, withPrinters, { "host.cpp": ["shadow"] });
  const locals = await session.locals();
  assert.deepEqual([locals.value.value, locals.numbers.value], ["2", "std::vector of length 3 {10, 20, 30}"]);
  const { centre } = await session.children(locals.shape);
  assert.equal(centre.value, "point = {sum = 6}");
  assert.deepEqual(valuesOf(await session.children(centre)), { sum: "6" });

  await session.go("next");
  const count = (command) => readFileSync(logFile, "utf8").split(command).length - 1;
  assert.ok(count("-var-create") >= 3);
  assert.equal(count("-var-delete"), count("-var-create"), "A step leaves no objects behind in the debugger.");
});
