import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { FAULT_CHECKS } from "../support/faultChecks";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";

const faults = (mode, more = {}) => ({ program: compile("faults.cu"), args: [mode], ...more });
const setFilters = (session, ...filters) => session.request("setExceptionBreakpoints", { filters });

for (const mode of ["bounds", "misaligned", "assert"]) {
  test(`faults ${mode} leads to its line`, async (t) => {
    const session = await DebugSession.launchAndStop(t, faults(mode));
    await FAULT_CHECKS[mode](session);
    await session.finish();
  });
}

test("pausing a hang says who waits for whom", async (t) => {
  const session = await DebugSession.launchAndStop(t, faults("hang", { breakOnLaunch: true }));
  await session.request("continue", { threadId: 1 });
  await sleep(200);
  await session.go("pause");
  assert.match(session.stop.text, /126 threads wait/);
  await FAULT_CHECKS.hang(session);
});

test("an API error, its filter set mid-run, stops on the calling line with the driver's cause", async (t) => {
  const session = await DebugSession.launchAndStop(t, faults("launch"), { "faults.cu": [{ line: 50 }] });
  await setFilters(session, "apiErrors");
  assertIncludes(await session.go("continue"), { name: "main", line: lineOf("faults.cu", "bad-launch") });
  const { exceptionId, description } = await session.request("exceptionInfo", { threadId: 1 });
  assert.equal(exceptionId, "cudaErrorInvalidValue");
  assert.match(description, /^cudaLaunchKernel returned/);
  assert.equal(await session.value("mode"), '"launch"');
  const cause = /block dimensions of \(4096,1,1\)/;
  // On a busy machine the driver's log can come after the stop.
  assert.equal(cause.test(description), cause.test(session.output("console")));
  assert.equal((await session.go("next")).name, "main");
  await setFilters(session);
  await session.finish();
  assert.match(session.output("console"), cause);
});

test("onAPIError stops until its filter is switched off", async (t) => {
  const stopping = await DebugSession.launchAndStop(t, faults("launch", { onAPIError: "stop" }));
  assert.equal(stopping.stop.description, "CUDA API error");
  await stopping.close();
  const session = await DebugSession.launchAndStop(t, faults("launch", { onAPIError: "stop", stopAtEntry: true }));
  await setFilters(session, "apiErrors");
  await setFilters(session);
  await session.finish();
  assert.equal(session.output("console").match(/cu(da)?LaunchKernel returned/g).length, 1);
});

test("onAPIError can hide every word of a failure", async (t) => {
  const session = await DebugSession.launch(t, faults("launch", { onAPIError: "hide" }));
  await session.finish(false);
  assert.match(session.output("console"), /^The program exited with code \d+\.\n$/);
});

test("the kernel launch filter can be switched on and off mid-run", async (t) => {
  const session = await DebugSession.launchAndStop(t, {
    program: compile("mixed.cu"),
    args: ["twice"],
    stopAtEntry: true,
  });
  await setFilters(session, "kernelLaunches");
  assert.equal((await session.go("continue")).name, "early");
  await setFilters(session);
  assert.equal(await session.finish(), 0);
});

test("runTo stops one thread before its bad access, also after other stops", async (t) => {
  const runTo = {
    path: join(PROGRAMS, "faults.cu"),
    line: lineOf("faults.cu", "wild-store"),
    focus: "block 1 thread 37",
  };
  const session = await DebugSession.launchAndStop(t, faults("bounds", { runTo, stopAtEntry: true }));
  assert.equal((await session.go("continue")).line, runTo.line);
  assertIncludes(await session.focus(), { block: [1, 0, 0], thread: [37, 0, 0] });
  assert.equal(await session.value("at"), String(2 ** 34));
});

test("a saved dump opens with the same fault, and nothing is overwritten unasked", async (t) => {
  const cwd = temporaryFolder(t, "my dumps ");
  const session = await DebugSession.launchAndStop(t, faults("bounds", { cwd }));
  writeFileSync(join(cwd, "a.nvcudmp"), "older");
  assert.match(await session.refusal("cuda/saveDump", { path: "a.nvcudmp" }), /already exists/);
  assert.equal(readFileSync(join(cwd, "a.nvcudmp"), "utf8"), "older");
  const { path } = await session.request("cuda/saveDump", { path: "a.nvcudmp", overwrite: true });
  assert.match(await session.type("cuda save b.nvcudmp"), /^Saved/);
  assert.deepEqual(readdirSync(cwd), ["a.nvcudmp", "b.nvcudmp"]);
  await FAULT_CHECKS.bounds(await DebugSession.launchAndStop(t, { coreFile: path }));
});

test("PyTorch's and CuPy's harmless warnings are folded, and do not stop", async (t) => {
  const config = { program: "python3", args: [join(PROGRAMS, "frameworks.py")], onAPIError: "stop" };
  const session = await DebugSession.launch(t, config);
  session.patienceMs = 120_000;
  assert.equal(await session.finish(false), 0);
  assert.equal(session.output(), "4 3\n");
  assert.match(session.output("console"), /\d+ harmless or repeated CUDA warnings were folded/);
  assert.doesNotMatch(session.output("console"), /error detected/);
});

test("a fault in optimised code names the function that was inlined", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program: compile("inlinedFault.cu", ["-O3", "-lineinfo"]) });
  const { place, inlinedAt } = (await session.request("cuda/diagnosis")).fault;
  assert.deepEqual(
    [place, ...inlinedAt].map((each) => [each.function, each.line]),
    [
      ["fetch", lineOf("inlinedFault.cu", "wild-load")],
      ["gather", lineOf("inlinedFault.cu", "call")],
    ],
  );
});
