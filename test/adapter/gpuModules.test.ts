import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readSections } from "../../src/host/cubin/sections";
import { GpuModules } from "../../src/session/execution/gpuModules";
import { PROGRAMS, temporaryFolder } from "../support/programs";

test("a function that was loaded after its module was first read is found, and an unchanged module is parsed once", async (t) => {
  const [file, address] = [join(temporaryFolder(t), "drift.cubin"), 0x7ff000000000n];
  execFileSync("nvcc", ["-cubin", "-G", "-arch=sm_90", join(PROGRAMS, "drift.cu"), "-o", file]);
  const bytes = readFileSync(file);
  let reads = 0;
  const modules = new GpuModules({ isLocal: true, read: async () => (reads++, Buffer.from(bytes)) } as any);
  modules.readAhead(file, address);
  assert.equal((await modules.read(file, 0)).functionAt(address), undefined);
  const index = readSections(bytes).findIndex(({ name }) => /^\.text\..*tally/.test(name));
  bytes.writeBigUInt64LE(address, Number(bytes.readBigUInt64LE(40)) + 64 * index + 16);
  const loaded = await modules.read(file, 1);
  assert.equal(loaded.functionAt(address).address, address);
  assert.deepEqual([(await modules.read(file, 1)) === loaded, reads], [true, 3]);
  assert.deepEqual([(await modules.read(file, 2)) === loaded, reads], [true, 4]);
});
