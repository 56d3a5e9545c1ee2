/** The commands of the programs that Lanewise has built, as a compile_commands.json for each. */
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ResolvedTask } from "../nvcc/paths";
import type { Step } from "../nvcc/plan";
import { shortHash } from "../nvcc/stamp";
import { cacheFolder } from "./cache";

export function ownCommandsOf(program: string): string {
  return join(cacheFolder("commands"), `${shortHash(realpathSync(program))}.json`);
}

export function noteOwnBuild({ output, cwd }: ResolvedTask, nvcc: string, steps: Step[]): void {
  if (process.platform !== "linux") return;
  const entries = steps.flatMap(({ source, args }) =>
    source ? [{ directory: cwd, file: source, arguments: [nvcc, ...args] }] : [],
  );
  try {
    mkdirSync(dirname(ownCommandsOf(output)), { recursive: true, mode: 0o700 });
    writeFileSync(ownCommandsOf(output), JSON.stringify(entries));
  } catch {
    // The build is sound without it, and a breakpoint says so if it misses the command.
  }
}
