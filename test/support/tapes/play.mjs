#!/usr/bin/env node
// Stands in for cuda-gdb on a GPU, from the tape that TAPE names. Between two moves, commands may come in any order and
// any number of times. A move must be the recorded one, in the same thread, after the same breakpoints and assignments.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { gunzipSync } from "node:zlib";
import { dumpedFile, withNames, withValues } from "./names.mjs";
import { EFFECT, readTape, Selection } from "./tape.mjs";

const SAME_IN_EVERY_THREAD = /^-(thread-info|break-|cuda-info-(?!lanes$))/;
const SAME_AT_EVERY_STOP =
  /^-(file-|symbol-|list-|info-|gdb-show|data-disassemble)|("|-- )(ptype|whatis|info (symbol 0x|line|scope|address)|sizeof)/;
const SETTING = /^-(gdb-set|enable-|exec-interrupt|list-features)|console "((un)?set|maint set|handle) /;

const { TAPE, TAPE_FOLDER, TAPE_ROOT, TAPE_PROGRAM } = process.env;
const entries = gunzipSync(readFileSync(TAPE)).toString().trimEnd().split("\n");
const { moves, exchanges, foci, modules } = readTape(entries.map((line) => JSON.parse(line)));
const values = { root: TAPE_ROOT, program: TAPE_PROGRAM, modules: TAPE_FOLDER };
const [selection, effects, used] = [new Selection(), [], new Set()];
let [era, news, terminal] = [0, []];

const say = (line) => process.stdout.write(`${withValues(line, values)}\n`, "latin1");
const complain = (file, text) => appendFileSync(join(TAPE_FOLDER, file), `${text}\n`);

/** A halt by our signal waits until the adapter has sent one. */
function tellNews(interruption) {
  while (news.length > 0) {
    const isInterruption = /^\*stopped.*signal-name="SIG(INT|STOP)"/.test(news[0]);
    if (isInterruption && !interruption) return;
    const line = news.shift();
    say(isInterruption ? line.replace(/"SIG(INT|STOP)"/, `"${interruption}"`) : line);
    if (!line.startsWith("*stopped")) continue;
    era++;
    selection.onStopped(line);
  }
}

/** A real process takes the program's place, for the adapter's signals. */
function standIn(pid = spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).pid) {
  values.pid = pid;
  setInterval(() => {
    if (!/\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))) return;
    process.kill(pid, "SIGCONT");
    tellNews("SIGSTOP");
  }, 10).unref();
}

function move(token, command, line) {
  const recorded = moves.shift() ?? { effects: [] };
  const describe = (each) => `${each.command} in ${each.thread}, after ${each.effects.toSorted().join("; ")}`;
  const [expected, made] = [describe(recorded), describe({ command, thread: selection.thread, effects })];
  if (made !== expected) {
    complain("differences", `The tape has ${expected}\nThe adapter did ${made}`);
    process.exit(1);
  }
  if (!values.pid) standIn(token ? undefined : Number(/\d+(?="?$)/.exec(line)));
  if (token) [...recorded.lines, `${token}^running`].forEach(say);
  if (recorded.printed) writeFileSync(terminal, withValues(recorded.printed, values));
  [era, news] = [era + 1, recorded.news];
  tellNews();
}

/** Equal commands get their answers in the recorded order, and then the last one again. */
function recall(command) {
  const same = exchanges.filter((each) => each.command === command);
  const now = same.filter((each) => each.era === era);
  const found = [
    EFFECT.test(command) ? same : [],
    now.filter((each) => each.selection === selection.key),
    SAME_IN_EVERY_THREAD.test(command) ? now : [],
    SAME_AT_EVERY_STOP.test(command) || SETTING.test(command) ? same : [],
  ].find(({ length }) => length > 0);
  const exchange = found?.find((each) => !used.has(each)) ?? found?.at(-1);
  used.add(exchange);
  return exchange;
}

function switchTo(command) {
  const [kernel, block, thread] = selection.thread.split(" ");
  const named = (part) => new RegExp(`${part} (\\S+)`).exec(command)?.[1];
  return foci.get(`${era} ${named("kernel") ?? kernel} ${named("block") ?? block} ${named("thread") ?? thread}`);
}

function answer(command) {
  if (command.startsWith("-cuda-focus-query")) return { reply: switchTo("") ?? "^done" };
  const focus = command.startsWith("-cuda-focus-switch") && switchTo(command);
  const known = focus ? { reply: focus } : recall(command);
  if (known) return known;
  if (SETTING.test(command) || /^-(thread-select|stack-select-frame|gdb-exit)/.test(command)) return { reply: "^done" };
  complain("unrecorded", `${command} in ${selection.key}`);
  return { reply: '^error,msg="Not on the tape."' };
}

for (const { module, bytes } of modules) writeFileSync(join(TAPE_FOLDER, module), bytes, "base64");
createInterface(process.stdin.setEncoding("latin1"))
  .on("line", (line) => {
    const [, token, command] = /^(\d*)(.*)$/.exec(withNames(line));
    if (/^-(exec-(?!interrupt)|target-attach)|"source \S+attach"/.test(command)) return move(token, command, line);
    values.scratch ??= /(\/[\w./-]*\/lanewise-\w{6})\/lanewise-hook/.exec(line)?.[1];
    terminal ??= /set inferior-tty ([^"]+)/.exec(line)?.[1];
    const { lines = [], reply, dumped } = answer(command);
    if (dumped) writeFileSync(dumpedFile(line), dumped, "base64");
    if (EFFECT.test(command)) effects.push(command);
    selection.onAnswered(command, reply);
    [...lines, token + reply].forEach(say);
    if (command === "-exec-interrupt") tellNews("SIGINT");
  })
  .on("close", () => process.exit(0));
