import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SAME_PATHS } from "../../src/protocol/pathMap";
import { shortName } from "../../src/session/frameNames";
import { isToolkitSource } from "../../src/session/toolkitSource";
import { temporaryFolder } from "../support/programs";

const LONG = "cute::tuple<cute::C<128>, cute::C<8> >, cute::tuple<cute::C<1>, cute::C<128> >";

test("names that fit stay as they are", () => {
  for (const name of [
    "main",
    "halves<int>",
    "std::vector<int, std::allocator<int> >::size",
    "operator<<",
    "a".repeat(90),
  ]) {
    assert.equal(shortName(name), name);
  }
});

test("long template arguments and parameters collapse, short ones last", () => {
  for (const [name, short] of [
    [`cute::local_tile<${LONG}>`, "cute::local_tile<…>"],
    [`Tile<${LONG}>::load<float, 4>`, "Tile<…>::load<float, 4>"],
    [
      "cub::CUB_300001_SM_900::BlockReduce<float, 128, (cub::CUB_300001_SM_900::BlockReduceAlgorithm)2, 1, 1>::Sum",
      "cub::BlockReduce<…>::Sum",
    ],
    [
      "thrust::THRUST_300001_SM_900_NS::device_reference<float>::operator float",
      "thrust::device_reference<float>::operator float",
    ],
    [`run(${LONG})::{lambda(int)#1}::operator()`, "run(…)::{lambda(int)#1}::operator()"],
    [`(anonymous namespace)::apply<${LONG}>`, "(anonymous namespace)::apply<…>"],
    [`${"n".repeat(50)}<float, 128>::get<${LONG}>`, `${"n".repeat(50)}<…>::get<…>`],
  ]) {
    assert.equal(shortName(name), short);
  }
});

test("operators and comparisons are not taken for brackets", () => {
  for (const operator of ["<", "<<", ">>=", "->", "<=>", "()"]) {
    assert.equal(shortName(`Layout<${LONG}>::operator${operator} <${LONG}>`), `Layout<…>::operator${operator} <…>`);
  }
  assert.equal(shortName(`pick<(3 > 2), (1 < 2), ${LONG}>::type`), "pick<…>::type");
  assert.equal(shortName(`unclosed<${LONG}`), `unclosed<${LONG}`);
});

test("the toolkit's headers are known wherever it is installed, and a project's are not taken for them", (t) => {
  const odd = join(temporaryFolder(t), "include");
  mkdirSync(odd);
  writeFileSync(join(odd, "cuda_runtime_api.h"), "");
  const toolkit = [
    "/opt/x/targets/sbsa-linux/include/mma.h",
    "/usr/local/cuda-13.0/include/mma.h",
    "/venv/lib/python3.12/site-packages/nvidia/cu13/include/cuda_pipeline.h",
    "/usr/include/vector_types.h",
    "/conda/envs/gpu/include/cooperative_groups/details/helpers.h",
    "/anywhere/include/cccl/cub/block/block_reduce.cuh",
    join(odd, "device_atomic_functions.hpp"),
  ];
  const own = ["/home/me/cuda/include/kernels.cuh", "/work/include/cuda_utils.h", "/work/include/cuda/gemm.cuh"];
  const known = [...toolkit, ...own, join(odd, "cute/layout.hpp")].filter((path) => isToolkitSource(SAME_PATHS, path));
  assert.deepEqual(known, toolkit);
});

test("ABI tags, of which Numba's names have several, are left out", () => {
  assert.equal(
    shortName("__main__::scaled[abi:v1][abi:cw51cXTLSUwv1sDUaKthoaNgqamjgOR3W3Cw6igA9duC0hwUAA_3d]"),
    "__main__::scaled",
  );
});
