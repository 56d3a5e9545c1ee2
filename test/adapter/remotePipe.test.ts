import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { listFarProcesses } from "../../src/host/remote/farProcesses";
import { findTool } from "../../src/host/toolkit";
import { DebugSession } from "../support/debugSession";
import {
  compile,
  isAlive,
  lineOf,
  PROGRAMS,
  startProgram,
  statusOf,
  temporaryFolder,
  writeScript,
} from "../support/programs";
import { assertNothingLeft, closedPort, SHELL_PIPE, startSshd } from "../support/sshServer";

const program = compile("host.cpp");

async function overSsh(t, config, breakpoints = {}, options = {}) {
  const sshd = await startSshd(t);
  const { pipeTransport } = sshd;
  return {
    sshd,
    session: await DebugSession.launch(t, { program, pipeTransport, ...config }, breakpoints, {
      ...sshd.options,
      ...options,
    }),
  };
}

const refusal = (t, config, options?) => DebugSession.refusedLaunch(t, { program, ...config }, options);

test("over ssh, past a banner: breakpoints, values, output before its stop, and nothing left behind", async (t) => {
  const { sshd, session } = await overSsh(t, { args: ["spin"] }, { "host.cpp": ["spin"] });
  await session.stopped();
  assert.equal((await session.top()).line, lineOf("host.cpp", "spin"));
  await session.printed(/^spinning\n$/);
  assert.match(session.output("console"), /Notice/);
  assert.equal((await session.event("process")).isLocalProcess, false);
  assert.match(await session.type('-exec if 1\necho it\'s "two" lines\nend'), /it's "two" lines/);
  await session.type("done = true");
  assert.equal(await session.finish(), 0);
  await assertNothingLeft(sshd);
});

test("output that looks like MI arrives whole, apart from MI, and before the end", async (t) => {
  const { session } = await overSsh(t, { args: ["print"], initCommands: ["set args print"] });
  assert.equal(await session.finish(false), 0);
  const lastOutput = session.messages.findLastIndex(({ body }) => body?.category === "stdout");
  assert.ok(lastOutput < session.messages.findIndex(({ event }) => event === "terminated"));
  assert.equal(session.output(), execFileSync(program, ["print"], { encoding: "utf8" }));
});

test("arguments, variables and folders are the far machine's, and stay text", async (t) => {
  const sshd = await startSshd(t);
  const folder = join(sshd.home, "lr=0.1 it's é");
  mkdirSync(folder);
  copyFileSync(program, join(folder, "a b"));
  const config = {
    ...{ program: "a b", cwd: "~/lr=0.1 it's é", args: ["echo", "x y", "", "$HOME", "*", "';"] },
    ...{
      env: { MINE: "a  `b`" },
      environment: [{ name: "BOTH", value: "$(c)\nd" }],
      pipeTransport: sshd.pipeTransport,
    },
  };
  const session = await DebugSession.launch(t, config, {}, sshd.options);
  assert.equal(await session.finish(false), 0);
  const output = session.output();
  assert.ok(output.startsWith("[x y][][$HOME][*][';]<") && output.endsWith(`(${folder})`), output);
  for (const variable of ["<MINE=a  `b`>", "<BOTH=$(c)\nd>", "<SSH_CONNECTION="]) assert.ok(output.includes(variable));
});

test("the program reads a terminal, or a pipe where the far machine has no `script`", async (t) => {
  const bare = temporaryFolder(t);
  for (const tool of [
    "sh",
    "mktemp",
    "mkfifo",
    "rm",
    "cat",
    "dd",
    "tail",
    "tr",
    "sleep",
    "printenv",
    "readlink",
    "dirname",
  ]) {
    symlinkSync(findTool(tool, process.env), join(bare, tool));
  }
  for (const [isTerminal, pipeEnv] of [
    [1, {}],
    [0, { PATH: bare }],
  ]) {
    const pipeTransport = { ...SHELL_PIPE, pipeEnv, debuggerPath: findTool("cuda-gdb", process.env) };
    const session = await DebugSession.launch(t, { program, args: ["ask"], pipeTransport });
    await session.printed(new RegExp(`terminal ${isTerminal}, name\\? `));
    await session.type("'%s\\é");
    assert.equal(await session.finish(false), 0);
    assert.match(session.output(), /hello '%s\\é\n$/);
  }
});

test("pause works in a flood of output, and during a console's continue", async (t) => {
  const { sshd, session } = await overSsh(t, { args: ["flood"] });
  await session.printed(/0{1000}/);
  await session.go("pause");
  await session.type("-exec continue");
  await session.go("pause");
  assert.equal(session.stop.reason, "pause");
  await session.request("disconnect");
  await assertNothingLeft(sshd);
});

test("sources map to a folder that the far machine lacks, although its working folder has files of those names", async (t) => {
  const near = "/nowhere/my project";
  const { session } = await overSsh(t, {
    args: ["loop"],
    cwd: PROGRAMS,
    sourceFileMap: { [PROGRAMS]: near },
    stopAtEntry: true,
  });
  await session.stopped();
  const [breakpoint] = await session.setBreakpoints(`${near}/host.cpp`, [{ line: lineOf("host.cpp", "add") }]);
  assert.equal(breakpoint.verified, true);
  assert.equal((await session.go("continue")).source.path, `${near}/host.cpp`);
});

test("a compressed dump opens there, and its arrays arrive whole", async (t) => {
  const coreFile = resolve("test/fixtures/dumps/tiles.nvcudmp.xz");
  const { sshd, session } = await overSsh(t, { program: null, coreFile, sourceFileMap: { "/src": PROGRAMS } });
  await session.stopped();
  await session.focus("block 2 thread 1");
  const [top, kernel] = await session.frames();
  assert.deepEqual([top.source.path, await session.value("v")], [join(PROGRAMS, "tiles.cu"), "1056"]);
  const { data } = await session.request("cuda/array", { expression: "in", frameId: kernel.id, shape: [32, 32] });
  const numbers = new Float32Array(new Uint8Array(Buffer.from(data, "base64")).buffer);
  assert.deepEqual(
    [...numbers],
    Array.from({ length: 1024 }, (_, index) => index),
  );
  await session.request("disconnect");
  await assertNothingLeft(sshd);
});

test("a megabyte of memory arrives whole", async (t) => {
  const session = await DebugSession.launchAndStop(
    t,
    { program, args: ["values"], pipeTransport: SHELL_PIPE },
    { "host.cpp": ["shadow"] },
  );
  const bytes = await session.bytes((await session.watch("&large[0]")).memoryReference, 1_200_000);
  assert.deepEqual(bytes, Buffer.from(Int32Array.from({ length: 300_000 }, (_, index) => index).buffer));
});

for (const state of ["running", "stopped", "busy"]) {
  test(`a link that drops while ${state} ends the session with the reason, and the far side tidies up`, async (t) => {
    const { sshd, session } = await overSsh(t, { args: ["spin"] });
    await session.printed(/spinning/);
    if (state !== "running") await session.go("pause");
    if (state === "busy") await session.type("-exec continue");
    sshd.drop();
    await session.event("terminated");
    assert.match(
      session.output("important"),
      /The link through ssh was lost \(exit code 255\)\. It said:\n.*(closed|Broken pipe)/,
    );
    await assertNothingLeft(sshd);
  });
}

test("a debugger that dies there is told from a lost link", async (t) => {
  const { sshd, session } = await overSsh(t, { args: ["spin"], stopAtEntry: true });
  await session.stopped();
  await session.send("evaluate", { expression: "-exec shell kill -KILL $PPID", context: "repl" });
  await session.event("terminated");
  assert.match(session.output("important"), /The debugger ended unexpectedly \(exit code 137\)/);
  await assertNothingLeft(sshd);
});

test("an attached process outlives the session, and also a dropped link", async (t) => {
  const { pid } = startProgram(t, program, ["spin"]);
  for (const drops of [false, true]) {
    const { sshd, session } = await overSsh(
      t,
      { program: null, processId: pid },
      { "host.cpp": ["spin"] },
      { request: "attach" },
    );
    await session.stopped();
    await session.setBreakpoints("host.cpp", ["main"]);
    await session.request("continue", { threadId: 1 });
    if (drops) sshd.drop();
    else await session.request("disconnect");
    await assertNothingLeft(sshd);
    await sleep(100);
    assert.deepEqual([isAlive(pid), statusOf(pid, "TracerPid")], [true, "0"]);
  }
});

test("the processes there are listed with their rank and arguments", async (t) => {
  const pids = [{ PMI_RANK: "0" }, { OMPI_COMM_WORLD_RANK: "1", SLURM_PROCID: "5" }, {}].map(
    (env) => startProgram(t, program, ["spin", "", "7/maps é\n"], env).pid,
  );
  const all = await listFarProcesses({ pipeTransport: SHELL_PIPE }, ".", new AbortController().signal);
  assert.deepEqual(
    all.filter(({ pid }) => pids.includes(pid)),
    pids.map((pid, index) => ({
      pid,
      commandLine: [program, "spin", "", "7/maps é\n"],
      usesGpu: false,
      rank: [0, 1][index],
    })),
  );
});

test("a restart opens a new link, and a saved dump is brought to this machine", async (t) => {
  // Without a GPU there is nothing to dump, so the command is replaced by one that copies a file of several parts.
  const [original, path] = ["original", "saved.nvcudmp"].map((name) => join(temporaryFolder(t), name));
  writeFileSync(original, randomBytes(2_500_000));
  const initCommands = [`define generate-core-file\nshell cp ${original} $arg2\nend`];
  const session = await DebugSession.launchAndStop(t, {
    program,
    pipeTransport: SHELL_PIPE,
    stopAtEntry: true,
    initCommands,
  });
  assert.equal((await session.go("restart")).name, "main");
  await session.request("cuda/saveDump", { path });
  assert.ok(readFileSync(path).equals(readFileSync(original)));
});

test("the command can stand inside an argument, and the minimal debugger stands in for a broken one", async (t) => {
  const folder = temporaryFolder(t);
  writeScript(join(folder, "cuda-gdb"), "echo no libpython >&2; exit 127");
  const pipeTransport = {
    pipeProgram: "bash",
    pipeArgs: ["-c", "cd / && ${debuggerCommand}"],
    debuggerPath: join(folder, "cuda-gdb"),
  };
  assert.match(await refusal(t, { pipeTransport }), /cuda-gdb did not start: no libpython/);
  symlinkSync(findTool("cuda-gdb", process.env), join(folder, "cuda-gdb-minimal"));
  assert.equal(await (await DebugSession.launch(t, { program, args: ["loop"], pipeTransport })).finish(false), 45);
});

test("what is wrong with a pipe, or missing behind it, is named", async (t) => {
  const shell = (command) => ({ pipeTransport: { pipeProgram: "sh", pipeArgs: ["-c", command] } });
  const cases = [
    [{ pipeTransport: { pipeProgram: "no-such-pipe" } }, /no-such-pipe was not found on this machine/],
    [{ pipeTransport: {} }, /"pipeTransport.pipeProgram"/],
    [shell("sh </dev/null"), /sh ended \(exit code 0\) before it reached a shell.*docker does with -i/],
    [shell("sh | sed -u 's/^/0: /'"), /puts a label before each line/],
    [shell("script -qc sh /dev/null"), /gives its command a terminal/],
    [{ pipeTransport: SHELL_PIPE, program: "/no/such" }, /"program" names \/no\/such, which is missing/],
    [{ pipeTransport: SHELL_PIPE, cwd: "/no/such" }, /"cwd" names \/no\/such/],
    [{ pipeTransport: SHELL_PIPE, coreFile: "no.nvcudmp" }, /"coreFile" names no.nvcudmp/],
    [{ pipeTransport: { ...SHELL_PIPE, debuggerPath: "no-gdb" } }, /"pipeTransport.debuggerPath" names no-gdb/],
    [{ pipeTransport: SHELL_PIPE, wsl: true }, /"wsl" and "pipeTransport" cannot be used together/],
  ];
  for (const [config, expected] of cases) assert.match(await refusal(t, config), expected as RegExp);
  const pipeArgs = ["-F", "/dev/null", "-p", String(await closedPort()), "127.0.0.1"];
  assert.match(await refusal(t, { pipeTransport: { pipeProgram: "ssh", pipeArgs } }), /Connection refused/);
});

test("Stop works while a pipe waits in a queue, and its words are shown meanwhile", async (t) => {
  const session = await DebugSession.open(t);
  const cancelled = join(temporaryFolder(t), "cancelled");
  const queue = `trap 'touch ${cancelled}; exit' TERM; echo job $$ queued >&2; sleep 600 >/dev/null 2>&1 & wait`;
  const pipeTransport = { pipeProgram: "sh", pipeArgs: ["-c", queue] };
  const launching = session.send("launch", { program, pipeTransport });
  await session.printed(/job \d+ queued/, "console");
  await session.request("disconnect");
  assert.equal((await launching).success, false);
  assert.equal(isAlive(/job (\d+)/.exec(session.output("console"))[1]), false);
  assert.ok(existsSync(cancelled), "the pipe had no chance to cancel its job");
});
