/** The functions in a cubin's `.debug_info`, and the calls inlined into them. Only `-G` writes that section. */
import { Cursor } from "./cursor";
import type { SourceLine } from "./lineTable";

/** A function's code, or one inlined copy of it. */
export interface Body {
  start: bigint;
  end: bigint;
  declared?: SourceLine;
  /** Where in `.debug_info` its name is, mangled if the compiler recorded it so. */
  nameAt?: number;
  /** The same for the name of the compiler. */
  producerAt?: number;
  /** Where it was inlined. */
  call?: SourceLine;
  inlined: Body[];
  /** Those whose place changes as the code goes on. Inner scopes come later. */
  moving: MovingVariable[];
}

export interface MovingVariable {
  /** Where its name is in `.debug_info`, and its places in `.debug_loc`. */
  nameAt?: number;
  listAt: number;
  isArgument: boolean;
  /** Absent in a function's own scope. */
  scope?: { start: bigint; end: bigint };
}

const TAG = { unit: 0x11, inlinedCall: 0x1d, function: 0x2e, parameter: 0x05, variable: 0x34, block: 0x0b };
const WANTED_TAGS = new Set(Object.values(TAG));
const AT = {
  ...{ location: 0x02, lineTable: 0x10, producer: 0x25, start: 0x11, end: 0x12, origin: 0x31, specification: 0x47 },
  ...{ file: 0x3a, line: 0x3b, callFile: 0x58, callLine: 0x59, name: 0x03, mangledName: 0x2007 },
};
const TEXTS = new Set([AT.name, AT.mangledName, AT.producer]);
const FORM = { address: 0x01, string: 0x08, signed: 0x0d, globalReference: 0x10, present: 0x19 };
/** The size of each other form's number. 0 stands for LEB128. */
const NUMBER_BYTES: Record<number, number | undefined> = {
  ...{ 0x05: 2, 0x06: 4, 0x07: 8, 0x0b: 1, 0x0c: 1, 0x0e: 4, 0x0f: 0, 0x17: 4, 0x20: 8 },
  ...{ 0x11: 1, 0x12: 2, 0x13: 4, 0x14: 8, 0x15: 0 },
};
/** The same for the number that tells a block's length. */
const BLOCK_BYTES: Record<number, number | undefined> = { 0x03: 2, 0x04: 4, 0x09: 0, 0x0a: 1, 0x18: 0 };

interface Abbreviation {
  tag: number;
  hasChildren: boolean;
  attributes: { name: number; form: number }[];
}

export function readAbbreviations(cursor: Cursor): Map<number, Abbreviation> {
  const abbreviations = new Map<number, Abbreviation>();
  for (let code = cursor.variable(); code !== 0; code = cursor.variable()) {
    const entry: Abbreviation = { tag: cursor.variable(), hasChildren: cursor.fixed(1) !== 0, attributes: [] };
    for (let name, form; ([name, form] = [cursor.variable(), cursor.variable()]), name !== 0;) {
      entry.attributes.push({ name, form });
    }
    abbreviations.set(code, entry);
  }
  return abbreviations;
}

function readNumber(cursor: Cursor, size: number): number {
  return size === 0 ? cursor.variable() : size === 8 ? Number(cursor.address()) : cursor.fixed(size);
}

/** An address is a bigint. Strings, blocks and references to other units are passed over. */
export function readValue(cursor: Cursor, form: number, version: number): number | bigint | undefined {
  const numberBytes = NUMBER_BYTES[form];
  const blockBytes = BLOCK_BYTES[form];
  if (numberBytes !== undefined) return readNumber(cursor, numberBytes);
  if (form === FORM.address) return cursor.address();
  if (form === FORM.signed) return cursor.variable(true);
  if (blockBytes !== undefined) cursor.at = readNumber(cursor, blockBytes) + cursor.at;
  else if (form === FORM.string) cursor.skipText();
  else if (form === FORM.globalReference) cursor.at += version === 2 ? 8 : 4;
  else if (form !== FORM.present) throw new RangeError(`DWARF form ${form} is not known`);
  return undefined;
}

type Attributes = Map<number, number | bigint | undefined>;

const endOf = (start: bigint, end: number | bigint): bigint => (typeof end === "bigint" ? end : start + BigInt(end));

function readUnit(cursor: Cursor, abbreviationBytes: Buffer, filesOfUnits: Map<number, string[]>): Body[] {
  const unitAt = cursor.at;
  const { end: unitEnd, version } = cursor.unit();
  const abbreviations = readAbbreviations(new Cursor(abbreviationBytes, cursor.fixed(4)));
  cursor.at++;
  const functions: Body[] = [];
  const entries = new Map<number, Attributes>();
  const bodies = new Map<Body, Attributes>();
  const variables = new Map<MovingVariable, Attributes>();
  /** For each open entry, the body and the block that it lies in. */
  const open: { body?: Body; scope?: MovingVariable["scope"] }[] = [];
  let files: string[] = [];
  let producerAt: number | undefined;
  const lineOf = (values: Attributes, file: number, line: number): SourceLine | undefined =>
    values.has(line) ? { path: files[Number(values.get(file))] ?? "", line: Number(values.get(line)) } : undefined;

  while (cursor.at < unitEnd) {
    const entryAt = cursor.at - unitAt;
    const { tag, hasChildren, attributes = [] } = abbreviations.get(cursor.variable()) ?? {};
    const values: Attributes | undefined = WANTED_TAGS.has(tag ?? 0) ? new Map() : undefined;
    for (const { name, form } of attributes) {
      const textAt = form === FORM.string ? cursor.at : undefined;
      const value = readValue(cursor, form, version);
      // A name in another form would pass for a position.
      if (textAt !== undefined || !TEXTS.has(name)) values?.set(name, textAt ?? value);
    }
    let { body, scope } = (tag === undefined ? open.pop() : open.at(-1)) ?? {};
    const listAt = values?.get(AT.location);
    const start = values?.get(AT.start);
    const end = values?.get(AT.end);
    if (values) entries.set(entryAt, values);
    if (tag === TAG.unit) {
      files = filesOfUnits.get(Number(values?.get(AT.lineTable))) ?? [];
      producerAt = Number(values?.get(AT.producer)) || undefined;
    } else if (values && typeof listAt === "number") {
      const variable = { listAt, scope, isArgument: tag === TAG.parameter };
      body?.moving.push(variable);
      variables.set(variable, values);
    } else if (tag === TAG.block && typeof start === "bigint" && end !== undefined)
      scope = { start, end: endOf(start, end) };
    else if (values && typeof start === "bigint" && end !== undefined) {
      const siblings = tag === TAG.function ? functions : body?.inlined;
      const call = lineOf(values, AT.callFile, AT.callLine);
      [body, scope] = [{ start, end: endOf(start, end), producerAt, call, inlined: [], moving: [] }, undefined];
      siblings?.push(body);
      bodies.set(body, values);
    }
    if (hasChildren) open.push({ body, scope });
  }
  for (const [variable, values] of variables)
    variable.nameAt =
      Number(values.get(AT.name) ?? entries.get(Number(values.get(AT.origin)))?.get(AT.name)) || undefined;
  for (const [body, values] of bodies) {
    const origin = entries.get(Number(values.get(AT.origin) ?? values.get(AT.specification)));
    body.declared = lineOf(values, AT.file, AT.line) ?? (origin && lineOf(origin, AT.file, AT.line));
    const named = [values, origin, entries.get(Number(origin?.get(AT.specification)))];
    const [nameAt] = [AT.mangledName, AT.name].flatMap((name) => named.flatMap((each) => each?.get(name) ?? []));
    if (nameAt !== undefined) body.nameAt = Number(nameAt);
  }
  return functions;
}

/** `files` are the line table's. */
export function readBodies(info: Buffer, abbreviations: Buffer, files: Map<number, string[]>): Body[] {
  const units: Body[][] = [];
  for (const cursor = new Cursor(info); cursor.at < info.length;) units.push(readUnit(cursor, abbreviations, files));
  return units.flat();
}
