/** Find First NaN on a PyTorch loop whose logarithm goes wrong after 4,000 launches, beside the plain run. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PROGRAMS } from "../support/programs";
import { realPython } from "../support/python";
import { findNan } from "../support/storeStops";
import { median, printTable, shown } from "./results";

function timed(work: () => void) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export function printFirstNan(caches: string, rounds: number) {
  const [python, args] = [realPython(), [join(PROGRAMS, "decay.py"), "float32", "1500"]];
  const [plain, searching] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const env = { XDG_CACHE_HOME: join(caches, `finder${round}`) };
    plain.push(timed(() => execFileSync(python, args)));
    searching.push(timed(() => assert.equal(findNan([python, ...args], [], env).findings.at(-1).operation, "log")));
  }
  printTable(
    "decay.py",
    ["Plain run", "Find First NaN, with the compile"],
    [[plain, searching].map((times) => shown(median(times)))],
  );
}
