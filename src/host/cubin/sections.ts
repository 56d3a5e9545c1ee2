/** The sections of a cubin, which is an ELF file. */
import { Cursor } from "./cursor";

export interface Section {
  name: string;
  type: number;
  address: bigint;
  bytes: Buffer;
  /** For relocations, the section that they apply to. */
  info: number;
}

export const SECTION = { addendRelocations: 4, code: 1, relocations: 9 };
export const SYMBOL_BYTES = 24;
const SECTION_HEADER_BYTES = 64;
const EMPTY = Buffer.alloc(0);

export function readSections(file: Buffer): Section[] {
  const tableAt = Number(file.readBigUInt64LE(40));
  const headers = Array.from({ length: file.readUInt16LE(60) }, (_, index) =>
    file.subarray(tableAt + index * SECTION_HEADER_BYTES),
  );
  const bytesOf = (header: Buffer = EMPTY): Buffer =>
    file.subarray(Number(header.readBigUInt64LE(24))).subarray(0, Number(header.readBigUInt64LE(32)));
  const names = bytesOf(headers[file.readUInt16LE(62)]);
  return headers.map((header) => ({
    name: new Cursor(names, header.readUInt32LE(0)).text(),
    type: header.readUInt32LE(4),
    address: header.readBigUInt64LE(16),
    bytes: bytesOf(header),
    info: header.readUInt32LE(44),
  }));
}

export function sectionNamed(sections: Section[], wanted: string): Buffer {
  return sections.find(({ name }) => name === wanted)?.bytes ?? EMPTY;
}
