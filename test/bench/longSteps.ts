/** Step Over on lines that bare cuda-gdb does not get through in any time worth measuring. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { compileTensors } from "../support/libraryKernels";
import { compile, lineOf, PROGRAMS } from "../support/programs";
import type { DebugAdapter } from "./debugAdapter";
import { median, printTable, shown } from "./results";

const LINES = [
  ["cub::BlockReduce::Sum", "collectives.cu", "reduce", "sum", "summed"],
  ["An inlined loop of 100 rounds", "collectives.cu", "flow", "inlined-loop", "pass"],
  ["The same loop, in 4,096 blocks", "collectives.cu", "flow 4096", "inlined-loop", "pass"],
  ["CuTe's local_tile", "tensors.cu", "", "local-tile", "tiled"],
];

async function timeStep(adapter: DebugAdapter, [, name, args, from, to]: string[]) {
  const program = name === "tensors.cu" ? compileTensors() : compile(name);
  await adapter.load({ program, args: args.split(" "), source: join(PROGRAMS, name), line: lineOf(name, from) });
  await adapter.runToStop();
  await adapter.threadsAndStack();
  const start = performance.now();
  await adapter.step();
  const elapsed = performance.now() - start;
  assert.equal((await adapter.stack())[0].line, lineOf(name, to));
  return elapsed;
}

export async function printLongSteps(open: () => DebugAdapter, rounds: number) {
  const rows = [];
  for (const line of LINES) {
    if (line[1] === "tensors.cu" && !process.env.LANEWISE_TEST_CUTLASS) {
      rows.push([line[0], "needs LANEWISE_TEST_CUTLASS"]);
      continue;
    }
    const times = [];
    while (times.length < rounds) {
      const adapter = open();
      times.push(await timeStep(adapter, line).finally(() => adapter.close()));
    }
    rows.push([line[0], shown(median(times))]);
  }
  printTable("The first Step Over of a session, on a long line", ["Line", "Lanewise"], rows);
}
