import { PassThrough } from "node:stream";

const END_OF_INPUT = ["\x04", "\x1a"];
const BACKSPACE = ["\x7f", "\b"];
// oxlint-disable-next-line no-control-regex
const ESCAPE_SEQUENCE = /\x1b[[O][\d;]*[A-Za-z~]/g;

/** A program on pipes has no console to echo and edit what is typed, so this does it, a line at a time. */
export class LineInput {
  /** The echo. */
  readonly output = new PassThrough();
  readonly lines = new PassThrough();
  private readonly line: string[] = [];

  write(typed: Buffer): void {
    for (const key of typed.toString().replace(ESCAPE_SEQUENCE, "").replaceAll("\r\n", "\r")) {
      if (this.lines.writableEnded) return;
      if (END_OF_INPUT.includes(key)) this.lines.end(this.line.join(""));
      else if (BACKSPACE.includes(key)) this.output.write(this.line.pop() ? "\b \b" : "");
      else if (key === "\r" || key === "\n") this.sendLine();
      else if (this.line.push(key)) this.output.write(key);
    }
  }

  close(): void {
    this.lines.end();
  }

  private sendLine(): void {
    this.output.write("\r\n");
    this.lines.write(`${this.line.splice(0).join("")}\r\n`);
  }
}
