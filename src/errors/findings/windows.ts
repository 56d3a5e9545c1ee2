import { error, warning } from "./levels";

const TOOLS = "a-windows-tool-is-missing";
const INTERFACE = "the-wsl-debug-interface-is-off";

export const windowsProblems = {
  freezeRisk: (gpu: string, driver: string, isListed: boolean, schedulesInHardware?: boolean) =>
    warning(
      "freeze-risk",
      "debugging-can-freeze-windows",
      `Debugging a kernel ${isListed ? "can" : "may"} freeze this whole computer: ${gpu} with driver ${driver} ` +
        `${schedulesInHardware ? "and" : "if it has"} hardware-accelerated GPU scheduling on. ` +
        (isListed
          ? "NVIDIA lists this as a known issue of Windows 11 24H2 and later."
          : "NVIDIA lists such freezes for 576.80 and the first 580 driver, on Windows 11 24H2 and later."),
      "Update the NVIDIA driver to 581.36 or newer.\n" +
        "Or turn off hardware-accelerated GPU scheduling, in Settings > System > Display > Graphics, and reboot.\n" +
        "Or go back to driver 576.66 or older.",
    ),
  noDriver: () =>
    error(
      "no-driver",
      "no-gpu-or-driver",
      "No NVIDIA driver was found (nvcuda.dll), so no kernel can run here. Host code and GPU dumps can be debugged.",
      "Install the NVIDIA driver in Windows. WSL uses the same one.",
    ),
  debugInterfaceOff: (key: string) =>
    error(
      "wsl-debug-interface-off",
      INTERFACE,
      "The GPU debug interface is off in Windows, so under WSL host breakpoints are hit and kernel ones are not. " +
        "GPU dumps and compute-sanitizer need it too.",
      `In a Windows administrator's prompt: «reg add "${key}" /v EnableInterface /t REG_DWORD /d 1 /f»`,
    ),
  debugInterfaceUnknown: (key: string) =>
    warning(
      "wsl-debug-interface-unknown",
      INTERFACE,
      "Under WSL, kernel breakpoints need the GPU debug interface, and reg.exe could not be asked whether it is on.",
      `In Windows, check that the DWORD EnableInterface is 1 under ${key}.`,
    ),
  noWsl: () =>
    warning(
      "no-wsl",
      TOOLS,
      "No WSL 2 distribution is installed. cuda-gdb runs on Linux only, so Lanewise cannot debug kernels here.",
      'Run "«wsl --install»" and install the CUDA toolkit in it, or debug on a Linux machine with "pipeTransport".',
    ),
  oldWsl: (name: string) =>
    warning("wsl-1", TOOLS, `${name} runs on WSL 1, which has no GPU.`, `Run "«wsl --set-version ${name} 2»".`),
  noSuchDistribution: (name: string, installed: string[]) =>
    error(
      "no-such-distribution",
      TOOLS,
      `No WSL distribution is named "${name}" (WSL 2 has: ${installed.join(", ") || "none"}).`,
      'Fix "wsl" in the launch configuration. "«wsl --list»" shows the names.',
    ),
  noDebuggerInWsl: (name: string, said: string) =>
    warning(
      "no-debugger",
      TOOLS,
      `cuda-gdb does not run in ${name}: ${said}`,
      'Install the CUDA toolkit for WSL there, without a driver. In launch.json, "wsl" names another distribution and "debuggerPath" another cuda-gdb.',
    ),
  programOnWindowsDrive: (program: string) =>
    warning(
      "wsl-program-on-windows-drive",
      "limits-of-wsl",
      `${program} is on a Windows drive. It can be debugged there, but it cannot write GPU dumps.`,
      "For dumps, build it into the Linux file system, such as under your home folder in WSL.",
    ),
  noHostCompiler: () =>
    warning(
      "no-host-compiler",
      TOOLS,
      "Microsoft's C++ compiler was not found, so nvcc cannot build Windows programs. Builds in WSL do not need it.",
      'Install Visual Studio or its Build Tools with "Desktop development with C++".',
    ),
  noSanitizer: () =>
    warning(
      "no-sanitizer",
      TOOLS,
      "compute-sanitizer was not found, so Windows programs cannot be checked with it.",
      "Install it with the CUDA toolkit, or set CUDA_PATH to the toolkit's folder.",
    ),
  noVisualStudio: () =>
    warning(
      "no-visual-studio",
      TOOLS,
      "Visual Studio was not found. Only Nsight, inside it, debugs the kernels of Windows programs.",
      "Install Visual Studio and then Nsight Visual Studio Edition, or build for Linux and debug in WSL.",
    ),
  noNsight: () =>
    warning(
      "no-nsight",
      TOOLS,
      "Nsight Visual Studio Edition was not found. Without it, Visual Studio debugs host code only.",
      "Run the CUDA toolkit's installer and select Nsight VSE, or build for Linux and debug in WSL.",
    ),
  nonAsciiSource: (path: string) =>
    warning(
      "non-ascii-source-path",
      "nsight-and-non-ascii-paths",
      `Nsight's breakpoints fail in sources whose path is not ASCII, such as ${path}.`,
      "Move or rename the folder, and rebuild.",
    ),
};
