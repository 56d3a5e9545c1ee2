import { createRequire } from "node:module";
import { version } from "../../package.json";
import { serve } from "../dap/server";
import { RELAY_FLAG } from "../host/terminalRelay";
import { OPERATIONS } from "../operations/table";
import { runDoctor } from "./doctor";
import { operandsOf, runOnDump } from "./dumpCommand";
import { runFindNan } from "./findNan";
import { runUnattended } from "./run/run";
import { runTakeDump } from "./takeDump";

const ON_DUMPS = OPERATIONS.filter(({ forDumps }) => forDumps);
const FORMS = [
  ["dap", "Serve the Debug Adapter Protocol on standard input and output"],
  ["doctor [--json] [PROGRAM]", "Check this machine, and a program, for kernel debugging"],
  ...ON_DUMPS.map((each) => [`${each.name} [--json] ${operandsOf(each)}`, each.forDumps?.purpose]),
  ["run [OPTION…] -- PROGRAM…", "Run a program unattended, and report its stops, faults and hangs"],
  ["mcp", "Serve the debugger to a coding agent, on standard input and output"],
  ["dump PID…", "Take a GPU dump of a job that hangs, which ends its kernels"],
  ["find-nan [OPTION…] -- PROGRAM…", "Run a program, and name the kernel that first stores a NaN"],
  ["--version"],
];
const ROWS = FORMS.map(([form = "", purpose = ""]) => `  lanewise ${form.padEnd(32)}${purpose}`.trimEnd());
const USAGE = `Usage:\n${ROWS.join("\n")}\n`;

/** Gives the exit code, or nothing for a server, which ends by itself. */
async function run([command, ...args]: string[]): Promise<number | void> {
  if (command === "dap" || command === RELAY_FLAG) return serve([command, ...args]);
  if (command === "doctor") return runDoctor(args);
  if (command === "run") return runUnattended(args);
  // A program of its own, so that its SDK costs the other commands nothing.
  if (command === "mcp") return void createRequire(__filename)("./mcp.js");
  if (command === "dump") return runTakeDump(args);
  if (command === "find-nan") return runFindNan(args);
  const onDump = ON_DUMPS.find(({ name }) => name === command);
  if (onDump) return runOnDump(onDump, args);
  if (command === "--version") return console.log(version);
  if (command === "--help" || command === "-h") return console.log(USAGE.trimEnd());
  process.stderr.write(`${command ? `Unknown command "${command}".\n` : ""}${USAGE}`);
  return 2;
}

void run(process.argv.slice(2)).then((code) => (process.exitCode = code ?? 0));
