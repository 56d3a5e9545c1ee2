import type { Finding } from "../../protocol/findings";
import { error, warning } from "./levels";

const TOOLS = "a-tool-is-missing-or-does-not-start";
const VERSIONS = "the-debugger-and-the-driver-do-not-match";
const INSTALL_CUDA_GDB =
  'Install the CUDA toolkit, or "«conda install -c conda-forge cuda-gdb»". "debuggerPath" names one in another place.';
const MATCH_DRIVER =
  'Use the cuda-gdb of the CUDA version that nvidia-smi shows ("debuggerPath" chooses it), or update the older one.';

export const FREE_RESOURCES =
  "Give the program and the debugger the same TMPDIR, in which both may write and execute, and which is not full. " +
  'Check that one user runs both, and the limits of "ulimit -n" and "ulimit -u".';

/** `toolkit` is cuda-gdb's CUDA version, and `driverCuda` the newest that the driver supports. */
export interface Versions {
  toolkit?: string;
  driver?: string;
  driverCuda?: string;
}

export function withVersions(finding: Finding, { toolkit, driver, driverCuda }: Versions): Finding {
  const ofDebugger = toolkit ? `cuda-gdb is from CUDA ${toolkit}` : "cuda-gdb did not tell its version";
  const ofDriver = driver
    ? `the driver is ${driver}${driverCuda ? `, for CUDA ${driverCuda}` : ""}`
    : "\"nvidia-smi\" on the GPU's machine tells the driver's";
  return { ...finding, message: `${finding.message.replace(/\.?$/, ".")} Here ${ofDebugger}, and ${ofDriver}.` };
}

export const toolProblems = {
  unsupportedSystem: (system: string) =>
    error(
      "unsupported-system",
      TOOLS,
      `cuda-gdb runs on Linux only, and this is ${system}.`,
      'Open the folder on a Linux machine over SSH, or use "pipeTransport".',
    ),
  noToolkit: () =>
    warning(
      "no-toolkit",
      TOOLS,
      "No nvcc was found. Programs can be debugged here, but not built.",
      "Install the CUDA toolkit, or set CUDA_HOME to its folder.",
    ),
  brokenToolkit: (path: string, said: string) =>
    warning("toolkit-broken", TOOLS, `${path} does not run: ${said}`, "Reinstall that toolkit, or remove it."),
  noDebugger: (name: string) => error("no-debugger", TOOLS, `${name} was not found.`, INSTALL_CUDA_GDB),
  debuggerWontStart: (path: string, said: string) =>
    error("debugger-wont-start", TOOLS, `${path} does not start: ${said}`, INSTALL_CUDA_GDB),
  minimalDebugger: (path: string, said: string) =>
    warning(
      "debugger-python-broken",
      TOOLS,
      `${path} does not start, so cuda-gdb-minimal, which has no Python, is used: ${said}`,
      "For your own pretty-printers and scripts, install the Python version that it asks for.",
    ),
  brokenPython: (said: string) =>
    warning(
      "debugger-python-broken",
      TOOLS,
      `cuda-gdb's Python does not work, so pretty-printers and scripts will not: ${said}`,
      "Unset PYTHONHOME and PYTHONPATH for the debugger, or reinstall it. Lanewise itself needs no Python.",
    ),
  notCudaGdb: () =>
    error(
      "not-cuda-gdb",
      TOOLS,
      "This debugger is not cuda-gdb, so it cannot stop in kernels.",
      'Remove "debuggerPath" and "miDebuggerPath" from the launch configuration, or point them at cuda-gdb.',
    ),
  noDisassembler: (missing: string[]) =>
    warning(
      "no-disassembler",
      TOOLS,
      `${missing.join(" and ")} cannot be found. cuda-gdb runs cuobjdump and nvdisasm to disassemble GPU code.`,
      'Install them with the toolkit, or "«conda install -c conda-forge cuda-cuobjdump cuda-nvdisasm»".',
    ),
  versionsDiffer: (debuggerVersion: string, driverVersion: string) =>
    warning(
      "debugger-driver-mismatch",
      VERSIONS,
      `cuda-gdb is from CUDA ${debuggerVersion} and the driver is for CUDA ${driverVersion}. ` +
        "Across major versions, kernel debugging may fail.",
      MATCH_DRIVER,
    ),
  driverRefusedDebugger: (said: string) =>
    error(
      "debugger-driver-mismatch",
      VERSIONS,
      `Kernels cannot be debugged: cuda-gdb and the driver do not match. cuda-gdb said: ${said}`,
      MATCH_DRIVER,
    ),
  debuggerTooOld: (said: string) =>
    error(
      "debugger-driver-mismatch",
      VERSIONS,
      `This cuda-gdb is too old to read the GPU code that the driver loaded, and the program may hang. It said: ${said}`,
      'Use a cuda-gdb at least as new as the driver and as the nvcc that built the program ("debuggerPath" chooses it).',
    ),
  debuggerFailed: (said: string) =>
    error(
      "debugger-failed",
      VERSIONS,
      `cuda-gdb could not debug the GPU, so kernel breakpoints and faults may be missed. It said: ${said}`,
      `${MATCH_DRIVER}\nEnd any other debugger or profiler on this GPU, and start again.\n` +
        'Run "lanewise doctor", or "Lanewise: Run Doctor" in the editor, to check the driver and the GPU.',
    ),
  debuggerLacksResources: (said: string) =>
    error(
      "debugger-failed",
      VERSIONS,
      `The driver could not start its side of the debugger, so kernels cannot be debugged. cuda-gdb said: ${said}`,
      FREE_RESOURCES,
    ),
  pythonFailed: (said: string) =>
    warning(
      "debugger-python-broken",
      TOOLS,
      `Python failed inside the debugger, in a pretty-printer, a script or its own set-up, not in your program: ${said}`,
      "Lanewise needs no Python, so debugging goes on, and repeats of this are not shown.\n" +
        "Fix or remove that script, or unset PYTHONHOME and PYTHONPATH for the debugger.",
    ),
};

export const machineProblems = {
  noDriver: () =>
    error(
      "no-driver",
      "no-gpu-or-driver",
      "No NVIDIA driver was found (libcuda.so.1), so no kernel can run here. Host code and GPU dumps can be debugged.",
      "Install the driver, or add its folder to LD_LIBRARY_PATH. Start a container with «--gpus all». " +
        "For WSL, install the driver in Windows.",
    ),
  noDriverLibrary: () =>
    warning(
      "no-driver-library",
      "no-gpu-or-driver",
      "The driver is installed, but libcuda.so.1 is not on the loader's path, so a program may not find it.",
      "Add its folder to LD_LIBRARY_PATH. In a container, set «NVIDIA_DRIVER_CAPABILITIES=compute,utility».",
    ),
  noGpu: (said: string) =>
    error(
      "no-gpu",
      "no-gpu-or-driver",
      `The driver offers no GPU, so no kernel can run: ${said}`,
      'Check that "nvidia-smi" lists a GPU and that CUDA_VISIBLE_DEVICES includes it. After a driver update, reboot.',
    ),
  gpusUnknown: (reason: string) =>
    warning(
      "gpus-unknown",
      "no-gpu-or-driver",
      `The GPUs could not be listed, so they were not checked: ${reason}`,
      "Put the driver's nvidia-smi on PATH, and check that it runs.",
    ),
  gpusHidden: (value: string) =>
    error(
      "gpus-hidden",
      "no-gpu-or-driver",
      `CUDA_VISIBLE_DEVICES is ${value ? `"${value}"` : "empty"}, which hides every GPU, so no kernel can run.`,
      'Unset it, or set it to an index from "«nvidia-smi -L»". In launch.json: «"env": {"CUDA_VISIBLE_DEVICES": null}».',
    ),
  noDebuggerBackend: () =>
    error(
      "no-debugger-backend",
      "libcudadebugger-is-missing",
      "Kernels cannot be debugged, and the program may hang at its first CUDA call: " +
        "libcudadebugger.so.1, which belongs to the NVIDIA driver, is missing.",
      "In a container, update the NVIDIA Container Toolkit and set «NVIDIA_DRIVER_CAPABILITIES=compute,utility»; " +
        "elsewhere install the driver's libcudadebugger package, or add its folder to LD_LIBRARY_PATH.",
    ),
  deviceDenied: (paths: string[]) =>
    error(
      "device-permission",
      "permissions",
      `This user may not read and write ${paths.join(", ")}.`,
      'Join the group that "ls -l" shows for it (often video; on Jetson also debug), then log in again.',
    ),
  temporaryFolderDenied: (folder: string) =>
    error(
      "temporary-folder-permission",
      "permissions",
      `cuda-gdb keeps its working files in ${folder}, and this user may not write there.`,
      "Set TMPDIR to a folder of your own.",
    ),
  tracingForbidden: (scope: number) =>
    error(
      "ptrace-forbidden",
      "permissions",
      `kernel.yama.ptrace_scope is ${scope}, which forbids this user to debug any program.`,
      scope === 3
        ? "Set it to 1 in /etc/sysctl.d and reboot."
        : 'Run "«sudo sysctl kernel.yama.ptrace_scope=1»", or debug with CAP_SYS_PTRACE.',
    ),
  displayGpu: (name: string) =>
    warning(
      "display-gpu",
      "the-gpu-drives-the-display",
      `${name} drives the display and cannot preempt kernels: stopping in one can freeze the desktop.`,
      "Choose another GPU with CUDA_VISIBLE_DEVICES, or stop the desktop and debug over SSH.",
    ),
  displayGpuRefused: () =>
    error(
      "display-gpu",
      "the-gpu-drives-the-display",
      "cuda-gdb will not debug on this GPU, because it drives the display.",
      "Use another GPU, or stop the desktop and debug over SSH.",
    ),
};
