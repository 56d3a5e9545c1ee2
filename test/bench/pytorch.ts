/** What debugging costs a PyTorch script: the time to its first stop, and a loop that is bound by its launches. */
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
  const loop = async (launchHook: boolean) => {
    const adapter = open();
    await timed(adapter, async () => {
      await adapter.load({ program, args: [training], config: { launchHook } });
      await Promise.all([adapter.request("configurationDone"), adapter.client.event("exited")]);
    });
    return parseFloat(adapter.client.output());
  };
  const rows = {
    "First stop, bare cuda-gdb": () => toStop(openBare()),
    "First stop, Lanewise": () => toStop(open()),
    "500 training steps, no debugger": () => parseFloat(execFileSync(program, [training], { encoding: "utf8" })),
    "500 training steps, without the hook": () => loop(false),
    "500 training steps, with the hook": () => loop(true),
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
