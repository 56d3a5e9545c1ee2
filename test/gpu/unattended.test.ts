import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { lanewise } from "../support/cli";
import { assertIncludes } from "../support/debugSession";
import { compile, lineOf, temporaryFolder } from "../support/programs";
import { connectAgent, run } from "../support/unattended";

const [drift, faults] = [compile("drift.cu"), compile("faults.cu")];
const BAD_THREAD = { line: lineOf("drift.cu", "store"), launch: 3001, block: [3038, 0, 0], thread: [49, 0, 0] };

for (const options of [["--nan"], ["--break", `drift.cu:${BAD_THREAD.line} if v != v`]]) {
  test(`run ${options[0]} finds drift's NaN, and the program prints what it always does`, async () => {
    const { status, report, stderr } = await run([
      "--json",
      ...options,
      "--max-stops",
      "1",
      "--print",
      "step",
      "--",
      drift,
    ]);
    assertIncludes(report.stops[0], { ...BAD_THREAD, values: { step: "1500" } });
    assert.deepEqual([status, report.exitCode], [options[0] === "--nan" ? 3 : 0, 0]);
    assert.equal(stderr, execFileSync(drift, { encoding: "utf8" }));
  });
}

for (const [mode, options, said] of [
  ["assert", [], /Assertion failed: idx != 70/],
  ["hang", ["--timeout", "6"], /126 threads wait at the barrier/],
] as const) {
  test(`run explains the ${mode}, and saves a dump that tells the same`, async (t) => {
    const dump = join(temporaryFolder(t), "saved.nvcudmp");
    const { status, stderr } = await run([...options, "--dump", dump, "--", faults, mode]);
    assert.deepEqual([status, said.test(stderr)], [3, true], stderr);
    assert.match((await lanewise("triage", dump)).stdout, said);
  });
}

test("an agent finds what overwrote the limit, and then the NaN", async (t) => {
  const { call } = await connectAgent(t);
  await call("start", { program: drift, breakpoints: [`drift.cu:${lineOf("drift.cu", "loop")}`] });
  await call("set_breakpoints", { watch: ["limits[0]"] });
  assert.match(await call("run"), /from 42 to 750 .* launch 1502/);
  await call("set_breakpoints", { stopOn: ["nan"] });
  assert.match(await call("run"), /launch 3001, block \(3038,0,0\) thread \(49,0,0\)/);
  assert.match(await call("read_across", { expression: "v" }), /nan\S* in 1: \(49,0,0\)/);
});
