import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile } from "../support/programs";

const program = compile("host.cpp");
const client = { supportsRunInTerminalRequest: true };

/** Plays the editor's terminal: runs what the adapter asks for, and collects what it shows. */
async function launchInTerminal(t, args, config = {}) {
  const session = await DebugSession.open(t, { client });
  const terminal = { shown: "", process: undefined, closed: undefined };
  session.onReverseRequest = ({ arguments: { args } }) => {
    terminal.process = spawn(args[0], args.slice(1));
    terminal.closed = once(terminal.process, "close");
    terminal.process.stdout.on("data", (chunk) => (terminal.shown += chunk));
    return { success: true, body: {} };
  };
  await session.request("launch", { program, args, ...config });
  await session.request("configurationDone");
  await once(terminal.process.stdout, "data");
  return { session, terminal };
}

test("output that looks like MI, or lacks a newline, arrives whole and before terminated", async (t) => {
  const session = await DebugSession.launch(t, { program, args: ["print"] });
  await session.finish(false);
  const lines = Array.from({ length: 20000 }, (_, index) => `é${index}\n`).join("");
  assert.equal(session.output(), `1^done\n*stopped,reason="exited"\n(gdb)\n${lines}no newline`);
  const lastOutput = session.messages.findLastIndex(({ body }) => body?.category === "stdout");
  assert.ok(lastOutput < session.messages.findIndex(({ event }) => event === "terminated"));
});

test("the debug console is the program's terminal while it runs", async (t) => {
  const session = await DebugSession.launch(t, { program, args: ["ask"], console: "internalConsole" }, {}, { client });
  await session.printed(/terminal 1, name\? /);
  assert.match(
    await session.refusal("evaluate", { expression: "é".repeat(2048), context: "repl" }),
    /up to 4095 bytes/,
  );
  await session.type("Ada");
  await session.finish(false);
  assert.match(session.output(), /hello Ada\n/);
});

test("the editor's terminal carries input and output, and is released at the end", async (t) => {
  const { session, terminal } = await launchInTerminal(t, ["ask"]);
  terminal.process.stdin.write("Ada\r");
  await session.finish(false);
  await terminal.closed;
  assert.equal(terminal.shown, "terminal 1, name? Ada\r\nhello Ada\r\n");
  assert.equal(session.output(), "");
});

test("Ctrl+C in the terminal pauses", async (t) => {
  const { session, terminal } = await launchInTerminal(t, ["spin"]);
  terminal.process.stdin.write("\x03");
  assert.equal((await session.stopped()).reason, "pause");
});

test("closing the terminal does not block the program", async (t) => {
  const { session, terminal } = await launchInTerminal(t, ["print"]);
  terminal.process.kill("SIGKILL");
  assert.equal(await session.finish(false), 0);
});

test("a terminal that does not open fails the launch with the way out", async (t) => {
  const session = await DebugSession.open(t, { client });
  assert.match(await session.refusal("launch", { program }), /no terminal.*internalConsole/);
});

test("a program that prints without end can be paused", async (t) => {
  const session = await DebugSession.launch(t, { program, args: ["flood"] });
  await session.event("output", ({ category }) => category === "stdout");
  await session.go("pause");
  assert.equal(session.stop.reason, "pause");
});

test("behind a pipe too, the editor's terminal echoes input, and Ctrl+C pauses", async (t) => {
  const { session, terminal } = await launchInTerminal(t, ["ask"], { pipeTransport: { pipeProgram: "env" } });
  terminal.process.stdin.write("\x03");
  assert.equal((await session.stopped()).reason, "pause");
  terminal.process.stdin.write("Ada\r");
  await session.finish();
  await terminal.closed;
  assert.equal(terminal.shown, "terminal 1, name? Ada\r\nhello Ada\r\n");
});
