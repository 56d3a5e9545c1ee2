import { closeSync, writeSync } from "node:fs";
import { join } from "node:path";
import { ReadStream } from "node:tty";
import { launchErrors } from "../errors/launch";
import { messageOf } from "../errors/userError";
import { drainInto } from "./drain";
import type { Terminal } from "./terminal";

/** node-pty's native part. Its JavaScript `open` also reads the program's side, and so steals the program's input. */
interface NativePty {
  open(columns: number, rows: number): { master: number; slave: number; pty: string };
  resize(master: number, columns: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

let native: NativePty | undefined;

function loadNative(): NativePty {
  const module = { exports: {} };
  process.dlopen(module, join(__dirname, "pty", `${process.platform}-${process.arch}.node`));
  return module.exports as NativePty;
}

const RETRY_INPUT_MS = 10;

/** A terminal on this machine. Open it after the debugger has started, which would inherit its descriptors. */
export class Pty implements Terminal {
  readonly isInteractive = true;
  readonly path: string;
  readonly output: ReadStream;
  private readonly master: number;
  private readonly slave: number;
  private unsent = Buffer.alloc(0);

  constructor() {
    try {
      native ??= loadNative();
      ({ master: this.master, slave: this.slave, pty: this.path } = native.open(120, 30));
    } catch (error) {
      throw launchErrors.noPty(messageOf(error));
    }
    this.output = new ReadStream(this.master);
    this.output.on("error", () => undefined);
  }

  /** Never blocks: input that the program has no room for yet is kept and offered again. */
  write(input: Buffer): void {
    const retrying = this.unsent.length > 0;
    this.unsent = Buffer.concat([this.unsent, input]);
    if (!retrying) this.flushInput();
  }

  resize(columns: number, rows: number): void {
    if (!this.output.destroyed) native?.resize(this.master, columns, rows, 0, 0);
  }

  drain(): void {
    drainInto(this.output, this.master);
  }

  close(): void {
    if (this.output.destroyed) return;
    this.drain();
    this.output.destroy();
    closeSync(this.slave);
  }

  private flushInput(): void {
    if (this.output.destroyed) return;
    try {
      this.unsent = this.unsent.subarray(writeSync(this.master, this.unsent));
    } catch {
      // The terminal's buffer is full.
    }
    if (this.unsent.length > 0) setTimeout(() => this.flushInput(), RETRY_INPUT_MS);
  }
}
