#!/usr/bin/env node
// Stands in for cuda-gdb on a GPU. Real cuda-gdb answers every read from the dump that DUMP_AS_LIVE names, and a
// command that resumes the program stops again at once, where it was. DUMP_AS_LIVE_STOPS may list, as JSON, what each
// resume after the first gives instead: a `command` to run on the dump, and then `records`, in which $PLACE stands for
// the fields of its reply.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const real = spawn(process.env.DUMP_AS_LIVE_GDB ?? "cuda-gdb", process.argv.slice(2), { stdio: ["pipe", "pipe", 2] });
/** The reason of the stop that each resuming command is owed, by its token. */
const owed = new Map();
const scripted = JSON.parse(process.env.DUMP_AS_LIVE_STOPS ?? "[]");
let place = "";

function translate(line) {
  const [, token, command] = /^(\d*)(\S*)/.exec(line);
  if (/^\d*-break-(insert -f \*|delete)/.test(line)) return line;
  if (/^-(file-exec|exec-arguments|break-)/.test(command)) return `${token}-list-features`;
  if (!/^-exec-(run|next|step|continue)$/.test(command)) return line;
  const script = place && scripted.shift();
  if (script) {
    owed.set(token, script.records);
    return token + (script.command ?? "-list-features");
  }
  owed.set(token, /next|step/.test(command) ? "end-stepping-range" : "breakpoint-hit");
  return token + (command === "-exec-run" ? `-target-select cudacore ${process.env.DUMP_AS_LIVE}` : "-list-features");
}

function answer(line) {
  const [, token, fields] = /^(\d*)\^\w+(.*)/.exec(line) ?? [];
  const reason = owed.get(token);
  if (!reason) return line.startsWith("*stopped") ? [] : [line];
  owed.delete(token);
  const running = [`${token}^running`, '*running,thread-id="all"'];
  if (Array.isArray(reason)) return [...running, ...reason.map((record) => record.replace(",$PLACE", () => fields))];
  const loaded = place ? [] : ['=library-loaded,id="/usr/lib/libcuda.so.1"'];
  place ||= fields;
  return [...loaded, ...running, `*stopped,reason="${reason}"${place}`];
}

createInterface(process.stdin)
  .on("line", (line) => real.stdin.write(`${translate(line)}\n`))
  .on("close", () => real.stdin.end());
createInterface(real.stdout).on("line", (line) => answer(line).forEach((each) => console.log(each)));
real.on("close", (code) => process.exit(code ?? 1));
