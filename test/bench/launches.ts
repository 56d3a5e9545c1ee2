/** Reaching what lies deep in the run of drift.cu. Every time includes the start of the adapter and the program. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { compile, lineOf, PROGRAMS } from "../support/programs";
import type { BareDebugger } from "./bareDebugger";
import type { DebugAdapter } from "./debugAdapter";
import { median, printTable, shown } from "./results";
import type { Job } from "./side";

const [source, line] = [join(PROGRAMS, "drift.cu"), lineOf("drift.cu", "store")];
const BARE_PATIENCE_MS = 10_000;

export async function timed<Side extends DebugAdapter | BareDebugger>(
  side: Side,
  work: (side: Side) => Promise<unknown>,
  check?,
) {
  try {
    await work(side);
    const elapsed = performance.now() - side.startedAt;
    await check?.(side);
    return elapsed;
  } finally {
    await side.close();
  }
}

async function isAtBadThread(adapter: DebugAdapter) {
  const { block, thread, launch } = await adapter.request("cuda/focus");
  await adapter.stack();
  assert.deepEqual([block[0], thread[0], launch, await adapter.evaluate("step")], [3038, 49, 3001, "1500"]);
}

async function whereIs(adapter: DebugAdapter) {
  const { block, thread, launch } = await adapter.request("cuda/focus");
  return [(await adapter.stack())[0].line, block[0], thread[0], launch];
}

const isAtNan = async (adapter) => assert.deepEqual(await whereIs(adapter), [line, 3038, 49, 3001]);
const isAtClobber = async (adapter) =>
  assert.deepEqual(await whereIs(adapter), [lineOf("drift.cu", "clobber"), 0, 255, 1502]);

async function toFirstNan(adapter: DebugAdapter, program: string) {
  await adapter.load({ program });
  await adapter.request("setExceptionBreakpoints", { filters: ["nan"] });
  await adapter.runToStop();
}

async function toClobber(adapter: DebugAdapter, program: string) {
  await adapter.load({ program, source, line: lineOf("drift.cu", "loop") });
  await adapter.runToStop();
  const frameId = (await adapter.stack())[0].id;
  const { dataId } = await adapter.request("dataBreakpointInfo", { name: "limits[0]", frameId });
  await Promise.all([adapter.setBreakpoints([]), adapter.request("setDataBreakpoints", { breakpoints: [{ dataId }] })]);
  await adapter.runBy("continue", { threadId: adapter.threadId });
}

async function hasEveryValue(adapter: DebugAdapter) {
  const { reached, statistics } = await adapter.request("cuda/captured");
  assert.deepEqual([reached, statistics.nans], [1 << 20, 1]);
}

/** `caches` is a folder in which each round gets an empty cache of copies. */
export async function printLaunches(
  open: () => DebugAdapter,
  openBare: () => BareDebugger,
  caches: string,
  rounds: number,
) {
  const times = new Map<string, number[]>();
  const add = (row: string, time: number) => times.set(row, [...(times.get(row) ?? []), time]);
  const toStop = (job: Job, check) =>
    timed(open(), (adapter) => adapter.load(job).then(() => adapter.runToStop()), check);
  const builds = { "-G": compile("drift.cu"), "-O3": compile("drift.cu", ["-O3"]) };
  // An optimised `main` has no `limits`. With -lineinfo alone, only the kernels are optimised.
  const withPlainHost = { ...builds, "-O3": compile("drift.cu", ["-lineinfo"]) };
  for (let round = 0; round < rounds; round++) {
    for (const [build, program] of Object.entries(builds)) {
      const emptyCache = (name: string) => (process.env.XDG_CACHE_HOME = join(caches, `${name}${build}${round}`));
      const at = (condition: string): Job => ({ program, source, line, condition });
      emptyCache("nan");
      add(`\`v != v\`, with the compile|${build}`, await toStop(at("v != v"), isAtBadThread));
      add(`\`v != v\`, cached|${build}`, await toStop(at("v != v"), isAtBadThread));
      emptyCache("launch");
      const thread = at("$launch == 3001 && blockIdx.x == 3038 && threadIdx.x == 49");
      add(`\`$launch == 3001\` and a thread, with the compile|${build}`, await toStop(thread, isAtBadThread));
      const capture = { expression: "v", path: source, line, launch: 3001 };
      add(
        `\`v\` captured in launch 3001, with the compile|${build}`,
        await toStop({ program, config: { capture } }, hasEveryValue),
      );
      emptyCache("filter");
      add(
        `The \`nan\` filter, with the compile|${build}`,
        await timed(open(), (adapter) => toFirstNan(adapter, program), isAtNan),
      );
      emptyCache("watch");
      add(
        `A data breakpoint on \`limits[0]\`, with the compile|${build}`,
        await timed(open(), (adapter) => toClobber(adapter, withPlainHost[build]), isAtClobber),
      );
      add(
        `No breakpoint, bare cuda-gdb|${build}`,
        await timed(openBare(), (bare) => bare.load({ program }).then(() => bare.runToEnd())),
      );
      const start = performance.now();
      execFileSync(program);
      add(`No debugger|${build}`, performance.now() - start);
    }
  }
  const rows = [...new Set([...times.keys()].map((row) => row.split("|")[0]))];
  const cells = (row: string) => Object.keys(builds).map((build) => shown(median(times.get(`${row}|${build}`))));
  printTable(
    "drift.cu, start included",
    ["Measure", ...Object.keys(builds)],
    rows.map((row) => [row, ...cells(row)]),
  );
  const bare = openBare();
  await bare.load({ program: builds["-G"], source, line, condition: "v != v" });
  const hasStopped = await Promise.race([
    bare.runToStop().then(
      () => true,
      () => false,
    ),
    sleep(BARE_PATIENCE_MS, false),
  ]);
  bare.kill();
  console.log(
    `\nBare cuda-gdb ${hasStopped ? "reached" : "did not reach"} \`v != v\` in ${BARE_PATIENCE_MS / 1000} s.`,
  );
}
