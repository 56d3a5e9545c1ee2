import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { isBefore13 } from "../support/debuggerVersion";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { dump, unpacked } from "../support/dumps";
import { EditedDump } from "../support/editedDump";
import { FAULT_CHECKS } from "../support/faultChecks";
import { TRAP_CHECKS } from "../support/trapChecks";
import { compile, PROGRAMS, temporaryFolder } from "../support/programs";

const triage = (args, options = {}) =>
  spawnSync(process.execPath, [resolve("dist/cli.js"), "triage", ...args], { encoding: "utf8", ...options });

function workspaceWith(t, ...paths) {
  const cwd = temporaryFolder(t);
  for (const path of paths) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    copyFileSync(join(PROGRAMS, "faults.cu"), join(cwd, path));
  }
  return cwd;
}

for (const [mode, check] of Object.entries(FAULT_CHECKS)) {
  test(`the dump of faults ${mode} leads to its line`, async (t) => check(await DebugSession.openDump(t, mode)));
}

test("a lightweight dump says which memory is absent, and shows no value for it", async (t) => {
  const session = await DebugSession.openDump(t, "light");
  assert.match(session.output("console"), /lightweight dump\. It has no global, local, shared memory/);
  const locals = await session.locals((await session.frames())[1]);
  assert.equal(locals.idx.value, "96");
  const absent = isBefore13()
    ? /The shared memory is not in this dump/
    : /The shared memory at 0x400 is not in this dump/;
  assert.match(locals.tile.value, absent);
  assert.doesNotMatch((await DebugSession.openDump(t, "bounds")).output("console"), /lightweight/);
});

test("a focus change that leaves the keyboard alone asks for no exception box, and the next one does", async (t) => {
  const session = await DebugSession.openDump(t, "bounds");
  await session.request("cuda/focus", { focus: "lane 2", reveal: true, preserveFocus: true });
  await session.request("cuda/focus", { focus: "lane 3", reveal: true });
  // Its answer follows the events.
  await session.request("threads");
  assert.deepEqual(
    session.events("stopped").map(({ reason, description }) => [reason, description]),
    ["exception", "focus", "exception"].map((reason) => [reason, "Warp Illegal Address"]),
  );
});

test("sources are found by the longest path suffix", async (t) => {
  const cwd = workspaceWith(t, "faults.cu", "old/faults.cu", "my project/src/faults.cu");
  const session = await DebugSession.openDump(t, "bounds", { cwd, sourceFileMap: {} });
  const paths = (await session.frames()).map(({ source }) => source.path);
  assert.deepEqual(paths, Array(2).fill(join(cwd, "my project/src/faults.cu")));
  assert.deepEqual(session.events("cuda/ambiguousSource"), []);
});

test("an ambiguous source is asked for, not guessed", async (t) => {
  const cwd = workspaceWith(t, "faults.cu", "b/faults.cu");
  const session = await DebugSession.openDump(t, "assert", { cwd, sourceFileMap: {} });
  const { recorded, candidates } = await session.event("cuda/ambiguousSource");
  assert.deepEqual([recorded, candidates], ["/src/faults.cu", [join(cwd, "b/faults.cu"), join(cwd, "faults.cu")]]);
  assert.equal((await session.top()).source.path, recorded);
  await session.request("cuda/mapSource", { recorded, local: candidates[0] });
  assert.match((await session.stopped()).text, /idx != 70/);
  assert.equal((await session.top()).source.path, candidates[0]);
});

test("a host core beside the dump adds the host's threads, and a broken one costs only those", async (t) => {
  // Any host core shows the mechanism; that of a CUDA process runs to gigabytes.
  const [cwd, program] = [temporaryFolder(t), compile("host.cpp")];
  copyFileSync(dump("bounds"), join(cwd, "run.7.nvcudmp.xz"));
  const commands = ["run crash", `generate-core-file ${join(cwd, "core.7")}`].flatMap((command) => ["-ex", command]);
  execFileSync("gdb", ["-batch", ...commands, program], { stdio: "ignore" });
  const config = { cwd, program, coreFile: "run.7.nvcudmp.xz" };
  const session = await DebugSession.launchAndStop(t, config);
  const host = (await session.threads()).at(-1);
  assert.equal(await session.value("before", (await session.frames(host.id))[0]), "12");
  assert.equal(await session.value("idx"), "96");

  writeFileSync(join(cwd, "run.7.core"), "not a core");
  const alone = await DebugSession.launchAndStop(t, config);
  assert.match(alone.output("console"), /run\.7\.core did not open, so only the GPU is shown/);
  assert.equal(await alone.value("idx"), "96");
});

test("triage prints the fault, the stack with its locals, and the threads", () => {
  const { status, stdout } = triage([dump("bounds")]);
  assert.equal(status, 0);
  assert.match(stdout, /^Warp Illegal Address at faults\.cu:7 in store\./);
  assert.match(
    stdout,
    /#0 faults\.cu:7 in store \(the faulting instruction.*\n +#1 faults\.cu:17 in bounds\n[^]*idx = 96/,
  );
  assert.match(
    triage([dump("hang")]).stdout,
    / 2 in hang at faults\.cu:32: block \(0,0,0\) thread \(33,0,0\), block \(1,0,0\) thread \(33,0,0\)\n +126 in hang at faults\.cu:34, 126 waiting at a barrier\n$/,
  );
  assert.match(triage([dump("pair")]).stdout, /^No GPU fault/);
});

test("a dump that lacks a grid's size says so, in a session and in triage", async (t) => {
  const coreFile = dump("cooperative");
  const warning = /lacks the grid size of pass/;
  const session = await DebugSession.launchAndStop(t, { coreFile });
  assert.match(session.output("important"), warning);
  for (const expression of ["gridDim", "gridDim.x", "gridDim.x * blockDim.x"])
    await assert.rejects(session.watch(expression), /gridDim is not in this dump/);
  assert.match(await session.refusal("cuda/find", { predicate: "gridDim.x == 2" }), /gridDim is not in this dump/);
  assert.equal((await session.children(await session.scope("CUDA"))).gridDim.value, "<not in this dump>");
  assert.match(triage([coreFile]).stdout, /lacks the grid size of pass[^]*grid at least \(6,2,1\)/);
  assert.match(JSON.parse(triage(["--json", coreFile]).stdout).warning, warning);
});

test("the blocks of such a dump have their true coordinates, and each can be focused", async (t) => {
  const session = await DebugSession.openDump(t, "cooperative");
  assert.match(await session.type("cuda gpu"), /grid at least \(6,2,1\).* 12 of at least 12 blocks/);
  const { matches } = await session.request("cuda/find", { predicate: "threadIdx.x == 0" });
  const all = [0, 1].flatMap((y) => [0, 1, 2, 3, 4, 5].map((x) => [x, y, 0]));
  assert.deepEqual(
    matches.map(({ block }) => block),
    all,
  );
  assertIncludes(await session.focus("block 3,1"), { block: [3, 1, 0], isGridSizeUnknown: true });
  assert.equal(await session.value("blockIdx.x + 10 * blockIdx.y"), "13");
});

for (const name of ["trap", "trap-O3", "sync", "deep"]) {
  test(`the ${name} dump names its fault, its line and its thread`, async (t) => {
    const session = await DebugSession.openDump(t, name);
    await TRAP_CHECKS[name.replace("-O3", "")](session);
    assert.doesNotMatch(session.stop.text, /If you continue/);
    const { locations } = await session.request("cuda/locations");
    assert.deepEqual(
      locations.filter(({ line }) => !line),
      [],
    );
  });
}

test("a thread that has jumped over a trap stands at the same address, and has no fault", async (t) => {
  const coreFile = new EditedDump("trap-O3").withOtherLanesActive().save(t);
  const { fault, focus } = JSON.parse(triage(["--json", coreFile]).stdout);
  assert.deepEqual([fault, focus.block, focus.thread], [undefined, [1, 0, 0], [32, 0, 0]]);
});

test("triage --json", (t) => {
  const TMPDIR = temporaryFolder(t);
  const { fault, stack, locations } = JSON.parse(
    triage(["--json", dump("assert")], { cwd: PROGRAMS, env: { ...process.env, TMPDIR } }).stdout,
  );
  assertIncludes(fault, {
    name: "Warp Assert",
    kernelName: "asserts",
    block: [1, 0, 0],
    thread: [6, 0, 0],
    assertion: "idx != 70",
  });
  assert.deepEqual(fault.place, { function: "asserts", path: join(PROGRAMS, "faults.cu"), line: 25 });
  assertIncludes(stack[0].locals[0], { name: "data", type: "int *" });
  assert.match(stack[0].locals[1].value, /idx is lost/);
  assert.ok(locations.every(({ threads, examples }) => threads >= examples.length && examples.length > 0));
  assert.deepEqual(
    readdirSync(TMPDIR).filter((name) => name.startsWith("lanewise")),
    [],
  );
});

test("triage's exit codes, and errors that name the file and its fault", (t) => {
  const cwd = temporaryFolder(t);
  const whole = unpacked("bounds");
  const files = {
    "cut.nvcudmp": [whole.subarray(0, whole.length - 100), /truncated/],
    "head.nvcudmp": [whole.subarray(0, 20), /truncated/],
    "cut.nvcudmp.xz": [execFileSync("head", ["-c", "9000", dump("bounds")]), /damaged or cut short|truncated/],
    "empty.nvcudmp": ["", /empty/],
    "text.nvcudmp": ["hello", /not a GPU dump/],
    "program.nvcudmp": [execFileSync("head", ["-c", "4096", compile("host.cpp")]), /a program or library/],
    "missing.nvcudmp": [undefined, /does not exist/],
  };
  for (const [name, [contents, reason]] of Object.entries<any>(files)) {
    if (contents !== undefined) writeFileSync(join(cwd, name), contents);
    const { status, stdout, stderr } = triage([name], { cwd });
    assert.deepEqual([status, stdout, stderr.includes(join(cwd, name))], [1, "", true], stderr);
    assert.match(stderr, reason);
  }
  assert.deepEqual(
    [[], ["a", "b"], ["--jsno", "a"]].map((args) => triage(args).status),
    [2, 1, 2],
  );
});
