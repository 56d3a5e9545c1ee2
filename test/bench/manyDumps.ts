/** `lanewise triage` on the dumps of a job of 64 ranks, one of which has no kernel. */
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { lanewise } from "../support/cli";
import { printTable, shown } from "./results";

export async function printManyDumps(folder: string) {
  mkdirSync(folder);
  for (let rank = 0; rank < 64; rank++)
    copyFileSync(`test/fixtures/dumps/${rank === 37 ? "idle" : "hang"}.nvcudmp.xz`, join(folder, `${rank}.nvcudmp.xz`));
  const start = performance.now();
  const { groups } = JSON.parse((await lanewise("triage", "--json", folder)).stdout);
  const elapsed = performance.now() - start;
  assert.deepEqual([groups[0].dumps, groups[1].dumps.length], [[join(folder, "37.nvcudmp.xz")], 63]);
  printTable("lanewise triage", ["Dumps", "Time"], [["64", shown(elapsed / 1000, "s")]]);
}
