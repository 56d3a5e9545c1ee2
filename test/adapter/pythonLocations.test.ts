import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { test } from "node:test";
import { buildCubin } from "../support/cubins";
import { lineOf, PROGRAMS } from "../support/programs";

/** Where each variable is as a tagged line begins. */
function placesIn(t, kernel: string, source: string, architecture = "sm_90") {
  const { cubin, functions, path } = buildCubin(t, `../ptx/${kernel}.ptx`, ["-G", `-arch=${architecture}`]);
  const { address } = [...functions.values()].find((each) => cubin.pythonCompilerAt(each.address));
  const placeOf = (tag: string, name: string, size = 4): any => {
    const line = lineOf(resolve(PROGRAMS, "../ptx", source), tag);
    let at = address;
    while (cubin.linesAt(at)[0]?.line !== line && cubin.functionAt(at)) at += 16n;
    return cubin.correctedPlace(name, size, at, () => true);
  };
  return { placeOf, path };
}

test("Numba's argument is in the register that the multiplication reads, from the first line on", (t) => {
  const { placeOf, path } = placesIn(t, "stage", "numba_kernels.py");
  const factor = Number(
    /DMUL R\d+, R\d+, R(\d+)/.exec(execFileSync("nvdisasm", [path], { encoding: "utf8", maxBuffer: 1e8 }))[1],
  );
  const expected = { parts: [{ register: factor }, { register: factor + 1 }], doubtsZero: false };
  for (const tag of ["first", "store", "last"]) assert.deepEqual(placeOf(tag, "scale", 8), expected, tag);
});

test("a zero that may be Numba's filling is doubted, and a computed one is not", (t) => {
  const { placeOf } = placesIn(t, "sums", "numba_kernels.py");
  const doubted = (tag, name, size?) => placeOf(tag, name, size).doubtsZero;
  assert.deepEqual([doubted("total", "i"), doubted("add", "item")], [false, false]);
  // Past their last use, or never listed anywhere else.
  assert.deepEqual([doubted("after", "i"), doubted("load", "n"), doubted("add", "scale", 8)], [true, true, true]);
  assert.equal(placeOf("total", "item"), "lost");
});

test("Triton's variable has no value until its statement has finished", (t) => {
  const { placeOf } = placesIn(t, "gather", "triton_kernel.py", "sm_90a");
  assert.deepEqual([placeOf("at", "at"), placeOf("at", "pid"), placeOf("index", "at")], ["lost", undefined, undefined]);
});
