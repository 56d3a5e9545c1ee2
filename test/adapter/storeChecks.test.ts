// Builds checked copies with the real nvcc and ptxas. Running them needs a GPU: see test/gpu/nonFinite.test.ts.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { splitName } from "../../src/host/copies/names";
import { choose } from "../../src/session/probes/choice";
import { disassemble, planOf, unitOf } from "../support/copyUnits";
import { lineOf } from "../support/programs";

const checks = {
  watches: true,
  kinds: ["nan", "inf"],
  key: "",
  includes: () => true,
  isToolkit: (path) => path.includes("/include/"),
} as any;
const wishFor = (plan = planOf("", [])) => ({ plan, debugCopies: true, fences: false, checks });

/** The formats whose stores each kernel checks. */
function formatsByKernel({ kernels, sites }) {
  const formats = {};
  for (const { original, functions } of kernels) {
    const own = sites.filter(({ owner, finite }) => finite && functions.has(owner)).map(({ finite }) => finite.format);
    const name = splitName(original).name + (/rootsI\d*(\w+?)E/.exec(original)?.[1] ?? "");
    formats[name] = [...new Set(own)].sort().join();
  }
  return formats;
}

const FORMATS = {
  ...{ rootsf: "float", rootsd: "double", roots__half: "half", roots__nv_bfloat16: "bf16" },
  ...{ pairs: "half", quads: "float", held: "bf16", passes: "float", overflows: "half", sums: "float", mask: "float" },
  ...{ integers: "", tiles: "float", rounds: "float" },
};

const arithmeticIn = (listing, kernel) =>
  listing
    .split(/^\.text\./m)
    .find((part) => part.startsWith(kernel))
    .match(/\bF(FMA|MUL|ADD)\b/g)
    .sort();

test("-G: each store's format is found through calls and the stack, and integers have none", async (t) => {
  const { unit, folder } = unitOf(t, "nonFinite.cu", ["-G"]);
  const choice = await choose(unit, wishFor());
  assert.deepEqual(formatsByKernel(choice.draft as any), FORMATS);
  assert.match(await disassemble(folder, choice), /BPT\.TRAP/);
});

test("-O3: the same, with lines added and every product fused as in the program", async (t) => {
  const { unit, folder, source } = unitOf(t, "nonFinite.cu", ["-O3"]);
  const choice = await choose(unit, wishFor(planOf(source, [{ tag: "mask" }])));
  const beside: any = choice.beside;
  assert.deepEqual(
    [choice.kernels.map(({ original }) => splitName(original).name), choice.draft.isDebug],
    [["mask"], true],
  );
  assert.deepEqual([beside.kernels.length, beside.draft.isDebug], [Object.keys(FORMATS).length - 1, false]);
  assert.deepEqual(formatsByKernel(beside.draft), FORMATS);
  assert.ok(
    beside.draft.sites.some(({ path, line, finite }) => finite && path === source && line === lineOf(source, "pairs")),
  );
  writeFileSync(join(folder, "own.cubin"), (await unit.loaded()).cubin);
  const own = execFileSync("nvdisasm", [join(folder, "own.cubin")], { encoding: "utf8" });
  assert.deepEqual(arithmeticIn(await disassemble(folder, beside), "_Z6rounds"), arithmeticIn(own, "_Z6rounds"));
});

test("library code with variables, bit-fields and atomics assembles with its checks", async (t) => {
  const { unit, folder } = unitOf(t, "stores.cu", ["-O3"]);
  const choice = await choose(unit, wishFor());
  assert.deepEqual(
    choice.kernels.flatMap(({ original, refusal }) => (refusal ? splitName(original).name : [])),
    ["indirect"],
  );
  assert.deepEqual([...new Set(choice.draft.sites.map(({ size }) => size))].sort(), [1, 16, 4]);
  assert.match(await disassemble(folder, choice), /BPT\.TRAP/);
});
