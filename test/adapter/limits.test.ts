import assert from "node:assert/strict";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile } from "../support/programs";
import { awkwardText, fc, runs } from "../support/seeded";

test("past a limit, a request is refused without a word to the debugger", async (t) => {
  const session = await DebugSession.openDump(t, "tiles", { verboseLogging: true });
  const frame = (await session.frames())[1];
  const { memoryReference } = await session.watch("in", frame);
  const [long, deep] = [`${"1+".repeat(4096)}1`, `${"(".repeat(257)}1${")".repeat(257)}`];
  const cases: [string, object, RegExp][] = [
    ["evaluate", { expression: long }, /8192 characters/],
    ["evaluate", { expression: deep }, /256 brackets/],
    ["evaluate", { expression: `${"*&".repeat(129)}gid` }, /256 brackets and pointer operators/],
    ["evaluate", { expression: `cuda across ${deep}`, context: "repl" }, /256 brackets/],
    ["setExpression", { expression: "gid", value: deep }, /"value".*256 brackets/],
    ["cuda/across", { expression: deep }, /256 brackets/],
    ["cuda/find", { predicate: long }, /8192 characters/],
    ["cuda/find", { predicate: "1", limit: 10_001 }, /"limit".*10000/],
    ["readMemory", { memoryReference, count: 2 ** 26 + 1 }, /limit is 64 MiB/],
    ["writeMemory", { memoryReference, data: Buffer.alloc(2 ** 20 + 1).toString("base64") }, /1048576 bytes/],
    ["disassemble", { memoryReference, instructionCount: 10_001 }, /10000 instructions/],
  ];
  const opening = session.output("console").length;
  const commandsWith = (pattern) =>
    session
      .output("console")
      .slice(opening)
      .match(new RegExp(`mi > .*(${pattern})`, "g")) ?? [];
  for (const [command, args, limit] of cases) assert.match(await session.refusal(command, args), limit);
  const tooLarge = { expression: "in", shape: [4097, 4096] };
  assert.match(await session.refusal("cuda/array", tooLarge), /limit is 64 MiB/);
  assert.deepEqual(commandsWith("1\\+1\\+|\\({20}|\\*&\\*&|dump binary|read-memory"), []);
  assert.ok(commandsWith("evaluate").length > 0);

  await t.test("and up to it, answered", async () => {
    assert.equal(await session.value(long.slice(2), frame), "4096");
    assert.equal(await session.value(`${"!".repeat(8188)}gid`, frame), "true");
    assert.equal(await session.value(`${"0?0:".repeat(2040)}7`, frame), "7");
    assert.equal(
      (await session.request("cuda/find", { predicate: `${"0+".repeat(4000)}threadIdx.x`, limit: 1 })).ended,
      "limit",
    );
    assert.equal(await session.value(deep.slice(1, -1), frame), "1");
    assert.equal(await session.value(`${"*&".repeat(127)}in[3]`, frame), "3");
    const { matches, ended } = await session.request("cuda/find", { predicate: "1", limit: 40 });
    assert.deepEqual([matches.length, ended], [40, "limit"]);
  });
});

const nonsense = fc.oneof(
  fc.constantFrom(-1, 0, 1.5, 2 ** 31, 2 ** 53, -1e300, "", "1", "1 2", "1\n-gdb-exit", null, true, [], [null], {}),
  awkwardText,
);

/** `sound` with any one of its parts, at any depth, missing or replaced by nonsense. */
function spoilt(sound) {
  if (typeof sound !== "object") return fc.option(nonsense, { nil: undefined });
  const inParts = Object.keys(sound).map((key) =>
    spoilt(sound[key]).map((part) => Object.assign(structuredClone(sound), { [key]: part })),
  );
  return fc.oneof(nonsense, ...inParts.map((arbitrary) => ({ arbitrary, weight: 3 })));
}

/** Each way to replace one plain value in `sound` by a list, with the path to it. */
function withOneWrongType(sound): [string, unknown][] {
  if (typeof sound !== "object") return [["", [[]]]];
  return Object.keys(sound).flatMap((key) =>
    withOneWrongType(sound[key]).map(([path, part]): [string, unknown] => [
      `.${key}${path}`,
      Object.assign(structuredClone(sound), { [key]: part }),
    ]),
  );
}

const BAD_ARGUMENTS = /^Bad arguments to /;

async function assertSurvivesNonsense(session, pointer, [name, value]) {
  const { id: frameId, instructionPointerReference: code, source, line } = await session.top();
  const { variablesReference } = await session.scope("Locals");
  const { memoryReference } = await session.watch(pointer);
  const [format, options] = [{ hex: true }, { condition: "0", hitCondition: "2", logMessage: "{1}" }];
  const requests = {
    stackTrace: { threadId: session.stop.threadId, startFrame: 0, levels: 2 },
    scopes: { frameId },
    variables: { variablesReference, start: 0, count: 2, filter: "named", format },
    evaluate: { expression: name, frameId, context: "watch", format },
    setVariable: { variablesReference, name: "nothing", value },
    completions: { text: name, column: 2, line: 1, frameId },
    readMemory: { memoryReference, offset: 0, count: 4 },
    disassemble: { memoryReference: code, offset: 0, instructionOffset: 0, instructionCount: 2 },
    dataBreakpointInfo: { variablesReference, name, frameId },
    setBreakpoints: { source: { path: source.path }, breakpoints: [{ line, ...options }] },
    setFunctionBreakpoints: { breakpoints: [{ name: "main", ...options }] },
    setInstructionBreakpoints: { breakpoints: [{ instructionReference: code, offset: 0 }] },
    setDataBreakpoints: { breakpoints: [{ dataId: "{}", accessType: "write" }] },
    setExceptionBreakpoints: { filters: ["apiErrors"], filterOptions: [{ filterId: "apiErrors" }] },
    cancel: { requestId: 1, progressId: "1" },
    "cuda/focus": { focus: "block 1", move: { unit: "lane", by: 1 }, dryRun: true },
    "cuda/lanes": { kernel: 0, block: [0, 0, 0], index: 0 },
    "cuda/across": { expression: name, frameId, scope: "warp" },
    "cuda/array": { expression: pointer, frameId, shape: [2, 2], pitch: 16, elementType: "int8" },
  };
  const accepted: string[] = [];
  for (const [command, sound] of Object.entries(requests)) {
    assert.doesNotMatch((await session.send(command, sound)).message ?? "", BAD_ARGUMENTS);
    for (const [path, args] of withOneWrongType(sound)) {
      const { success, message } = await session.send(command, args);
      if (success || !BAD_ARGUMENTS.test(message)) accepted.push(`${command}${path}`);
      else assert.ok(message.includes(path.split(".")[1]), `${command}${path}: ${message}`);
    }
  }
  assert.deepEqual(accepted, []);
  const request = fc.oneof(
    ...Object.entries(requests).map(([name, args]) => fc.tuple(fc.constant(name), spoilt(args))),
  );
  for (const [command, args] of fc.sample(request, runs(400))) {
    const { message = "" } = await session.send(command, args);
    assert.doesNotMatch(message, /Lanewise failed|debugger ended/, `${command} ${JSON.stringify(args)}: ${message}`);
  }
  assert.equal(await session.value(name, { id: frameId }), value);
}

test("nonsense arguments are refused as such, and change nothing, in a dump", async (t) => {
  await assertSurvivesNonsense(await DebugSession.openDump(t, "tiles"), "&coeff[0]", ["v", "1056"]);
});

test("nonsense arguments are refused as such, and change nothing, in a live program", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program: compile("host.cpp"), stopAtEntry: true });
  await assertSurvivesNonsense(session, "argv", ["argc", "1"]);
});
