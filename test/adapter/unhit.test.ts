import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, cpSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { debuggerVersion } from "../support/debuggerVersion";
import { DebugSession } from "../support/debugSession";
import { compile, PROGRAMS, temporaryFolder, writeScript } from "../support/programs";
import { debuggerSending, logged } from "../support/rewrittenDebugger";
import { buildLibrary, buildProgram, MAIN, OTHER, standInDriver, WatchedSession } from "../support/unhit";

const [DEBUG, PLAIN] = ["-g -G -arch=sm_90", "-g -arch=sm_90"];
const [sound, mixed, lines, library] = await Promise.all([
  buildProgram(DEBUG),
  buildProgram(DEBUG, PLAIN),
  buildProgram(DEBUG, `${PLAIN} -lineinfo`),
  buildLibrary("-arch=sm_90"),
]);
const { run, launch } = WatchedSession;
/** The program ends before its first CUDA call, so it never opens the stand-in driver. */
const leaving = (program, more = {}) => ({ program, args: ["leave"], ...more });
const atEntry = (program, more = {}) => leaving(program, { stopAtEntry: true, ...more });

function copyOfSources(t) {
  const folder = temporaryFolder(t, "lanewise é ");
  cpSync(join(PROGRAMS, "unhit"), join(folder, "unhit"), { recursive: true });
  return folder;
}

/** A real cuda-gdb that also says these lines, or sends these records, when the program ends. */
function debuggerSaying(t, ...lines) {
  const records = lines.map((line) => (/^[=^&~]/.test(line) ? line : logged(line)));
  return debuggerSending(t, "^=thread-group-exited", ...records);
}

/** With copies, an optimised kernel is blamed only once its copy has failed. */
const NO_COPIES = { debugCopies: false };

test("a sound set-up is silent until the exit, which says that the kernel never ran", async (t) => {
  const watched = await launch(t, atEntry(sound), { [MAIN]: ["store", "idle", "end"] }, standInDriver(t).env);
  await watched.session.stopped();
  watched.assertSilent();
  await watched.session.finish();
  watched.assertExplains(/never launched by this process, which ended without using CUDA/);
  const [{ breakpoints }] = watched.session.events("cuda/unhit");
  assert.deepEqual(
    breakpoints.map(({ line, findings }) => `${line} ${findings.map(({ id }) => id)}`),
    ["17 kernel-never-launched", "21 kernel-never-launched"],
  );
  assert.match(
    watched.console,
    /^The breakpoints at main\.cu:17, main\.cu:21 were not hit\.\n.*\n.*Fix: .*\n.*\nThe program exited/,
  );
});

test("a plain host program gets no word about CUDA", async (t) => {
  const watched = await run(t, { program: compile("sliding.cpp") }, { "plugin.cpp": [{ line: 2 }] });
  watched.assertSilent();
});

test("the one file without -G is named at once, with the fix for each build system", async (t) => {
  const watched = await launch(
    t,
    atEntry(mixed, NO_COPIES),
    { [MAIN]: ["store"], [OTHER]: ["other"] },
    standInDriver(t).env,
  );
  await watched.told(/other\.cu in app was built without -G/);
  assert.equal(watched.breakpoint(2).verified, false);
  assert.match(watched.console, /nvcc: add -g -G[^]*CMake.*COMPILE_LANGUAGE:CUDA[^]*PyTorch[^]*troubleshooting\.md/);
  assert.doesNotMatch(watched.console, /main\.cu/);
});

test("a breakpoint set later is explained too, and -lineinfo is only a warning", async (t) => {
  const { session } = await launch(t, atEntry(lines, NO_COPIES), {}, standInDriver(t).env);
  await session.stopped();
  await session.setBreakpoints(OTHER, ["other"]);
  const watched = new WatchedSession(session);
  await watched.told(/other\.cu in app was built with -lineinfo/);
  assert.equal(watched.breakpoint().reason, "pending");
});

test("code for another GPU", async (t) => {
  const { env } = standInDriver(t, { gpus: ["8.6, Disabled"] });
  const watched = await launch(t, atEntry(sound), { [MAIN]: ["store"] }, env);
  await watched.told(/architecture, sm_86.*built for sm_90, compute_90/);
  assert.match(watched.console, /CMAKE_CUDA_ARCHITECTURES=86[^]*TORCH_CUDA_ARCH_LIST=8\.6/);
});

test("a source newer than the program", async (t) => {
  const program = join(temporaryFolder(t), "app");
  copyFileSync(sound, program);
  utimesSync(program, 1, 1);
  await (await launch(t, atEntry(program), { [MAIN]: ["store"] })).told(/main\.cu is newer than app/);
});

test("a source at another path gets a mapping that works", async (t) => {
  const folder = copyOfSources(t);
  const watched = await launch(t, atEntry(sound), { [join(folder, MAIN)]: ["store"] });
  const { mapping } = await watched.session.event("cuda/finding", ({ id }) => id === "source-path-mismatch");
  assert.deepEqual(mapping, { from: PROGRAMS, to: folder });
  await watched.told(/built from .*main\.cu, not from this path/);
  const config = { program: sound, sourceFileMap: { [mapping.from]: mapping.to } };
  const mapped = await launch(t, config, { [join(folder, MAIN)]: ["alloc"] });
  assert.equal((await mapped.session.stopped()).reason, "breakpoint");
});

test("another file of the same name gets no mapping", async (t) => {
  const source = join(copyOfSources(t), MAIN);
  appendFileSync(source, "// another program\n");
  const watched = await run(t, leaving(sound), { [source]: ["store"] });
  watched.assertExplains(/belongs to another program/);
  assert.doesNotMatch(watched.console, /sourceFileMap/);
});

test("a library that never loads, and one with no debug information", async (t) => {
  (await run(t, leaving(sound), { "late.cu": ["late"] })).assertExplains(/late\.cu: its library was never loaded/);
  const watched = await launch(t, atEntry(sound, { ...NO_COPIES, env: { LD_PRELOAD: library } }), {
    "late.cu": ["late"],
  });
  await watched.told(/late\.cu in liblate\.so was built without -G/);
});

test("hidden GPUs, a display GPU and WSL's debug interface", async (t) => {
  const { folder, env } = standInDriver(t, { gpus: ["5.2, Enabled", "9.0, Disabled"] });
  const hidden = await launch(t, atEntry(sound, { env: { CUDA_VISIBLE_DEVICES: "7" } }), { [MAIN]: ["store"] }, env);
  await hidden.told(/CUDA_VISIBLE_DEVICES is "7"/);
  writeScript(join(folder, "reg.exe"), 'echo "    EnableInterface    REG_DWORD    0x0"');
  const wsl = await launch(t, atEntry(sound), { [MAIN]: ["store"] }, { ...env, WSL_DISTRO_NAME: "Debian" });
  await wsl.told(/debug interface is off in Windows/);
  assert.match(wsl.session.output("important"), /Stand-in 5\.2 drives the display.*freeze/);
});

test("a debugger that the driver refuses", async (t) => {
  const debuggerPath = debuggerSaying(t, "fatal: CUDBG_ERROR_INCOMPATIBLE_API (19): Incompatible CUDA driver version.");
  const watched = await run(t, leaving(sound, { debuggerPath }), { [MAIN]: ["store"] }, standInDriver(t).env);
  watched.assertExplains(/cuda-gdb and the driver do not match/);
  assert.doesNotMatch(watched.console, /never launched/);
});

test("the driver's log is shown when it comes as notifications, as from cuda-gdb 13.2, unless it is hidden", async (t) => {
  const log = ["A block is too large", "Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel"];
  const debuggerPath = debuggerSaying(t, ...log.map((text) => `=cuda-driver-log,level="error",message="${text}"`));
  const consoleWith = async (onAPIError) =>
    (await run(t, leaving(sound, { debuggerPath, onAPIError }), {}, standInDriver(t).env)).console;
  assert.match(await consoleWith("ignore"), /too large\n.*cuLaunchKernel returned CUDA_ERROR_INVALID_VALUE\n/);
  assert.doesNotMatch(await consoleWith("hide"), /too large|cuLaunchKernel|folded/);
});

const CANNOT_SUSPEND = "Error: Failed to suspend device for CUDA device 0, error=CUDBG_ERROR_INTERNAL(0xa).";

test("a failure of the debugger's GPU side gets one cause with the versions, whatever record has it", async (t) => {
  const records = {
    "a log line": logged(CANNOT_SUSPEND),
    "a console line": `~${logged(CANNOT_SUSPEND).slice(1)}`,
    "a refusal": `^error,msg="${CANNOT_SUSPEND}"`,
    "a value": `^done,value="<error reading variable: ${CANNOT_SUSPEND}\\n>"`,
  };
  for (const [name, record] of Object.entries(records)) {
    await t.test(name, async (t) => {
      const debuggerPath = debuggerSaying(t, record, record);
      const watched = await run(t, leaving(sound, { debuggerPath }), { [MAIN]: ["store"] }, standInDriver(t).env);
      const version = debuggerVersion();
      watched.assertExplains(/could not debug the GPU.*Failed to suspend device.*CUDBG_ERROR_INTERNAL/);
      const told = watched.session.output("important");
      assert.ok(told.includes(`from CUDA ${version}, and the driver is 580.178.04, for CUDA ${version}.`), told);
      assert.equal(told.match(/could not debug/g).length, 1);
      assert.doesNotMatch(watched.console, /never launched|no thread reached/);
    });
  }
});

test("a bad address, and a program's own text, are no failure of the debugger", async (t) => {
  const debuggerPath = debuggerSaying(
    t,
    "Error: read_global_memory(): Failed to read global memory at 0x10, error=CUDBG_ERROR_INVALID_MEMORY_ACCESS, error message=",
    `^done,value="0x4006 \\"${CANNOT_SUSPEND}\\""`,
    `~"$1 = \\"${CANNOT_SUSPEND}\\"\\n"`,
  );
  const watched = await run(t, leaving(sound, { debuggerPath }), { [MAIN]: ["store"] }, standInDriver(t).env);
  assert.doesNotMatch(watched.console, /could not debug/);
  watched.assertExplains(/never launched/);
});

test("a Python error inside the debugger is explained once", async (t) => {
  const script = join(temporaryFolder(t), "broken.py");
  writeFileSync(script, "gdb.events.stop.connect(lambda event: 1 / 0)\n");
  const config = {
    program: compile("host.cpp"),
    debuggerPath: "gdb",
    stopAtEntry: true,
    initCommands: [`source ${script}`],
  };
  const session = await DebugSession.launchAndStop(t, config);
  await session.go("next");
  await session.go("next");
  const said = session.output("console");
  assert.match(said, /Python failed inside the debugger.*ZeroDivisionError[^]*needs no Python/);
  assert.equal(said.match(/ZeroDivisionError/g).length, 1, said);
});

test("under WSL, a debug interface that is absent or unknown is told before the program starts", async (t) => {
  for (const [registry, finding] of [
    ['sleep 0.3; case "$2" in *GPUDebugger) exit 1;; esac', /debug interface is off in Windows/],
    ["sleep 0.3; exit 1", /reg\.exe could not be asked/],
  ] as const) {
    const { folder, env } = standInDriver(t);
    writeScript(join(folder, "reg.exe"), registry);
    const { session } = await run(t, leaving(sound), { [MAIN]: ["store"] }, { ...env, WSL_DISTRO_NAME: "Debian" });
    const told = session.messages.findIndex(({ body }) => finding.test(body?.output ?? ""));
    assert.ok(told >= 0 && told < session.messages.findIndex(({ event }) => event === "process"));
  }
});
