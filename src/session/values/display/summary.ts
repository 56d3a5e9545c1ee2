/** A value as one line: shortened to what a view has room for, or whole. */
import { ignoreRefusal, keepRefusal } from "../../../errors/debugging";
import { evaluate } from "../../../gdb/variables";
import { formatAddress } from "../../../protocol/hex";
import { debuggerText } from "../evaluation/delegate";
import { enumeratorName } from "../names/enumerators";
import { elementsOf } from "../providers/parts";
import { viewOf } from "../providers/providers";
import type { Elements, View } from "../providers/view";
import { throwIfAbsent, type Field, type Reader } from "../reader";
import { bitsOfBytes, decodeInteger, formatNumber, type Radix } from "../scalars";
import { isNumber, type ArrayType, type NumberType, type PointerType } from "../types/type";
import { hasKind, type Value } from "../value";
import { printedByPython } from "./printers";
import { isText, quoted, readCString, readText } from "./text";

const SUMMARY_LENGTH = 100;
const SUMMARY_CHARACTERS = 200;
/** What a whole value may hold. Each value that is not part of a run of numbers takes reads of its own. */
export const WHOLE_LIMITS = { numbers: 100_000, values: 10_000, characters: 1024 * 1024, depth: 64 };
const MORE = "…";

type Item = (room: number) => Promise<string>;

export function numberText(type: NumberType, bits: bigint, radix?: Radix): string {
  if (type.kind !== "enum" || radix !== undefined) return formatNumber(type, bits, radix);
  const value = decodeInteger(type, bits);
  const [name] = [...type.enumerators].find(([, known]) => BigInt.asUintN(type.size * 8, known) === bits) ?? [];
  if (name !== undefined) return enumeratorName(type, name);
  const flags = [...type.enumerators].filter(([, flag]) => flag !== 0n);
  const set = flags.filter(([, flag]) => flag & bits);
  const isMask = flags.every(([, flag]) => flag > 0n && (flag & (flag - 1n)) === 0n) && set.length > 1;
  if (!isMask || set.reduce((sum, [, flag]) => sum + flag, 0n) !== bits) return String(value);
  return `(${set.map(([flag]) => enumeratorName(type, flag)).join(" | ")})`;
}

/** It writes one value. */
export class Summary {
  /** Something was left out. */
  isCut = false;
  private readonly left = { ...WHOLE_LIMITS };

  constructor(
    private readonly reader: Reader,
    private readonly radix: Radix | undefined,
    private readonly isWhole = false,
  ) {}

  /** `view` saves looking for one. */
  async of(value: Value, view?: View, room = this.isWhole ? Infinity : SUMMARY_LENGTH): Promise<string> {
    const { reader } = this;
    const { type } = value;
    if (isNumber(type)) return numberText(type, await reader.load({ ...value, type }), this.radix);
    if (hasKind(value, "pointer")) return this.pointer(value);
    if (hasKind(value, "array")) return this.array(value, room);
    if (!hasKind(value, "record")) return type.kind === "void" ? "void" : this.opaque(value);
    view ??= await viewOf(value, reader);
    if (view) return this.viewed(view, room);
    reader.prefetch(value, this.isWhole ? WHOLE_LIMITS.characters : undefined);
    const printed = await printedByPython(reader, value);
    if (printed !== undefined) return this.shortened(printed, room);
    // What is not there at all is one error, not one for each member.
    if (value.place?.kind === "memory" && type.size > 1) await reader.memory.read(value.place, 1);
    return this.fields(reader.fields(value), room);
  }

  private shortened(text: string, room: number): string {
    this.isCut ||= text.length > room;
    return text.length > room ? text.slice(0, Math.max(room, 0)) + MORE : text;
  }

  /** One unreadable part costs that part. */
  private async part(read: () => Promise<Value>, room: number): Promise<string> {
    this.left.depth--;
    try {
      return await this.of(await read(), undefined, room);
    } catch (error) {
      return `<${keepRefusal(error).message}>`;
    } finally {
      this.left.depth++;
    }
  }

  private async list(length: number, itemAt: (index: number) => Item, room: number): Promise<string> {
    const shown: string[] = [];
    for (let left = room; shown.length < length; left -= (shown.at(-1)?.length ?? 0) + 2) {
      if (left <= 0 || this.left.values-- <= 0 || this.left.depth <= 0) return this.cutAfter(shown);
      shown.push(await itemAt(shown.length)(length > 4 ? left / 3 : left - 2));
    }
    return `{${shown.join(", ")}}`;
  }

  private cutAfter(shown: string[]): string {
    this.isCut = true;
    return `{${[...shown, MORE].join(", ")}}`;
  }

  private fields(fields: Field[], room: number): Promise<string> {
    const itemAt =
      (index: number): Item =>
      async (left) => {
        const field = fields[index] as Field;
        return `${field.name} = ${await this.part(() => field.read(), left)}`;
      };
    return this.list(fields.length, itemAt, room);
  }

  private async viewed(
    { heading, isBare, scalar, text, elements, fields, content }: View,
    room: number,
  ): Promise<string> {
    if (text) return this.text(text, false);
    const left = Math.max(room - (heading?.length ?? 0), room / 2);
    const inside = async (): Promise<string | undefined> => {
      if (isBare) return undefined;
      if (fields)
        return this.fields(
          fields.map(({ name, value }) => ({ name, read: () => Promise.resolve(value) })),
          left,
        );
      if (elements) return heading && elements.length === 0 ? undefined : this.elements(elements, left);
      const held = content?.value;
      if (!held) return scalar && !content ? this.of(scalar) : undefined;
      if (held.type.kind === "void" && scalar) return this.of(scalar);
      const listed = await this.list(1, () => (rest) => this.part(() => Promise.resolve(held), rest), left);
      return listed.startsWith("{{") ? listed.slice(1, -1) : listed;
    };
    return [heading, await inside()].filter(Boolean).join(" ");
  }

  private array(array: Value<ArrayType>, room: number): Promise<string> {
    if (isText(array.type.element) && this.radix === undefined) return this.text(array, true);
    return this.elements(elementsOf(this.reader, array), room);
  }

  private async elements(elements: Elements, room: number): Promise<string> {
    const { reader } = this;
    const { length, run, isMap } = elements;
    const numbers = run && (await this.numbers(run, room));
    if (numbers) return numbers;
    if (run) reader.prefetch(run, this.isWhole ? WHOLE_LIMITS.characters : undefined);
    const itemAt =
      (index: number): Item =>
      async (left) => {
        const member = (name: string): Promise<string> =>
          this.part(async () => reader.path(await elements.at(index), name), left);
        return isMap
          ? `[${await member("first")}] = ${await member("second")}`
          : this.part(() => elements.at(index), left);
      };
    return this.list(length, itemAt, room);
  }

  /** With one read. Nothing for other elements, or if only some of them can be read. */
  private async numbers(
    { type: { element, length }, place }: Value<ArrayType>,
    room: number,
  ): Promise<string | undefined> {
    if (!isNumber(element) || place?.kind !== "memory") return undefined;
    const count = Math.max(Math.min(length, Math.ceil(room / 3), this.left.numbers), 0);
    const bytes = await this.reader.memory.read(place, count * element.size).catch(async (error: unknown) => {
      await this.reader.memory.read(place, element.size);
      return ignoreRefusal(error);
    });
    if (!bytes) return undefined;
    const shown: string[] = [];
    for (let [at, left] = [0, room]; at < bytes.length && left > 0; at += element.size) {
      shown.push(numberText(element, bitsOfBytes(bytes.subarray(at, at + element.size)), this.radix));
      left -= (shown.at(-1)?.length ?? 0) + 2;
    }
    this.left.numbers -= shown.length;
    return shown.length < length ? this.cutAfter(shown) : `{${shown.join(", ")}}`;
  }

  private get characterRoom(): number {
    return this.isWhole ? Math.max(this.left.characters, 0) : SUMMARY_CHARACTERS;
  }

  /** `isBuffer`: the zeros that fill it up are not part of its text. */
  private async text(characters: Value<ArrayType>, isBuffer: boolean): Promise<string> {
    const { length, element } = characters.type;
    const count = Math.min(length, this.characterRoom);
    const bytes = await readText(this.reader, characters, count);
    this.left.characters -= count;
    this.isCut ||= count < length;
    const end = isBuffer ? Math.ceil((bytes.findLastIndex(Boolean) + 1) / element.size) * element.size : bytes.length;
    return quoted(bytes.subarray(0, end), element.size) + (count < length && end === bytes.length ? MORE : "");
  }

  private async pointer(pointer: Value<PointerType>): Promise<string> {
    const { reader } = this;
    const place = await reader.pointee(pointer);
    const address = formatAddress(place.address);
    const { base, derivations } = pointer.type.targetName;
    const mayBeText = place.address !== 0n && derivations.length === 0 && /char|CHAR/.test(base);
    const target = mayBeText && (await reader.types.targetOf(pointer.type, pointer.witness).catch(ignoreRefusal));
    // On the GPU a plain `char*` is nearly always a buffer.
    const isMeantAsText =
      target && isText(target) && (/\bconst\b/.test(base) || (await reader.memory.locate(place)).space === "host");
    const read =
      isMeantAsText && (await readCString(reader, place, target.size, this.characterRoom).catch(ignoreRefusal));
    if (!read) return address;
    this.left.characters -= read.bytes.length;
    this.isCut ||= !read.isWhole;
    return `${address} ${quoted(read.bytes, target.size)}${read.isWhole ? "" : MORE}`;
  }

  private async opaque(value: Value): Promise<string> {
    const { reader } = this;
    const { place, type } = value;
    const isOurs = place?.kind === "memory" && (await reader.memory.locate(place)).space !== "host";
    if (isOurs)
      return type.size > 0
        ? `bytes ${(await reader.memory.read(place, Math.min(type.size, 32))).toString("hex")}`
        : `{${MORE}}`;
    const text = value.printed ?? (await evaluate(reader.gdb, await debuggerText(reader, value)));
    throwIfAbsent(text);
    return text;
  }
}
