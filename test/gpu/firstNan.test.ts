// Find First NaN, and the second run that stops where it has found one.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { assertAt, usualOutput, whereIs } from "../support/probing";
import { compile, lineOf, PROGRAMS } from "../support/programs";
import { realPython } from "../support/python";
import { findNan } from "../support/storeStops";

const DECAY = join(PROGRAMS, "decay.py");

for (const flags of [["-O3", "-lineinfo"], []]) {
  test(`${flags[0] ?? "-G"}: drift's store is named, and a second run stops before it`, async (t) => {
    const program = compile("drift.cu", flags);
    const { findings, status } = findNan([program]);
    assert.deepEqual([findings.length, status], [1, 1]);
    assertIncludes(findings[0], { kernel: "advance", launch: 3001, block: [3038, 0, 0], thread: [49, 0, 0] });
    assertIncludes(findings[0], { format: "float", isCertain: true, line: lineOf("drift.cu", "store") });
    const session = await DebugSession.launchAndStop(t, { program, stopAtStore: findings[0].stopAtStore });
    assert.match(session.stop.text, /about to store a NaN \(float\), as in the first run/);
    await assertAt(session, "drift.cu", "store");
    assert.deepEqual(await whereIs(session), [3038, 49, 3001]);
    assert.equal(await session.outputAtEnd("drift.cu"), usualOutput({ program }));
  });
}

test("each format is told by its instructions, a copied NaN is uncertain, and integers are no finding", () => {
  const program = compile("nonFinite.cu", ["-O3", "-lineinfo"]);
  const first = (way, ...options) =>
    findNan([program, "integers", "rounds", way], options)
      .findings.map(({ format, isCertain }) => `${format} ${isCertain}`)
      .join();
  assert.deepEqual(
    [
      ...["double", "half", "bfloat16", "pairs", "quads", "passes", "mask"].map((way) => first(way)),
      first("overflows", "--inf"),
      first("mask", "--inf"),
    ],
    ["double true", "half true", "bf16 true", "half true", "float true", "float true", "", "half true", "float false"],
  );
  assert.equal(findNan([program, "integers"]).output, usualOutput({ program, args: ["integers"] }));
});

test("a second run that differs from the first says so", async (t) => {
  const program = compile("nonFinite.cu", ["-O3", "-lineinfo"]);
  const [{ stopAtStore }] = findNan([program, "half"]).findings;
  const other = await DebugSession.launchAndStop(t, { program, args: ["mask", "mask"], stopAtStore });
  assert.match(other.stop.text, /did not repeat the first: launch 1 was mask/);
  const elsewhere = await DebugSession.launchAndStop(t, {
    program,
    args: ["half"],
    stopAtStore: { ...stopAtStore, thread: [211, 0, 0] },
  });
  assert.match(
    elsewhere.stop.text,
    /did not repeat the first: .* thread \(211,0,0\) of launch 1 \(roots\) did not store a NaN/,
  );
});

for (const [dtype, format] of [
  ["float32", "float"],
  ["float16", "half"],
  ["bfloat16", "bf16"],
]) {
  test(`PyTorch in ${dtype}: the guilty operation is the logarithm, and nothing before it is a finding`, async (t) => {
    const [program, args] = [realPython(), [DECAY, dtype, "1500"]];
    const { findings, caveats } = findNan([program, ...args]);
    assert.deepEqual([findings.map(({ text }) => text).slice(0, -1), caveats], [[], []]);
    assertIncludes(findings[0], { operation: "log", format, isCertain: true });
    assert.ok(findings[0].launch > 4000);
    if (dtype !== "float32") return;
    const session = await DebugSession.launch(
      t,
      { program, args, stopAtStore: findings[0].stopAtStore },
      {},
      { filters: { nan: "" } },
    );
    session.patienceMs = 120_000;
    assert.match((await session.stopped()).text, /as in the first run/);
    assert.deepEqual(await whereIs(session), [findings[0].block[0], findings[0].thread[0], findings[0].launch]);
  });
}

test("a kernel in a graph is found", () => {
  const script =
    "import torch\nx = torch.full((9,), 3.5, device='cuda'); x.sub(1).log(); graph = torch.cuda.CUDAGraph()\nwith torch.cuda.graph(graph): y = x.sub_(1).log()\nfor _ in range(6): graph.replay()\nprint(y[0].item())";
  assertIncludes(findNan([realPython(), "-c", script]).findings[0] ?? {}, { operation: "log", isCertain: true });
});
