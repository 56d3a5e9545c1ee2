import { BinaryFile } from "./binaryFile";

/** The magic number, then "64-bit" and "little-endian", as every CUDA host is. */
const IDENTITY = Buffer.from("\x7fELF\x02\x01", "latin1");
const HEADER_BYTES = 64;
const NO_BITS = 8;
const COMPRESSED = 0x800;

/** Reads parts of an ELF file. */
export class ElfFile extends BinaryFile {
  /** Throws when the file cannot be read or is not a whole ELF file. */
  static use<Result>(path: string, work: (elf: ElfFile) => Promise<Result>): Promise<Result> {
    return BinaryFile.open(ElfFile, path, work);
  }

  protected async readSectionTable(): Promise<void> {
    const header = await this.read({ offset: 0, size: Math.min(HEADER_BYTES, this.size) });
    if (header.length < HEADER_BYTES || !header.subarray(0, IDENTITY.length).equals(IDENTITY)) {
      throw new Error("it is not a 64-bit ELF file");
    }
    const [count, namesIndex] = [header.readUInt16LE(60), header.readUInt16LE(62)];
    const table = await this.read({ offset: Number(header.readBigUInt64LE(40)), size: count * HEADER_BYTES });
    const entries = Array.from({ length: count }, (_, index) => {
      const entry = table.subarray(index * HEADER_BYTES);
      const size = entry.readUInt32LE(4) === NO_BITS ? 0 : Number(entry.readBigUInt64LE(32));
      const isCompressed = (entry.readUInt32LE(8) & COMPRESSED) !== 0;
      return { nameAt: entry.readUInt32LE(0), offset: Number(entry.readBigUInt64LE(24)), size, isCompressed };
    });
    const names = await this.read(entries[namesIndex] ?? { offset: 0, size: 0 });
    for (const { nameAt, ...section } of entries) {
      this.sections.set(names.toString("latin1", nameAt, names.indexOf(0, nameAt)), section);
    }
  }
}
