import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, cpSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, PROGRAMS, temporaryFolder, writeScript } from "../support/programs";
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

/** A real cuda-gdb that also says these lines, or sends these notifications, when the program ends. */
function debuggerSaying(t, ...lines) {
  const records = lines.map((line) => (line.startsWith("=") ? line : `&"${line}\\\\n"`));
  const inserts = records.map((record) => `-e '/^=thread-group-exited/i ${record}'`).join(" ");
  return writeScript(join(temporaryFolder(t), "gdb"), `cuda-gdb "$@" | sed -u ${inserts}`);
}

test("a sound set-up is silent until the exit, which says that the kernel never ran", async (t) => {
  const watched = await launch(t, atEntry(sound), { [MAIN]: ["store", "idle", "end"] }, standInDriver(t).env);
  await watched.session.stopped();
  watched.assertSilent();
  await watched.session.finish();
  watched.assertExplains(/never launched: this process ended without using CUDA/);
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
  const watched = await launch(t, atEntry(mixed), { [MAIN]: ["store"], [OTHER]: ["other"] }, standInDriver(t).env);
  await watched.told(/other\.cu in app was built without -G/);
  assert.equal(watched.breakpoint(2).verified, false);
  assert.match(watched.console, /nvcc: add -g -G[^]*CMake.*COMPILE_LANGUAGE:CUDA[^]*PyTorch[^]*troubleshooting\.md/);
  assert.doesNotMatch(watched.console, /main\.cu/);
});

test("a breakpoint set later is explained too, and -lineinfo is only a warning", async (t) => {
  const { session } = await launch(t, atEntry(lines), {}, standInDriver(t).env);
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
  const watched = await launch(t, atEntry(sound, { env: { LD_PRELOAD: library } }), { "late.cu": ["late"] });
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
