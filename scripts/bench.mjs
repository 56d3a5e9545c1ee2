import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { GPU_PARTS, parseOptions, USAGE } from "./lib/benchOptions.mjs";
import { BUNDLES, bundleEach } from "./lib/bundle.mjs";
import { build, fail, installPackages, packageExtension, putOnPath, succeeds } from "./lib/project.mjs";
import {
  findNvcc,
  gpuName,
  provideBinaryReaders,
  provideCompiler,
  provideCudaGdb,
  provideCutlass,
  provideEditor,
} from "./lib/tools.mjs";

function readOptions() {
  try {
    const gpu = gpuName();
    return { ...parseOptions(process.argv.slice(2), gpu !== undefined), gpu };
  } catch (error) {
    return fail(`${error.message}\n\n${USAGE}`);
  }
}

function measure(name, options) {
  if (!succeeds(process.execPath, [`${BUNDLES}/bench/${name}.mjs`, JSON.stringify(options)])) process.exitCode = 1;
}

async function bench(options) {
  const { parts, dump, gpu } = options;
  if (dump && !existsSync(dump)) fail(`The dump ${dump} does not exist.`);
  // A bundle made elsewhere runs as it is, for GPU machines that reach no registry.
  if (existsSync("node_modules") || !existsSync(`${BUNDLES}/bench/bench.mjs`)) {
    installPackages();
    build();
    await bundleEach(["test/bench/bench.ts", "test/bench/activation.ts"]);
  }
  if (options["bundle-only"]) return;
  const live = parts.find((part) => GPU_PARTS.includes(part));
  if (live) {
    if (!gpu) fail(`The part "${live}" needs an NVIDIA GPU, and "nvidia-smi -L" lists none.`);
    putOnPath(dirname(findNvcc() ?? fail("The benchmark needs nvcc. Install the CUDA toolkit.")));
  }
  if (parts.includes("gpu") && !options.adapter) provideCutlass();
  provideCompiler();
  provideCudaGdb();
  provideBinaryReaders();
  measure("bench", { ...options, parts: parts.filter((part) => part !== "editor") });
  if (!parts.includes("editor")) return;
  packageExtension({ stdio: ["ignore", "ignore", "inherit"] });
  await provideEditor();
  measure("activation", options);
}

const options = readOptions();
if (options.help) console.log(USAGE);
else await bench(options);
