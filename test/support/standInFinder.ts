/** Find First NaN without a GPU: its library is built for real, and a shell writes the lines that the library would. */
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseListing } from "../../src/diagnose/firstNan/listing";
import { PROGRAMS } from "./programs";

/** Gives a folder for PATH, and the arguments of `sh` for a run in which these kernels of drift.cu store a NaN's bits. */
export function standInFinder(folder: string) {
  const [bin, cubin] = [join(folder, "bin"), join(folder, "drift.cubin")];
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "nvidia-smi"), "#!/bin/sh\necho 0, GPU-0, 9.0, Disabled, 580.0, H100\n", { mode: 0o755 });
  symlinkSync(process.env.LANEWISE_TEST_SANITIZER, join(bin, "compute-sanitizer"));
  execFileSync("nvcc", ["-cubin", "-lineinfo", "-arch=sm_90", join(PROGRAMS, "drift.cu"), "-o", cubin]);
  const parts = execFileSync("nvdisasm", ["-c", cubin], { encoding: "utf8" }).split(/^\.text\./m);
  const sighting = (name) => {
    const part = parts.slice(1).find((each) => each.split(":")[0].includes(name));
    const [kernel, { offset }] = [part.split(":")[0], parseListing(part).find(({ opcode }) => /^STG/.test(opcode))];
    return `sighting 3001 ${kernel} drift.cubin ${kernel} ${offset} 4096 ${0x7fffffff} 0 1 0 3038 0 0 49 0 0`;
  };
  const script = (kernels: string[], ending = "exec sleep 600", ...lines: string[]) => [
    "-c",
    `cd "$LANEWISE_FINDER_FOLDER"; cp "$0" .; printf '%s\\n' "$@" >>records; ${ending}`,
    ...[cubin, "started", ...lines, ...kernels.map(sighting)],
  ];
  return { bin, script };
}
