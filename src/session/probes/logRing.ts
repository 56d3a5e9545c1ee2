/** Reads what a logpoint's gate has written. */
import type { SharedFile } from "../../host/sharedFile";
import { formatThread, type Dim3 } from "../../protocol/coordinates";
import { logPieces } from "../breakpoints/logMessage";
import { WORD } from "../hook/layout";
import { formatNumber } from "../values/scalars";
import { BOOL, FLOATS, LONG, SIZE } from "../values/types/builtins";
import { KINDS, LOG } from "./gateCode";

const RECORD_BYTES = WORD * LOG.words;
export const RING_BYTES = RECORD_BYTES * LOG.records;
const RECORDS_PER_READ = 256;
const TYPES = { none: SIZE, bool: BOOL, signed: LONG, unsigned: SIZE, float: FLOATS.float, double: FLOATS.double };

function textOf(record: Buffer, index: number): string {
  const kind = KINDS[Number((record.readBigUInt64LE(3 * WORD) >> BigInt(4 * index)) & 15n)];
  return formatNumber(TYPES[kind ?? "none"], record.readBigUInt64LE(WORD * (4 + index)));
}

const dimAt = (record: Buffer, at: number): Dim3 => [
  record.readUInt32LE(at),
  record.readUInt16LE(at + 4),
  record.readUInt16LE(at + 6),
];

export class LogRing {
  /** How many records have been read or lost. */
  private passed = 0;
  private readonly pieces: ReturnType<typeof logPieces>;

  constructor(
    readonly file: SharedFile,
    message: string,
  ) {
    this.pieces = logPieces(message);
  }

  /** The new lines, at most one ring full. `isLast`: a record that is not whole now never will be. */
  take(isLast: boolean): string[] {
    const lines: string[] = [];
    let chunk: Buffer = Buffer.alloc(0);
    for (let tried = 0; tried < LOG.records; tried++, chunk = chunk.subarray(RECORD_BYTES)) {
      const index = this.passed % LOG.records;
      if (chunk.length === 0)
        chunk = this.file.read(index * RECORD_BYTES, Math.min(RECORDS_PER_READ, LOG.records - index) * RECORD_BYTES);
      const number = this.numberOf(chunk);
      if (number <= this.passed && !isLast) break;
      if (number > this.passed + 1)
        lines.push(`${number - this.passed - 1} more hits came too fast to be logged. Narrow the condition.\n`);
      if (number > this.passed) lines.push(this.lineOf(chunk));
      this.passed = Math.max(number, this.passed + 1);
    }
    return lines;
  }

  /** 0 for a record that is not whole. */
  private numberOf(record: Buffer): number {
    let sum = record.readBigUInt64LE(RECORD_BYTES - WORD);
    for (let word = 0; word < 4 + (this.pieces.length >> 1); word++) sum ^= record.readBigUInt64LE(WORD * word);
    return sum === 0n ? Number(record.readBigUInt64LE(0)) : 0;
  }

  private lineOf(record: Buffer): string {
    const thread = formatThread({ block: dimAt(record, WORD), thread: dimAt(record, 2 * WORD) });
    return `[${thread}] ${this.pieces.map(({ text }, index) => text ?? textOf(record, index >> 1)).join("")}\n`;
  }
}
