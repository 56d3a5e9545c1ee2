/** How the adapter's time and memory grow with the job, on live host programs. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../support/programs";
import type { DebugAdapter } from "./debugAdapter";
import { median, printTable, shown } from "./results";
import { look } from "./sessions";
import type { Job } from "./side";
import { memoryOf, processorTimeOf } from "./usage";

interface Dimension {
  name: string;
  usual: number;
  /** C++ that calls `halt()`, where the session stops before the work is timed. */
  source(size: number): string;
  work(adapter: DebugAdapter, size: number): Promise<void>;
}

const PREAMBLE = "#include <cstdio>\nvoid halt() {}\n";
const HALT_LINE = 2;
/** As VS Code asks for them. */
const PAGE = 100;
const numbered = (size, text) => Array.from({ length: size }, (_, index) => text(index)).join("");
const resume = (adapter: DebugAdapter) => adapter.runBy("continue", { threadId: adapter.threadId });
const withArray = (size) => `float in[${size}];\nint main() { for (int i = 0; i < ${size}; i++) in[i] = i; halt(); }`;

const DIMENSIONS: Dimension[] = [
  {
    name: "Breakpoints: set, hit one, remove",
    usual: 50,
    source: (size) => `int main() { volatile int n; halt();\n${numbered(size, (i) => `n = ${i};\n`)}}`,
    async work(adapter, size) {
      const set = await adapter.setBreakpoints(Array.from({ length: size }, (_, i) => ({ line: HALT_LINE + 2 + i })));
      assert.equal(set.filter(({ verified }) => verified).length, size);
      await resume(adapter);
      await adapter.removeBreakpoints();
    },
  },
  {
    name: "Locals",
    usual: 60,
    source: (size) =>
      `int main() {\n${numbered(size / 3, (i) => `int n${i} = ${i}, a${i}[4] = {}, *p${i} = a${i};\n`)}halt(); }`,
    async work(adapter, size) {
      adapter.frameId = (await adapter.stack())[1].id;
      assert.equal((await adapter.locals()).length, size);
    },
  },
  {
    name: "Stack frames: all, and a step",
    usual: 200,
    source: (size) => `void deep(int left) { left > 1 ? deep(left - 1) : halt(); }\nint main() { deep(${size - 2}); }`,
    async work(adapter, size) {
      assert.equal((await adapter.stack(0)).length, size);
      await adapter.step();
    },
  },
  {
    name: "Lines of output",
    usual: 20_000,
    source: (size) => `int main() { halt(); for (int i = 1; i <= ${size}; i++) printf("%49d\\n", i); halt(); }`,
    async work(adapter, size) {
      await resume(adapter);
      assert.ok(adapter.client.output().trimEnd().endsWith(` ${size}`));
    },
  },
  {
    name: "Elements, as variables",
    usual: 3 * PAGE,
    source: withArray,
    async work(adapter, size) {
      const { variablesReference } = await adapter.watch("in");
      for (let start = 0; start < size; start += PAGE) {
        const { variables } = await adapter.request("variables", { variablesReference, start, count: PAGE });
        assert.equal(variables.at(-1).value, String(start + PAGE - 1));
      }
    },
  },
  {
    name: "Floats, as an array",
    usual: 400_000,
    source: withArray,
    async work(adapter, size) {
      assert.equal((await adapter.floats("in", size)).readFloatLE((size - 1) * 4), size - 1);
    },
  },
];

async function stopped<Result>(adapter: DebugAdapter, job: Job, work: (pid: number) => Promise<Result>) {
  try {
    await adapter.load(job);
    await adapter.runToStop();
    await adapter.threadsAndStack();
    return await work(adapter.client.process.pid);
  } finally {
    await adapter.close();
  }
}

function measure(adapter: DebugAdapter, job: Job, { work }: Dimension, size: number) {
  return stopped(adapter, job, async (pid) => {
    const [start, used] = [performance.now(), processorTimeOf(pid)];
    await work(adapter, size);
    return [performance.now() - start, processorTimeOf(pid) - used, memoryOf(pid, "VmHWM")];
  });
}

export async function printScaling(open: () => DebugAdapter, scratch: string, rounds: number, factor: number) {
  const rows = [];
  for (const dimension of DIMENSIONS) {
    const cases = [dimension.usual, dimension.usual * factor].map((size) => {
      const source = join(scratch, `scaling${size}.cpp`);
      writeFileSync(source, `${PREAMBLE}${dimension.source(size)}\n`);
      return { size, job: { program: compile(source), source, line: HALT_LINE }, samples: [] };
    });
    for (let round = 0; round < rounds; round++) {
      for (const { size, job, samples } of cases) samples.push(await measure(open(), job, dimension, size));
    }
    const growth = ["ms", "ms", "MB"].map((unit, column) => {
      const [usual, large] = cases.map(({ samples }) => median(samples.map((sample) => sample[column])));
      return `${shown(usual, unit)} → ${shown(large, unit)} (×${(large / usual).toFixed(1)})`;
    });
    rows.push([dimension.name, cases.map(({ size }) => size.toLocaleString("en")).join(" → "), ...growth]);
  }
  const heading = ["Job", "Size", "Time", "Adapter's processor time", "Adapter's peak memory"];
  printTable(`At ${factor} times the usual size, on the host`, heading, rows);
}

export async function printLongSession(adapter: DebugAdapter, job: Job) {
  const rows = [];
  await stopped(adapter, job, async (pid) => {
    await adapter.removeBreakpoints();
    const times = [];
    for (let steps = 1; steps <= 1000; steps++) {
      const start = performance.now();
      await adapter.step();
      await look(adapter);
      times.push(performance.now() - start);
      if (![100, 500, 1000].includes(steps)) continue;
      rows.push([steps.toLocaleString("en"), shown(memoryOf(pid, "VmRSS"), "MB"), shown(median(times.splice(0)))]);
    }
  });
  printTable("A long session, on the host", ["Steps", "Adapter's memory", "A step, threads, stack and locals"], rows);
}
