import assert from "node:assert/strict";
import { compile } from "./programs";

export const BUILDS = { "-G": [], "-O3 -lineinfo": ["-O3", "-lineinfo"] };

export function compileTensors(flags = []) {
  const headers = process.env.LANEWISE_TEST_CUTLASS;
  assert.ok(headers, "LANEWISE_TEST_CUTLASS must name the include folder of CUTLASS.");
  return compile("tensors.cu", ["--expt-relaxed-constexpr", `-I${headers}`, ...flags]);
}
