import type { Finding, SourceMapping } from "../../protocol/findings";
import { error, warning } from "./levels";

const ADD_DEVICE_DEBUG_INFO = [
  "nvcc: add «-g -G», and remove any -dlto or -dopt=on.",
  "CMake, whose Debug type does not add it: «target_compile_options(TARGET PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-G>)».",
  'PyTorch: «extra_cuda_cflags=["-g", "-G"]» in load(), or «extra_compile_args={"nvcc": ["-g", "-G"]}» in setup.py.',
].join("\n");

export const ADD_LINE_INFO =
  "No line is known for this code. To see it, build with -lineinfo, which keeps the code optimised.";

export const buildProblems = {
  unreadable: (path: string, reason: string) =>
    error(
      "unreadable-program",
      "the-doctor",
      `${path} cannot be checked: ${reason}.`,
      "Name a 64-bit executable or shared library. For a script, name the library that holds its kernels.",
    ),
  noDeviceCode: (name: string) =>
    warning(
      "no-device-code",
      "the-code-was-never-loaded",
      `${name} holds no GPU code.`,
      "If its kernels are in a shared library, check that library. Kernels compiled at run time cannot be checked.",
    ),
  noDeviceDebugInfo: (what: string) =>
    error(
      "no-device-debug-info",
      "built-without--g",
      `${what} was built without -G, so breakpoints on its kernels' lines cannot be hit.`,
      `Rebuild with -G.\n${ADD_DEVICE_DEBUG_INFO}`,
    ),
  someWithoutDeviceDebugInfo: (files: string[], binary: string) =>
    warning(
      "no-device-debug-info",
      "built-without--g",
      `Only part of ${binary} has GPU debug information. Built without -G: ${files.join(", ")}. ` +
        "Breakpoints in kernels compiled there cannot be hit.",
      `Rebuild that part with -G.\n${ADD_DEVICE_DEBUG_INFO}`,
    ),
  lineInfoOnly: (what: string) =>
    warning(
      "line-info-only",
      "line-information-only",
      `${what} was built with -lineinfo, or with -G and -dopt=on: kernels show no variables, and optimised lines may have no code.`,
      `Rebuild with -G alone.\n${ADD_DEVICE_DEBUG_INFO}`,
    ),
  noHostDebugInfo: (name: string) =>
    warning(
      "no-host-debug-info",
      "no-host-debug-information",
      `${name} has no host debug information, so breakpoints on host lines cannot be hit.`,
      "Rebuild with -g, and do not strip the result.\nnvcc: add -g.\nCMake: «-DCMAKE_BUILD_TYPE=Debug».\n" +
        'PyTorch: add "-g" to extra_cflags and extra_cuda_cflags.',
    ),
  wrongArchitecture: (what: string, builtFor: string[], gpu: number) =>
    error(
      "wrong-architecture",
      "no-code-for-this-gpu",
      `${what} has no code for this GPU's architecture, sm_${gpu}, so its kernels cannot launch.` +
        (builtFor.length > 0 ? ` It was built for ${builtFor.join(", ")}.` : ""),
      `Rebuild for sm_${gpu}.\nnvcc: «-arch=sm_${gpu}» or -arch=native.\nCMake: «-DCMAKE_CUDA_ARCHITECTURES=${gpu}».\n` +
        `PyTorch: «TORCH_CUDA_ARCH_LIST=${(gpu / 10).toFixed(1)}».`,
    ),
  staleSource: (files: string[], binary: string) =>
    warning(
      "stale-source",
      "the-source-is-newer-than-the-program",
      `${files.join(", ")} ${files.length > 1 ? "are" : "is"} newer than ${binary}, so lines may not match the code.`,
      'Rebuild. A "preLaunchTask" in launch.json does that before each run.',
    ),
  sourceElsewhere: (recorded: string, local: string, mapping: SourceMapping): Finding => ({
    ...error(
      "source-path-mismatch",
      "the-source-is-at-another-path",
      `The program was built from ${recorded}, not from this path: ${local}.`,
      `If that is the same file, add «"sourceFileMap": ${JSON.stringify({ [mapping.from]: mapping.to })}» ` +
        "to the launch configuration, or rebuild here.",
    ),
    mapping,
  }),
  sourceMissing: (files: string[]) =>
    warning(
      "source-path-mismatch",
      "the-source-is-at-another-path",
      `The program was built from files that are not at that path here: ${files.join(", ")}.`,
      'Map their folder to yours with "sourceFileMap" in the launch configuration, or rebuild here.',
    ),
};
