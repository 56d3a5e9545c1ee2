#!/usr/bin/env node
// Stands between the adapter and cuda-gdb, and appends all that passes to the tape that TAPE names.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { dumpedFile, withNames } from "./names.mjs";

const { TAPE, TAPE_ROOT } = process.env;
const real = spawn("cuda-gdb", process.argv.slice(2), { stdio: ["pipe", "pipe", 2] });
const note = (entry) => appendFileSync(TAPE, `${JSON.stringify(entry)}\n`);
const unanswered = new Map();
const modules = new Set();

/** The adapter reads these files itself. */
function noteFiles(line) {
  const [[token, command] = []] = unanswered;
  const module = command?.includes("info symbol $pc") && / of (\/[^\\]+)/.exec(line)?.[1];
  if (module && !modules.has(module) && existsSync(module)) {
    modules.add(module);
    // The checkout's path is in there, and must keep its length.
    const bytes = readFileSync(module, "latin1").replaceAll(TAPE_ROOT, "/".repeat(TAPE_ROOT.length));
    note({ module: basename(module), bytes: Buffer.from(bytes, "latin1").toString("base64") });
  }
  const dumped = line.startsWith(`${token}^done`) && dumpedFile(command);
  if (dumped) note({ dumped: readFileSync(dumped, "base64") });
}

createInterface(process.stdin.setEncoding("latin1"))
  .on("line", (line) => {
    if (/^\d/.test(line)) unanswered.set(parseInt(line), line);
    note({ sent: withNames(line) });
    real.stdin.write(`${line}\n`, "latin1");
  })
  .on("close", () => real.stdin.end());
createInterface(real.stdout.setEncoding("latin1")).on("line", (line) => {
  noteFiles(line);
  if (/^\d+\^/.test(line)) unanswered.delete(parseInt(line));
  if (!line.startsWith("(gdb)")) note({ got: withNames(line) });
  process.stdout.write(`${line}\n`, "latin1");
});
real.stdin.on("error", () => {});
real.on("close", (code) => process.exit(code ?? 1));
