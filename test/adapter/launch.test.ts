import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, PROGRAMS, temporaryFolder } from "../support/programs";

const program = compile("host.cpp");
const realGdb = execFileSync("sh", ["-c", "command -v cuda-gdb"], { encoding: "utf8" }).trim();

async function outputOf(t, config, options = {}) {
  const session = await DebugSession.launch(t, { program, ...config }, {}, options);
  assert.equal(await session.finish(false), 0);
  return session.output();
}

test("an empty array is no arguments, and an array arrives exactly", async (t) => {
  assert.equal(await outputOf(t, { args: [] }), "argc 1\n");
  const args = ["a b", "", "1;2;3", "$HOME", "*", "it's", 'q"q', "back\\slash", "two\nlines", "é", "> x"];
  const output = await outputOf(t, { args: ["echo", ...args] }, { env: { SHELL: "/bin/false" } });
  assert.ok(output.startsWith(`${args.map((arg) => `[${arg}]`).join("")}<`), output);
  assert.ok(output.includes("<SHELL=/bin/false>"));
});

test("a string is split, expanded and redirected by a shell", async (t) => {
  const cwd = temporaryFolder(t);
  await outputOf(t, { cwd, args: 'echo "a b" $WORD > out.txt', env: { WORD: "c" } });
  assert.match(readFileSync(join(cwd, "out.txt"), "utf8"), /^\[a b\]\[c\]</);
});

test("environment, envFile and env reach the program in that order", async (t) => {
  const cwd = temporaryFolder(t);
  writeFileSync(join(cwd, ".env"), '\ufeff# note\r\n B = file \r\nexport C="from file"\r\nunset GONE\r\nD=file\r\n');
  const environment = ["A", "B", "GONE"].map((name) => ({ name, value: "shared" }));
  const env = { D: " padded\nvalue ", EMPTY: "", HOME: null, PYTHONHOME: "/nowhere" };
  const output = await outputOf(t, { cwd, args: ["echo"], environment, envFile: ".env", env });
  for (const entry of ["A=shared", "B=file", "C=from file", "D= padded\nvalue ", "EMPTY=", "PYTHONHOME=/nowhere"]) {
    assert.ok(output.includes(`<${entry}>`), entry);
  }
  assert.doesNotMatch(output, /<(GONE|HOME|LINES)=/);
  assert.ok(output.endsWith(`(${cwd})`));
});

test("program, folder and sources may have spaces and accents", async (t) => {
  const cwd = temporaryFolder(t, "é d'ir ");
  const source = join(cwd, "größe 1.cpp");
  copyFileSync(join(PROGRAMS, "sliding.cpp"), source);
  execFileSync("g++", ["-g", source, "-o", join(cwd, "my prög")]);
  const session = await DebugSession.launchAndStop(t, { cwd, program: "my prög" }, { [source]: ["after"] });
  assert.equal((await session.top()).source.path, source);
  assert.equal(await session.finish(), 3);
});

test("sourceFileMap works for breakpoints and frames", async (t) => {
  const moved = compile("sliding.cpp", [`-fdebug-prefix-map=${PROGRAMS}=/built/elsewhere`]);
  const config = { program: moved, sourceFileMap: { "/built": "/wrong", "/built/elsewhere": PROGRAMS } };
  const session = await DebugSession.launchAndStop(t, config, { "sliding.cpp": ["after"] });
  assert.equal((await session.top()).source.path, join(PROGRAMS, "sliding.cpp"));
});

test("commands run in order, and nothing runs before configurationDone", async (t) => {
  const session = await DebugSession.open(t);
  await session.request("launch", {
    program,
    stopAtEntry: true,
    miDebuggerArgs: '-ex "set $order = 1"',
    preRunCommands: ["set $order = $order * 10 + 4"],
    setupCommands: [{ text: "nonsense", ignoreFailures: true }, { text: "-gdb-set $order = $order * 10 + 3" }],
    initCommands: ["if sizeof(calls) == 4\nset $order = $order * 10 + 2\nend"],
  });
  assert.deepEqual([await session.threads(), session.events("process")], [[], []]);
  await session.request("configurationDone");
  assert.equal((await session.stopped()).reason, "entry");
  assert.deepEqual([(await session.top()).name, await session.value("$order")], ["main", "1234"]);
});

test("breakpoints and configurationDone may come before launch", async (t) => {
  const session = await DebugSession.open(t);
  const [breakpoint] = await session.setBreakpoints("host.cpp", ["main"]);
  await session.request("configurationDone");
  await session.request("launch", { program });
  assert.deepEqual((await session.stopped()).hitBreakpointIds, [breakpoint.id]);
  assert.equal((await session.event("breakpoint")).breakpoint.verified, true);
});

test("a bad configuration names its attribute", async (t) => {
  const cwd = temporaryFolder(t);
  writeFileSync(join(cwd, "bad.env"), "A=1\noops\n");
  writeFileSync(join(cwd, "script"), "echo\n", { mode: 0o755 });
  writeFileSync(join(cwd, "orphan"), "#!/no/shell\n", { mode: 0o755 });
  const cases = [
    [{ args: 3 }, /"args": expected a string or an array/],
    [{ environment: [{ name: "A" }] }, /"environment\[0\]\.value"/],
    [{ onAPIError: "explode" }, /"onAPIError".*hide/],
    [{ program: "/no/such" }, /"program" names \/no\/such, which does not exist/],
    [{ program: join(cwd, "script") }, /"program".*not in executable format/],
    [{ program: join(cwd, "orphan") }, /"program".*its interpreter, \/no\/shell, was not found/],
    [{ program: undefined, progam: "x" }, /no "program".*"progam".*nearest known one is "program"/],
    [{ cwd: "/no/such" }, /"cwd"/],
    [{ cwd, envFile: "bad.env" }, /"envFile".*line 2/],
    [{ debuggerPath: realGdb, miDebuggerPath: "/no/gdb" }, /"miDebuggerPath" names \/no\/gdb/],
    [{ initCommands: ["nonsense"] }, /"initCommands" failed at "nonsense": Undefined command/],
  ];
  for (const [config, message] of cases) {
    const session = await DebugSession.open(t);
    assert.match(await session.refusal("launch", { program, ...config }), message as RegExp);
    await session.close();
  }
});

test("an unknown attribute warns; empty and Nsight-only ones do not", async (t) => {
  const config = {
    program,
    stopOnEntry: true,
    debuggerPath: "",
    sysroot: "",
    testMode: true,
    port: 1,
    __id: 1,
    name: "x",
  };
  const session = await DebugSession.launch(t, config);
  await session.finish(false);
  assert.deepEqual(session.output("console").match(/Unknown.*/g), [
    'Unknown launch attribute "stopOnEntry" is ignored. The nearest known one is "stopAtEntry".',
  ]);
});

test("cuda-gdb is found in CUDA_HOME, and cuda-gdb-minimal stands in for a broken one", async (t) => {
  const home = temporaryFolder(t);
  mkdirSync(join(home, "bin"));
  writeFileSync(join(home, "bin/cuda-gdb"), "#!/bin/sh\necho 'libpython3.8.so: not found' >&2\nexit 127\n", {
    mode: 0o755,
  });
  const env = { PATH: "/nonexistent", CUDA_HOME: home };
  assert.match(
    await (await DebugSession.open(t, { env })).refusal("launch", { program }),
    /libpython3\.8\.so: not found/,
  );
  symlinkSync(realGdb, join(home, "bin/cuda-gdb-minimal"));
  const session = await DebugSession.launch(t, { program }, {}, { env });
  assert.equal(await session.finish(false), 0);
  assert.match(session.output("console"), /libpython3\.8\.so.*\n.*cuda-gdb-minimal/);
});

test("a slow debugger shows progress, and Stop still works", async (t) => {
  const debuggerPath = join(temporaryFolder(t), "slow");
  writeFileSync(debuggerPath, "#!/bin/sh\nsleep 600\n", { mode: 0o755 });
  const session = await DebugSession.open(t);
  const launching = session.send("launch", { program, debuggerPath });
  await session.event("progressStart");
  await session.request("disconnect");
  assert.equal((await launching).success, false);
  await session.exited;
});

test("a missing debugger back-end is an error with a fix", async (t) => {
  const debuggerPath = join(temporaryFolder(t), "gdb");
  writeFileSync(
    debuggerPath,
    `#!/bin/sh\n${realGdb} "$@" | sed -u '/^=thread-group-exited/i &"Could not find CUDA Debugger back-end.\\\\n"'\n`,
    { mode: 0o755 },
  );
  const session = await DebugSession.launch(t, { program, debuggerPath });
  await session.finish(false);
  assert.match(session.output("important"), /libcudadebugger\.so\.1.*NVIDIA_DRIVER_CAPABILITIES/);
});

test("logFile holds the MI and DAP trace; noDebug ignores breakpoints", async (t) => {
  const logFile = join(temporaryFolder(t), "trace.log");
  const session = await DebugSession.launch(t, { program, logFile, noDebug: true }, { "host.cpp": ["main"] });
  assert.equal(await session.finish(false), 0);
  assert.match(readFileSync(logFile, "utf8"), /dap < .*configurationDone[^]*mi > \d+-exec-run/);
});

test("the built files run from anywhere, also as `lanewise dap`", async (t) => {
  const folder = temporaryFolder(t);
  cpSync("dist", folder, { recursive: true });
  assert.equal(await outputOf(t, {}, { command: [join(folder, "cli.js"), "dap"] }), "argc 1\n");
});
