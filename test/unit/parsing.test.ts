import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exceptionKind } from "../../src/diagnose/exceptions";
import { SourceOutline } from "../../src/diagnose/sourceOutline";
import { readEnvFile } from "../../src/host/envFile";
import { mappingBetween } from "../../src/host/sourceMap";
import { parseFocus } from "../../src/input/focus";
import { coordinateFilter } from "../../src/session/breakpoints/coordinateFilter";
import { ApiMessages } from "../../src/session/faults/apiErrors";
import { summarize } from "../../src/session/grid/across";
import { temporaryFolder } from "../support/programs";

test("focus text in the forms that people type", () => {
  for (const text of ["block (1,2) thread (3)", "THREAD 3 Block 1, 2", "block[1, 2],thread(3)"]) {
    assert.deepEqual(parseFocus(text), { block: [1, 2], thread: [3] });
  }
  for (const text of [
    "",
    "5",
    "thread",
    "thread -1",
    "thread (1,2,3,4)",
    "lane (1,2)",
    "block 1 block 2",
    "block 1 sm 2",
  ]) {
    assert.throws(() => parseFocus(text), /Cannot read the focus/, text);
  }
});

test("a coordinate filter never rules out a thread that C would accept", () => {
  const sizes = { blockDim: [16, 16, 1], gridDim: [64, 1, 1] } as const;
  const mayMatch = (condition, block, x) =>
    coordinateFilter(condition)({ ...sizes, blockIdx: [block, 0, 0], threadIdx: [x, 0, 0] });
  assert.deepEqual(
    [37, 38].map((x) => mayMatch("blockIdx.x * blockDim.x + threadIdx.x == 69", 2, x)),
    [true, false],
  );
  assert.deepEqual(
    [2, 3].map((block) => mayMatch("v > 1 && blockIdx.x == 2", block, 0)),
    [true, false],
  );
  // Unsigned wrap-around, overflow and division by zero are left to the debugger.
  for (const condition of [
    "threadIdx.x - 1 > 5",
    "blockIdx.x * 2147483647 * 2 % 5 == 2",
    "blockIdx.x / threadIdx.x == 7",
    // So is a thread that has an assignment to make first.
    "out[0]++ && blockIdx.x == 3",
  ]) {
    assert.equal(mayMatch(condition, 2, 0), true, condition);
  }
  for (const condition of [
    "i == 5",
    "threadIdx.x == i",
    "blockIdx.x == 2 || v > 1",
    "threadIdx.x == 010",
    "threadIdx.x / 2.0 == 1",
    "p->x || blockIdx.x == 1",
  ]) {
    assert.equal(coordinateFilter(condition), undefined, condition);
  }
});

test("an outline tells GPU code from host code", () => {
  const outline = new SourceOutline(`// __global__ {
template <int N> __global__ void __launch_bounds__(64)
scan(int* out) {
  extern __shared__ float cache[];
  if (out) { puts("}"); }
}
__host__ __device__ int both() { return '{'; }
int main() {
  each([] __device__ (int i) {
    use(i);
  });
}`);
  const lines = Array.from({ length: 12 }, (_, index) => index + 1);
  assert.deepEqual(
    lines.filter((line) => outline.isDeviceOnly(line)),
    [2, 3, 4, 5, 6, 10],
  );
  assert.deepEqual(
    lines.filter((line) => outline.isHostStub(line)),
    [2, 3, 6],
  );
  assert.deepEqual(outline.kernels(), [{ name: "scan", line: 2, open: 3, close: 6 }]);
  assert.deepEqual([outline.dynamicSharedAt(5), outline.dynamicSharedAt(10)], [["cache"], []]);
  assert.equal(new SourceOutline("__global__ void a() {\n#if X\n{\n#endif\n}").isDeviceOnly(2), false);
});

test("a warp's summary", () => {
  const of = (...texts) => summarize(texts.map((value) => ({ thread: [0, 0, 0], state: "active", value })));
  assert.equal(of("9007199254740993", "9007199254740992"), "min 9007199254740992, max 9007199254740993");
  assert.equal(of("1.5", "nan(0x400000)", "-inf"), "min -inf, max 1.5, 1 NaN");
  assert.equal(of("{x = 1}", "{x = 2}", undefined), "2 different values in 2 of 3 threads");
});

test("env files as Windows saves them", (t) => {
  const path = join(temporaryFolder(t), ".env");
  writeFileSync(path, Buffer.from("\ufeffA='x # y' # note\r\nB=a=b#c  # note\r\n", "utf16le"));
  assert.deepEqual(readEnvFile(path), { A: "x # y", B: "a=b#c" });
});

test("a quoted value may have several lines, and bytes that are not UTF-8 are refused in a value", (t) => {
  const path = join(temporaryFolder(t), ".env");
  writeFileSync(path, `KEY="one\r\n# two\r\nB=\\"x\\""\nC='a\n\nb' # note\n# D="\nE=it's\nF=C:\\new's\n`);
  assert.deepEqual(readEnvFile(path), { KEY: 'one\n# two\nB="x"', C: "a\n\nb", E: "it's", F: "C:\\new's" });
  writeFileSync(path, Buffer.from("# größe\nA='1\n2'\nB=größe\n", "latin1"));
  assert.throws(() => readEnvFile(path), /line 4, is not UTF-8/);
});

test("a source mapping covers the file's neighbours, but never the root", () => {
  assert.deepEqual(mappingBetween("/build/app/src/k.cu", "/home/me/work/src/k.cu"), {
    from: "/build/app",
    to: "/home/me/work",
  });
  assert.deepEqual(mappingBetween("/src/k.cu", "/work/src/k.cu"), { from: "/src", to: "/work/src" });
});

test("an exception is known by its number, or in a dump by its name", () => {
  assert.match(exceptionKind("spelled anyhow", 5).meaning, /shared or local/);
  assert.match(exceptionKind("Warp Out-of-range Address", undefined).meaning, /shared or local/);
  assert.equal(exceptionKind("Something New", 99).precision, "device");
});

test("harmless and repeated API warnings are folded, and never taken for a cause", () => {
  const messages = new ApiMessages();
  const lines = ["Too many threads", "No CUDA context is current to the calling thread", "Too many threads"];
  assert.deepEqual(
    lines.map((line) => messages.admit(`warning: Cuda Driver error detected: ${line}\n`, false).length),
    [1, 0, 0],
  );
  assert.equal(
    messages.describe("Cuda Runtime API error detected: f returned e"),
    "f returned e\nThe driver says: Too many threads",
  );
  assert.match(messages.foldedNote, /^2 harmless or repeated/);
});

test("NCCL's trial of a kernel for another GPU is folded, and the same failure of the user's kernel is not", () => {
  const noImage = "returned cudaErrorNoKernelImageForDevice(CUresult=209): no kernel image is available";
  const failureOf = (kernel) => [
    ...[
      "Error handling fatbinary, to get more information",
      "No available relocatable PTX entries for GPU",
      "No device code available for GPU ISA 90",
      `Kernel (${kernel}) cannot be found in library due to compilation error`,
      "Returning 209 (CUDA_ERROR_NO_BINARY_FOR_GPU) from cuLibraryGetKernel",
    ].map((text) => `warning: Cuda Driver error detected: ${text}\n`),
    ...["cudaFuncGetAttributes", "cudaGetLastError"].map(
      (call) => `warning: Cuda Runtime API error detected: ${call} ${noImage}\n`,
    ),
  ];
  const messages = new ApiMessages();
  const after = (lines) => [lines.flatMap((line) => messages.admit(line, false)), messages.isHarmless(lines.at(-1))];
  const trial = failureOf("_Z47ncclSymkDevKernel_ReduceScatter_LDMC_sum_f8e4m321ncclSymkDevWorkArgs4K");
  assert.deepEqual(after(trial), [[], true]);
  const overtaken = [...trial.slice(0, 3), trial[5], trial[3], trial[4], trial[6]];
  assert.deepEqual(after(overtaken), [[], true]);
  assert.deepEqual(after(failureOf("_Z4fillPfi")), [failureOf("_Z4fillPfi"), false]);
});
