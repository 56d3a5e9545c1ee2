// A kernel's copy gives the original's results, and a condition on the GPU means what it means in the debugger.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { assertAt, BUILDS, built, loggedBy, notesOf, usualOutput, whereIs } from "../support/probing";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";
import { writeFiles } from "../support/projects";

const TAGS = ["scaled", "anonymous", "globals", "constants", "managed", "large", "bounded", "indirect", "printing"];

for (const [build, flags] of Object.entries({ ...BUILDS, "-O3, from PTX": ["-O3", "-arch=compute_75"] })) {
  test(`${build}: variables, attributes, templates and private names are the same in copies`, async (t) => {
    const config = built("swapped.cu", flags);
    const logpoints = TAGS.map((tag) => ({ tag, condition: "threadIdx.x == 9", logMessage: `${tag} {out[0]}` }));
    const stop = { tag: "others", condition: "i == 200 && total > 5 && $kernelLaunch == 2" };
    // Small launches of a -G build are left to the debugger, unless a capture is wanted.
    const capture = { expression: "1", path: "none.cu", line: 1, launch: 1000 };
    const logging = await DebugSession.launch(t, { ...config, capture }, { "swapped.cu": logpoints });
    await logging.finish(false);
    assert.equal(logging.output(), usualOutput(config));
    assert.equal(notesOf(logging).match(/tested on the GPU/g).length >= TAGS.length - 1, true, notesOf(logging));
    assert.match(logging.output("console"), /function pointers/);
    assert.equal(loggedBy(logging).filter((line) => !line.includes("indirect")).length, 2 * TAGS.length);
    if (build !== "-O3") return;
    const session = await DebugSession.launchAndStop(t, config, {
      "swapped.cu": [stop, { tag: "constants", condition: "$kernelLaunch == 2" }],
    });
    assert.deepEqual([await session.value("table[200]"), await session.value("cursor == &table[3]")], ["400", "true"]);
    await session.go("continue");
    assert.deepEqual([await session.value("weights[1].second"), await session.value("weight.first")], ["14", "2"]);
    assert.equal(await session.outputAtEnd("swapped.cu"), usualOutput(config));
  });
}

test("all of dynamic shared memory can be captured, and nothing past it", async (t) => {
  const place = { path: join(PROGRAMS, "swapped.cu"), line: lineOf("swapped.cu", "large") };
  const capture = { ...place, expression: "floats[15 * 1024 - 200 + threadIdx.x]" };
  const session = await DebugSession.launchAndStop(t, built("swapped.cu", [], { capture }));
  const { reached, unreadable, statistics } = await session.request("cuda/captured");
  assert.deepEqual([reached, unreadable, statistics.max], [200, 56, "15359"]);
});

test("a kernel linked with -rdc is left to the debugger, which still stops in the right thread", async (t) => {
  const config = built("gated.cu", ["-rdc=true"]);
  const session = await DebugSession.launchAndStop(t, config, {
    "gated.cu": [{ tag: "odd", condition: "blockIdx.x == 3 && i == 391" }],
  });
  assert.deepEqual(await whereIs(session), [3, 7, 1]);
  assert.match(notesOf(session), /relocatable device code/);
  assert.equal(await session.outputAtEnd("gated.cu"), usualOutput(config));
});

test("a release build of CUB's block algorithms is stopped in, stepped and left with the same output", async (t) => {
  const config = built("collectives.cu", ["-O3"], { args: ["reduce"] });
  const session = await DebugSession.launchAndStop(t, config, {
    "collectives.cu": [{ tag: "sum", condition: "blockIdx.x == 0 && threadIdx.x == 5" }],
  });
  assert.match(notesOf(session), /tested on the GPU\. A -G copy/);
  assert.equal((await whereIs(session))[1], 5);
  assert.equal((await session.go("next")).line, lineOf("collectives.cu", "sum") + 1);
  assert.equal(await session.outputAtEnd("collectives.cu"), usualOutput(config));
});

test("fenced copies give the same results", async (t) => {
  const config = built("swapped.cu", ["-O3", "-arch=compute_75"]);
  const session = await DebugSession.launch(t, config);
  await session.finish(false);
  assert.equal(session.output(), usualOutput(config));
});

test("a condition stops in the very thread, whatever it reads, and reads nothing that would fault", async (t) => {
  const config = built("gated.cu", ["-O3", "--use_fast_math"]);
  const cases = [
    ["values", "round == 0 && halves[i] > 2", [9, 82, 1]],
    ["odd", "round == 1 && cell.flags - 5 < 0 && tile[threadIdx.x] == i", [33, 97, 2]],
    ["even", "round == 2 && cell.next && cell.next->corners[2] == 7", [46, 112, 3]],
    ["loop", "$launch == 4 && k == 2 && *nowhere < 0", [39, 8, 4]],
    ["lambda", "scaled == 3 * 8000", [62, 64, 5]],
  ] as const;
  const session = await DebugSession.launch(t, config, {
    "gated.cu": cases.map(([tag, condition]) => ({ tag, condition })),
  });
  for (const [tag, condition, where] of cases) {
    await session.stopped();
    await assertAt(session, "gated.cu", tag);
    assert.deepEqual(await whereIs(session), where, condition);
    await session.request("continue", { threadId: session.stop.threadId });
  }
  assert.match(session.output("console"), /\*nowhere < 0" failed/);
  assert.equal(await session.finish(false), 0);
  assert.equal(session.output(), usualOutput(config));
});

test("logpoints in a branch, a loop and an inlined function log each arrival once", async (t) => {
  const config = built("gated.cu", ["-O3", "--use_fast_math"]);
  const logpoints = [
    { tag: "odd", condition: "tiny != 0 && round == 1", logMessage: "odd {i} {cell.weight}" },
    { tag: "loop", condition: "i == 300 && round == 2", logMessage: "loop {k}" },
    { tag: "inlined", condition: "value == 8191", logMessage: "inlined \\{{value - 8192}\\}" },
  ];
  const session = await DebugSession.launch(t, config, { "gated.cu": logpoints });
  await session.finish(false);
  assert.deepEqual(
    loggedBy(session)
      .map((line) => line.replace(/.*?\] /, ""))
      .sort(),
    [...Array(4).fill("inlined {-1}"), ...["loop 0", "loop 1", "loop 2", "odd 77 19.25"]],
  );
  assert.equal(session.output(), usualOutput(config));
});

test("a kernel in a graph keeps its own code, and its stop has the graph's number", async (t) => {
  const config = { program: compile("styles.cu"), args: ["graph"] };
  const session = await DebugSession.launchAndStop(t, config, {
    "styles.cu": [{ line: 13, condition: "out[threadIdx.x] == 15" }],
  });
  assert.deepEqual(await whereIs(session), [0, 5, 1]);
  assert.match(notesOf(session), /in a graph runs as it was built/);
  assert.equal(await session.outputAtEnd("styles.cu"), "30\n");
});

const PROJECT = {
  "include/mix.cuh":
    "__device__ inline unsigned mix(unsigned x) {\n  unsigned mixed = x * SALT;\n  return mixed >> 3;  // @mixed\n}\n",
  "src/fill.cu": `#include "mix.cuh"
__global__ void fill(unsigned *out, int round) { out[blockIdx.x * 256 + threadIdx.x] += mix(blockIdx.x * 256 + threadIdx.x + round); }
void runFill(unsigned *out, int round) { fill<<<64, 256>>>(out, round); }\n`,
  "src/fold.cu": `#include <cooperative_groups.h>
__global__ void fold(unsigned *out) {
  unsigned other = out[(blockIdx.x * 256 + threadIdx.x + 1) % (64 * 256)];
  cooperative_groups::this_grid().sync();
  out[blockIdx.x * 256 + threadIdx.x] ^= other;  // @fold
}
void runFold(unsigned *out) { void *args[] = {&out}; cudaLaunchCooperativeKernel((void *)fold, 64, 256, args); }\n`,
  "src/main.cpp": `#include <cuda_runtime.h>
#include <cstdio>
void runFill(unsigned *, int), runFold(unsigned *);
int main() {
  unsigned *out, last;
  cudaMalloc(&out, 65536);
  cudaMemset(out, 0, 65536);
  cudaDeviceSynchronize();
  for (int round = 0; round < 50; ++round) runFill(out, round), runFold(out);
  cudaDeviceSynchronize();
  printf("%d", cudaMemcpy(&last, out + 777, 4, cudaMemcpyDeviceToHost));
  printf(" %u\\n", last);
}\n`,
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.24)
project(app CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_library(fill SHARED src/fill.cu)
target_include_directories(fill PRIVATE include)
target_compile_definitions(fill PRIVATE SALT=77u)
add_executable(app src/main.cpp src/fold.cu)
target_link_libraries(app fill CUDA::cudart)\n`,
};

test("a CMake release build: a header in a library, a cooperative launch, the shared runtime and per-thread streams", async (t) => {
  const folder = writeFiles(temporaryFolder(t), PROJECT);
  const options = [
    "BUILD_TYPE=Release",
    "CUDA_ARCHITECTURES=native",
    "EXPORT_COMPILE_COMMANDS=ON",
    "CUDA_RUNTIME_LIBRARY=Shared",
    "CUDA_FLAGS=--default-stream=per-thread",
  ];
  execFileSync("cmake", ["-B", "build", ...options.map((option) => `-DCMAKE_${option}`)], { cwd: folder });
  execFileSync("cmake", ["--build", "build", "-j"], { cwd: folder });
  const [config, header, fold] = [
    { program: join(folder, "build/app") },
    join(folder, "include/mix.cuh"),
    join(folder, "src/fold.cu"),
  ];
  const session = await DebugSession.launchAndStop(t, config, {
    [header]: [{ tag: "mixed", condition: "x == 16383 + 49" }],
    [fold]: [{ tag: "fold", condition: "$kernelLaunch == 50 && blockIdx.x == 3 && threadIdx.x == 9" }],
  });
  await assertAt(session, header, "mixed");
  assert.deepEqual([await whereIs(session), await session.value("mixed")], [[63, 255, 99], String(16432 * 77)]);
  assert.equal((await session.request("cuda/launches")).launches[0].stream, "per-thread");
  await session.go("continue");
  assert.deepEqual(await whereIs(session), [3, 9, 100]);
  assert.equal(await session.finish(), 0);
  assert.equal(session.output(), usualOutput(config));
});
