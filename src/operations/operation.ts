/** What a user can ask of a session, whichever way they ask. */
import type * as z from "zod";
import type { Progress } from "../session/client";
import type { Owner } from "../session/scheduler";
import type { Session } from "../session/session";
import type { Context, Stop } from "../session/stop";

/** `stop` includes a dump, and `live stop` does not. */
export type Need = "session" | "stop" | "live stop";

/** Whether the client should also select the thread and show its place. `quietly`: it will do so by itself. */
export type Reveal = boolean | "quietly";

/** One request, as its front end gives it. */
export interface Call {
  readonly session: Session;
  readonly stop: Stop;
  /** Whether the caller has named a frame of its own choice. */
  readonly namesFrame: boolean;
  /** The frame that the request is about. */
  context(): Promise<Context>;
  /** The same for a request about GPU threads, where the default may be another. */
  gpuContext(): Promise<Context>;
  /** Progress that cancelling the request cancels too. */
  progress(title: string, cancellable?: boolean): Progress;
  focusMoved(owner: Owner, reveal: Reveal): void;
  /** Call it before resuming or showing a stop, so that the caller hears of that only after its answer. */
  answerFirst(): void;
}

/** The groups of a command's pattern. */
export type Words = (string | undefined)[];

/** `cuda NAME …` in the debug console. */
export interface Command<Input, Result> {
  /** Its first word is the command's name. */
  form: string;
  purpose: string;
  /** What follows the name. By default, nothing may. */
  pattern?: RegExp;
  parse?(words: Words, call: Call): Input | Promise<Input>;
  print(result: Result, call: Call, words: Words): string | Promise<string>;
}

export interface Operation<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  name: string;
  schema: Schema;
  needs: Need;
  run(call: Call, args: z.output<Schema>): Promise<Result> | Result;
  /** Offers it as the DAP request `cuda/NAME`, and makes the response's body. */
  respond?(result: Result): object;
  command?: Command<z.input<Schema>, Result>;
  /** Offers it as `lanewise NAME DUMP`. */
  forDumps?: { purpose: string; print(result: Result): string };
}

/** Keeps the name and the types, from which the extension's requests are typed. */
export function operation<const Name extends string, Schema extends z.ZodType, Result, Body extends object = never>(
  declared: Operation<Schema, Result> & { name: Name; respond?(result: Result): Body },
): Operation<Schema, Result> & { name: Name; body?: Body } {
  return declared;
}

export function requireState(session: Session, need: Need): void {
  if (need === "live stop") session.requireLive();
  if (need === "stop") session.execution.requireStopped();
}
