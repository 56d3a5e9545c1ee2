// Builds copies with the real nvcc, from real fatbins. Running them needs a GPU: see test/gpu/launches.test.ts.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { splitName, stableName } from "../../src/host/copies/names";
import { Workshop } from "../../src/host/copies/workshop";
import { choose } from "../../src/session/probes/choice";
import { disassemble, planOf, unitOf } from "../support/copyUnits";
import { processesWith } from "../support/leftovers";
import { lineOf, PROGRAMS, temporaryFolder, until } from "../support/programs";

test("each term is written plainly, converted or left to the debugger, and each line has one stop", async (t) => {
  const { unit, source, folder } = unitOf(t, "gated.cu", ["-O3", "--use_fast_math"]);
  const plan = planOf(source, [
    {
      tag: "values",
      condition:
        "cell.next->corners[i % 4] > tile[i] && halves[i] > 2 && counted[i] && missing && phase == Phase::late && THREADS",
    },
    { tag: "odd", condition: "*nowhere / round == 1 && isnan(tiny)", hitCondition: "3" },
    { tag: "even", logMessage: "{i} {cell.weight * 2} {i > 3}", condition: "i < 3" },
    { tag: "header", condition: "i == 3" },
    { tag: "loop", logMessage: "{phase}", condition: "k == 1" },
    { tag: "inlined", condition: "value == 3 && $launch == 2" },
    { tag: "lambda", condition: "scaled == first && second == 1000" },
  ]);
  const choice = await choose(unit, { plan, debugCopies: true, fences: false });
  const { added, complaints } = choice.draft;
  assert.deepEqual(
    added.map(({ slot, rungs }) => [slot, plan.gates[slot].gate.roleWith(rungs), rungs.join(" ")]),
    [
      [0, "filters", "plain converted dropped dropped plain plain"],
      [1, "counts", "plain plain"],
      [2, "logs", "plain plain plain plain"],
      [4, "filters", "plain converted"],
      [5, "filters", "plain"],
      [6, "filters", "plain dropped"],
    ],
  );
  assert.match(complaints.get(3), /has a loop/);
  assert.match(complaints.get(6), /what the lambda captures/);
  const listing = await disassemble(folder, choice);
  for (const { line } of added) {
    const rows = listing.split("//## File ").filter((row) => row.startsWith(`"${source}", line ${line}\n`));
    assert.equal(rows.length, 1, `line ${line}`);
    assert.match(rows[0], /PMTRIG/);
    assert.ok(listing.includes(`"${source}.lanewise", line ${line}\n`));
  }
  assert.doesNotMatch(listing, /File ".*lanewise-added/);
});

test("a condition with a side effect keeps only the terms before it", () => {
  const source = join(PROGRAMS, "gated.cu");
  const termsOf = (condition) => planOf(source, [{ tag: "values", condition }]).gates[0]?.gate.terms;
  assert.deepEqual(termsOf("i == 3 && out[0]++ && round == 1"), [["i"]]);
  assert.equal(termsOf("halve(i) == 2 && i == 4"), undefined);
  assert.equal(termsOf("queue.pop() && i == 4"), undefined);
  assert.deepEqual(termsOf("queue.size() && i == 4"), [["i"]]);
  assert.equal(termsOf("$R0 == 1"), undefined);
});

test("a capture compiles for integers, floats, enumerators and halves", async (t) => {
  const { unit, source, folder } = unitOf(t, "gated.cu", ["-G"]);
  for (const expression of ["halves[i]", "phase"]) {
    const plan = planOf(source, [], { expression, path: source, line: lineOf(source, "header") });
    const choice = await choose(unit, { plan, debugCopies: true, fences: false });
    assert.deepEqual(
      choice.kernels.map(({ original }) => splitName(original).name),
      ["values"],
    );
    assert.match(await disassemble(folder, choice), /STG?\.E\.U8/);
  }
});

for (const [kind, specs, target] of [
  ["debug", [{ tag: "mix" }], "sm_90"],
  ["fenced", [], "compute_80"],
] as const) {
  test(`a ${kind} copy has none of the program's variables, and no kernel with a function pointer`, async (t) => {
    const { unit, source, folder } = unitOf(t, "swapped.cu", ["-O3"], target);
    const choice = await choose(unit, { plan: planOf(source, specs), debugCopies: true, fences: true });
    const names = (kernels) => kernels.map(({ original }) => splitName(original).name).sort();
    assert.equal(choice.kind, kind);
    if (kind === "debug") assert.deepEqual(names(choice.kernels), ["bounded", "scaled", "scaled"]);
    assert.equal(choice.draft.kernels.length, 10);
    assert.deepEqual(names(choice.draft.kernels.filter(({ refusal }) => refusal)), ["indirect"]);
    assert.equal(choice.draft.variables.size, 9);
    const listing = await disassemble(folder, choice);
    assert.doesNotMatch(listing, /^(total|table|cursor|weights|visits|hidden|\w*nameless\w*|\w*launches):|c\[0x3\]/m);
    const address = Buffer.from(BigUint64Array.of(0x7f00_0000_1000n).buffer);
    assert.equal(
      readFileSync(join(folder, "copy.cubin")).includes(Buffer.concat([Buffer.of(9, 3), address])),
      kind === "debug",
    );
    if (kind === "fenced") assert.ok(listing.match(/MEMBAR\.SC\.GPU/g).length >= 10);
  });
}

test("dynamic shared memory, constants and a template's values can be read by a gate", async (t) => {
  const { unit, source, folder } = unitOf(t, "swapped.cu", ["-G"]);
  const plan = planOf(source, [
    { tag: "large", condition: "floats[threadIdx.x] > sums[1] && weights[2].second" },
    { tag: "scaled", logMessage: "{value * FACTOR} {total}" },
  ]);
  const choice = await choose(unit, { plan, debugCopies: true, fences: false });
  assert.deepEqual(
    choice.draft.added.flatMap(({ rungs }) => rungs),
    Array(4).fill("plain"),
    [...choice.draft.complaints].join(),
  );
  assert.match(await disassemble(folder, choice), /PMTRIG/);
});

test("a source that has changed since the build gives no copy", async (t) => {
  const { unit, source, edit } = unitOf(t, "swapped.cu", ["-G"]);
  edit("total = 5", "total = 6");
  const plan = planOf(source, [{ tag: "mix", condition: "value == 1" }]);
  await assert.rejects(
    choose(unit, { plan, debugCopies: true, fences: false }),
    /Compiling swapped\.cu again gives other code/,
  );
});

test("a closed workshop has ended its tools, and starts no more", async (t) => {
  const folder = temporaryFolder(t);
  const workshop = new Workshop(process.env, (file) => join(folder, file));
  const tools = () => processesWith(`TMPDIR=${folder}`);
  const refused = assert.rejects(workshop.produce(["sleep", "600"], "/", workshop.env), /cancelled/i);
  await until(() => tools().length > 0);
  assert.equal(tools().length, 1);
  workshop.close();
  await refused;
  assert.deepEqual(tools(), []);
  await assert.rejects(workshop.run(["true"], "/"), /cancelled/i);
  await assert.rejects(workshop.folder(), /cancelled/i);
});

test("an edit may change code, but no layout, variable or function pointer", async (t) => {
  const { unit, source, edit } = unitOf(t, "swapped.cu", ["-G"]);
  const original = readFileSync(source);
  for (const [from, to, refusal] of [
    ["  int first;\n  float second;", "  float second;\n  int first;", /layout of Pair has changed/],
    ["table[THREADS];", "table[2 * THREADS];", /layout of table has changed/],
    ["+= operation(", "-= operation(", /indirect cannot be reloaded\. It uses function pointers/],
  ] as const) {
    edit(from, to);
    await assert.rejects(unit.readEdit(source), refusal);
    writeFileSync(source, original);
  }
  edit("2654435761u", "3u");
  assert.deepEqual([...new Set((await unit.readEdit(source)).changed)].sort(), ["bounded", "scaled"]);
  assert.equal(await unit.readEdit(join(PROGRAMS, "drift.cu")), undefined);
});

test("names in private scopes compare without their hashes", () => {
  const [one, other] = [
    "_ZN4mod140_GLOBAL__N__16a73a61_10_swapped_cu_total3runEv",
    "_ZN4mod143_GLOBAL__N__0badcafe_10_swapped_cu_1a2b3c4d3runEv",
  ];
  assert.equal(stableName(one), "_ZN4mod11$3runEv");
  assert.equal(stableName(other), stableName(one));
});
