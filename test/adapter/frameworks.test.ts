// What frameworks need, with real Python, hook and cuda-gdb on the stand-in driver. test/gpu has the frameworks themselves.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { failedAssertion } from "../../src/session/faults/assertion";
import { DebugSession } from "../support/debugSession";
import { temporaryFolder, writeScript } from "../support/programs";
import { writeFiles } from "../support/projects";
import { realPython } from "../support/python";
import { checkPythonFrames, placesOf } from "../support/pythonFrames";
import { DRIVER, driverEnvironment } from "../support/standInDriver";

test("Python's frames are noted at each launch", (t) => checkPythonFrames(t, realPython()));

test("a wheel's compiled code and what torch.compile writes are not the user's, and their own installed extension is", async (t) => {
  const generated = "cache/ou/coujlz4hcndbcbmkr3tyfyeucdmgfnu2lfuvjx2fjq6r7dnr6ll5.py";
  const extension = `extern "C" int cuLaunchKernel(void*, int, int, int, int, int, int, int, void*, void*, void*);
extern "C" void run(void* kernel) { cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, 0, 0); }`;
  const cwd = writeFiles(temporaryFolder(t), {
    ...{ "wheel.cpp": extension, "own.cpp": extension, "site-packages/empty": "" },
    [generated]: "ctypes.CDLL(os.path.abspath(f'site-packages/{name}.so')).run(kernel)",
    "main.py": `import ctypes, os
cuda, library, kernel = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
cuda.cuLibraryLoadData(ctypes.byref(library), None, None, None, 0, None, None, 0)
cuda.cuLibraryGetKernel(ctypes.byref(kernel), library, b"_Z5tallyPii")
path = os.path.abspath("${generated}")
for name in "wheel", "own": exec(compile(open(path).read(), path, "exec"))
cuda.cuCtxSynchronize()`,
  });
  const env = { ...driverEnvironment(), IS_QUIET: "1" };
  const driver = join(env.LD_LIBRARY_PATH, "libcuda.so.1");
  for (const name of ["wheel", "own"])
    execFileSync("g++", ["-g", "-shared", "-fPIC", `${name}.cpp`, driver, "-o", `site-packages/${name}.so`], { cwd });
  rmSync(join(cwd, "wheel.cpp"));
  const config = { program: realPython(), args: ["main.py"], cwd, env };
  const session = await DebugSession.launchAndStop(t, config, { [DRIVER]: ["synchronize"] });
  const ownPlaces = async (launch) => placesOf((await session.request("cuda/launchStack", { launch })).frames);
  assert.deepEqual([await ownPlaces(1), await ownPlaces(2)], [["main.py:6"], ["own.cpp:2", "main.py:6"]]);
});

test("where JAX is installed the driver is loaded first, and the program does not see why", async (t) => {
  const folder = writeFiles(temporaryFolder(t), { "jax_plugins/xla_cuda13/__init__.py": "" });
  const say = "import os; print('libcuda' in open('/proc/self/maps').read(), os.environ.get('LD_PRELOAD'))";
  for (const [env, said] of [
    [{ ...driverEnvironment(), PYTHONPATH: folder }, "True None\n"],
    [driverEnvironment(), "False None\n"],
  ]) {
    const session = await DebugSession.launch(t, { program: realPython(), args: ["-c", say], env });
    assert.deepEqual([await session.finish(false), session.output()], [0, said]);
  }
});

test("a call that a library tries does not stop, unless memory has run out; the program's own does", async (t) => {
  const cwd = writeFiles(temporaryFolder(t), {
    "fail.c": "#include <signal.h>\nvoid NAME(int signal) { raise(signal); }\n",
    "main.c": "void probe(int), own(int);\nint main() {\n  probe(5); probe(5);\n  probe(2);\n  own(5);\n}\n",
  });
  const build =
    "gcc -shared -DNAME=probe fail.c -o libnccl.so.2 && gcc -shared -DNAME=own fail.c -o libown.so && gcc -g main.c ./lib*";
  execFileSync("sh", ["-c", build], { cwd });
  const asFailure = (signal, error) =>
    `-e 's/signal-name="${signal}",signal-meaning="[^"]*"/signal-name="CUDA API ERROR",signal-meaning="Cuda Driver API error detected: cuMemCreate returned ${error}"/'`;
  const rewrites = [asFailure("SIGTRAP", "CUDA_ERROR_NOT_PERMITTED"), asFailure("SIGINT", "CUDA_ERROR_OUT_OF_MEMORY")];
  const debuggerPath = writeScript(join(cwd, "gdb"), `cuda-gdb "$@" | sed -u ${rewrites.join(" ")}`);
  const session = await DebugSession.launchAndStop(t, { program: "a.out", cwd, debuggerPath, onAPIError: "stop" });
  assert.deepEqual([(await session.top()).line, (await session.go("continue")).line], [4, 5]);
  assert.equal(session.output("console").match(/libnccl.so.2 tries CUDA calls.*NOT_PERMITTED/g).length, 1);
});

test("an assert in code without lines takes its text and place from what its own thread printed", () => {
  const printed = (line, thread, text) =>
    `/pytorch/aten/Indexing.cu:${line}: void select<a::b, 2>(int): block: [0,0,0], thread: [${thread},0,0] Assertion \`${text}\` failed.\r\n`;
  const [own, other] = [printed(1478, 3, 'srcIndex < size && "out of `range`"'), printed(90, 4, "n > 0")];
  const inThread = (x, output) =>
    failedAssertion(output, { block: [0, 0, 0], thread: [x, 0, 0] } as never, { function: "select" } as never);
  const expected = {
    assertion: 'srcIndex < size && "out of `range`"',
    place: { function: "select", path: "/pytorch/aten/Indexing.cu", line: 1478 },
  };
  assert.deepEqual(inThread(3, own + other), expected);
  assert.deepEqual(inThread(9, own + own), expected);
  assert.deepEqual(inThread(9, own + other), {});
});
