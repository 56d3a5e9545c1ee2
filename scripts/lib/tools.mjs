// Finds the programs that the tests and `npm start` need, and fetches the missing ones into .cache/tools.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { chromiumFromDebian } from "./debian.mjs";
import { fail, findAll, isExecutable, putOnPath, succeeds } from "./project.mjs";

const TOOLS = resolve(".cache/tools");
const TOOLKIT_FOLDERS = [process.env.CUDA_HOME, process.env.CUDA_PATH, "/usr/local/cuda", "/opt/cuda"]
  .filter(Boolean)
  .map((root) => join(root, "bin"));

/** The path of `program` in a conda-forge environment of its own, which is made on first use. */
export function fromCondaForge(name, packages, program) {
  const path = join(TOOLS, name, "bin", program);
  if (!isExecutable(path)) createEnvironment(name, packages);
  return path;
}

export function findConda() {
  return [...findAll(["micromamba", "mamba", "conda"]), process.env.MAMBA_EXE, process.env.CONDA_EXE].find(Boolean);
}

/** `options` are conda's own. */
export function createEnvironment(name, packages, options = []) {
  const prefix = join(TOOLS, name);
  const conda = findConda();
  if (!conda) fail(`${name} is needed and was not found. Install micromamba, mamba or conda, which then fetches it.`);
  console.log(`Fetching ${packages.join(", ")} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ["--override-channels", "-c", "conda-forge"];
  if (!succeeds(conda, ["create", "-qy", "-p", prefix, ...channel, ...options, ...packages])) {
    rmSync(prefix, { recursive: true, force: true });
    fail(`${name} could not be fetched from conda-forge. Check the network and the messages above.`);
  }
}

/** Older versions cannot read all of the dumps in this repository. */
function opensOurDumps(cudaGdb) {
  const { stdout } = spawnSync(cudaGdb, ["--version"], { encoding: "utf8" });
  const [, major, minor] = /(?:cuda-gdb|CUDA Debugger)\s+(\d+)\.(\d+)/.exec(stdout ?? "") ?? [];
  return Number(major) * 100 + Number(minor) >= 1300;
}

export function provideCudaGdb() {
  const named = process.env.LANEWISE_TEST_GDB;
  if (named && !isExecutable(named)) fail(`LANEWISE_TEST_GDB names ${named}, which is not an executable.`);
  const cudaGdb =
    named ||
    findAll(["cuda-gdb"], TOOLKIT_FOLDERS).find(opensOurDumps) ||
    fromCondaForge("cuda-gdb", ["cuda-gdb>=13.0", "cuda-cuobjdump", "cuda-nvdisasm"], "cuda-gdb");
  putOnPath(dirname(resolve(cudaGdb)));
}

export function provideCompiler() {
  if (findAll(["g++"]).length === 0) putOnPath(dirname(fromCondaForge("gxx", ["gxx"], "g++")));
}

export function findNvcc() {
  return findAll(["nvcc"], TOOLKIT_FOLDERS)[0];
}

export function provideNvcc() {
  const packages = ["cuda-nvcc=13.0", "cuda-cudart-dev", "cuda-cccl"];
  if (findAll(["nvcc"]).length === 0) putOnPath(dirname(findNvcc() ?? fromCondaForge("nvcc", packages, "nvcc")));
}

export function provideBinaryReaders() {
  for (const reader of ["cuobjdump", "nvdisasm"]) {
    if (findAll([reader]).length > 0) continue;
    putOnPath(dirname(fromCondaForge("cuda-readers", ["cuda-cuobjdump", "cuda-nvdisasm"], reader)));
  }
}

/** Tells the GPU tests where CUTLASS's headers are. */
export function provideCutlass() {
  const headers = join(TOOLS, "cutlass/include");
  if (!process.env.LANEWISE_TEST_CUTLASS && !existsSync(headers))
    createEnvironment("cutlass", ["cutlass=4.3"], ["--no-deps"]);
  process.env.LANEWISE_TEST_CUTLASS ||= headers;
}

/** Tells the tests of Find First NaN where compute-sanitizer is, beside which lies its API. */
export function provideSanitizerApi() {
  const tool = join(TOOLS, "sanitizer/bin/compute-sanitizer");
  if (!isExecutable(tool)) createEnvironment("sanitizer", ["cuda-sanitizer-api=13"], ["--no-deps"]);
  process.env.LANEWISE_TEST_SANITIZER = tool;
}

export function provideClangd() {
  const isRecent = (clangd) => /version (\d+)/.exec(spawnSync(clangd, ["--version"]).stdout)?.[1] >= 19;
  const clangd =
    findAll(["clangd"]).find(isRecent) ?? fromCondaForge("clangd", ["clang-tools=22", "clang-22"], "clangd");
  putOnPath(dirname(clangd));
}

export function provideSsh() {
  const [sshd] = findAll(["sshd"], ["/usr/sbin"]);
  putOnPath(dirname(sshd && findAll(["ssh"]).length > 0 ? sshd : fromCondaForge("openssh", ["openssh"], "sshd")));
}

export function provideCMake() {
  if (findAll(["cmake"]).length > 0 && findAll(["make"]).length > 0) return;
  putOnPath(dirname(fromCondaForge("cmake", ["cmake", "make"], "cmake")));
}

export function provideMpich() {
  if (findAll(["mpiexec.hydra"]).length === 0) putOnPath(dirname(fromCondaForge("mpich", ["mpich"], "mpiexec.hydra")));
}

export function gpuName() {
  return /^GPU \d+: ([^(\n]*)/m.exec(spawnSync("nvidia-smi", ["-L"], { encoding: "utf8" }).stdout ?? "")?.[1].trim();
}

export function hasGpu() {
  return gpuName() !== undefined;
}

export function pythonWithNumpy() {
  const hasNumpy = (python) => succeeds(python, ["-c", "import numpy"], { stdio: "ignore" });
  return findAll(["python3"]).find(hasNumpy) ?? fromCondaForge("numpy", ["numpy"], "python3");
}

/** The command line of code-server. It needs the Node of its own environment, not the one on PATH. */
export function codeServerCommand() {
  const prefix = dirname(dirname(fromCondaForge("code-server", ["code-server"], "code-server")));
  return [join(prefix, "bin/node"), join(prefix, "share/code-server/out/node/entry.js")];
}

async function chromium() {
  // The shell needs a sixth less processor time than the whole browser.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  const [installed] = findAll(names);
  if (installed) return installed;
  const unpacked = chromiumFromDebian(join(TOOLS, "chromium"));
  if (unpacked) return unpacked;
  process.env.PLAYWRIGHT_BROWSERS_PATH = join(TOOLS, "playwright");
  const path = (await import("playwright-core")).chromium.executablePath();
  if (existsSync(path) || succeeds("npx", ["playwright-core", "install", "--no-shell", "chromium"])) return path;
  return fail('Chromium is needed and could not be fetched. Install it, for example with "apt install chromium".');
}

/** Tells test/vscode/support where its editor and browser are. */
export async function provideEditor() {
  process.env.LANEWISE_TEST_CODE_SERVER = JSON.stringify(codeServerCommand());
  process.env.LANEWISE_TEST_CHROMIUM ||= await chromium();
}
