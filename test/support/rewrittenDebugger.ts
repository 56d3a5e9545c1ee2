import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder, writeScript } from "./programs";

/** A real cuda-gdb that also sends `records`, byte for byte, before each line of its own that matches `before`. */
export function debuggerSending(t, before: string, ...records: string[]): string {
  const folder = temporaryFolder(t);
  const extra = join(folder, "records");
  writeFileSync(extra, records.map((record) => `${record}\n`).join(""), "latin1");
  return writeScript(join(folder, "gdb"), `cuda-gdb "$@" | LC_ALL=C sed -u "/${before}/e cat '${extra}'"`);
}

export const logged = (line: string): string => `&${JSON.stringify(`${line}\n`)}`;
