import { warning } from "./levels";

const CHECK_LAUNCH = "Check cudaGetLastError() after the launch.";

/** What only the end of a run can tell. */
export const runProblems = {
  launchFailed: (reason: string) =>
    warning(
      "launch-failed",
      "the-kernel-never-ran",
      `A kernel launch failed, and may have been this kernel's: ${reason}.`,
      `Set "onAPIError": "stop" to stop at the failing launch. ${CHECK_LAUNCH}`,
    ),
  cudaNeverUsed: () =>
    warning(
      "kernel-never-launched",
      "the-kernel-never-ran",
      "The kernel was never launched by this process, which ended without using CUDA.",
      'Check "args" and the program\'s output. If a child process launches the kernel, see "childProcesses".',
    ),
  neverLaunched: (failuresHidden: boolean) =>
    warning(
      "kernel-never-launched",
      "the-kernel-never-ran",
      failuresHidden
        ? 'The kernel was never launched, or its launch failed and "onAPIError": "hide" kept that quiet.'
        : "The kernel was never launched by this process: no launch loaded this code onto the GPU.",
      `Put a breakpoint on the launch to see whether the host gets there. ${CHECK_LAUNCH}`,
    ),
  noCodeForLine: (buildUnknown: boolean) =>
    warning(
      "no-code-for-line",
      "the-kernel-never-ran",
      "No GPU code for this line was loaded: its kernel was never launched, or the line was not compiled " +
        `(an unused function or template, or an #if)${buildUnknown ? ", or it was built without -G" : ""}.`,
      "Put a breakpoint on the launch to see whether the host gets there.",
    ),
  notReached: (condition: string | undefined, setLate: boolean) =>
    warning(
      "line-not-reached",
      "no-thread-reached-the-line",
      `The code was on the GPU, but no thread reached it${condition ? ` with ${condition}` : ""}` +
        `${setLate ? " after the breakpoint was set" : ""}. Its kernel did not run, or took another path.`,
      `${condition ? "Check the condition. " : ""}A breakpoint on the kernel's first line shows whether it runs.`,
    ),
  notSeen: (why: string) =>
    warning(
      "line-not-seen",
      "no-thread-reached-the-line",
      `It is not known whether a thread reached it: ${why}.`,
      "Launch the program from the debugger, with a breakpoint on the kernel's first line.",
    ),
  badCondition: (condition: string) =>
    warning(
      "bad-condition",
      "no-thread-reached-the-line",
      `The condition "${condition}" cannot be evaluated here: it names something that this line cannot see.`,
      "Edit it.",
    ),
  hitCountNotMet: (hits: number | undefined, hitCondition: string) =>
    warning(
      "hit-count-not-met",
      "no-thread-reached-the-line",
      `The hit count "${hitCondition}" was not met${hits === undefined ? "" : `: the count ended at ${hits}`}.`,
      "On the GPU a hit is a stop, which many threads share. To pick a thread, use a condition.",
    ),
  storesUnchecked: () =>
    warning(
      "stores-unchecked",
      "a-fault-that-the-debugger-hides",
      "Optimised kernels ran, and the debugger can miss a wild store at the end of one. This run does not prove that there is none.",
      'compute-sanitizer\'s memory check finds it: in VS Code, run "Lanewise: Run compute-sanitizer…".',
    ),
  neverLoaded: (what: string, mayBeUnused: boolean) =>
    warning(
      "library-never-loaded",
      "the-code-was-never-loaded",
      `Nothing that the program loaded has debug information for ${what}: its library was never loaded, ` +
        `${mayBeUnused ? "no kernel that uses it was launched, " : ""}it belongs to another program, ` +
        "or it was built without debug information.",
      'Check "program" and that the library is loaded. "lanewise doctor LIBRARY" checks how it was built.',
    ),
};

export const pythonProblems = {
  kernelNeverLoaded: (file: string, isInString: boolean) =>
    warning(
      "library-never-loaded",
      "the-code-was-never-loaded",
      `No GPU code for this line of ${file} was loaded: its kernel was never launched, the line was optimised away, ` +
        "or it was compiled without line information.",
      isInString
        ? `Compile the string with -G, and begin it with a #line directive that names its place in ${file}.`
        : "For Triton, unset TRITON_DISABLE_LINE_INFO and TRITON_INTERPRET. For Numba, use @cuda.jit(debug=True, opt=False).",
    ),
};
