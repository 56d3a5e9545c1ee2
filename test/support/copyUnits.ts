// Units made from real fatbins by the real nvcc, with no debugger.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Unit } from "../../src/host/copies/unit";
import { Workshop } from "../../src/host/copies/workshop";
import { declarations } from "../../src/session/probes/gateCode";
import { planFor } from "../../src/session/probes/plan";
import { lineOf, PROGRAMS, temporaryFolder } from "./programs";

export function unitOf(t, name, flags, target = "sm_90") {
  const workshop = new Workshop(process.env, (file) => join(folder, file));
  t.after(() => workshop.close());
  const folder = temporaryFolder(t);
  const [source, fatbin] = [join(folder, name), join(folder, "image.fatbin")];
  copyFileSync(join(PROGRAMS, name), source);
  const compileCommand = ["nvcc", "--extended-lambda", `-arch=${target}`, ...flags, source];
  execFileSync("nvcc", [...compileCommand.slice(1), "-fatbin", "-o", fatbin]);
  const debugInfo = flags.includes("-G") ? "full" : "none";
  const image = {
    origin: fatbin,
    fatbin: readFileSync(fatbin),
    debugInfo,
    targets: [target],
    target,
    machine: "sm_90",
  } as const;
  const unit = new Unit(image, { cwd: folder, env: process.env, compileCommand }, workshop);
  const edit = (from, to) => writeFileSync(source, readFileSync(source, "utf8").replace(from, to));
  return { unit, source, folder, edit };
}

export function planOf(path, specs, capture?) {
  const breakpoints = specs.map(({ tag, ...spec }) => ({
    spec: { target: { kind: "line", path, line: lineOf(path, tag) }, ...spec },
  }));
  return planFor(breakpoints, capture);
}

export async function disassemble(folder, { draft }) {
  const addresses = new Map(
    [...draft.variables.keys()].map((name, index) => [name, 0x7f00_0000_0000n + BigInt(index << 12)]),
  );
  const cubin = join(folder, "copy.cubin");
  writeFileSync(
    cubin,
    await draft.assemble(
      declarations(
        draft.added.map(({ slot }) => slot),
        draft.sites?.length,
      ),
      addresses,
    ),
  );
  return execFileSync("nvdisasm", ["-g", cubin], { encoding: "utf8", maxBuffer: 2 ** 28 });
}
