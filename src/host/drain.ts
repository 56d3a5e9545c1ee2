import { readSync } from "node:fs";
import type { Readable } from "node:stream";

/** More than a terminal or pipe buffers, so that a drain ends even when a child of the program prints on. */
const MAX_READS = 64;

/** Delivers what waits in a stream and in its descriptor, which does not block, before returning. */
export function drainInto(stream: Readable, descriptor: number): void {
  if (stream.destroyed) return;
  while (stream.read() !== null);
  for (let reads = 0; reads < MAX_READS; reads++) {
    const chunk = Buffer.allocUnsafe(16384);
    try {
      stream.emit("data", chunk.subarray(0, readSync(descriptor, chunk)));
    } catch {
      return;
    }
  }
}
