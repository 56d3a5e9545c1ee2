import type { CompileProblem } from "../protocol/launches";
import { DebuggerRefusal } from "./debugging";
import { refusal, UserError } from "./userError";

/** A source does not compile. */
export class CompileFailure extends UserError {
  constructor(
    message: string,
    readonly output: string,
    readonly problems: CompileProblem[],
  ) {
    super(message, true);
  }
}

const NAME_THE_COMMAND = 'Put a compile_commands.json beside the program, or set "compileCommand".';

/** Why a kernel cannot run as a copy. Each is a sentence or two that can follow another. */
export const copyErrors = {
  noTool: (name: string) => refusal(`${name} was not found. Install the CUDA toolkit, or put it on PATH.`),
  notEmbedded: () => refusal("Its code is not part of a program or library, so it cannot be compiled again."),
  notHere: () => refusal("The program runs on another machine, where Lanewise does not compile."),
  noHook: (why: string) => refusal(`This needs the launch hook. There is none, because ${why}.`),
  linked: () => refusal("It was linked from relocatable device code (-rdc or -dlto), which a copy cannot share."),
  noCodeForGpu: () => refusal("Its program has no code that Lanewise can read for this GPU."),
  notNvcc: (file: string) => refusal(`The command that compiles ${file} does not run nvcc.`),
  noCommand: () => refusal(`The command that compiled it is not known. ${NAME_THE_COMMAND}`),
  otherArchitecture: (file: string, name: string) =>
    refusal(`The command for ${file} does not build for ${name}, as the program was. Rebuild, or correct the command.`),
  failed: (file: string, said: string, isGuess: boolean) =>
    `${file} does not compile${isGuess ? " with a plain nvcc command" : ""}: ${said}${isGuess ? ` ${NAME_THE_COMMAND}` : ""}`,
  differs: (file: string, isGuess: boolean) =>
    refusal(
      `Compiling ${file} again gives other code than the program has: the source has changed, or the command lacks an option. ${isGuess ? NAME_THE_COMMAND : "Rebuild the program."}`,
    ),
  otherAssembler: () => refusal("This toolkit's ptxas makes other code of it than the program has."),
  variablesDiffer: (name: string) => refusal(`The variable ${name} would not be the same in a copy.`),
  lostStop: () => refusal("The compiler has left no place to stop at in the copy."),
  wontLoad: () => refusal("The driver did not load its copy. The toolkit may be newer than the driver."),
  cancelled: () => refusal("Its copy was cancelled."),
  unfit: (kernel: string) => `A copy of ${kernel} needs more of the GPU than this launch has, so the original runs.`,
  usesFunctionPointers: "It uses function pointers or virtual functions, which would mix its code with the original's.",
  callsOutside: (name: string) => `It calls ${name}, which is outside its own code.`,
  notAStatement: "The line does not begin a statement in a function.",
  severalPlaces: "The line has a loop, a label or a lambda, so it is reached in more than one way.",
  instructionBreakpoint: () =>
    refusal("An instruction breakpoint is tied to the code that is loaded now. Remove it first."),
};

export const reloadErrors = {
  noKernel: (file: string) =>
    refusal(`No kernel that has been launched was built from ${file}. Reload after its first launch, or restart.`),
  unknownCommand: (file: string) =>
    refusal(`${file} has changed, so a guess at its compile command cannot be checked. ${NAME_THE_COMMAND}`),
  signature: (kernel: string) =>
    refusal(`The parameters of ${kernel} have changed, or it is gone, and the host still calls it as before. Restart.`),
  layout: (type: string) =>
    refusal(`The layout of ${type} has changed, and the program's data still has the old one. Restart.`),
  layoutUnknown: (kernel: string) =>
    refusal(
      `${kernel} takes a class, and an optimised build does not record the old layout. Stop in the kernel once before you edit it, or build with -G.`,
    ),
  kernel: (kernel: string, why: string) => refusal(`${kernel} cannot be reloaded. ${why}`),
};

export const captureErrors = {
  notANumber: (expression: string) =>
    refusal(`${expression} cannot be captured. Use numbers, variables, subscripts and operators, with no calls.`),
  badHere: (expression: string, why: string) => refusal(`${expression} cannot be captured at that line. ${why}`),
  launchIsPast: (launch: number, made: number) =>
    refusal(`Launch ${launch} is past: the program has made ${made}. Restart to capture it.`),
  notInLaunch: (launch: number) => refusal(`The kernel of launch ${launch} has no code at that line.`),
  tooManyThreads: (threads: number, limit: number) =>
    refusal(`The launch has ${threads} threads, and a capture holds at most ${limit}.`),
  noMemory: () => refusal("Memory for the values could not be shared with the GPU. Check that /dev/shm has room."),
  launchFailed: (launch: number) => refusal(`Launch ${launch} failed, so its values are not complete.`),
  nothingYet: () => refusal("Nothing has been captured in this session."),
};

/** Why a session has no launch hook. Each follows "because". */
export const hookErrors = {
  turnedOff: () => refusal('"launchHook" is false'),
  notLaunched: () => refusal("Lanewise did not start the program"),
  notCuda: () => refusal("the debugger is not cuda-gdb on Linux"),
  notBuilt: () => refusal("this build of Lanewise has no hook for the program's processor"),
  otherLoader: () => refusal("the program's loader does not take it"),
  sanitized: () => refusal("the program uses AddressSanitizer, which must be loaded first"),
  notFound: () => refusal("the debugger did not find the launch hook in the process"),
  notLoaded: () => refusal("it was not loaded: the program has executed another in a way that drops it"),
};

export const launchNumberErrors = {
  notCounted: (why: string) => new DebuggerRefusal(`Launches are not counted, because ${why}.`),
  notKept: (launch: number) =>
    refusal(`Launch ${launch} is not among the last 4,096. "cuda launches" lists the recent ones.`),
  unknown: (name: string) =>
    new DebuggerRefusal(
      `${name} is not known here: the launch is in a graph, or looks just like another one that is running.`,
    ),
};
