import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

export const dump = (name) => resolve(`test/fixtures/dumps/${name}.nvcudmp.xz`);
export const unpacked = (name) => execFileSync("xz", ["-dc", dump(name)], { maxBuffer: 1 << 26 });
