import assert from "node:assert/strict";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, lineOf } from "../support/programs";
import { assertDisarmingIsTold, assertStepLeavesTrap, assertTrapStopsOnce, TRAP_CHECKS } from "../support/trapChecks";

const BUILDS = { "-G": [], "-O3": ["-O3", "-lineinfo"] };
const traps = (mode, flags = [], more = {}) => ({ program: compile("traps.cu", flags), args: [mode], ...more });
const NO_HOOK = { launchHook: false };
const CULPRIT = "blockIdx.x == 1 && threadIdx.x == 37";
const [AFTER_TRAP, KERNEL_END] = [lineOf("traps.cu", "trap") + 1, lineOf("traps.cu", "check") + 1];
const AFTER_LAUNCH = lineOf("traps.cu", "wait");

function atLaterTrap(t, flags, tag) {
  const config = { program: compile("laterTrap.cu", flags), args: [tag], ...NO_HOOK };
  return DebugSession.launchAndStop(t, config, { "laterTrap.cu": [tag] });
}

for (const [build, flags] of Object.entries(BUILDS)) {
  test(`${build}: a trap is a fault`, async (t) => {
    await assertTrapStopsOnce(await DebugSession.launchAndStop(t, traps("trap", flags)), "continue");
  });

  for (const command of ["next", "stepIn", "stepOut"]) {
    test(`${build}: ${command} does not pass a trap`, async (t) => {
      const breakpoints = { "traps.cu": [{ tag: "check", condition: CULPRIT }] };
      const session = await DebugSession.launchAndStop(t, traps("trap", flags, NO_HOOK), breakpoints);
      await session.setBreakpoints("traps.cu", []);
      await assertTrapStopsOnce(session, command);
    });
  }

  test(`${build}: a step in another warp leaves the trap in force`, async (t) => {
    const breakpoints = { "traps.cu": [{ line: lineOf("traps.cu", "check") - 1 }] };
    const session = await DebugSession.launchAndStop(t, traps("trap", flags, NO_HOOK), breakpoints);
    await session.setBreakpoints("traps.cu", []);
    await session.focus("block 0 thread 0");
    await session.go("stepIn");
    await assertTrapStopsOnce(session, "continue");
  });

  const OTHER_HALTS = {
    "a breakpoint just after it": { line: AFTER_TRAP },
    "another warp's breakpoint": { line: KERNEL_END },
    "a logpoint": { line: KERNEL_END, logMessage: "done" },
    "a condition that is never true": { line: KERNEL_END, condition: "threadIdx.x == 99" },
    "the host's breakpoint": { line: AFTER_LAUNCH },
  };
  for (const [name, breakpoint] of Object.entries(OTHER_HALTS)) {
    test(`${build}: ${name} does not hide a trap`, async (t) => {
      const session = await DebugSession.launchAndStop(t, traps("trap", flags, NO_HOOK), { "traps.cu": [breakpoint] });
      await assertTrapStopsOnce(session, "continue");
    });
  }

  test(`${build}: threads that jump over a trap are not taken for trapped`, async (t) => {
    const session = await DebugSession.launchAndStop(t, traps("pass", flags), { "traps.cu": ["check"] });
    await session.setBreakpoints("traps.cu", [{ line: AFTER_TRAP }]);
    for (const command of ["continue", "next"]) {
      await session.go(command);
      assert.notEqual(session.stop.reason, "exception");
    }
    assert.equal(await session.outputAtEnd("traps.cu"), "cudaSuccess\n");
    assert.equal(session.output("important"), "");
  });

  test(`${build}: a library's trap leads to the line that called it`, async (t) => {
    const session = await DebugSession.launchAndStop(t, { program: compile("libraryTrap.cu", flags) });
    assert.equal(session.stop.description, "Trap");
    assert.match(session.stop.text, RegExp(`libraryTrap\\.cu:${lineOf("libraryTrap.cu", "value")}\\b`));
    assert.deepEqual((await session.focus()).thread, [37, 0, 0]);
  });

  for (const tag of ["short", "long"]) {
    test(`${build}: a ${tag} step by a trap's own line leaves it in force`, async (t) => {
      await assertStepLeavesTrap(await atLaterTrap(t, flags, tag), tag);
    });
  }

  test(`${build}: removing a breakpoint from a trap is warned of, and setting it again helps`, async (t) => {
    await assertDisarmingIsTold(await atLaterTrap(t, flags, "short"));
  });

  test(`${build}: __brkpt() stops, and is no fault`, async (t) => {
    const session = await DebugSession.launchAndStop(t, traps("brkpt", flags));
    assert.equal((await session.request("cuda/diagnosis")).fault, undefined);
    assert.deepEqual((await session.focus()).thread, [37, 0, 0]);
    assert.equal(await session.finish(), 0);
    assert.equal(session.output("important"), "");
  });
}

for (const gpuStepping of ["auto", "frozen"]) {
  test(`${gpuStepping}: stepping other warps to their end does not hide a trap`, async (t) => {
    const breakpoints = { "traps.cu": [{ line: lineOf("traps.cu", "check") - 1 }] };
    const session = await DebugSession.launchAndStop(t, traps("trap", [], { gpuStepping }), breakpoints);
    for (let steps = 0; steps < 5 && session.stop.reason !== "exception"; steps++) await session.go("next");
    await assertTrapStopsOnce(session, "continue");
  });
}

for (const mode of ["sync", "deep"]) {
  test(`traps ${mode} leads to its line`, async (t) => {
    await TRAP_CHECKS[mode](await DebugSession.launchAndStop(t, traps(mode)));
  });
}

test("without debugging, a trap ends the program before it can report success", async (t) => {
  const session = await DebugSession.launch(t, traps("trap", [], { noDebug: true }));
  assert.equal(await session.finish(false), 1);
  assert.match(session.output("console"), /A kernel trapped/);
  assert.doesNotMatch(session.output(), /cudaSuccess/);
});
