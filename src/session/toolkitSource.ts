import { existsSync } from "node:fs";
import type { PathMap } from "../protocol/pathMap";

/** The layouts of NVIDIA's installers and of its wheels, and headers that only a toolkit has. */
const TOOLKIT_SOURCE = new RegExp(
  [
    /\/(targets\/[^/]+|cuda-\d[\d.]*|local\/cuda|CUDA\/v\d[\d.]*|nvidia\/cu\w+)\/include\//,
    /\/include\/(cccl|crt|cub|thrust|cooperative_groups|cuda\/(std|__\w+))\//,
    /\/include\/(cooperative_groups|cuda_runtime|cuda_(fp\d+|bf16)|sm_\d+_\w+|vector_(types|functions))\.h(pp)?$/,
    /\.cudafe1\.stub\.c$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

const includeFolders = new Map<string, boolean>();

function isToolkitFolder(folder: string): boolean {
  const known = includeFolders.get(folder) ?? existsSync(`${folder}cuda_runtime_api.h`);
  includeFolders.set(folder, known);
  return known;
}

/**
 * Whether a file is one of the CUDA toolkit's headers, or a stub that nvcc wrote. The toolkit may be anywhere, and need
 * not be on this machine. Debian and conda put other libraries' folders beside its headers.
 */
export function isToolkitSource(paths: PathMap, path: string): boolean {
  if (TOOLKIT_SOURCE.test(paths.toFar(path).replaceAll("\\", "/"))) return true;
  const folder = /^.*[\\/]include[\\/](?=[^\\/]+$)/.exec(path)?.[0];
  return folder !== undefined && isToolkitFolder(folder);
}
