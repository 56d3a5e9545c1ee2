import { Writable } from "node:stream";

/** Needs no escaping in JSON, and occurs nowhere else in a message that carries bulk. */
const PLACEHOLDER = "@bulk@";
const HEADER = /^Content-Length: (\d+)/;

/**
 * What the DAP library writes to. It would take 40 ms to escape, count and encode 4 MiB as base64 text, during which
 * no step starts. So it frames a placeholder, and the text is put in here.
 */
export class BulkOutput extends Writable {
  private base64: string | undefined;

  constructor(private readonly output: Writable) {
    super();
    output.on("error", (error) => this.emit("error", error));
  }

  /** `send` must write one message at once, with the text that it is given in place of `base64`. */
  carry(base64: string, send: (placeholder: string) => void): void {
    this.base64 = base64;
    try {
      send(PLACEHOLDER);
    } finally {
      this.base64 = undefined;
    }
  }

  override write(message: string): boolean {
    const { base64, output } = this;
    if (base64 === undefined) return output.write(message);
    const [head = "", tail = ""] = message.split(PLACEHOLDER);
    const length = Number(HEADER.exec(head)?.[1]) - PLACEHOLDER.length + base64.length;
    output.write(head.replace(HEADER, `Content-Length: ${length}`));
    output.write(base64, "latin1");
    return output.write(tail);
  }
}
