import { EventEmitter } from "node:events";
import { DebuggerRefusal, debuggingErrors } from "../errors/debugging";
import type { Commands } from "../gdb/commands";
import { evaluate } from "../gdb/variables";
import type { Hook } from "./hook/hook";

export function wasInterrupted(error: unknown): boolean {
  return error instanceof DebuggerRefusal && /signal SIGSTOP/.test(error.withCause);
}

/** Tells the run state of the commands that may run a function of the program, which may never return. */
export class Calls extends EventEmitter<{ began: [what: string, cancel?: AbortSignal]; ended: [wasGivenUp: boolean] }> {
  /** Set by whoever interrupts the program, to take in a signal that would cut the next call short. */
  prepare: (gdb: Commands) => Promise<void> = () => Promise.resolve();

  constructor(private readonly hook: Hook) {
    super();
  }

  /** `written` is what the user wrote for the expression. */
  async evaluate(gdb: Commands, expression: string, written: string, cancel?: AbortSignal): Promise<string> {
    await this.prepare(gdb);
    return this.hook.whileMuted(gdb, () => this.during(written, () => evaluate(gdb, expression), cancel));
  }

  /** `what` is the thing that the user is told to be waiting for. */
  async during<Result>(what: string, command: () => Promise<Result>, cancel?: AbortSignal): Promise<Result> {
    this.emit("began", what, cancel);
    let wasGivenUp = false;
    try {
      return await command();
    } catch (error) {
      wasGivenUp = wasInterrupted(error);
      throw wasGivenUp ? debuggingErrors.callGivenUp() : error;
    } finally {
      this.emit("ended", wasGivenUp);
    }
  }
}
