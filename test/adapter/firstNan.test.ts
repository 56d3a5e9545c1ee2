// `lanewise find-nan` with the real toolkit and a stand-in for the GPU. test/gpu has its namesake.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { assertIncludes } from "../support/debugSession";
import { lineOf, temporaryFolder } from "../support/programs";
import { standInFinder } from "../support/standInFinder";
import { findNan } from "../support/storeStops";

const folder = temporaryFolder({ after });
const { bin, script } = standInFinder(folder);
const env = { PATH: `${bin}:${process.env.PATH}` };
const search = (args, options = []) => findNan(["/bin/sh", ...args], options, env);

test("the first store of a float is named and ends the run, and an integer with its bits is passed over", () => {
  const { findings, caveats, status } = search(script(["tally", "advance"]));
  assert.deepEqual([findings.length, caveats, status], [1, [], 1]);
  assert.equal(
    findings[0].text,
    `advance, launch 3001, block (3038,0,0) thread (49,0,0), stored a NaN (float) to 0x1000, at drift.cu:${lineOf("drift.cu", "store")}.`,
  );
  assertIncludes(findings[0].stopAtStore, { launch: 3001, block: [3038, 0, 0], format: "float", kind: "nan" });
});

test("only a whole, checked run without a finding has status 0, and the program's output stays out of the JSON", () => {
  const outcome = (args, options?) => {
    const { findings, caveats, status, output } = search(args, options);
    return [findings.length, status, `${caveats}${output}`];
  };
  assert.deepEqual(outcome(script(["advance"], "echo done"), ["--kernels", "!adv*"]), [0, 0, "done\n"]);
  for (const [args, text] of [
    [script([], "exit 7"), /code 7, so it may not have run to its end/],
    [script([], "true", "failure sanitizerPatchModule refused"), /unchecked, since this failed: sanitizerPatchModule/],
    [["-c", "true"], /without using the GPU/],
  ]) {
    const [count, status, said] = outcome(args);
    assert.deepEqual([count, status], [0, 3]);
    assert.match(said, text as RegExp);
  }
});

test("SIGTERM ends the program, and the report says that the run was cut short", async () => {
  const args = ["dist/cli.js", "find-nan", "--", "/bin/sh", ...script([], "echo $$; exec sleep 600")];
  const cli = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  const pid = Number((await once(cli.stderr, "data"))[0]);
  cli.kill();
  const [report, [status]] = await Promise.all([cli.stdout.toArray(), once(cli, "exit")]);
  assert.deepEqual([/cancelled/.test(report.join("")), status], [true, 3]);
  assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
});

test("a wrong command line or filter is explained", () => {
  const run = (...args) => spawnSync(process.execPath, ["dist/cli.js", "find-nan", ...args], { encoding: "utf8" });
  assertIncludes(run(), { status: 2, stdout: "" });
  assert.match(run("--kernels", "a(b", "--", "/bin/true").stderr, /"a\(b"/);
});

test("the library compiles without a warning", () => {
  const api = dirname(realpathSync(process.env.LANEWISE_TEST_SANITIZER));
  const headers = [api, join(api, "../compute-sanitizer")].flatMap((each) => ["-isystem", join(each, "include")]);
  const strict = ["-c", "-Xcompiler=-Wall,-Wextra,-Werror", "src/finder/finder.c", "-o", join(folder, "finder.o")];
  assert.equal(execFileSync("nvcc", [...headers, ...strict], { encoding: "utf8" }), "");
});
