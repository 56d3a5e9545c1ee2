import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { compile, lineOf, PROGRAMS, temporaryFolder, writeScript } from "../support/programs";
import { kernelLibrary, pythonLine, realPython, SCRIPT } from "../support/python";
import { standInDriver } from "../support/unhit";

const python = { program: realPython(), args: [SCRIPT, kernelLibrary()] };
const at = (...tags) => ({ [SCRIPT]: tags.map((tag) => ({ line: pythonLine(tag) })) });

test("an interpreter behind a pyenv-style shim stops in a library that it loads, and stays in its virtual environment", async (t) => {
  const venv = temporaryFolder(t);
  mkdirSync(join(venv, "bin"));
  symlinkSync(python.program, join(venv, "bin/python"));
  writeFileSync(join(venv, "pyvenv.cfg"), `home = ${join(python.program, "..")}\n`);
  const code = `import ctypes, sys; ctypes.CDLL(sys.argv[1]).run(7); print(sys.prefix)`;
  const program = writeScript(join(venv, "python3"), `exec "${venv}/bin/python" "$@"`);
  const config = { program, args: ["-c", code, kernelLibrary()] };
  const session = await DebugSession.launchAndStop(t, config, { "kernels.cpp": ["native"] });
  assert.equal(await session.value("value"), "7");
  assert.equal(await session.finish(), 0);
  assert.equal(session.output(), `${venv}\n`);
});

test("breakpoints in a .py file stop where there is compiled code, whichever compiler made it", async (t) => {
  const session = await DebugSession.launchAndStop(t, python, at("second", "unknown"));
  const { source, line } = await session.top();
  assert.deepEqual([source.path, line, await session.value("result")], [SCRIPT, pythonLine("second"), "1"]);
  assert.equal((await session.go("continue")).line, pythonLine("unknown"));
});

for (const [symbols, initCommands] of Object.entries({ deferred: [], "read at once": ["echo"] })) {
  test(`ordinary Python lines neither stop in a kernel nor draw a complaint: symbols ${symbols}`, async (t) => {
    const logFile = join(temporaryFolder(t), "trace.log");
    const session = await DebugSession.open(t);
    await session.request("launch", { ...python, logFile, initCommands });
    for (const breakpoint of await session.setBreakpoints(SCRIPT, at("between", "ordinary")[SCRIPT])) {
      assertIncludes(breakpoint, { verified: false, reason: "pending" });
      assert.match(breakpoint.message, /Python itself runs this line/);
    }
    await session.request("configurationDone");
    assert.equal(await session.finish(false), 0);
    assert.equal(session.output(), "2500\n");
    assert.doesNotMatch(session.output("console") + session.output("important"), /not hit|GPU|driver/);
    assert.deepEqual([session.events("breakpoint"), session.events("cuda/unhit")], [[], []]);
    // The first of them slides into the next kernel, and is dropped there instead of halting all 50 calls.
    const hits = [...readFileSync(logFile, "utf8").matchAll(/\*stopped,reason="breakpoint-hit"/g)].length;
    // The halt at a library's load can drop it before its first hit.
    assert.ok(hits === 1 || (hits === 0 && symbols === "deferred"), `${hits} hits`);
  });
}

test("a kernel's line that is never hit is reported, and does not slide into the next function", async (t) => {
  const driver = standInDriver(t);
  copyFileSync(compile("plugin.cpp", ["-shared", "-fPIC"]), join(driver.folder, "libcuda.so.1"));
  const config = { ...python, env: { LD_PRELOAD: "libcuda.so.1" } };
  const session = await DebugSession.launch(t, config, at("unused", "ordinary"), { env: driver.env });
  assert.equal(await session.finish(false), 0);
  assert.match(session.output("console"), /No GPU code for this line of kernels\.py[^]*TRITON_DISABLE_LINE_INFO/);
  assert.deepEqual(session.output("console").match(/The breakpoint.*not hit/g), [
    `The breakpoint at kernels.py:${pythonLine("unused")} was not hit`,
  ]);
});

const textOf = async (session, source) =>
  (await session.request("source", { source, sourceReference: source.sourceReference ?? 0 })).content;

test("a source that is deleted during the session is still shown, and takes breakpoints", async (t) => {
  const path = join(temporaryFolder(t), "generated.cpp");
  copyFileSync(join(PROGRAMS, "plugin.cpp"), path);
  const [text, line] = [readFileSync(path, "utf8"), lineOf(path, "entry")];
  const config = { program: compile("host.cpp"), args: ["library", compile(path, ["-shared", "-fPIC"])] };
  const session = await DebugSession.launchAndStop(t, config, { [path]: [{ line }] });
  assert.equal((await session.top()).source.sourceReference, undefined);
  rmSync(path);
  const { source } = await session.go("continue");
  assert.equal(await textOf(session, source), text);
  const { breakpoints } = await session.request("setBreakpoints", {
    source,
    breakpoints: [{ line, condition: "round == 4" }],
  });
  assertIncludes(breakpoints[0], { verified: true, source });
  await session.go("continue");
  assert.equal(await session.value("round"), "4");
  const other = { source: { path: join(PROGRAMS, "sliding.cpp") }, sourceReference: 0 };
  assert.match(await session.refusal("source", other), /sliding\.cpp.*"sourceFileMap"/);
});

test("a CuPy kernel's source, deleted before it ever ran, comes from CuPy's cache", async (t) => {
  const [name, cache] = [`${"ab".repeat(20)}.cubin.cu`, temporaryFolder(t)];
  const text = readFileSync(join(PROGRAMS, "tiles.cu"), "utf8");
  const config = { sourceFileMap: { "/src/tiles.cu": `/gone/${name}` }, env: { CUPY_CACHE_DIR: cache }, cwd: cache };
  const session = await DebugSession.openDump(t, "tiles", config);
  assert.match(await textOf(session, (await session.top()).source), /CUPY_CACHE_SAVE_CUDA_SOURCE/);
  writeFileSync(join(cache, name), text);
  const { source } = await session.top();
  assert.ok(source.sourceReference > 0);
  assert.equal(await textOf(session, source), text);
});
