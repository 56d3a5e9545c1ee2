import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";

/** Memory that the GPU writes and the adapter reads, with no halt, and even after the program has gone. */
export class SharedFile {
  readonly path = `/dev/shm/lanewise-${randomUUID()}`;
  private readonly file = openSync(this.path, "wx+", 0o600);

  constructor(size: number) {
    try {
      // Written out, so that a full file system fails here and not in the program.
      writeFileSync(this.file, Buffer.alloc(size));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Once the program has mapped it. */
  forgetName(): void {
    rmSync(this.path, { force: true });
  }

  read(offset: number, size: number): Buffer {
    const bytes = Buffer.alloc(size);
    readSync(this.file, bytes, 0, size, offset);
    return bytes;
  }

  close(): void {
    this.forgetName();
    closeSync(this.file);
  }
}
