import type { NvccTaskInput } from "../../protocol/nvccTask";

/** What F5 builds: one file, debuggable, for the GPU in this machine. */
export function debugBuildOf(source: string, output?: string): NvccTaskInput {
  return {
    sources: [source],
    output,
    architectures: ["native"],
    deviceDebug: true,
    hostDebug: true,
    extraOptions: ["--extended-lambda"],
  };
}

/** A task's sources and libraries, debuggable, with its own output left alone. */
export function debugBuildLike(task: object, output: string): object {
  const debuggable = { deviceDebug: true, hostDebug: true, optimization: undefined };
  return { ...task, ...debuggable, output, intermediateFolder: undefined, label: undefined };
}
