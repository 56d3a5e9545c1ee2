// `lanewise run` on host programs, on dumps that stand in for a live GPU, and on the stand-in driver.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { assertIncludes } from "../support/debugSession";
import { EditedDump } from "../support/editedDump";
import { Leftovers } from "../support/leftovers";
import { compile, lineOf, PROGRAMS, statusOf, temporaryFolder, until } from "../support/programs";
import { realPython } from "../support/python";
import { DRIVER, DRIVER_SOURCES, driverEnvironment } from "../support/standInDriver";
import { run, startRun } from "../support/unattended";

const host = compile("host.cpp");
const at = (tag) => `host.cpp:${lineOf("host.cpp", tag)}`;

test("each stop has its place, stack, locals and values, up to the stated number", async () => {
  const options = [
    "--break",
    `${at("add")} if amount >= 2`,
    "--print",
    "total + amount",
    "--print",
    "nothing",
    "--max-stops",
    "2",
  ];
  const { status, report } = await run(["--json", ...options, "--", host, "loop"]);
  assert.deepEqual(
    report.stops.map(({ locals }) => locals.amount),
    ["2", "3"],
  );
  const [first] = report.stops;
  assertIncludes(first, {
    reason: "breakpoint",
    path: join(PROGRAMS, "host.cpp"),
    line: lineOf("host.cpp", "add"),
    hostThread: 1,
  });
  assert.deepEqual(
    first.stack.map((frame) => frame.function),
    ["add", "loop", "main"],
  );
  assert.equal(first.values["total + amount"], "3");
  assert.match(first.values.nothing, /^<No symbol "nothing"/);
  assert.match(report.notes.join(), /--break and --nan are off from here on/);
  assert.deepEqual([status, report.exitCode > 1], [1, true]);

  const text = await run(["--break", "add", "--max-stops", "1", "--", host, "loop"]);
  assert.match(
    text.stderr,
    /^lanewise: stop 1: function breakpoint at host\.cpp:\d+ in add: host thread 1\n {2}#0 [^]*\n {2}amount = \d\n/,
  );
  assert.ok(text.stderr.split("\n").length < 12, text.stderr);
});

test("the program's streams are whole, apart and no terminal, and stay out of the JSON", async () => {
  const input = randomBytes(1 << 20);
  const script = ["--", "/bin/sh", "-c", "cat; printf 'to\\r\\nerrors' >&2; test -t 1 || exit 0; exit 9"];
  const plain = await run(script, { input });
  assert.ok(plain.bytes.equals(input));
  assert.deepEqual([plain.status, plain.stderr.startsWith("to\r\nerrors")], [0, true]);
  const { report, stderr } = await run(["--json", ...script], { input: "}not json" });
  assert.deepEqual([report.stops, report.exitCode, stderr], [[], 0, "}not jsonto\r\nerrors"]);
  assert.equal((await run(["--", "/bin/true"], { input })).status, 0);
});

test("the status tells a crash, a wrong command line and a failure of Lanewise apart", async () => {
  const crash = await run(["--json", "--", host, "crash"]);
  assertIncludes(crash.report.stops[0], { reason: "exception", line: lineOf("host.cpp", "crash") });
  assert.deepEqual([crash.status, crash.report.exitCode, crash.report.stops[0].locals.before], [1, 139, "12"]);
  for (const [args, cause] of [
    [[], /Name a program/],
    [["--break", "host.cpp", "--", host], /Write FILE:LINE/],
    [["--break", "host.cpp:3 if", "--", host], /Write FILE:LINE/],
    [["--timeout", "5m", "--", host], /--timeout takes seconds/],
  ]) {
    const { status, stderr } = await run(args);
    assert.deepEqual([status, cause.test(stderr)], [2, true], stderr);
  }
  const missing = await run(["--json", "--", "./missing"]);
  assert.deepEqual([missing.status, missing.report.exitCode], [4, null]);
  assert.match(missing.report.error, /missing/);
});

test("a script runs under its interpreter, and kernels that cannot be watched are no clean run", async (t) => {
  const folder = temporaryFolder(t);
  for (const [name, first] of [
    ["by name", "/usr/bin/env python3"],
    ["by path", `${realPython()} -B`],
  ]) {
    writeFileSync(join(folder, name), `#!${first}\nimport sys\nprint(sys.argv[1:])`, { mode: 0o755 });
    assertIncludes(await run(["--", join(folder, name), "a b", "$c"]), { status: 0, stdout: "['a b', '$c']\n" });
  }
  const drift = compile("drift.cu", ["-arch=sm_90"]);
  const blind = await run(["--json", "--nan", "--", drift], { env: { CUDA_VISIBLE_DEVICES: "" } });
  assert.deepEqual([blind.status, /no kernel can run/.test(blind.report.error)], [4, true]);
});

test("a timeout, and a scheduler's SIGTERM, say where the program was and leave nothing", async (t) => {
  const leftovers = new Leftovers(t);
  for (const [options, reason, expected] of [
    [["--timeout", "2"], "timeout", 1],
    [[], "interrupted", 143],
  ]) {
    const { child, ended } = startRun(["--json", ...options, "--", host, "spin"], { env: leftovers.env });
    if (reason === "interrupted") {
      const isSpinning = ({ pid, command }) =>
        command.startsWith(`${host} spin`) && statusOf(pid, "voluntary_ctxt_switches") > 200;
      await until(() => leftovers.processes.some(isSpinning));
      child.kill("SIGTERM");
    }
    const { status, report } = await ended;
    assert.deepEqual([status, report.exitCode, report.stops.map((stop) => stop.reason)], [expected, null, [reason]]);
    if (reason === "interrupted") assert.equal(report.stops[0].function, "spin");
    await leftovers.assertNone();
  }
});

test("a GPU fault gets the editor's explanation and the status of a finding", async (t) => {
  const fault = 'reason="signal-received",signal-name="CUDA_EXCEPTION_14",signal-meaning="Warp Illegal Address"';
  const stops = [
    { command: "-cuda-focus-switch block 1 thread 32", records: [`*stopped,${fault},$PLACE`] },
    { records: ['*stopped,reason="exited-normally"'] },
  ];
  const env = { DUMP_AS_LIVE: new EditedDump("bounds").save(t), DUMP_AS_LIVE_STOPS: JSON.stringify(stops) };
  const taken = join(temporaryFolder(t), "taken");
  writeFileSync(taken, "");
  const options = [
    "--json",
    "--print",
    "blockIdx.x",
    "--dump",
    taken,
    "--debugger",
    resolve("test/support/dumpAsLive.mjs"),
  ];
  const { status, report } = await run([...options, "--", host], { env });
  const stop = report.stops.at(-1);
  assertIncludes(stop, {
    reason: "exception",
    line: 7,
    kernel: "bounds",
    block: [1, 0, 0],
    values: { "blockIdx.x": "1" },
  });
  assert.match(stop.text, /^Warp Illegal Address at faults\.cu:7 in store[^]*Usual causes/);
  assert.deepEqual([status, report.exitCode], [3, 0]);
  assert.match(report.notes.join("\n"), /already exists[^]*a kernel had faulted/);
  assert.doesNotMatch(report.notes.join(), /Usual causes/);
});

test("each rank's stops are reported under its name", async () => {
  const options = ["--json", "--break", `${DRIVER}:${lineOf(DRIVER, "kernel")} if $launch == 2`, "--print", "blocks"];
  const env = { ...driverEnvironment(), IS_QUIET: "1", PYTHONDONTWRITEBYTECODE: "1" };
  const { status, report, stderr } = await run(
    [...options, "--", realPython(), join(DRIVER_SOURCES, "job.py"), "ranks"],
    { env },
  );
  assert.deepEqual(report.stops.map(({ process, values }) => `${process.slice(0, 6)}: ${values.blocks}`).sort(), [
    "Rank 0: 1",
    "Rank 1: 2",
  ]);
  assert.deepEqual([status, /ended with \[0, 0\]/.test(stderr)], [0, true]);
});
