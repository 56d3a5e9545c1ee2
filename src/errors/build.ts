import { OBSOLETE } from "../protocol/obsolete";
import { UserError } from "./userError";

const INSTALL = 'Install the CUDA toolkit (or "conda install -c conda-forge cuda-nvcc")';

export const buildErrors = {
  badProperties: (problems: string) => new UserError(`The nvcc task is wrong. ${problems}. Fix tasks.json.`),
  noNvcc: () =>
    new UserError(
      `nvcc was not found on PATH or in the usual toolkit folders. ${INSTALL}, or run "Lanewise: Select CUDA Toolkit".`,
    ),
  noSuchToolkit: (wanted: string, installed: string[]) =>
    new UserError(
      `The toolkit "${wanted}" is neither a folder with bin/nvcc nor an installed version ` +
        `(found: ${installed.join(", ") || "none"}). Fix the task's "toolkit", or run "Lanewise: Select CUDA Toolkit".`,
    ),
  noNvccIn: (folder: string) => new UserError(`${folder} has no bin/nvcc. Select the top folder of a CUDA toolkit.`),
  noNvdisasm: () =>
    new UserError(
      "SASS is read by nvdisasm, which is neither beside nvcc nor on PATH. " +
        'Install the whole toolkit, or "conda install -c conda-forge cuda-nvdisasm".',
    ),
  wontStart: (program: string, reason: string) =>
    new UserError(`${program} did not start: ${reason}. Repair it, or choose another toolkit.`),
  missingFile: (property: string, path: string) =>
    new UserError(`"${property}" names ${path}, and there is no such file. Fix the path in tasks.json.`),
  oneSourceOnly: (kind: string, count: number) =>
    new UserError(`"outputKind": "${kind}" takes one source, and the task has ${count}. Write one task for each.`),
  oneArchitectureOnly: (kind: string) =>
    new UserError(`"outputKind": "${kind}" holds code for one architecture. Name one in "architectures".`),
  notASource: (path: string) =>
    new UserError(`"deviceDebug" names ${path}, which is not in "sources". Add it there, or remove it.`),
  outputIsSource: (path: string) =>
    new UserError(`"output" names ${path}, which is one of the sources and would be overwritten. Name another file.`),
  unsafePath: (path: string, character: string) =>
    new UserError(
      `nvcc cannot take the path ${path}: it hands paths to a shell, which would interpret the ${character}. ` +
        "Rename the file or folder.",
    ),
  badArchitecture: (text: string) =>
    new UserError(
      `"architectures" has "${text}". Write sm_90, compute_90, a pair such as compute_90,sm_90, native, all or all-major.`,
    ),
  architectureStandsAlone: (text: string) =>
    new UserError(`"architectures" has "${text}" beside others, which nvcc does not allow. Keep one or the other.`),
  obsoleteArchitecture: (name: string) =>
    new UserError(
      `${name} is obsolete: CUDA 12 starts at sm_50 and CUDA 13 at sm_75. ` +
        'Set "architectures" to ["native"] for the GPU in this machine.',
    ),
  obsoleteDebugLevel: () =>
    new UserError('-G0 is obsolete: device debug information no longer has levels. Set "deviceDebug": true, for -G.'),
  obsoleteEmulation: () => new UserError(OBSOLETE.emulation),
  obsolete32Bit: () => new UserError(OBSOLETE.machine),
  noSource: () => new UserError("No saved CUDA source is open. Open a .cu file, or save this one, and try again."),
  headerIsNoProgram: (name: string) =>
    new UserError(`${name} is a header, so it makes no program. Open the .cu file that has main() and try again.`),
  buildFailed: (name: string) => new UserError(`${name} did not build. Fix the errors that the terminal shows.`),
  listingFailed: (name: string, said: string) =>
    new UserError(`${name} did not compile. Fix this, or add the file to an nvcc task with its flags:\n${said}`),
  noTasks: () => new UserError('There is no nvcc task. Open a .cu file, or run "Tasks: Configure Task".'),
  badCompileCommands: (path: string, reason: string) =>
    new UserError(`${path} cannot be read, so its flags are not used: ${reason}. Generate it again.`),
  noClangd: (wanted: string) =>
    new UserError(
      `${wanted || "clangd"} was not found, so CUDA files have no completion or diagnostics. ` +
        'Install clangd 19 or later, or set "lanewise.clangd.path". Debugging does not need it.',
    ),
  clangdFailed: (reason: string) =>
    new UserError(`clangd did not start: ${reason}. Set "lanewise.clangd.path" to clangd 19 or later.`),
};

export class NotAllowedYet extends UserError {
  constructor(readonly programs: string[]) {
    super("This folder chooses its own tools.");
  }
}

/** What to do about the failures that nvcc's own words leave unexplained. */
export const BUILD_HINTS: [said: RegExp, hint: string][] = [
  [
    /undefined reference to `main'|LNK1561|unresolved external symbol main\b/,
    'No source has main(). List all the program\'s files in the "sources" of an nvcc task.',
  ],
  [
    /Unresolved extern function/,
    'A device function is defined in another file. List it in "sources" and set "relocatableDeviceCode": true.',
  ],
  [
    /(undefined reference to `|unresolved external symbol )(cublas|cufft|curand|cusparse|cusolver|cudnn|nccl|nvrtc)/,
    'A CUDA library is not linked. Name it in the "libraries" of an nvcc task.',
  ],
  [
    /(undefined reference to `|unresolved external symbol )cu[A-Z]/,
    'The driver API is not linked. Set "api": "driver" in an nvcc task.',
  ],
  [
    /Unsupported gpu architecture/,
    'This toolkit cannot build for that GPU. Change "architectures", or run "Lanewise: Select CUDA Toolkit".',
  ],
  [/unsupported (GNU|clang|Microsoft Visual Studio) version/, 'Set "hostCompiler" to one that this toolkit supports.'],
  [
    /Cannot find compiler 'cl\.exe'/,
    'Install Visual Studio or its Build Tools with "Desktop development with C++", or set "hostCompiler".',
  ],
];
