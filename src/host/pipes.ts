import { execFileSync } from "node:child_process";
import { closeSync, constants, createWriteStream, openSync } from "node:fs";
import { Socket } from "node:net";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { drainInto } from "./drain";
import type { Scratch } from "./scratch";
import type { Terminal } from "./terminal";

export interface Streams {
  input: Readable;
  output: Writable;
  errors: Writable;
}

/** In a batch job the program has no terminal: its three streams stay apart, byte for byte, and its input ends. */
export class Pipes implements Terminal {
  readonly isInteractive = false;
  readonly passesOutputOn = true;
  /** Both streams, for what looks for the driver's messages. */
  readonly output = new PassThrough();
  readonly inputPath: string;
  readonly path: string;
  readonly errorPath: string;
  private readonly readers: { descriptor: number; stream: Socket }[];
  private readonly writer: Writable;

  constructor(
    scratch: Scratch,
    private readonly streams: Streams,
  ) {
    [this.inputPath, this.path, this.errorPath] = [
      scratch.path("input"),
      scratch.path("output"),
      scratch.path("errors"),
    ];
    execFileSync("mkfifo", [this.inputPath, this.path, this.errorPath]);
    // The program need not read all of its input.
    this.writer = streams.input.pipe(createWriteStream(this.inputPath).on("error", () => undefined));
    this.readers = [this.read(this.path, streams.output), this.read(this.errorPath, streams.errors)];
  }

  write(input: Buffer): void {
    this.writer.write(input);
  }

  resize(): void {}

  drain(): void {
    for (const { stream, descriptor } of this.readers) drainInto(stream, descriptor);
  }

  close(): void {
    if (this.output.destroyed) return;
    this.drain();
    this.streams.input.unpipe(this.writer);
    // The writer waits for a reader, which a program that never started has not been.
    closeSync(openSync(this.inputPath, constants.O_RDONLY | constants.O_NONBLOCK));
    for (const each of [this.writer, this.output, ...this.readers.map(({ stream }) => stream)]) each.destroy();
  }

  private read(path: string, to: Writable): { descriptor: number; stream: Socket } {
    // Open for writing too, it neither waits for the program nor ends with one of its children.
    const descriptor = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
    const stream = new Socket({ fd: descriptor, writable: false });
    stream.on("data", (chunk: Buffer) => this.output.emit("data", chunk)).pipe(to, { end: false });
    return { descriptor, stream };
  }
}
