import * as z from "zod";
import { NON_FINITE } from "./stores";
import { flag, strings, text, variableList, variableName } from "./attributes";
import { pipeAttributes, serverAttributes } from "./remote";

const unused = z.unknown().optional().describe("Accepted for Nsight configurations; has no effect.");
const words = z.union([z.string(), z.array(z.string())], { error: "expected a string or an array of strings" });

const index = z.number().int().nonnegative();
const foundStoreSchema = z.object({
  ...{
    launch: z.number().int().positive(),
    block: z.tuple([index, index, index]),
    thread: z.tuple([index, index, index]),
  },
  ...{
    kernel: z.string(),
    function: z.string(),
    offset: index,
    code: z.string(),
    register: index,
    isHigh: z.boolean(),
  },
  ...{ format: z.enum(["float", "double", "half", "bf16"]), kind: z.enum(NON_FINITE) },
});

export const ignoredStoresSchema = z.array(
  z.object({ kind: z.enum(NON_FINITE), kernel: z.string(), path: z.string().optional(), code: z.string().optional() }),
);

const launchNumber = z.number().int().positive().describe("The kernel launch, counted from 1 over the process.");

export const captureSchema = z.object({
  expression: z.string().min(1).describe("A C++ expression that gives a number."),
  path: z.string().describe("The source file."),
  line: z.number().int().positive(),
  launch: launchNumber.optional(),
});

/** The one source of launch validation and of the attributes in package.json. */
export const launchSchema = z.object({
  program: text(
    "The executable to debug, built with `-g -G`. In VS Code, a `.cu` file is built first. Optional with `coreFile`.",
  ),
  args: words
    .default([])
    .describe("The program's arguments. An array arrives exactly; a string is split and expanded by `/bin/sh`."),
  cwd: text("The program's working folder. Relative paths in this configuration start here."),
  env: z
    .record(variableName, z.string().nullable())
    .default({})
    .describe("Environment variables for the program alone; `null` removes one. Overrides `envFile`."),
  envFile: text("A file of `NAME=value` and `unset NAME` lines, for the program alone. Overrides `environment`."),
  environment: variableList.default([]).describe("Environment variables for both the program and the debugger."),
  console: z
    .enum(["integratedTerminal", "externalTerminal", "internalConsole"])
    .default("integratedTerminal")
    .describe("Where the program reads and writes. `internalConsole` is the debug console."),
  stopAtEntry: flag("Stop at the start of `main`."),
  breakOnLaunch: flag("Stop at the start of every kernel."),
  gpuStepping: z
    .enum(["auto", "frozen"])
    .default("auto")
    .describe("Whether other warps run while a GPU step gets through a long line (`auto`), or stay put (`frozen`)."),
  runTo: z
    .object({
      path: z.string().describe("The source file."),
      line: z.number().int().positive(),
      focus: z.string().describe("The thread, such as `block 1 thread 37`."),
      launch: launchNumber.optional(),
    })
    .optional()
    .describe("Stop when one GPU thread first reaches a line."),
  launchHook: z
    .boolean()
    .default(true)
    .describe("Preload a small library that counts launches and lets conditions run on the GPU."),
  childProcesses: z
    .union([z.boolean(), z.array(index)], { error: "expected true, false or a list of ranks, such as [0, 3]" })
    .default(true)
    .describe("Give each child process that launches a kernel a session. A list picks ranks, such as `[0, 3]`."),
  debugCopies: z
    .boolean()
    .default(true)
    .describe("Let an optimised kernel run as a copy: built with `-G` if it has a breakpoint, else with a last fence."),
  compileCommands: text("The compile_commands.json, or its folder. By default, the one beside or above the program."),
  compileCommand: words
    .optional()
    .describe("The nvcc command that compiles the kernels, run in `cwd`. It wins over `compileCommands`."),
  stopAtLaunch: launchNumber.optional().describe("Stop at the start of this kernel launch, counted from 1."),
  capture: captureSchema.optional().describe("Capture an expression at a line for every thread of one launch."),
  stopAtStore: foundStoreSchema
    .optional()
    .describe("Stop at the store that **Find First NaN** has named, in this form."),
  ignoredStores: ignoredStoresSchema
    .optional()
    .describe(
      "The stores that the NaN and Infinity filters pass over. In VS Code, **Ignore This Place** keeps the list.",
    ),
  onAPIError: z
    .enum(["hide", "ignore", "stop"])
    .optional()
    .describe("What a failing CUDA API call does: nothing (`hide`), a warning (`ignore`) or a stop (`stop`)."),
  coreFile: text("A GPU dump (`.nvcudmp`, also `.gz` or `.xz`) to open instead of running a program. Needs no GPU."),
  hostCoreFile: text("The host core that goes with `coreFile`. By default, `NAME.core` or `core.PID` beside it."),
  sourceFileMap: z
    .record(z.string(), z.string())
    .default({})
    .describe("Maps the folders that the program was built in to folders on this machine."),
  debuggerPath: text("The cuda-gdb to use. By default it is looked for on PATH, then in the CUDA toolkit."),
  miDebuggerPath: text("Same as `debuggerPath`, and wins over it."),
  miDebuggerArgs: words.default([]).describe("Arguments for cuda-gdb itself."),
  initCommands: strings("Debugger commands (CLI or MI) run after symbols load. A failure fails the launch."),
  setupCommands: z
    .array(
      z.object({
        text: z.string().describe("The command, CLI or MI."),
        description: text("What the command is for."),
        ignoreFailures: z.boolean().optional().describe("Go on when the command fails."),
      }),
    )
    .default([])
    .describe("Debugger commands run after `initCommands`."),
  preRunCommands: strings("Debugger commands run last, just before the program starts."),
  sysroot: text("The folder that holds the target's shared libraries."),
  additionalSOLibSearchPath: text("More folders to search for shared libraries, separated by `:` or `;`."),
  verboseLogging: flag("Trace MI and DAP traffic to the debug console, or to `logFile` when that is set."),
  logFile: text("A file to append the MI and DAP trace to."),
  ...pipeAttributes,
  ...serverAttributes,
  testMode: unused,
  port: unused,
  address: unused,
  server: unused,
});

export const PROCESS_ID = "expected a process id, such as 1234 or ${command:lanewise.pickProcess}";

/** In the configuration of a child's session: where its parent's session listens. */
export const PARENT_ATTRIBUTE = "__lanewiseParent";

export const attachOnly = {
  processId: z
    .union([z.number().int().positive(PROCESS_ID), z.string().regex(/^\s*[1-9]\d*\s*(:|$)|^\$\{/, PROCESS_ID)], {
      error: PROCESS_ID,
    })
    .describe("The process to attach to. Text from the first `:` on is dropped."),
  stopOnAttach: flag("Pause once attached, and explain a hang. Otherwise the process runs on."),
};

/** What an attach configuration offers. The launch attributes that it leaves out are accepted, and have no effect. */
export const attachSchema = launchSchema
  .omit({ args: true, env: true, envFile: true, console: true, stopAtEntry: true, coreFile: true, hostCoreFile: true })
  .omit({ target: true, autostart: true, imageAndSymbols: true, executableUploadPath: true })
  .omit({ launchHook: true, childProcesses: true, debugCopies: true, compileCommands: true, compileCommand: true })
  .omit({ stopAtLaunch: true, capture: true, stopAtStore: true, ignoredStores: true })
  .extend(attachOnly);

export type LaunchConfig = z.output<typeof launchSchema> & {
  noDebug: boolean;
  attach?: { pid: number; stops: boolean; parent?: string };
};

export type GpuStepping = LaunchConfig["gpuStepping"];
