import type { Streams } from "../host/pipes";
import type { Fault } from "../protocol/diagnosis";
import type { Owner } from "./scheduler";

export type StopReason =
  | "entry"
  | "breakpoint"
  | "function breakpoint"
  | "instruction breakpoint"
  | "data breakpoint"
  | "step"
  | "pause"
  | "exception";

/** A stop that the user sees. */
export interface StopReport {
  reason: StopReason;
  owner: Owner;
  /** A few words for the Call Stack, and the whole story. */
  description?: string;
  text?: string;
  breakpointIds?: number[];
  /** For an exception: its name, and for one on the GPU all that is known. */
  exceptionName?: string;
  fault?: Fault;
  /** The frames above this one are the driver's, or of calls that have not begun, and hide the line that the user needs to see. */
  topFrame?: number;
}

export interface Progress {
  /** Aborted when the user cancels. */
  readonly signal: AbortSignal;
  update(message: string, fraction?: number): void;
  end(): void;
}

/** What a session needs from whoever drives it. */
export interface SessionClient {
  stopped(report: StopReport): void;
  /** `clientKnows` is false when it was not one of DAP's own requests that resumed the program. */
  resumed(clientKnows: boolean): void;
  started(pid: number): void;
  hostThreadChanged(id: number, change: "started" | "exited"): void;
  ended(exitCode?: number): void;
  print(category: "stdout" | "console" | "important", text: string): void;
  /** Given while the client is behind with what was printed, and settles when it has caught up. */
  backlog?(): Promise<void> | undefined;
  /** A custom event. */
  notify(event: string, body: object): void;
  trace(direction: "sent" | "received", line: string): void;
  /** Shown only if the work outlasts a moment. */
  progress(title: string, cancellable?: boolean): Progress;
  /** Absent when the client has no terminal to offer. */
  runInTerminal?: (kind: "integrated" | "external", title: string, cwd: string, command: string[]) => Promise<void>;
  /** For a program that is to have these in place of a terminal. */
  streams?: Streams;
  /** Starts another session with this attach configuration. Absent when the client cannot. */
  startDebugging?: (configuration: Record<string, unknown>) => Promise<void>;
}

export async function withProgress<Result>(
  client: Pick<SessionClient, "progress">,
  title: string,
  work: (progress: Progress) => Promise<Result>,
  cancellable = true,
): Promise<Result> {
  const progress = client.progress(title, cancellable);
  try {
    return await work(progress);
  } finally {
    progress.end();
  }
}
