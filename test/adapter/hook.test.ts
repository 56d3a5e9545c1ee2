// The real hook, cuda-gdb and nvcc, on a driver that stands in for the GPU's. test/gpu/launches.test.ts runs the copies.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { Leftovers } from "../support/leftovers";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";
import { buildLauncher, LAUNCHER, plainOutput, STAND_IN_DEBUGGER } from "../support/standInDriver";

const DEBUG = ["-G", "-arch=sm_90"];
const OPTIMISED = ["-O3", "-arch=sm_90"];
const QUIET = { IS_QUIET: "1" };

const runs = (session) =>
  [...session.output().matchAll(/(own|copy) _Z\d([a-z]+)/g)].map(([, how, name]) => `${how} ${name}`);
const messageOf = (session, id) =>
  session.messages.findLast(({ body }) => body?.breakpoint?.id === id)?.body.breakpoint.message;

function ownCopyOfDrift(t) {
  const source = join(temporaryFolder(t), "drift.cu");
  copyFileSync(join(PROGRAMS, "drift.cu"), source);
  return { source, edit: (from, to) => writeFileSync(source, readFileSync(source, "utf8").replace(from, to)) };
}

describe("counting launches", () => {
  test("every way to launch is counted once, and goes through unchanged", async (t) => {
    const program = buildLauncher(DEBUG);
    const session = await DebugSession.launchAndStop(t, { program, args: ["ways"] }, { [LAUNCHER]: ["end"] });
    const { launches, total } = await session.request("cuda/launches");
    assert.equal(total, 8);
    assert.deepEqual(
      launches.map((each) => [
        each.launch,
        each.kernel,
        each.kernelLaunch,
        each.grid[0],
        each.block[0],
        each.stream,
        each.state,
      ]),
      [
        [1, "advance", 1, 1, 10, "default", "finished"],
        [2, "advance", 2, 2, 20, "per-thread", "finished"],
        [3, "tally", 1, 3, 30, "default", "finished"],
        [4, "advance", 3, 4, 40, "0x1000", "finished"],
        [5, "tally", 2, 5, 50, "default", "finished"],
        [6, "graph", undefined, 0, 0, "default", "finished"],
        [7, "advance", 4, 7, 2000, "default", "failed"],
        [8, "advance", 5, 8, 80, "default", "finished"],
      ],
    );
    assert.deepEqual(launches[0].callSite, { function: "every_way", path: LAUNCHER, line: lineOf(LAUNCHER, "first") });
    const { frames } = await session.request("cuda/launchStack", { launch: 1 });
    assert.deepEqual(
      frames.map((frame) => [frame.function, frame.line]),
      [
        ["every_way", lineOf(LAUNCHER, "first")],
        ["main", lineOf(LAUNCHER, "ways")],
      ],
    );
    assert.match(await session.type("cuda launch 6"), /^Launch 6, the replay of a graph\n {2}every_way /);
    assert.match(await session.refusal("cuda/launchStack", { launch: 9 }), /not among the last/);
    assert.match(
      await session.type("cuda launches 1"),
      /^8 {2}advance #5 <<<\(8,1,1\), \(80,1,1\)>>> {2}finished {2}from .*launcher\.c/,
    );
    assert.equal(await session.outputAtEnd(LAUNCHER), plainOutput(program, ["ways"]));
  });

  test("launches of one kernel from one line and depth each have their own outer callers", async (t) => {
    const config = { program: buildLauncher(DEBUG), args: ["memory", "memory"] };
    const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["end"] });
    const lines = [];
    for (let launch = 1; launch <= 12; launch++)
      lines.push((await session.request("cuda/launchStack", { launch })).frames[1].line);
    const inLoop = lineOf(LAUNCHER, "allocated");
    const round = [inLoop - 1, inLoop, inLoop, inLoop, inLoop, inLoop + 7];
    assert.deepEqual(lines, [...round, ...round]);
  });

  test("no launch is lost among threads, or when the record wraps", async (t) => {
    const config = { program: buildLauncher(DEBUG), args: ["threads", "100"], env: QUIET };
    const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["end"] });
    const { launches, total } = await session.request("cuda/launches", { count: 1000 });
    assert.equal(total, 4200);
    assert.deepEqual(
      launches.map(({ launch }) => launch),
      Array.from({ length: 1000 }, (_, index) => 3201 + index),
    );
    assert.deepEqual([await session.value("$launch"), await session.value("$kernelLaunch + 1")], ["4200", "4101"]);
  });

  for (const [condition, steps] of [
    ["$launch == 3001", ["1500"]],
    ["$launch % 1500 == 1 && step > 0", ["750", "1500"]],
    ["$kernelLaunch == 1234", ["1233"]],
    ["$launch == 3 || $launch > 3998", ["1", "1999"]],
  ] as const) {
    test(`${condition} stops there alone, with few halts on the way`, async (t) => {
      const logFile = join(temporaryFolder(t), "trace");
      const config = { program: buildLauncher(DEBUG), args: ["block", "2000"], env: QUIET, logFile };
      const session = await DebugSession.launch(t, config, { [LAUNCHER]: [{ tag: "tally", condition }] });
      for (const step of steps) {
        await session.stopped();
        assert.equal(await session.value("step"), step);
        await session.request("continue", { threadId: session.stop.threadId });
      }
      assert.equal(await session.finish(false), 0);
      assert.ok(readFileSync(logFile, "utf8").match(/\*stopped/g).length < 20);
    });
  }

  test("a call before $launch is made in every launch, and one behind it in that launch alone", async (t) => {
    for (const [condition, calls] of [
      ['(int)puts("called") && $launch == 5', 3],
      ['$launch == 5 && (int)puts("called")', 1],
    ] as const) {
      const config = { program: buildLauncher(DEBUG), args: ["3"], env: QUIET };
      const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: [{ tag: "tally", condition }] });
      assert.equal(await session.value("step"), "2");
      await session.finish();
      assert.equal(session.output().match(/called/g).length, calls);
    }
  });

  test("a launch that never comes is said to be the cause", async (t) => {
    const config = { program: buildLauncher(DEBUG), args: ["3"], stopAtLaunch: 50 };
    const session = await DebugSession.launch(t, config, {
      [LAUNCHER]: [{ tag: "tally", condition: "$launch == 99" }],
    });
    await session.finish(false);
    assert.match(
      session.output("console"),
      /launcher\.c:\d+ was not hit: the program made no launch that \$launch == 99 allows/,
    );
    assert.match(session.output("important"), /ended before launch 50/);
  });

  test("a run to a thread of a later launch outlasts the stops before it", async (t) => {
    const runTo = { path: join(PROGRAMS, "drift.cu"), line: lineOf("drift.cu", "store"), focus: "block 3", launch: 3 };
    const config = { program: buildLauncher(DEBUG), args: ["1", "trap", "2"], runTo, debuggerPath: STAND_IN_DEBUGGER };
    const session = await DebugSession.launchAndStop(t, config);
    await session.finish();
    assert.deepEqual(
      runs(session).filter((run) => run.endsWith("advance")),
      ["own advance", "copy advance", "own advance"],
    );
    assert.match(session.output("important"), /before a thread with \$launch == 3 && blockIdx\.x == 3 /);
  });

  test("a logpoint can name the launch", async (t) => {
    const logpoint = { tag: "stepped", logMessage: "{$launch}/{$kernelLaunch}" };
    const session = await DebugSession.launch(
      t,
      { program: buildLauncher(DEBUG), args: ["2"] },
      { [LAUNCHER]: [logpoint] },
    );
    await session.finish(false);
    assert.match(session.output("console"), /^2\/1\n4\/2\n/m);
  });

  test("without the hook, $launch stops with the cause", async (t) => {
    const config = { program: buildLauncher(DEBUG), args: ["2"], launchHook: false };
    const session = await DebugSession.launchAndStop(t, config, {
      [LAUNCHER]: [{ tag: "tally", condition: "$launch == 3" }],
    });
    assert.match(session.output("console"), /failed: Launches are not counted, because "launchHook" is false/);
    assertIncludes(await session.request("cuda/launches"), { launches: [], total: 0 });
  });

  test("a program that executes another keeps the hook, even with an empty environment", async (t) => {
    const config = { program: "/usr/bin/env", args: ["-i", buildLauncher(DEBUG), "2", "preload"] };
    const session = await DebugSession.launchAndStop(t, config, {
      [LAUNCHER]: [{ tag: "tally", condition: "$launch == 3" }],
    });
    assert.equal(await session.value("step"), "1");
    assert.match(await session.outputAtEnd(LAUNCHER), /LD_PRELOAD=\(unset\)/);
  });

  test("one that does so by a bare system call loses it, and no breakpoint waits for it", async (t) => {
    const config = { program: buildLauncher(DEBUG), args: ["exec", "2"] };
    const session = await DebugSession.launchAndStop(t, config, {
      [LAUNCHER]: [{ tag: "end", condition: "$launch == 4" }],
    });
    assert.match(session.output("console"), /not counted, because it was not loaded/);
  });
});

describe("the program notices nothing", () => {
  test("its own preloaded library still finds the next function, and the variable is as given", async (t) => {
    const program = buildLauncher(DEBUG);
    const env = { LD_PRELOAD: join(dirname(program), "interposer.so") };
    const session = await DebugSession.launchAndStop(
      t,
      { program, args: ["1", "preload"], env },
      { [LAUNCHER]: ["end"] },
    );
    assert.equal((await session.request("cuda/launches")).total, 2);
    assert.equal(await session.outputAtEnd(LAUNCHER), plainOutput(program, ["1", "preload"], env));
    assert.match(session.output(), /^wrapped$/m);
  });

  test("a forked child launches undisturbed, and the parent halts once", async (t) => {
    const [program, args, logFile] = [
      buildLauncher(DEBUG),
      ["1", "fork", "1", "preload"],
      join(temporaryFolder(t), "trace"),
    ];
    const session = await DebugSession.launch(t, { program, args, logFile });
    assert.equal(await session.finish(false), 0);
    assert.equal(session.output(), plainOutput(program, args));
    assert.equal(readFileSync(logFile, "utf8").match(/\*stopped.*SIGTRAP/g).length, 1);
  });

  test("a function that is called from a watch may launch, and the hook goes on working", async (t) => {
    const config = { program: buildLauncher(OPTIMISED), args: ["1"] };
    const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["advance"] });
    await session.setBreakpoints(LAUNCHER, []);
    await session.type("loop(1)");
    assert.equal(await session.value("$launch"), "2");
    assert.equal(await session.finish(), 0);
    assert.deepEqual(runs(session), ["own advance", "own tally", "copy advance", "copy tally"]);
  });

  test("the console's run starts afresh, with its copies", async (t) => {
    const config = { program: buildLauncher(OPTIMISED), args: ["1"] };
    const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["end"], "drift.cu": ["store"] });
    await session.type("-exec run");
    await session.stopped();
    assert.equal(await session.value("$launch"), "2");
    assert.deepEqual(runs(session), ["copy advance", "own tally", "copy advance", "own tally"]);
  });

  test("its own SIGTRAP is a stop", async (t) => {
    const session = await DebugSession.launchAndStop(t, { program: buildLauncher(OPTIMISED), args: ["1", "trap"] });
    assert.match(session.stop.text, /^SIGTRAP/);
  });

  test("Step Over a launch at which the hook halts arrives", async (t) => {
    const config = { program: buildLauncher(OPTIMISED), args: ["1"] };
    const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["advance"] });
    assertIncludes(await session.go("next"), { name: "loop", line: lineOf(LAUNCHER, "tally") });
  });

  test("so do steps that are typed in the console", async (t) => {
    for (const [command, name] of [
      ["next", "loop"],
      ["until", "loop"],
      ["finish", "main"],
    ]) {
      const config = { program: buildLauncher(OPTIMISED), args: ["1"] };
      const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["advance"] });
      await session.type(`-exec ${command}`);
      assert.equal((await session.stopped()).reason, "step");
      assertIncludes(await session.top(), name === "loop" ? { name, line: lineOf(LAUNCHER, "tally") } : { name });
    }
  });

  test("a program with AddressSanitizer runs without the hook", async (t) => {
    const program = compile("host.cpp", ["-fsanitize=address"]);
    const session = await DebugSession.launchAndStop(t, { program, stopAtEntry: true });
    assert.match((await session.request("cuda/launches")).unavailable, /AddressSanitizer/);
  });

  test("both hooks need only what glibc 2.17 has, and no version of it", () => {
    const dynamic = execFileSync("readelf", ["-W", "--dyn-syms", "-d", `dist/hook/linux-${process.arch}.so`], {
      encoding: "utf8",
    });
    assert.doesNotMatch(dynamic, /GLIBC|VERNEED|__isoc|_chk\b/);
    assert.match(dynamic, /libdl\.so\.2[^]*libpthread\.so\.0[^]*libc\.so\.6/);
  });
});

describe("copies", () => {
  const inKernel = { "drift.cu": ["store"] };

  test("a breakpoint in an optimised kernel gets a copy of that kernel alone, until it is switched off", async (t) => {
    const breakpoints = { ...inKernel, [LAUNCHER]: ["stepped"] };
    const session = await DebugSession.launchAndStop(
      t,
      { program: buildLauncher(OPTIMISED), args: ["2"] },
      breakpoints,
    );
    assert.match(session.output("console"), /A -G copy of advance runs in place of the optimised code/);
    assert.doesNotMatch(session.output("console"), /built without -G/);
    assert.deepEqual(await session.request("cuda/debugCopies"), { enabled: true, kernels: ["advance"] });
    assert.match(await session.type("cuda copies off"), /^off/);
    await session.outputAtEnd(LAUNCHER);
    assert.deepEqual(runs(session), ["copy advance", "own tally", "own advance", "own tally"]);
  });

  test("a copy takes the original's attributes, its failures and no place in a graph", async (t) => {
    const program = buildLauncher(OPTIMISED);
    const session = await DebugSession.launch(t, { program, args: ["ways"] }, { "drift.cu": ["clobber"] });
    await session.finish(false);
    assert.equal(session.output(), plainOutput(program, ["ways"]).replaceAll("own _Z5tally", "copy _Z5tally"));
    const fenced = await DebugSession.launch(t, { program, args: ["ways"] });
    await fenced.finish(false);
    assert.match(
      fenced.output(),
      /cooperative copy.*\nplain own \w+ 6 60\ngraph\ntoo large: 1\nplain copy \w+ 8 80\nmuch shared: 0\n/,
    );
  });

  test("with no breakpoint, optimised kernels are fenced, or else the exit is said to prove nothing", async (t) => {
    for (const debugCopies of [true, false]) {
      const session = await DebugSession.launch(t, { program: buildLauncher(OPTIMISED), args: ["1"], debugCopies });
      await session.finish(false);
      assert.deepEqual(runs(session), debugCopies ? ["copy advance", "copy tally"] : ["own advance", "own tally"]);
      assert.equal(/does not prove/.test(session.output("console")), !debugCopies);
    }
  });

  test("a command that lacks a -D is found out, and compile_commands.json has it", async (t) => {
    const { source, edit } = ownCopyOfDrift(t);
    edit("__global__", "#ifndef KEPT\n#define KEPT 0.5f\n#endif\n__global__");
    edit("0.5f * field", "KEPT * field");
    const flags = [...OPTIMISED, "-DKEPT=0.25f"];
    const config = { program: buildLauncher(flags, source), args: ["1"], cwd: temporaryFolder(t) };
    const guessed = await DebugSession.launch(t, config, { [source]: ["store"] });
    await guessed.finish(false);
    assert.deepEqual(runs(guessed), ["own advance", "own tally"]);
    assert.match(
      guessed.output("console"),
      /drift\.cu:\d+: This kernel is optimised, and has no -G copy\. Compiling drift\.cu again gives other code/,
    );
    const command = `ccache nvcc ${flags.join(" ")} -MD -MF x.d -c drift.cu -o x.o`;
    writeFileSync(
      join(dirname(config.program), "compile_commands.json"),
      JSON.stringify([{ directory: dirname(source), file: "drift.cu", command }]),
    );
    const listed = await DebugSession.launch(t, config, { [source]: ["store"] });
    await listed.finish(false);
    assert.deepEqual(runs(listed), ["copy advance", "own tally"]);
  });

  test("a copy that the driver refuses leaves the original, and says so", async (t) => {
    const config = { program: buildLauncher(DEBUG), args: ["1"], env: { REFUSES_COPIES: "1" } };
    const session = await DebugSession.launch(t, config, { "drift.cu": [{ tag: "store", condition: "v != v" }] });
    await session.finish(false);
    assert.deepEqual(runs(session), ["own advance", "own tally"]);
    assert.match(session.output("console"), /which is slow in a large launch\. The driver did not load its copy/);
  });

  test("a condition that only the debugger can read says so on its breakpoint", async (t) => {
    const config = { program: buildLauncher(DEBUG), args: ["1"] };
    const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["advance"] });
    await session.setBreakpoints("drift.cu", [{ tag: "store", condition: "$R0 == 3" }]);
    const [{ id, message }] = await session.setBreakpoints("drift.cu", [{ tag: "store", condition: "$R0 == 3" }]);
    assert.match(message ?? messageOf(session, id), /Only the debugger can evaluate it/);
  });

  test("Reload Kernel keeps the old code on an error or a new signature, and otherwise swaps it", async (t) => {
    const { source, edit } = ownCopyOfDrift(t);
    const config = { program: buildLauncher(DEBUG, source), args: ["3"], compileCommand: ["nvcc", ...DEBUG, source] };
    const leftovers = new Leftovers(t);
    const session = await DebugSession.launchAndStop(t, config, { [LAUNCHER]: ["stepped"] }, { env: leftovers.env });
    edit("sqrtf(budget)", "sqrtf(bucket)");
    const broken = await session.request("cuda/reloadKernel", { path: source });
    assert.deepEqual(broken.problems[0], {
      path: source,
      line: lineOf(source, "store") - 1,
      severity: "error",
      message: 'identifier "bucket" is undefined',
    });
    edit("sqrtf(bucket)", "sqrtf(fabsf(budget))");
    edit("*source, int step", "*source, long step");
    assert.match(await session.refusal("cuda/reloadKernel", { path: source }), /parameters of advance have changed/);
    await session.go("continue");
    edit("long step", "int step");
    assertIncludes(await session.request("cuda/reloadKernel", { path: source }), {
      kernels: ["advance"],
      fromLaunch: 5,
    });
    await session.outputAtEnd(LAUNCHER);
    assert.deepEqual(
      runs(session).map((run) => run.split(" ")[0]),
      ["own", "own", "own", "own", "copy", "copy"],
    );
    await session.request("disconnect");
    await leftovers.assertNone(({ pid }) => pid === session.process.pid);
  });
});

describe("captures", () => {
  const request = { expression: "v", path: join(PROGRAMS, "drift.cu"), line: lineOf("drift.cu", "store") };
  const config = () => ({ program: buildLauncher(DEBUG), args: ["20"], env: QUIET, debuggerPath: STAND_IN_DEBUGGER });

  test("one launch is captured, the program stops in its caller, and no memory is left shared", async (t) => {
    const session = await DebugSession.launchAndStop(t, { ...config(), capture: { ...request, launch: 11 } });
    assert.equal(session.stop.text, "v in launch 11 (advance): 1048320 threads, minimum 0, maximum 1048319, 1 NaN.");
    assertIncludes(await session.top(), { name: "loop", line: lineOf(LAUNCHER, "advance") });
    const { data, states } = await session.request("cuda/captured");
    assert.deepEqual(
      [Buffer.from(data, "base64").readFloatLE(4 * 1234), Buffer.from(states, "base64").indexOf(0)],
      [1234, 1048320],
    );
    await session.type(`cuda capture ${request.path}:${request.line} budget`);
    assert.match((await session.stopped()).text, /^budget in launch 13 /);
    assert.doesNotMatch(
      readFileSync(`/proc/${session.events("process")[0].systemProcessId}/maps`, "utf8"),
      /shm\/lanewise/,
    );
    assert.equal(await session.finish(), 0);
  });

  test("what cannot be captured is refused with its cause", async (t) => {
    const session = await DebugSession.launchAndStop(t, config(), {
      [LAUNCHER]: [{ tag: "stepped", hitCondition: "1" }],
    });
    assert.match(await session.refusal("cuda/captured"), /Nothing has been captured/);
    assert.match(await session.refusal("cuda/capture", { ...request, expression: "step++" }), /with no calls/);
    assert.match(await session.refusal("cuda/capture", { ...request, launch: 2 }), /Launch 2 is past/);
    for (const [changes, cause] of [
      [{ expression: "missing" }, /identifier "missing" is undefined/],
      [{ line: request.line + 1 }, /does not begin a statement/],
      [{ launch: 20 }, /launch 20 has no code at that line/],
    ] as const) {
      await session.request("cuda/capture", { ...request, ...changes });
      assert.match((await session.stopped()).text, cause);
    }
    await session.request("cuda/capture", { ...request, launch: 500 });
    await session.finish(false);
    assert.match(session.output("important"), /v was not captured: launch 500 did not come/);
  });
});
