import type { Readable } from "node:stream";

/** What the program reads from and writes to, on the machine where it runs. */
export interface Terminal {
  readonly path: string;
  /** Set when it cannot become the program's controlling terminal, so that the streams must be redirected to it. */
  readonly inputPath?: string;
  /** With `inputPath`, where standard error has a place of its own. */
  readonly errorPath?: string;
  /** The output needs no showing. */
  readonly passesOutputOn?: boolean;
  /** It echoes and edits lines. */
  readonly isInteractive: boolean;
  readonly output: Readable;
  write(input: Buffer): void;
  resize(columns: number, rows: number): void;
  /** Delivers the output that has reached this machine, before returning. */
  drain(): void;
  /** Waits for output that is still on its way. */
  catchUp?(hasExited: boolean): Promise<void>;
  close(): void;
}
