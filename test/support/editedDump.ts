/** States that no GPU here can be brought into, written into a real dump. The layout is that of cudacoredump.h. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./programs";

const TABLE = { warps: 0x8000_000e, lanes: 0x8000_000f };
const WARP = { errorPc: 0, id: 8, activeLanes: 16, isBroken: 20, hasErrorPc: 24, barrierScope: 64, bytesSince131: 80 };
const LANE = { pc: 0, exception: 32 };
export const BARRIER_SCOPE = { none: 0, block: 3 };

export class EditedDump {
  private file: Buffer;

  constructor(name: string) {
    this.file = execFileSync("xz", ["-dc", `test/fixtures/dumps/${name}.nvcudmp.xz`], { maxBuffer: 1 << 26 });
  }

  /** The lanes that have an exception get this one instead. */
  withException(number: number): this {
    for (const lane of this.entries(TABLE.lanes))
      if (lane.readUInt32LE(LANE.exception) !== 0) lane.writeUInt32LE(number, LANE.exception);
    return this;
  }

  withLanesAt(move: (address: bigint) => bigint): this {
    for (const lane of this.entries(TABLE.lanes)) lane.writeBigUInt64LE(move(lane.readBigUInt64LE(LANE.pc)), LANE.pc);
    return this;
  }

  /** Every warp has faulted at `address`. */
  withFaultAt(exception: number, address: bigint): this {
    for (const lane of this.entries(TABLE.lanes)) lane.writeUInt32LE(exception, LANE.exception);
    for (const warp of this.entries(TABLE.warps)) {
      warp.writeUInt32LE(1, WARP.hasErrorPc);
      warp.writeBigUInt64LE(address, WARP.errorPc);
    }
    return this;
  }

  /** What drivers tell of each warp from CUDA 13.1 on, which takes longer entries. */
  withBarriers(scopeOf: (slot: number) => number): this {
    const tables = this.headers(TABLE.warps).map((header) => {
      const warps = this.entriesOf(header).map((old) => {
        const warp = Buffer.concat([old], WARP.bytesSince131);
        warp.writeUInt32LE(scopeOf(warp.readUInt32LE(WARP.id)), WARP.barrierScope);
        return warp;
      });
      return { header, bytes: Buffer.concat(warps) };
    });
    let end = this.file.length;
    for (const { header, bytes } of tables) {
      header.writeBigUInt64LE(BigInt(end), 24);
      header.writeBigUInt64LE(BigInt(bytes.length), 32);
      header.writeBigUInt64LE(BigInt(WARP.bytesSince131), 56);
      end += bytes.length;
    }
    this.file = Buffer.concat([this.file, ...tables.map(({ bytes }) => bytes)]);
    return this;
  }

  /** In each warp that has halted the GPU, the active lanes and the others change places. */
  withOtherLanesActive(): this {
    for (const warp of this.entries(TABLE.warps))
      if (warp.readUInt32LE(WARP.isBroken)) warp.writeInt32LE(~warp.readInt32LE(WARP.activeLanes), WARP.activeLanes);
    return this;
  }

  /** Replaces text, such as a section's name, by other text of its length. */
  withText(from: string, to: string): this {
    for (let at = 0; (at = this.file.indexOf(from, at)) >= 0; at += to.length) this.file.write(to, at);
    return this;
  }

  save(t): string {
    const path = join(temporaryFolder(t), "edited.nvcudmp");
    writeFileSync(path, this.file);
    return path;
  }

  private headers(type: number): Buffer[] {
    const { file } = this;
    const all = Array.from({ length: file.readUInt16LE(60) }, (_, index) =>
      file.subarray(Number(file.readBigUInt64LE(40)) + 64 * index),
    );
    return all.filter((header) => header.readUInt32LE(4) === type);
  }

  private entriesOf(header: Buffer): Buffer[] {
    const [at, size, each] = [24, 32, 56].map((field) => Number(header.readBigUInt64LE(field)));
    return Array.from({ length: size / each }, (_, index) => this.file.subarray(at + index * each).subarray(0, each));
  }

  private entries(type: number): Buffer[] {
    return this.headers(type).flatMap((header) => this.entriesOf(header));
  }
}
