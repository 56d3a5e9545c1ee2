import { UserError } from "./userError";

/** The debugger's own `^error`, such as 'No symbol "x" in current context.' */
export class DebuggerRefusal extends UserError {
  constructor(
    message: string,
    /** Warnings printed before the error, which sometimes hold its only cause. */
    readonly log = "",
  ) {
    super(message);
  }

  get withCause(): string {
    const cause = this.log.replace(this.message, "").trim();
    return cause ? `${cause}\n${this.message}` : this.message;
  }
}

/** For `catch`: the debugger's refusal becomes a value, while a dead debugger or a cancelled read still throws. */
export function keepRefusal(error: unknown): DebuggerRefusal {
  if (error instanceof DebuggerRefusal) return error;
  throw error;
}

/** For `catch`, where a refusal only means that there is no answer. */
export function ignoreRefusal(error: unknown): undefined {
  keepRefusal(error);
  return undefined;
}

/** A request that was overtaken by a resume or cancelled by the client. */
export class Cancelled extends UserError {
  constructor() {
    super("cancelled", true);
  }
}

export const debuggingErrors = {
  notStarted: () => new UserError("No program is being debugged. Send a launch request first."),
  alreadyLaunched: () => new UserError("This session has already been launched. Use restart, or a new session."),
  running: () => new UserError("The program is running. Pause it first.", true),
  ended: () => new UserError("The program has ended. Start it again.", true),
  dumpIsFrozen: () => new UserError("A dump is a snapshot: it cannot run or be changed. Launch the program for that."),
  hostMovedOn: () =>
    new UserError(
      "This frame launched the kernel and has moved on, so its variables are not known. Select a frame of the kernel.",
      true,
    ),
  variablesGone: (place: string) =>
    new UserError(`The warp has left this line. Select the frame at ${place} to read its variables.`, true),
  noException: () => new UserError("The program did not stop at an exception.", true),
  noStraggler: () => new UserError("No thread is holding up a barrier at this stop.", true),
  staleHandle: (what: string) => new UserError(`That ${what} belongs to an earlier stop. Ask for it again.`, true),
  unknownThread: (id: number) =>
    new UserError(`There is no thread ${id} at this stop. Ask for the threads again.`, true),
  debuggerDied: (how: string, said: string) =>
    new UserError(
      `The debugger ended unexpectedly (${how}).${said ? ` It said:\n${said}\n` : " "}` +
        'Start again; if it recurs, set "logFile" and try another cuda-gdb version.',
    ),
  unreadableCoordinate: (text: string) =>
    new UserError(
      `cuda-gdb gave ${text ? `"${text}"` : "nothing"} where a GPU coordinate belongs, so nothing was read. ` +
        'Set "logFile", try another cuda-gdb version, and please report it.',
    ),
  replyTooLarge: (limit: number) =>
    new DebuggerRefusal(`The debugger's answer passed the limit of ${limit / 2 ** 20} MiB. Ask for a part of it.`),
  emptyExpression: () => new UserError("The expression is empty. Type one.", true),
  expressionTooLarge: (limit: string) => new UserError(`The expression is too large: ${limit}. Split it.`, true),
  inputTooLong: (limit: number) =>
    new UserError(
      `Nothing was sent: a terminal takes lines of up to ${limit} bytes. Put "< FILE" in a string of "args" instead.`,
      true,
    ),
  unknownRequest: (command: string) => new UserError(`Lanewise does not support the request "${command}".`, true),
  badArguments: (command: string, problems: string) => new UserError(`Bad arguments to ${command}. ${problems}.`),
  interactiveCommand: (command: string) =>
    new UserError(`"${command}" needs a terminal of its own, which the debug console is not. Use a one-line command.`),
  sideEffects: (expression: string) =>
    new UserError(`"${expression}" would change the program. Use == to compare, or assign in the debug console.`, true),
  callGivenUp: () =>
    new DebuggerRefusal(
      "The call had not returned, and was given up. What it had changed, such as a lock that it took, stays so.",
    ),
  notAssignable: (name: string) => new UserError(`"${name}" cannot be set here. Assign to it in the debug console.`),
  badCount: (what: string, got: string) =>
    new UserError(`${what} must be a positive whole number, but is ${got}.`, true),
  badHitCount: (text: string) => new UserError(`Cannot read the hit count "${text}". Write 5, >5, >=5 or %5.`),
  registerLost: (name: string, call: string) =>
    new DebuggerRefusal(`${name} is lost: ${call} has reused its register. Stop before the call to see it.`),
  nothingToTieTo: () =>
    new UserError(
      "In a CUDA program a watchpoint needs a frame that has a local variable. Set it from such a function.",
    ),
  badDataId: () => new UserError("That data breakpoint is from another debugger or run. Remove it, and set it again."),
  onSeveralDevices: (name: string) =>
    new DebuggerRefusal(
      `${name} has a copy in several GPU modules. Read it in a kernel's frame, which says which one.`,
    ),
  notOnDeviceYet: (name: string) =>
    new DebuggerRefusal(`${name} lives on the GPU, and its module is not loaded yet. Read it after the first launch.`),
};
