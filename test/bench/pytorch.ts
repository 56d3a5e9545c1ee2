/** The time to a PyTorch script's first stop, and that of the loop in hookCost.ts with no debugger. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PROGRAMS } from "../support/programs";
import { realPython } from "../support/python";
import type { BareDebugger } from "./bareDebugger";
import type { DebugAdapter } from "./debugAdapter";
import { timed } from "./launches";
import { median, printTable, shown } from "./results";

const [faulting, training] = ["torch_assert.py", "train.py"].map((name) => join(PROGRAMS, "jobs", name));

export async function printPyTorch(open: () => DebugAdapter, openBare: () => BareDebugger, rounds: number) {
  const program = realPython();
  const toStop = (side) => timed(side, () => side.load({ program, args: [faulting] }).then(() => side.runToStop()));
  const rows = {
    "First stop, bare cuda-gdb": () => toStop(openBare()),
    "First stop, Lanewise": () => toStop(open()),
    "500 training steps, no debugger": () => parseFloat(execFileSync(program, [training], { encoding: "utf8" })),
  };
  const times = Object.keys(rows).map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [row, measure] of Object.values(rows).entries()) times[row].push(await measure());
  printTable(
    "PyTorch",
    ["Measure", "Time"],
    Object.keys(rows).map((name, row) => [name, shown(median(times[row]))]),
  );
}
