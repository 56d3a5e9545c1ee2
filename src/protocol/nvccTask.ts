import * as z from "zod";
import { flag, text } from "./attributes";
import { OBSOLETE } from "./obsolete";

const strings = z.array(z.string().min(1));
const list = (description: string): z.ZodDefault<typeof strings> => strings.default([]).describe(description);
const obsolete = (deprecationMessage: string): z.ZodOptional<z.ZodUnknown> =>
  z.unknown().optional().meta({ deprecationMessage, doNotSuggest: true });

const common = {
  toolkit: text("The CUDA toolkit: its folder, or an installed version such as `12.9`. Default: `lanewise.toolkit`."),
  cwd: text("The folder that relative paths start in and nvcc runs in. Default: the workspace folder."),
  sources: strings
    .min(1)
    .describe("The files to build. `*` matches within a file name. Objects and libraries here are linked."),
  dependencies: list("More files whose change causes a rebuild. Included headers are tracked already."),
  output: text("The file to make (`-o`). Default: named after the first source, in `build`."),
  outputKind: z
    .enum(["executable", "sharedLibrary", "object", "cubin", "ptx"])
    .default("executable")
    .describe("What to make. `object`, `cubin` and `ptx` take one source."),
  includeFolders: list("Folders to search for headers (`-I`)."),
  keepIntermediates: flag("Keep nvcc's intermediate files in `intermediateFolder` (`--keep`)."),
  intermediateFolder: text("Where objects and kept intermediate files go. Default: `output` followed by `.dir`."),
  relocatableDeviceCode: flag("Let device code call device code in other files (`-rdc=true`)."),
  runtime: z.enum(["static", "shared", "none"]).optional().describe("The CUDA runtime library to link (`-cudart`)."),
  api: z
    .enum(["runtime", "driver"])
    .default("runtime")
    .describe("The CUDA API that the host code calls. `driver` also links the driver library (`-lcuda`)."),
  libraries: list("Libraries to link, such as `cublas` (`-l`)."),
  libraryFolders: list("Folders to search for libraries (`-L`)."),
  standard: z.enum(["c++11", "c++14", "c++17", "c++20", "c++23"]).optional().describe("The C++ standard (`-std`)."),
  extraOptions: list("More arguments for nvcc, one in each item, passed as they are."),
};

const device = {
  architectures: z
    .array(z.string().meta({ examples: ["native", "sm_90", "compute_90,sm_90", "compute_90", "all-major", "all"] }))
    .default(["native"])
    .describe("The GPUs to build for: `native` (those in this machine), `sm_90`, or pairs such as `compute_90,sm_90`."),
  deviceDebug: z
    .union([z.boolean(), strings], { error: "expected true, false or an array of sources" })
    .default(false)
    .describe("Make kernels debuggable (`-G`): `true` for every source, or a list of sources. The others stay fast."),
  lineInfo: flag("Record the source lines of optimised device code (`-lineinfo`). `deviceDebug` includes it."),
  maxRegisters: z.int().min(0).max(255).optional().describe("Registers for each thread (`-maxrregcount`); 0 is any."),
  sourceInPtx: flag("Interleave the source in PTX (`-src-in-ptx`)."),
  verbosePtxas: flag("Print each kernel's registers, spills and memory (`-Xptxas -v`)."),
};

const host = {
  hostCompiler: text("The host compiler, or its folder (`-ccbin`)."),
  hostOptions: list("More arguments for the host compiler, one in each item (`-Xcompiler`)."),
  defines: list("Macros, as `NAME` or `NAME=value` (`-D`)."),
  hostDebug: flag("Make host code debuggable (`-g`)."),
  fastMath: flag("Use faster and less exact device maths (`--use_fast_math`)."),
  optimization: z.enum(["O0", "O1", "O2", "O3", "Os"]).optional().describe("How host code is optimised."),
  rtti: z.boolean().optional().describe("Whether host code has run-time type information."),
  warningLevel: z
    .literal([0, 1, 2, 3, 4])
    .optional()
    .describe("Host warnings, as MSVC's `/W`. For g++, 0 is `-w`, 3 is `-Wall` and 4 adds `-Wextra`."),
  msvcRuntimeLibrary: z.enum(["MT", "MTd", "MD", "MDd"]).optional().describe("MSVC only: the C runtime library."),
  msvcRuntimeChecks: z
    .enum(["RTCs", "RTCu", "RTC1"])
    .optional()
    .describe("MSVC only: check stack frames (`RTCs`), uninitialised variables (`RTCu`) or both (`RTC1`)."),
};

/** The one source of task validation and of the task's properties in package.json. */
export const nvccTaskSchema = z.object({
  ...common,
  ...device,
  ...host,
  // VS Code drops the properties that are not declared, so these could not be explained otherwise.
  emulation: obsolete(OBSOLETE.emulation),
  machine: obsolete(OBSOLETE.machine),
});

export type NvccTaskInput = z.input<typeof nvccTaskSchema>;
export type NvccTask = z.output<typeof nvccTaskSchema>;
