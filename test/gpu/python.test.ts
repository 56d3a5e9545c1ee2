import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, temporaryFolder } from "../support/programs";
import { pythonLine, realPython } from "../support/python";
import { assertValues } from "../support/specimenChecks";

const program = realPython();
const example = (name) => resolve("examples/python", name);

/** Importing a framework under the debugger takes long. */
async function launch(t, config, breakpoints = {}) {
  const session = await DebugSession.launch(t, { program, ...config }, breakpoints);
  session.patienceMs = 300_000;
  await session.stopped();
  return session;
}

async function assertStoppedAt(session, path, tag) {
  const { source, line } = await session.top();
  assert.deepEqual([source.path, line], [path, pythonLine(tag, path)]);
}

test("the PyTorch example stops in its binding and in its kernel", async (t) => {
  const [script, binding, kernel] = ["main.py", "binding.cpp", "scale.cu"].map((name) =>
    example(`torch_extension/${name}`),
  ) as [string, string, string];
  const env = { TORCH_EXTENSIONS_DIR: resolve(".cache/torch-extensions") };
  // Builds it, so that a failure of the build is not taken for the debugger's.
  assert.match(execFileSync(program, [script], { env: { ...process.env, ...env }, encoding: "utf8" }), /^210\.0$/m);
  const session = await launch(
    t,
    { args: [script], env },
    { [binding]: ["launch"], [kernel]: [{ tag: "store", condition: "blockIdx.x == 2 && threadIdx.x == 6" }] },
  );
  await assertStoppedAt(session, binding, "launch");
  assert.deepEqual([await session.value("factor"), await session.value("data[70]")], ["3", "70"]);
  await assertValues(session, { values: /^float32 \[100\], strides \[1\], on cuda:0 \{0, 1, 2,/, "values[70]": "70" });
  await session.go("continue");
  await assertStoppedAt(session, kernel, "store");
  assert.equal(await session.value("scaled"), "210");
  assert.match(await session.outputAtEnd(kernel), /^210\.0$/m);
});

test("a condition runs on the GPU in a PyTorch extension's release build, behind a DataLoader", async (t) => {
  const folder = temporaryFolder(t);
  const [script, kernel] = [join(folder, "train.py"), example("torch_extension/scale.cu")];
  writeFileSync(
    script,
    `import torch
from torch.utils.cpp_extension import load
extension = load(name="release_scale", sources=${JSON.stringify([example("torch_extension/binding.cpp"), kernel])})
values = torch.ones(1 << 20, device="cuda")
for (step,) in torch.utils.data.DataLoader(range(300), num_workers=2):
    values[777777] = -1 if step == 250 else 1
    extension.scale_(values, 1.0)
print(values.sum().item())
`,
  );
  const env = { TORCH_EXTENSIONS_DIR: resolve(".cache/torch-extensions") };
  const usual = execFileSync(program, [script], { env: { ...process.env, ...env }, encoding: "utf8" });
  const session = await launch(t, { args: [script], env }, { [kernel]: [{ tag: "store", condition: "scaled < 0" }] });
  await assertStoppedAt(session, kernel, "store");
  assert.deepEqual([await session.value("index"), await session.value("$kernelLaunch")], ["777777", "251"]);
  assert.equal(await session.finish(), 0);
  assert.ok(session.output().endsWith(usual));
});

test("PyTorch's narrow floats are numbers in a kernel, and an accessor shows its elements", async (t) => {
  const find = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])";
  const headers = join(execFileSync(program, ["-c", find], { encoding: "utf8" }).trim(), "include");
  const config = { program: compile("torchNumbers.cu", [`-I${headers}`, "--expt-relaxed-constexpr"]) };
  const session = await DebugSession.launchAndStop(t, config, { "torchNumbers.cu": ["numbers"] });
  await assertValues(session, {
    half: "2.5",
    brain: "-0.75",
    e4: "3.5",
    e5: "-12",
    "half * brain + e4": "1.625",
    "pair,2": "{1, 0.5}",
    turned: "accessor [3, 2], strides [1, 3] {{0, 3}, {1, 4}, {2, 5}}",
    "turned[2][1]": "5",
  });
});

test("the CuPy example stops on a line of its .py file, with variables", async (t) => {
  const script = example("cupy_kernel.py");
  const env = { CUPY_CACHE_DIR: temporaryFolder(t) };
  const breakpoint = { tag: "store", condition: "blockIdx.x == 2 && threadIdx.x == 6" };
  const session = await launch(t, { args: [script], env }, { [script]: [breakpoint] });
  await assertStoppedAt(session, script, "store");
  assert.equal(await session.value("square"), "4900");
  assert.match(await session.outputAtEnd(script), /^4900\.0$/m);
});

test("a CuPy kernel's deleted source is shown from the cache", async (t) => {
  const cwd = temporaryFolder(t);
  const kernel = 'extern "C" __global__ void mark(int* out) {\n  int seven = 7;\n  out[0] = seven;\n}\n';
  const script = join(cwd, "mark.py");
  const call = `cupy.RawKernel(${JSON.stringify(kernel)}, "mark")((1,), (1,), (cupy.empty(1, "int32"),))`;
  writeFileSync(script, `import cupy\n${call}\ncupy.cuda.Device().synchronize()\n`);
  const env = { CUPY_CACHE_DIR: cwd, CUPY_CUDA_COMPILE_WITH_DEBUG: "1", CUPY_CACHE_SAVE_CUDA_SOURCE: "1" };
  const session = await launch(t, { args: [script], env, breakOnLaunch: true });
  const { name, source } = await session.top();
  assert.equal(name, "mark");
  assert.equal((await session.request("source", { source, sourceReference: source.sourceReference })).content, kernel);
  await session.request("setBreakpoints", { source, breakpoints: [{ line: 3 }] });
  assert.equal((await session.go("continue")).line, 3);
  assert.equal(await session.value("seven"), "7");
});

test("the Triton example stops in its kernel, and not for an ordinary line", async (t) => {
  const script = example("triton_kernel.py");
  const env = { TRITON_CACHE_DIR: temporaryFolder(t), TRITON_DISABLE_LINE_INFO: "0" };
  const breakpoints = [3, pythonLine("store", script), pythonLine("launch", script)].map((line) => ({ line }));
  const session = await launch(t, { args: [script], env }, { [script]: breakpoints });
  await assertStoppedAt(session, script, "store");
  assert.deepEqual((await session.focus()).gridDim, [4, 1, 1]);
  // libnccl has a variable of this name.
  assert.match(await session.refusal("evaluate", { expression: "pid" }), /No symbol "pid"/);
  assert.match(await session.outputAtEnd(script), /^140\.0$/m);
  assert.doesNotMatch(session.output("console"), /not hit/);
});
