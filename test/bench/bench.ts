/** Times a debug adapter beside bare cuda-gdb. scripts/bench.mjs passes its options as JSON. */
import assert from "node:assert/strict";
import { cpus, loadavg } from "node:os";
import { basename, join, resolve } from "node:path";
import { split } from "shlex";
import { unpackDump } from "../../src/host/dumpFile";
import { Scratch } from "../../src/host/scratch";
import { ADAPTER } from "../support/dapClient";
import { debuggerVersion } from "../support/debuggerVersion";
import { compile, lineOf, PROGRAMS } from "../support/programs";
import { BareDebugger } from "./bareDebugger";
import { printBusyPause } from "./busyPause";
import { DebugAdapter } from "./debugAdapter";
import { printFirstNan } from "./firstNan";
import { printLongSession, printScaling } from "./growth";
import { printHookCost } from "./hookCost";
import { printLaunches } from "./launches";
import { printLongSteps } from "./longSteps";
import { printManyDumps } from "./manyDumps";
import { printPyTorch } from "./pytorch";
import { printTable, Results, shown } from "./results";
import { earlyStep, farThread, quickSteps, reads, stepsInEditor, type Session } from "./sessions";
import type { Job } from "./side";

// With this, Node 20 reads every certificate before it runs anything.
delete process.env.NODE_EXTRA_CA_CERTS;

const options = JSON.parse(process.argv[2]);
const isLanewise = !options.adapter;
const dumpPath = options.dump ?? resolve("test/fixtures/dumps/tiles.nvcudmp.xz");
const scratch = new Scratch();
const STEPS = [quickSteps, earlyStep, stepsInEditor];

const openBare = () => new BareDebugger(scratch.path("."));
const openAdapter = () =>
  new DebugAdapter({
    command: isLanewise ? [process.execPath, ADAPTER] : split(options.adapter),
    launch: options.launch,
    consolePrefix: options["console-prefix"] ?? "",
    isLanewise,
  });

function live(name: string, tag: string, args: string[] = []): Job {
  return { program: compile(name), args, source: join(PROGRAMS, name), line: lineOf(name, tag) };
}

/** Both sides open the same unpacked file, since cuda-gdb reads no other. */
let unpacked: Promise<string> | undefined;
async function dumpJob(): Promise<Job> {
  return { dump: await (unpacked ??= unpackDump(dumpPath, scratch, new AbortController().signal)) };
}

/** The sides take turns, so that a change in the machine's load falls on both. */
async function compare(title: string, sessions: (readonly [Session, Job, rounds?: number])[]) {
  const results = new Results(isLanewise);
  for (const [session, job, rounds = options.rounds] of sessions) {
    for (let round = 0; round < rounds; round++) {
      for (const open of round % 2 ? [openAdapter, openBare] : [openBare, openAdapter]) {
        const side = open();
        await results.attempt(session.name, side, () => session(results, side, job)).finally(() => side.close());
      }
    }
  }
  results.print(title, isLanewise ? "Lanewise" : "Adapter");
}

/** The most that a session asks of the adapter's memory. */
async function searchEverything() {
  const adapter = openAdapter();
  try {
    await reads(new Results(true), adapter, await dumpJob());
    const start = performance.now();
    const { searched, resident, unreadable } = await adapter.request("cuda/find", { predicate: "tid < 0" });
    assert.deepEqual([searched, unreadable], [resident, 0]);
    const row = [searched.toLocaleString("en"), shown((performance.now() - start) / 1000, "s")];
    const heading = ["Threads searched", "Time", "Peak memory of the adapter"];
    printTable(`Every read, then a search of ${basename(dumpPath)}`, heading, [
      [...row, shown(adapter.peakMemory(), "MB")],
    ]);
  } finally {
    await adapter.close();
  }
}

const PARTS = {
  async gpu() {
    const [first, transpose] = ["first", "transpose"].map((tag) => live("tiles.cu", tag, ["4096"]));
    const steps = STEPS.map((session) => [session, first] as const);
    await compare("tiles 4096, live", [[reads, transpose], ...steps, [farThread, transpose, 1]]);
    if (!isLanewise) return;
    await printLongSteps(openAdapter, options.rounds);
    await printBusyPause(openAdapter, transpose, options.rounds);
  },
  launches: () => printLaunches(openAdapter, openBare, scratch.path("caches"), options.rounds),
  nan: () => printFirstNan(scratch.path("caches"), options.rounds),
  pytorch: () => printPyTorch(openAdapter, openBare, options.rounds),
  hook: () => printHookCost(openAdapter, options.rounds),
  dump: async () => compare(`The dump ${basename(dumpPath)}`, [[reads, await dumpJob()]]),
  host() {
    const job = live("workers.cpp", "first");
    return compare(
      "A host program with four threads, live",
      STEPS.map((session) => [session, job]),
    );
  },
  search: searchEverything,
  triage: () => printManyDumps(scratch.path("ranks")),
  steps: () => printLongSession(openAdapter(), live("workers.cpp", "first")),
  scaling: () => printScaling(openAdapter, scratch.path("."), options.rounds, options.factor),
};

function describeMachine() {
  const version = debuggerVersion();
  const processor = `${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`;
  return [options.gpu, `cuda-gdb ${version}`, processor, `Node ${process.versions.node}`].filter(Boolean).join(", ");
}

console.log(describeMachine());
try {
  for (const part of options.parts) await PARTS[part]();
} finally {
  scratch.remove();
}
