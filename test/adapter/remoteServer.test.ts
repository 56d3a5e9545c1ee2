import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, isAlive, lineOf, PROGRAMS, statusOf, temporaryFolder, writeScript } from "../support/programs";
import { assertNothingLeft, closedPort, leftoversOf, serveOnLoopback, startSshd } from "../support/sshServer";

const program = compile("host.cpp");
const LOCAL = { program, autostart: { mode: "local" } };
const HOST = "127.0.0.1";

/** cuda-gdbserver would listen on every interface, so it gets its connection on stdio. */
const startServer = (t, ...args) => serveOnLoopback(t, "cuda-gdbserver", args);

async function overSsh(t, config, breakpoints = {}) {
  const sshd = await startSshd(t);
  const autostart = { ...sshd.autostart, ...config.autostart };
  const whole = { program, sysroot: "/", target: { host: HOST }, ...config, autostart };
  return { sshd, session: await DebugSession.launch(t, whole, breakpoints, sshd.options) };
}

const refusal = (t, config, options?) => DebugSession.refusedLaunch(t, { program, ...config }, options);

test("a running server: Nsight's blanks, the order of commands, breakpoints and the exit code", async (t) => {
  const { port } = await startServer(t, "-", program, "loop");
  const config = {
    ...{ program, sysroot: "/", server: "cuda-gdbserver", stopAtEntry: true, preRunCommands: ["echo last"] },
    target: { type: "", host: HOST, port: String(port), server: null, serverStartupDelay: 1, prot: 1 },
    initCommands: ["info inferiors"],
  };
  const session = await DebugSession.launchAndStop(t, config, {
    "host.cpp": [{ tag: "add", condition: "amount == 4" }],
  });
  assert.deepEqual([session.stop.reason, (await session.top()).name], ["entry", "main"]);
  assert.match(session.output("console"), /"target.prot" is ignored.*"target.port"[^]*remote .*127.0.0.1[^]*last/);
  assert.equal((await session.event("process")).isLocalProcess, false);
  await session.go("continue");
  assert.equal(await session.value("total"), "6");
  assert.equal(await session.finish(), 45);
});

test("parameters and connectCommands replace host and port, and the server can supply the program", async (t) => {
  const { port } = await startServer(t, "-", program, "loop");
  for (const target of [
    { parameters: [`${HOST}:${port}`] },
    { connectCommands: [`-target-select remote ${HOST}:${port}`] },
  ]) {
    const session = await DebugSession.launchAndStop(
      t,
      { target: { ...target, port: await closedPort() } },
      { "host.cpp": ["loop-end"] },
    );
    assert.equal(await session.value("total"), "45");
  }
});

test("a server that waits to be told what to run gets the program and its arguments", async (t) => {
  const { port } = await startServer(t, "--multi", "-");
  const config = { program, args: ["loop"], sysroot: "/", target: { type: "extended-remote", host: HOST, port } };
  assert.equal(await (await DebugSession.launch(t, config)).finish(false), 45);
});

test("imageAndSymbols reads symbols from one file and loads another over the program", async (t) => {
  const source = join(temporaryFolder(t), "image.cpp");
  writeFileSync(source, "int answer = ANSWER;\nint main() { return answer; }\n");
  const [running, image] = [1, 2].map((answer) => compile(source, ["-static", `-DANSWER=${answer}`]));
  const { port } = await startServer(t, "-", running);
  const imageAndSymbols = { symbolFileName: image, imageFileName: image, imageOffset: "0x0", symbolOffset: "" };
  const config = { target: { host: HOST, port }, imageAndSymbols, initCommands: ["print answer"], stopAtEntry: true };
  const session = await DebugSession.launchAndStop(t, config);
  assert.match(session.output("console"), /\$1 = 1/);
  assert.equal(await session.finish(), 2);
});

test("another build on the server, and a sysroot without its libraries, are pointed out", async (t) => {
  const { port } = await startServer(t, "-", program, "loop");
  const launch = (config) => DebugSession.launch(t, { program, target: { host: HOST, port }, ...config });
  await (await launch({ program: compile("sliding.cpp"), sysroot: "/" })).printed(/runs another build/, "important");
  await (await launch({ sysroot: temporaryFolder(t) })).printed(/libraries were not found/, "important");
});

test("a served program can be paused, also during a console's continue, and ends with the session", async (t) => {
  const { port } = await startServer(t, "-", program, "spin");
  const session = await DebugSession.launch(t, { program, sysroot: "/", target: { host: HOST, port } });
  const { systemProcessId } = await session.event("process");
  assert.equal((await session.threads()).length, 1);
  await session.setBreakpoints("host.cpp", ["spin"]);
  await session.stopped();
  await session.setBreakpoints("host.cpp", []);
  await session.type("-exec continue");
  await session.go("pause");
  await session.request("continue", { threadId: 1 });
  await session.request("disconnect");
  await assertNothingLeft({ leftovers: () => [systemProcessId].filter(isAlive) });
});

for (const state of ["running", "stopped"]) {
  test(`a server's connection that drops while ${state} ends the session with the reason`, async (t) => {
    const { port, drop } = await startServer(t, "-", program, "spin");
    const config = { program, sysroot: "/", target: { host: HOST, port }, stopAtEntry: state === "stopped" };
    const session = await DebugSession.launch(t, config);
    if (state === "stopped") await session.stopped();
    drop();
    if (state === "stopped") await session.send("next", { threadId: 1 });
    await session.event("terminated");
    assert.match(session.output("important"), /The link to the debug server was lost: Remote co/);
  });
}

test("autostart here: a terminal, exact arguments, no open port, and nothing left behind", async (t) => {
  const folder = temporaryFolder(t);
  const awkward = join(temporaryFolder(t), "it's a=b é");
  copyFileSync(program, awkward);
  const options = { env: { TMPDIR: folder } };
  const echo = { ...LOCAL, program: awkward, cwd: PROGRAMS, args: ["echo", "a b", "", "$HOME"], env: { MINE: " x' " } };
  const first = await DebugSession.launch(t, echo, {}, options);
  assert.equal(await first.finish(false), 0);
  assert.match(first.output(), /^\[a b\]\[\]\[\$HOME\]<[^]*<MINE= x' >[^]*programs\)$/);
  const session = await DebugSession.launch(t, { ...LOCAL, args: "ask" }, {}, options);
  await session.printed(/^terminal 1, name\? $/);
  const server = statusOf((await session.event("process")).systemProcessId, "PPid");
  const sockets = [server, session.process.pid].flatMap((pid) =>
    readdirSync(`/proc/${pid}/fd`).flatMap(
      (fd) => /^socket:\[(\d+)/.exec(readlinkSync(`/proc/${pid}/fd/${fd}`))?.[1] ?? [],
    ),
  );
  const network = ["tcp", "tcp6"].map((table) => execFileSync("sh", ["-c", `cat /proc/net/${table} || true`])).join();
  assert.deepEqual(
    sockets.filter((inode) => network.includes(` ${inode} `)),
    [],
  );
  await session.type("Ada");
  assert.equal(await session.finish(false), 0);
  assert.match(session.output(), /hello Ada/);
  await Promise.all([first.close(), session.close()]);
  await assertNothingLeft({ leftovers: () => leftoversOf(folder) });
});

test("autostart over ssh uploads to a folder of its own, and output arrives whole before the end", async (t) => {
  const { sshd, session } = await overSsh(t, { args: ["print"], autostart: { mode: "linux-remote-upload" } });
  assert.equal(await session.finish(false), 0);
  assert.equal(session.output(), execFileSync(program, ["print"], { encoding: "utf8" }));
  await assertNothingLeft(sshd);
});

test("an upload replaces remoteExecutable whole, and a later session runs that copy", async (t) => {
  const remoteExecutable = join(temporaryFolder(t), "new folder", "app");
  for (const mode of ["linux-remote-upload", "linux-remote-upload", "linux-remote"]) {
    const { sshd, session } = await overSsh(
      t,
      { args: ["spin"], autostart: { mode, remoteExecutable } },
      { "host.cpp": ["spin"] },
    );
    await session.stopped();
    await session.printed(/^spinning\n$/);
    assert.equal((await session.top()).line, lineOf("host.cpp", "spin"));
    assert.equal(readlinkSync(`/proc/${(await session.event("process")).systemProcessId}/exe`), remoteExecutable);
    await session.request("disconnect");
    await assertNothingLeft(sshd);
  }
  assert.deepEqual(readdirSync(join(remoteExecutable, "..")), ["app"]);
  assert.ok(readFileSync(remoteExecutable).equals(readFileSync(program)));
});

for (const stopAtEntry of [false, true]) {
  test(`autostart's ssh dropping while ${stopAtEntry ? "stopped" : "running"} ends both sides`, async (t) => {
    const { sshd, session } = await overSsh(t, { args: ["spin"], stopAtEntry, autostart: { mode: "linux-remote" } });
    await (stopAtEntry ? session.stopped() : session.printed(/spinning/));
    sshd.drop();
    await session.event("terminated");
    assert.match(session.output("important"), /^The link through ssh was lost \(exit code 255\)/);
    await assertNothingLeft(sshd);
  });
}

test("a link that drops under a server that hangs leaves no uploaded program running", async (t) => {
  const { sshd, session } = await overSsh(t, { args: ["spin"], autostart: { mode: "linux-remote-upload" } });
  await session.printed(/spinning/);
  const pid = (await session.event("process")).systemProcessId;
  process.kill(Number(statusOf(pid, "PPid")), "SIGSTOP");
  sshd.drop();
  await assertNothingLeft(sshd);
  assert.ok(!isAlive(pid));
});

test("a server that is killed is reported", async (t) => {
  const session = await DebugSession.launchAndStop(t, { ...LOCAL, args: ["spin"], stopAtEntry: true });
  process.kill(Number(statusOf((await session.event("process")).systemProcessId, "PPid")), "SIGKILL");
  await session.event("terminated");
  assert.match(session.output("important"), /The debug server ended unexpectedly \(exit code 137\)/);
});

test("what is wrong with a server's configuration is named", async (t) => {
  const broken = writeScript(join(temporaryFolder(t), "server"), "echo missing libfoo >&2; exit 127");
  const closed = { host: HOST, port: await closedPort() };
  const cases = [
    [
      { target: closed, miDebuggerArgs: ["-iex", "set tcp auto-retry off"] },
      /Connecting to 127.0.0.1:\d+ failed.*refused/,
    ],
    [{ target: { host: "| true" } }, /"target.host": expected a host name/],
    [{ target: { port: 70000 } }, /"target.port": expected a port number/],
    [{ autostart: { mode: "linux-remote" } }, /"target.host": "linux-remote" needs/],
    [{ autostart: { mode: "ssh" } }, /"autostart.mode"/],
    [{ ...LOCAL, target: { server: "no-server" } }, /"target.server" names no-server/],
    [
      { ...LOCAL, target: { server: broken } },
      /server ended unexpectedly \(exit code 127\)\. It said:\nmissing libfoo/,
    ],
    [{ ...LOCAL, imageAndSymbols: { symbolFileName: "none" } }, /"imageAndSymbols.symbolFileName".*No such file/],
    [{ target: closed, coreFile: "x" }, /"target" and "coreFile" cannot be used together/],
  ];
  for (const [config, expected] of cases) assert.match(await refusal(t, config), expected as RegExp);
  const attaching = await DebugSession.open(t);
  assert.match(
    await attaching.refusal("attach", { processId: process.pid, target: closed }),
    /"target" and "processId"/,
  );
  const sshd = await startSshd(t);
  const autostart = { ...sshd.autostart, mode: "linux-remote-upload", remoteExecutable: sshd.home };
  assert.match(await refusal(t, { target: { host: HOST }, autostart }, sshd.options), /Uploading .* failed behind ssh/);
  await assertNothingLeft(sshd);
});

/** No QNX target can be had. This debugger is cuda-gdb, with QNX's three commands logged instead of run. */
function qnxStandIns(t) {
  const folder = temporaryFolder(t);
  const write = (name, text) => writeScript(join(folder, name), text);
  const logged =
    String.raw`/"(target qnx|upload|set nto-executable) /{w ${folder}/log` +
    "\n" +
    String.raw`s/".*/"set inferior-tty \/dev\/null"/}`;
  write("cuda-qnx-gdb", `sed -uE '${logged}' | cuda-gdb "$@"`);
  write("qnx-server", `echo "$0 $1 $MINE" >${folder}/started; echo Listening on port 4242; exec sleep 600`);
  const commands = () =>
    readFileSync(join(folder, "log"), "utf8").replace(/^\d+-interpreter-exec console "|\\|"$/gm, "");
  return { folder, commands };
}

test("QNX: its own debugger connects, uploads and runs", async (t) => {
  const { folder, commands } = qnxStandIns(t);
  const config = { program, args: ["loop"], target: { type: "qnx", host: HOST }, executableUploadPath: "/data/app" };
  assert.match(await refusal(t, config), /cuda-qnx-gdb was not found/);
  const session = await DebugSession.launch(t, config, {}, { env: { PATH: `${folder}:${process.env.PATH}` } });
  assert.equal(await session.finish(false), 45);
  assert.equal(commands(), `target qnx 127.0.0.1:2346\nupload "${program}" "/data/app"\n`);
});

test("QNX autostart copies the server, starts it with its variables, and reads its port", async (t) => {
  const { folder, commands } = qnxStandIns(t);
  const server = { localCudaGdbServerPath: join(folder, "qnx-server"), remoteUploadPath: join(folder, "there") };
  const { sshd, session } = await overSsh(t, {
    ...{
      args: ["loop"],
      debuggerPath: join(folder, "cuda-qnx-gdb"),
      target: { host: HOST, serverPortRegExp: "port (\\d+)" },
    },
    autostart: { mode: "qnx-remote", remoteExecutable: "/data/app", serverEnvironment: { MINE: "x" }, ...server },
  });
  assert.equal(await session.finish(false), 45);
  assert.equal(readFileSync(join(folder, "started"), "utf8"), `${folder}/there/qnx-server 2346 x\n`);
  assert.equal(commands(), "target qnx 127.0.0.1:4242\nset nto-executable /data/app\n");
  await assertNothingLeft(sshd);
});
