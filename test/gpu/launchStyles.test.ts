import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { compile, lineOf, PROGRAMS, temporaryFolder } from "../support/programs";

const THREAD_70 = { tag: "loaded", condition: "blockIdx.x == 2 && threadIdx.x == 6" };

const said = (command, ...args) => execFileSync(command, args, { encoding: "utf8" }).trim();

/** The toolkit's, or else the one that CuPy uses. */
function findNvrtc() {
  const ofToolkit = join(realpathSync(said("sh", "-c", "command -v nvcc")), "../../lib64/libnvrtc.so");
  const ask = "from cuda.pathfinder import load_nvidia_dynamic_lib as load; print(load('nvrtc').abs_path)";
  return existsSync(ofToolkit) ? ofToolkit : said("python3", "-c", ask);
}

function architecture() {
  return `sm_${said("nvidia-smi", "--id=0", "--query-gpu=compute_cap", "--format=csv,noheader").replace(".", "")}`;
}

test("the driver API, with a fatbin that it loads from a file", async (t) => {
  const config = { program: compile("modules.cu"), args: ["fatbin", compile("loaded.cu", ["-fatbin"])] };
  const session = await DebugSession.launchAndStop(t, config, { "loaded.cu": [THREAD_70] });
  assertIncludes(await session.top(), { name: "loaded", line: lineOf("loaded.cu", "loaded") });
  assert.equal(await session.value("tripled"), "210");
  assert.equal(await session.outputAtEnd("loaded.cu"), "210\n");
});

test("NVRTC, from a temporary file that is gone when the kernel runs", async (t) => {
  const path = join(temporaryFolder(t), "generated.cu");
  copyFileSync(join(PROGRAMS, "loaded.cu"), path);
  const text = readFileSync(path, "utf8");
  const config = { program: compile("modules.cu"), args: ["nvrtc", path, findNvrtc(), architecture()] };
  const session = await DebugSession.launchAndStop(t, config, { "modules.cu": ["compiled"], [path]: [THREAD_70] });
  rmSync(path);
  const { source, line } = await session.go("continue");
  assert.deepEqual([source.path, line], [path, lineOf("loaded.cu", "loaded")]);
  assert.equal((await session.request("source", { source, sourceReference: source.sourceReference })).content, text);
  assert.equal(await session.value("tripled"), "210");
  assert.equal(await session.outputAtEnd(path), "210\n");
});

test("break on launch stops in each kernel of a graph", async (t) => {
  const config = { program: compile("styles.cu"), args: ["graph"], breakOnLaunch: true };
  const session = await DebugSession.launchAndStop(t, config);
  assert.deepEqual([(await session.top()).name, session.stop.description], ["produce", "Kernel launch"]);
  assert.equal((await session.go("continue")).name, "consume");
  assert.equal(await session.value("out[5]"), "15");
  assert.equal(await session.outputAtEnd("styles.cu"), "30\n");
});

test("a device lambda under thrust", async (t) => {
  const session = await DebugSession.launchAndStop(
    t,
    { program: compile("styles.cu"), args: ["thrust"] },
    { "styles.cu": [{ tag: "square", condition: "index == 5" }] },
  );
  const [top, ...callers] = await session.frames();
  assert.deepEqual([top.line, await session.value("square")], [lineOf("styles.cu", "square"), "25"]);
  assert.ok(callers.some(({ source }) => /\/(thrust|cub)\//.test(source?.path ?? "")));
  assert.equal(await session.outputAtEnd("styles.cu"), "25\n");
});

test("dynamic parallelism: a stop in the parent, then in the kernel that it launches", async (t) => {
  const session = await DebugSession.launchAndStop(
    t,
    { program: compile("nested.cu", ["-rdc=true"]) },
    { "nested.cu": ["parent", { tag: "child", condition: "index == 37" }] },
  );
  assertIncludes(await session.focus(), { kernelName: "parent", gridDim: [1, 1, 1] });
  await session.setBreakpoints("nested.cu", [{ tag: "child", condition: "index == 37" }]);
  assert.equal((await session.go("continue")).name, "child");
  assertIncludes(await session.focus(), { gridDim: [2, 1, 1], block: [1, 0, 0], thread: [5, 0, 0] });
  assert.equal(await session.value("first"), "100");
  assert.equal(await session.outputAtEnd("nested.cu"), "137\n");
});

for (const loading of ["LAZY", "EAGER"]) {
  test(`with ${loading} module loading, breakpoints in two kernels stay on their lines and hit`, async (t) => {
    const config = { program: compile("mixed.cu"), args: ["twice"], env: { CUDA_MODULE_LOADING: loading } };
    const session = await DebugSession.launchAndStop(t, config, { "mixed.cu": ["survivor", "shadow"] });
    const lines = ["survivor", "shadow"].map((tag) => lineOf("mixed.cu", tag));
    assert.deepEqual([(await session.top()).line, (await session.go("continue")).line], lines);
    assert.equal(await session.value("total"), "10");
    assert.equal(await session.finish(), 0);
    const bound = session
      .events("breakpoint")
      .flatMap(({ breakpoint }) => (breakpoint.verified ? [breakpoint.line] : []));
    assert.deepEqual([...new Set(bound)].sort(), lines);
  });
}

test("a cooperative launch has its true grid, in the focus, in expressions and in conditions", async (t) => {
  const condition = "blockIdx.x == gridDim.x - 1 && blockIdx.y == 1 && threadIdx.x == 9";
  const config = { program: compile("cooperative.cu"), launchHook: false };
  const session = await DebugSession.launchAndStop(t, config, { "cooperative.cu": [{ tag: "after", condition }] });
  assertIncludes(await session.focus(), { block: [5, 1, 0], thread: [9, 0, 0], gridDim: [6, 2, 1] });
  assert.deepEqual([await session.value("gridDim.y"), await session.value("rank")], ["2", String(11 * 32 + 9)]);
  assertIncludes(await session.focus("block (2,1,0) thread 3"), { block: [2, 1, 0] });
  assert.equal(await session.outputAtEnd("cooperative.cu"), "1\n");
});
