/** Reads DWARF's little-endian numbers and strings, one after another. Reading past the end throws. */
export class Cursor {
  constructor(
    private readonly bytes: Buffer,
    public at = 0,
  ) {}

  fixed(size: number): number {
    return this.bytes.readUIntLE((this.at += size) - size, size);
  }

  address(): bigint {
    return this.bytes.readBigUInt64LE((this.at += 8) - 8);
  }

  /** A LEB128 number. */
  variable(isSigned = false): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++] ?? this.fixed(1);
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return isSigned && byte & 0x40 ? value - scale * 128 : value;
    }
  }

  text(): string {
    const start = this.at;
    this.skipText();
    return this.bytes.toString("utf8", start, this.at - 1);
  }

  skipText(): void {
    this.at = this.bytes.indexOf(0, this.at) + 1;
    if (this.at === 0) throw new RangeError("a string has no end");
  }

  /** The start of a unit of DWARF 2 to 4, which is what CUDA's compilers write. */
  unit(): { end: number; version: number } {
    const end = this.fixed(4) + this.at;
    const version = this.fixed(2);
    if (version < 2 || version > 4) throw new RangeError(`DWARF ${version} is not known`);
    return { end, version };
  }
}
