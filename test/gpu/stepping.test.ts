import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import { test } from "node:test";
import { DebugSession, ownFrames } from "../support/debugSession";
import { BUILDS, compileTensors } from "../support/libraryKernels";
import { compile, lineOf } from "../support/programs";

const OPTIMISED = BUILDS["-O3 -lineinfo"];

/** Stops at the first breakpoint. With `thread` it stops in that thread, and the breakpoints are then removed. */
async function stopIn(t, source, args, tags, { flags = [], thread = "", ...config }: any = {}) {
  const program = source === "tensors.cu" ? compileTensors(flags) : compile(source, flags);
  const launch = { program, args: args.split(" "), debugCopies: false, ...config };
  const [, inBlock = 0, index] = /(?:block (\d+) )?thread (\d+)/.exec(thread) ?? [];
  const condition = thread ? `blockIdx.x == ${inBlock} && threadIdx.x == ${index}` : undefined;
  const session = await DebugSession.launchAndStop(t, launch, { [source]: tags.map((tag) => ({ tag, condition })) });
  if (thread) await session.setBreakpoints(source, []);
  const where = async () => {
    const focus = await session.focus();
    return `block ${focus.block[0]} thread ${focus.thread[0]}`;
  };
  /** Each step must end on the tagged line, in the thread that it began in. */
  const visits = async (command, ...tags) => {
    for (const tag of tags) {
      const before = await where();
      const { source: shown, line } = await session.go(command);
      assert.deepEqual(
        [basename(shown.path), line, session.stop.reason, await where()],
        [source, lineOf(source, tag), "step", before],
        `${command} to @${tag} gave ${shown.name}:${line}, ${session.stop.reason}`,
      );
    }
  };
  const endsAsUsual = async () => {
    const [seen, usual] = [await session.outputAtEnd(source), execFileSync(program, launch.args, { encoding: "utf8" })];
    assert.equal(seen, usual);
  };
  return { session, where, visits, endsAsUsual };
}

test("Step Over gets through CUB's collectives, with the kernel's variables on top", async (t) => {
  const { session, visits, endsAsUsual } = await stopIn(t, "collectives.cu", "reduce", ["sum"]);
  assert.deepEqual([(await session.top()).name, await session.value("mine - threadIdx.x")], ["reduce", "0"]);
  await visits("next", "summed");
  await session.focus("thread 0");
  assert.equal(await session.value("sum"), "8128");
  await session.focus("thread 5");
  await visits("next", "scan", "scanned");
  assert.equal(await session.value("before"), "10");
  await endsAsUsual();
});

test("Step Over visits each line of cooperative groups, and none of their headers", async (t) => {
  const { session, visits, endsAsUsual } = await stopIn(t, "collectives.cu", "groups", ["block"], {
    thread: "block 1 thread 37",
  });
  await visits("next", "tile", "rank");
  await session.focus("thread 38");
  assert.equal((await session.top()).name, "groups");
  await visits("next", "tile-sum", "sync", "groups-end");
  assert.deepEqual([await session.value("rank"), await session.value("sum")], ["6", "496"]);
  await endsAsUsual();
});

test("Step Over gets through a loop on one line, a barrier and wmma", async (t) => {
  const { session, visits, endsAsUsual } = await stopIn(t, "collectives.cu", "matrices", ["one-line-loop"], {
    thread: "thread 9",
  });
  await visits("next", "filled", "fill", "load-a", "load-b", "multiply", "multiplied");
  await session.go("next");
  assert.equal(await session.value("out[0]"), "32.5");
  await endsAsUsual();
});

test("Step Over gets through CuTe", async (t) => {
  const { visits, endsAsUsual } = await stopIn(t, "tensors.cu", "", ["whole"], { thread: "block 1 thread 3" });
  await visits("next", "local-tile", "tiled");
  await endsAsUsual();
});

test("Step Over in a thrust functor stays out of thrust, and Step Out names its caller briefly", async (t) => {
  const { session, visits } = await stopIn(t, "collectives.cu", "transform", ["functor"], { thread: "thread 5" });
  await visits("next", "shift", "shifted");
  assert.equal(await session.value("shifted"), "17");
  const { threadId } = session.stop;
  const short = (await session.frames()).at(-1);
  const full = ownFrames(
    (await session.request("stackTrace", { threadId, format: { includeAll: true } })).stackFrames,
  ).at(-1);
  assert.ok(short.name.length < 100 && full.name.length > 200, short.name);
  assert.equal((await session.children(await session.scope("Function", short))).name.value, full.name);
  const after = await session.go("next");
  assert.deepEqual([after.name, session.stop.threadId], ["main", 1]);
});

test("Step Over follows its own thread out of a loop, by a break or by its end", async (t) => {
  const { session, visits, endsAsUsual } = await stopIn(t, "collectives.cu", "flow", ["inlined-loop"], {
    thread: "block 1 thread 3",
  });
  await visits("next", "pass", "branch");
  await visits("next", "break", "choose", "descend", "flow-end");
  assert.equal(await session.value("lane"), "3");
  await endsAsUsual();

  const other = await stopIn(t, "collectives.cu", "flow", ["inlined-loop"], { thread: "thread 4" });
  await other.visits("next", "pass", "branch", "pass-end", "pass", "branch", "pass-end", "pass", "choose");
});

test("steps leave a function by either return, and keep to their level of a recursion", async (t) => {
  const { session, visits } = await stopIn(t, "collectives.cu", "flow 1", ["early-return"], { thread: "thread 2" });
  await visits("next", "late-return", "descend");
  await session.go("stepIn");
  await visits("next", "recurse", "recursed");
  assert.equal(await session.value("levels"), "2");
  await session.go("stepOut");
  assert.equal((await session.top()).name, "flow");

  const odd = await stopIn(t, "collectives.cu", "flow 1", ["early-return"], { thread: "thread 1" });
  await odd.visits("next", "descend");
});

test("Step Out leaves an inlined loop, each level of a recursion, and the kernel", async (t) => {
  const { session, visits } = await stopIn(t, "collectives.cu", "flow 1", ["churn-round"], { thread: "thread 70" });
  await visits("stepOut", "inlined-loop");
  await session.setBreakpoints("collectives.cu", ["recursed"]);
  await session.go("continue");
  await session.setBreakpoints("collectives.cu", []);
  assert.equal(await session.value("levels"), "1");
  await visits("stepOut", "recurse");
  assert.equal(await session.value("levels"), "2");
  await session.go("stepOut");
  assert.deepEqual([(await session.top()).name, (await session.go("stepOut")).name], ["flow", "main"]);
});

test("on a full GPU the step stays with its thread", async (t) => {
  const { visits } = await stopIn(t, "collectives.cu", "flow 4096", ["inlined-loop"], {
    thread: "block 900 thread 70",
  });
  await visits("next", "pass", "branch", "pass-end");
});

for (const [source, args, tag] of [
  ["collectives.cu", "reduce 1", "load"],
  ["collectives.cu", "groups 1", "tile-sum"],
  ["collectives.cu", "matrices", "one-line-loop"],
  ["collectives.cu", "flow 1", "inlined-loop"],
  ["tensors.cu", "", "tensors"],
]) {
  test(`with -O3 -lineinfo, Step Over stays in ${source} ${args}`, async (t) => {
    const { session, endsAsUsual } = await stopIn(t, source, args, [tag], { flags: OPTIMISED });
    await session.setBreakpoints(source, []);
    const places = [];
    while (places.length < 12 && session.stop.threadId !== 1) {
      const { source: shown, line } = await session.go("next");
      places.push(`${shown.name}:${line}`);
    }
    assert.ok(places.length > 1 && places.every((place) => place.startsWith(source)), places.join(" "));
    // After the kernel's last line the steps go on in another warp, wherever that is.
    const own = places.join(" ").replace(new RegExp(`:${lineOf("collectives.cu", "flow-end") + 1} .*`), "");
    assert.ok(!own.split(" ").includes(`collectives.cu:${lineOf("collectives.cu", "churn-round")}`), places.join(" "));
    await endsAsUsual();
  });
}

test("with -O3 -lineinfo, Step Over leaves a thrust functor without showing thrust", async (t) => {
  const { session } = await stopIn(t, "collectives.cu", "transform", [], { flags: OPTIMISED, breakOnLaunch: true });
  while (!(await session.top()).name.includes("transform_kernel")) await session.go("continue");
  while ((await session.top()).source.name !== "collectives.cu") await session.go("stepIn");
  assert.notEqual(session.stop.threadId, 1);
  while (session.stop.threadId !== 1) assert.equal((await session.go("next")).source.name, "collectives.cu");
});

test("with -O3 -lineinfo, Step Over follows a jump through a table", async (t) => {
  const { session, where } = await stopIn(t, "steps.cu", "cases", [], { flags: OPTIMISED, breakOnLaunch: true });
  await session.focus("thread 3");
  while ((await session.top()).line <= lineOf("steps.cu", "switch")) await session.go("next");
  assert.deepEqual([(await session.top()).line, await where()], [lineOf("steps.cu", "case"), "block 0 thread 3"]);
});

test("a call that waits for another block, or at a barrier, is stepped over", async (t) => {
  const relay = await stopIn(t, "steps.cu", "relay", ["receive"]);
  await relay.visits("next", "received");
  assert.equal(await relay.session.value("seen"), "7");
  await relay.endsAsUsual();

  const barrier = await stopIn(t, "steps.cu", "barrier", ["exchange"], { thread: "thread 1" });
  await barrier.visits("next", "exchanged");
  assert.equal(await barrier.session.value("theirs"), "33");
});

for (const [build, flags] of Object.entries(BUILDS)) {
  test(`with ${build}, a step in which the kernel ends stops in the host's code`, async (t) => {
    const { session } = await stopIn(t, "steps.cu", "leave", ["leave"], { flags, thread: "thread 3" });
    for (let steps = 0; steps < 12 && session.stop.threadId !== 1; steps++) await session.go("next");
    assert.deepEqual([(await session.top()).name, session.stop.reason], ["main", "step"]);
    assert.equal(await session.finish(), 0);
  });
}

for (const gpuStepping of ["auto", "frozen"]) {
  test(`a slow step shows progress, and a pause ends it: ${gpuStepping}`, async (t) => {
    const { session, visits } = await stopIn(t, "steps.cu", "wait", ["wait"], { gpuStepping });
    await session.request("next", { threadId: session.stop.threadId });
    const { progressId } = await session.event("progressStart", ({ title }) => title === "Stepping over");
    await (gpuStepping === "auto"
      ? session.request("cancel", { progressId })
      : session.request("pause", { threadId: 1 }));
    assert.equal((await session.stopped()).reason, "pause");
    await session.event("progressEnd", (body) => body.progressId === progressId);
    assert.doesNotMatch(await session.type("-exec info breakpoints"), /^2 /m);
    await session.type("*flag = 5", (await session.frames()).at(-1));
    await session.type("cuda stepping auto");
    while ((await session.top()).name !== "stall") await session.go("stepOut");
    if ((await session.top()).line !== lineOf("steps.cu", "waited")) await visits("next", "waited");
    assert.equal(await session.value("seen"), "5");
  });
}

test("another warp's breakpoint ends a step, and is not lost", async (t) => {
  const { session, where, endsAsUsual } = await stopIn(t, "steps.cu", "cross", ["cross"], { thread: "thread 0" });
  await session.setBreakpoints("steps.cu", [{ tag: "quick-warp", condition: "threadIdx.x == 40" }]);
  for (let steps = 0; steps < 3; steps++) await session.go("next");
  assert.deepEqual([session.stop.reason, await where()], ["breakpoint", "block 0 thread 40"]);
  assert.match(session.output("console"), /ended the step of block \(0,0,0\) thread \(0,0,0\)/);
  await endsAsUsual();
});

test("other warps pass the breakpoint that the stepping began at, and the console says so", async (t) => {
  const { session, visits } = await stopIn(t, "steps.cu", "stagger", ["staggered"]);
  await visits("next", "meet", "met");
  assert.match(
    session.output("console"),
    /other warps passed the breakpoint at steps.cu:\d+, first .* thread \(32,0,0\)/,
  );
});

test("a condition or logpoint on the line that a step ends at still sees every thread", async (t) => {
  const { session, where, visits } = await stopIn(t, "collectives.cu", "reduce 1", ["sum"], { thread: "thread 0" });
  await session.setBreakpoints("collectives.cu", [
    { tag: "summed", condition: "mine == 77" },
    { tag: "scanned", logMessage: "at {threadIdx.x}" },
  ]);
  await session.go("next");
  if (session.stop.reason === "step") await session.go("continue");
  assert.deepEqual([session.stop.reason, await where()], ["breakpoint", "block 0 thread 77"]);
  await visits("next", "scan", "scanned");
  await session.finish();
  assert.equal(session.output("console").match(/at \d+\n/g).length, 128);
});

test("frozen steps leave the other warps where they are", async (t) => {
  const { session, visits } = await stopIn(t, "collectives.cu", "groups", ["tile"], { thread: "thread 0" });
  const neighbour = async () => {
    await session.focus("thread 32");
    return (await session.top()).instructionPointerReference;
  };
  const before = await neighbour();
  await session.focus("thread 0");
  assert.match(await session.type("cuda stepping frozen"), /^frozen/);
  await visits("next", "rank", "tile-sum");
  assert.equal(await neighbour(), before);
});

test("a frozen Step Out ends at the return address", async (t) => {
  const { session } = await stopIn(t, "tiles.cu", "4", ["scaled"], { thread: "thread 1", gpuStepping: "frozen" });
  const [, caller] = await session.frames();
  assert.equal((await session.go("stepOut")).instructionPointerReference, caller.instructionPointerReference);
});

test("a step arrives when other lanes of its warp take a long way", async (t) => {
  const { visits } = await stopIn(t, "steps.cu", "split", ["split"], { thread: "thread 1" });
  await visits("next", "rejoined");
  const even = await stopIn(t, "steps.cu", "split", ["split"], { thread: "thread 0" });
  await even.visits("next", "long-way", "rejoined");
});

test("Step Into on a launch enters the kernel", async (t) => {
  const { session } = await stopIn(t, "tiles.cu", "4", ["launch"]);
  assert.equal((await session.go("stepIn")).name, "tiles");
  assert.equal(await session.value("threadIdx.x"), "0");
});
