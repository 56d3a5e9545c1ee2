/** A cubin's `.debug_line`. cuda-gdb's own listing of it leaves out which call each row was inlined at. */
import { posix } from "node:path";
import { withoutGateSuffix } from "../../protocol/launches";
import { Cursor } from "./cursor";
import { readSections, sectionNamed } from "./sections";

export interface SourceLine {
  path: string;
  line: number;
}

export interface LineRow extends SourceLine {
  /** From the start of the sequence. */
  offset: number;
  /** The row of the call that this one was inlined at. Only `-lineinfo` records it. */
  inlinedAt?: LineRow;
  /** With `inlinedAt`: where in `.debug_str` the name of the inlined function is. */
  nameAt?: number;
}

export interface LineTable {
  /** Each function's rows in address order, by its first address. */
  sequences: Map<bigint, LineRow[]>;
  /** Each unit's files, by the unit's offset. They count from 1. */
  files: Map<number, string[]>;
}

const OP = { extended: 0, copy: 1, advancePc: 2, advanceLine: 3, setFile: 4, constAddPc: 8, fixedAdvancePc: 9 };
const EXTENDED = { endSequence: 1, setAddress: 2, inlinedCall: 0x90 };

interface Header {
  end: number;
  instructionBytes: number;
  lineBase: number;
  lineRange: number;
  /** How many operands each standard opcode has. The special opcodes follow these. */
  operands: number[];
  files: string[];
  /** In bytes, for each file. */
  sizes: number[];
  /** Where this unit's part of `.debug_str` begins. */
  namesAt: number;
}

function readHeader(cursor: Cursor): Header {
  const { end, version } = cursor.unit();
  const programAt = cursor.fixed(4) + cursor.at;
  const instructionBytes = cursor.fixed(1);
  cursor.at += version === 4 ? 2 : 1;
  const [lineBase, lineRange] = [(cursor.fixed(1) << 24) >> 24, cursor.fixed(1)];
  const operands = Array.from({ length: cursor.fixed(1) }, (_, opcode) => opcode && cursor.fixed(1));
  const [folders, files, sizes] = [[""], [""], [0]];
  for (let folder = cursor.text(); folder; folder = cursor.text()) folders.push(folder);
  for (let name = cursor.text(); name; name = cursor.text()) {
    const [folder, , size] = [cursor.variable(), cursor.variable(), cursor.variable()];
    sizes.push(size);
    files.push(posix.join(posix.isAbsolute(name) ? "" : (folders[folder] ?? ""), withoutGateSuffix(name)));
  }
  const namesAt = programAt - cursor.at >= 4 ? cursor.fixed(4) : 0;
  cursor.at = programAt;
  return { end, instructionBytes, lineBase, lineRange, operands, files, sizes, namesAt };
}

/** Where a change of line is stored, and by how much it changes. */
export type OnAdvance = (start: number, end: number, lines: number) => void;

function readSequence(cursor: Cursor, header: Header, onAdvance?: OnAdvance): { start: bigint; rows: LineRow[] } {
  const { end, instructionBytes, lineBase, lineRange, operands, files, namesAt } = header;
  const rows: LineRow[] = [];
  let start: bigint | undefined;
  let [offset, file, line, context, nameAt] = [0, 1, 1, 0, 0];
  const addRow = (): unknown =>
    rows.push({ offset, path: files[file] ?? "", line, inlinedAt: rows[context - 1], nameAt });
  const advanceOf = (opcode: number): number => Math.floor((opcode - operands.length) / lineRange) * instructionBytes;
  while (cursor.at < end) {
    const opcode = cursor.fixed(1);
    if (opcode >= operands.length) {
      offset += advanceOf(opcode);
      line += lineBase + ((opcode - operands.length) % lineRange);
      addRow();
    } else if (opcode === OP.extended) {
      const next = cursor.variable() + cursor.at;
      const extended = cursor.fixed(1);
      if (extended === EXTENDED.inlinedCall) [context, nameAt] = [cursor.variable(), namesAt + cursor.variable()];
      if (extended === EXTENDED.setAddress) {
        const address = cursor.address();
        offset = Number(address - (start ??= address));
      }
      cursor.at = next;
      if (extended === EXTENDED.endSequence) break;
    } else if (opcode === OP.copy) addRow();
    else if (opcode === OP.advancePc) offset += cursor.variable() * instructionBytes;
    else if (opcode === OP.advanceLine) {
      const [at, lines] = [cursor.at, cursor.variable(true)];
      line += lines;
      onAdvance?.(at, cursor.at, lines);
    } else if (opcode === OP.setFile) file = cursor.variable();
    else if (opcode === OP.constAddPc) offset += advanceOf(255);
    else if (opcode === OP.fixedAdvancePc) offset += cursor.fixed(2);
    else for (let left = operands[opcode] ?? 0; left > 0; left--) cursor.variable();
  }
  return { start: start ?? 0n, rows };
}

/** Nothing for a module that is not understood. */
export function sourceSizesOf(cubin: Buffer): Map<string, number> | undefined {
  try {
    const [section, sizes] = [sectionNamed(readSections(cubin), ".debug_line"), new Map<string, number>()];
    for (const cursor = new Cursor(section); cursor.at < section.length;) {
      const header = readHeader(cursor);
      for (const [index, path] of header.files.entries()) if (path) sizes.set(path, header.sizes[index] ?? 0);
      cursor.at = header.end;
    }
    return sizes;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export function readLineTable(section: Buffer, onAdvance?: OnAdvance): LineTable {
  const table: LineTable = { sequences: new Map(), files: new Map() };
  for (const cursor = new Cursor(section); cursor.at < section.length;) {
    const unitAt = cursor.at;
    const header = readHeader(cursor);
    table.files.set(unitAt, header.files);
    while (cursor.at < header.end) {
      const { start, rows } = readSequence(cursor, header, onAdvance);
      table.sequences.set(start, rows);
    }
  }
  return table;
}
