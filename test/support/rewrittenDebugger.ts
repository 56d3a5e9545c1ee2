import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder, writeScript } from "./programs";

/** A real cuda-gdb whose output passes through a sed script. */
export function debuggerThroughSed(t, script: string): string {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, "script"), `${script}\n`);
  return writeScript(join(folder, "gdb"), `cuda-gdb "$@" | LC_ALL=C sed -u -f '${folder}/script'`);
}

/** A real cuda-gdb that also sends `records`, byte for byte, before each line of its own that matches `before`. */
export function debuggerSending(t, before: string, ...records: string[]): string {
  const extra = join(temporaryFolder(t), "records");
  writeFileSync(extra, records.map((record) => `${record}\n`).join(""), "latin1");
  return debuggerThroughSed(t, `/${before}/e cat '${extra}'`);
}

export const logged = (line: string): string => `&${JSON.stringify(`${line}\n`)}`;
