import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, lineOf, temporaryFolder, until } from "../support/programs";
import { kernelLibrary, realPython } from "../support/python";

const build = (...flags) => compile("bulky.cpp", ["-shared", "-fPIC", "-O1", "-fomit-frame-pointer", ...flags]);
const [bare, withLines, compressed] = [build("-g0"), build(), build("-gz")];
const LOAD = "import ctypes, sys; bulky, own = map(ctypes.CDLL, sys.argv[1:3])";
const WORK = "bulky.outer_work(7, own.run)";
const WAIT = "print('waiting', flush=True); bulky.wait_for(sys.argv[3].encode())";
const script = (library, lines, ...args) => ({
  program: realPython(),
  args: ["-c", [LOAD, ...lines].join("\n"), library, kernelLibrary(), ...args],
});
const namesOf = (frames) => frames.map(({ name }) => name);

async function launchAndWait(t, library) {
  const file = join(temporaryFolder(t), "go");
  const session = await DebugSession.launch(t, script(library, [WAIT, WORK], file));
  await until(() => session.output().includes("waiting"));
  return { session, letGo: () => writeFileSync(file, "") };
}

test("a run that never stops on the host reads no large library's symbols, and says nothing of it", async (t) => {
  // As PyTorch's, the small one's name is the start of the large one's.
  const folder = temporaryFolder(t, "c++ [é] ");
  const [logFile, large, small] = ["trace.log", "libown_cpu.so", "libown.so"].map((name) => join(folder, name));
  copyFileSync(bare, large);
  copyFileSync(kernelLibrary(), small);
  const config = { program: realPython(), args: ["-c", `${LOAD}; ${WORK}`, large, small], logFile };
  const session = await DebugSession.launch(t, config, { "workers.cpp": ["first"] });
  assert.equal(await session.finish(false), 0);
  const read = readFileSync(logFile, "utf8").match(/(?<=Reading symbols from .*)libown\w*\.so/g);
  assert.deepEqual(read, ["libown.so"]);
  assert.equal(session.output("console"), "The program exited with code 0.\n");
  assert.deepEqual(session.events("continued"), []);
});

test("a host breakpoint has its callers in such a library", async (t) => {
  const session = await DebugSession.launchAndStop(t, script(bare, [WORK]), { "kernels.cpp": ["native"] });
  assert.deepEqual(namesOf(await session.frames()).slice(0, 3), ["run", "inner_work", "outer_work"]);
  assert.equal(session.output("console"), "");
});

test("a pause has them too", async (t) => {
  const { session } = await launchAndWait(t, bare);
  await session.go("pause");
  assert.match(namesOf(await session.frames()).join(), /wait_for,.*ffi_call/);
});

for (const [kind, library] of Object.entries({ plain: withLines, compressed })) {
  test(`a line of it stops, even in its constructor: ${kind} debug information`, async (t) => {
    const session = await DebugSession.launchAndStop(t, script(library, [WORK]), { "bulky.cpp": ["load"] });
    assert.equal((await session.top()).line, lineOf("bulky.cpp", "load"));
  });
}

test("a line breakpoint that is set after it has loaded stops", async (t) => {
  const { session, letGo } = await launchAndWait(t, withLines);
  const [{ verified }] = await session.setBreakpoints("bulky.cpp", ["work"]);
  letGo();
  await session.stopped();
  assert.deepEqual([verified, await session.value("value")], [true, "7"]);
});

test("a function breakpoint in it stops", async (t) => {
  const { session, letGo } = await launchAndWait(t, bare);
  await session.request("setFunctionBreakpoints", { breakpoints: [{ name: "inner_work" }] });
  letGo();
  await session.stopped();
  assert.equal((await session.top()).name, "inner_work");
});

test("a command of the configuration may name its symbols", async (t) => {
  const session = await DebugSession.launchAndStop(t, { ...script(bare, [WORK]), initCommands: ["break inner_work"] });
  assert.equal((await session.top()).name, "inner_work");
});
