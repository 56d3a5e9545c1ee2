// Find First NaN's inference of a store's type, on what the real nvcc and nvdisasm make.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { Judge, operationIn } from "../../src/diagnose/firstNan/finding";
import { parseListing } from "../../src/diagnose/firstNan/listing";
import { judgeStore } from "../../src/diagnose/firstNan/storedType";
import { demangle } from "../../src/host/copies/demangle";
import { splitName } from "../../src/host/copies/names";
import { Workshop } from "../../src/host/copies/workshop";
import { lineOf, PROGRAMS, temporaryFolder } from "../support/programs";

const NANS = { float: 0x7fffffffn, double: 0xfff8000000000000n, half: 0x7fffn, bf16: 0x7fffn };

test("a store is a finding only in the format that was computed, and uncertain where it was only moved", async (t) => {
  const folder = temporaryFolder(t);
  const [cubin, workshop] = [join(folder, "all.cubin"), new Workshop(process.env, (name) => join(folder, name))];
  execFileSync("nvcc", ["-cubin", "-lineinfo", "-arch=sm_90", join(PROGRAMS, "nonFinite.cu"), "-o", cubin]);
  const parts = execFileSync("nvdisasm", ["-c", cubin], { encoding: "utf8" })
    .split(/^(?=\.text\.)/m)
    .slice(1);
  const kernels = parts.map((part) => /^\.text\.(\w+)/.exec(part)[1]);
  const [signatures, verdicts] = [await demangle(kernels, workshop), {}];
  for (const [at, kernel] of kernels.entries()) {
    const found = new Set();
    for (const store of parseListing(parts[at]).filter(({ opcode }) => opcode.startsWith("STG"))) {
      const width = Number(/\.U?(\d+)$/.exec(store.opcode)?.[1] ?? 32);
      for (const [format, bits] of Object.entries(NANS).filter(([, each]) => each < 2n ** BigInt(width))) {
        const place = { launch: 1, block: [0, 0, 0], thread: [0, 0, 0], address: 0n, kernel };
        const sighting = {
          ...place,
          code: { cubin: "all.cubin", function: kernel, offset: store.offset },
          bits,
          format,
          kind: "nan",
          element: 0,
        } as any;
        const verdict = judgeStore(sighting, store, signatures[at]);
        if (verdict) found.add(`${format}${verdict.isCertain ? "" : "?"}`);
        if (verdict && /pairs/.test(kernel))
          assert.equal((await new Judge(folder, workshop).judge(sighting)).line, lineOf("nonFinite.cu", "pairs"));
      }
    }
    verdicts[splitName(kernel).name + (/rootsI\d*(\w+?)E/.exec(kernel)?.[1] ?? "")] = [...found].join();
  }
  assert.deepEqual(verdicts, {
    ...{
      rootsf: "float",
      rootsd: "double",
      roots__half: "half",
      roots__nv_bfloat16: "bf16",
      pairs: "half",
      held: "bf16",
    },
    ...{
      passes: "float",
      overflows: "half",
      rounds: "float",
      quads: "float?",
      mask: "float?",
      integers: "",
      sums: "",
      tiles: "float",
    },
  });
});

test("PyTorch's general kernels are named by their operation", () => {
  const general = (given) =>
    `void at::native::vectorized_elementwise_kernel<4, ${given}, std::array<char*, 2ul> >(int)`;
  const operations = [
    "at::native::log_kernel_cuda(at::TensorIteratorBase&)::{lambda()#2}::operator()() const::{lambda(float)#1}",
    "at::native::CUDAFunctor_add<float>",
    "at::native::CUDAFunctorOnSelf_add<float>",
    "at::native::BinaryFunctor<float, float, float, at::native::binary_internal::DivFunctor<float> >",
    "at::native::FillFunctor<float>",
  ].map((given) => operationIn(general(given)));
  assert.deepEqual(
    [...operations, operationIn("advance(float*, int)")],
    ["log", "add", "add", "div", "fill", undefined],
  );
});
