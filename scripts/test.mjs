// Usage: test.mjs [gpu [--bundle-only] [--record] | SUITE | --with-platforms] [PART_OF_A_PATH...] [--option-of-node-test=VALUE...]
import { existsSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { BUNDLES, bundleEach, bundleTogether, filesUnder } from "./lib/bundle.mjs";
import { build, fail, installPackages, packageExtension, putOnPath, succeeds } from "./lib/project.mjs";
import {
  findNvcc,
  hasGpu,
  provideBinaryReaders,
  provideClangd,
  provideCMake,
  provideCompiler,
  provideCudaGdb,
  provideCutlass,
  provideEditor,
  provideMpich,
  provideNvcc,
  provideSsh,
  pythonWithNumpy,
} from "./lib/tools.mjs";

/** Folders of test/ that run only when named, since they need what conda-forge lacks or take minutes to set up. */
const OPT_IN_SUITES = ["gpu", "gpuEditor", "platforms", "sycl", "torch", "pythons", "install"];
const OWN_OPTIONS = ["--bundle-only", "--record", "--with-platforms"];

const args = process.argv.slice(2);
const suite = OPT_IN_SUITES.find((name) => name === args[0]);
const filters = args.slice(suite ? 1 : 0).filter((arg) => !arg.startsWith("--"));
const nodeOptions = args.filter((arg) => arg.startsWith("--") && !OWN_OPTIONS.includes(arg));

function select(files) {
  const selected = files.filter((file) => filters.length === 0 || filters.some((part) => file.includes(part)));
  if (selected.length === 0) fail(`No test file matches "${filters.join(" ")}".`);
  return selected;
}

function runTests(files, concurrency) {
  // With this, each of hundreds of Node processes first reads every certificate. Only installing reaches a registry.
  if (suite !== "install") delete process.env.NODE_EXTRA_CA_CERTS;
  const options = ["--enable-source-maps", "--test", "--test-reporter=spec", `--test-concurrency=${concurrency}`];
  if (!succeeds(process.execPath, [...options, ...nodeOptions, ...files])) process.exitCode = 1;
}

function requireGpu() {
  const nvcc = findNvcc() ?? fail("The GPU tests need nvcc. Install the CUDA toolkit, or set CUDA_HOME.");
  if (!hasGpu()) fail('The GPU tests need an NVIDIA GPU, and "nvidia-smi -L" lists none. "npm test" needs no GPU.');
  putOnPath(dirname(nvcc));
}

async function testOnGpu() {
  const bundles = `${BUNDLES}/gpu`;
  // Bundles made elsewhere run as they are, for GPU machines that reach no registry.
  if (existsSync("node_modules") || !existsSync(bundles) || !existsSync("dist/adapter.js")) {
    installPackages();
    build();
    rmSync(bundles, { recursive: true, force: true });
    await bundleEach(filesUnder("test/gpu", ".test.ts"));
  }
  if (args.includes("--bundle-only")) return;
  requireGpu();
  const selected = select(filesUnder(bundles, ".test.mjs"));
  if (selected.some((file) => file.includes("remote"))) provideSsh();
  if (selected.some((file) => file.includes("copies"))) provideCMake();
  if (selected.some((file) => file.includes("frameworks"))) provideMpich();
  if (selected.some((file) => /libraries|stepping/.test(file))) provideCutlass();
  if (process.env.LANEWISE_TEST_GDB) provideCudaGdb();
  if (args.includes("--record")) process.env.LANEWISE_TEST_RECORD = "yes";
  runTests(selected, 1);
}

/** `NAME.needs.mjs` beside `NAME.test.ts` finds or fetches that file's tools, and fails when it cannot. */
async function provideNeeds(sources) {
  for (const needs of sources.map((source) => source.replace(/test\.ts$/, "needs.mjs")).filter(existsSync)) {
    await import(pathToFileURL(resolve(needs)));
  }
}

async function testOptInSuite() {
  const sources = select(filesUnder(`test/${suite}`, ".test.ts"));
  installPackages();
  build();
  provideCompiler();
  provideCudaGdb();
  provideBinaryReaders();
  await provideNeeds(sources);
  runTests(await bundleEach(sources), 2);
}

/** As for the other live tests, a checkout without node_modules runs the bundle and package that were made elsewhere. */
async function testEditorOnGpu() {
  if (existsSync("node_modules/esbuild") || !existsSync(`${BUNDLES}/gpuEditor`)) {
    installPackages();
    packageExtension(undefined, ["--this-machine"]);
    await bundleEach(filesUnder("test/gpuEditor", ".test.ts"));
    await provideEditor();
  }
  if (args.includes("--bundle-only")) return;
  requireGpu();
  runTests(filesUnder(`${BUNDLES}/gpuEditor`, ".test.mjs"), 1);
}

async function testByDefault() {
  const leftOut = OPT_IN_SUITES.filter((name) => !(name === "platforms" && args.includes("--with-platforms")));
  const isLeftOut = (file) => leftOut.some((name) => file.startsWith(`test/${name}/`));
  const sources = select(filesUnder("test", ".test.ts").filter((file) => !isLeftOut(file)));
  const inEditor = sources.filter((file) => file.startsWith("test/vscode/"));
  const others = sources.filter((file) => !inEditor.includes(file));
  installPackages();
  if (inEditor.length > 0) {
    packageExtension(undefined, ["--this-machine"]);
    await provideEditor();
  } else {
    build();
  }
  if (others.some((file) => file.includes("numpy"))) process.env.LANEWISE_TEST_PYTHON = pythonWithNumpy();
  provideCompiler();
  if (sources.some((file) => /clangd|editing/.test(file))) provideClangd();
  if (others.some((file) => file.includes("clangd"))) provideCMake();
  if (others.some((file) => file.includes("remote"))) provideSsh();
  provideNvcc();
  await provideNeeds(sources);
  // After the others, whose folders may hold an older cuda-gdb.
  provideCudaGdb();
  provideBinaryReaders();
  // Node starts files in the order of their names, and the editor's takes as long as all the others.
  const editorBundles = inEditor.length > 0 ? [await bundleTogether(inEditor, "_vscode.test")] : [];
  // Three at a time keep two cores busy, as the adapter's tests mostly wait.
  runTests([...editorBundles, ...(await bundleEach(others))], 3);
}

await (suite ? ({ gpu: testOnGpu, gpuEditor: testEditorOnGpu }[suite] ?? testOptInSuite) : testByDefault)();
