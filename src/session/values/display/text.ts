/** Characters in the program's memory, as a string literal. */
import { isUtf8 } from "node:buffer";
import type { Reader } from "../reader";
import { bytesOfBits, escapeCharacter } from "../scalars";
import type { ArrayType, Type } from "../types/type";
import type { Address, Value } from "../value";

/** A read that stays inside one of these cannot run off the end of mapped memory. */
const PAGE_BYTES = 4096;
const FIRST_READ_BYTES = 64;

export function isText(type: Type): boolean {
  return type.kind === "integer" && type.shows === "text";
}

export function quoted(bytes: Buffer, unitSize: number): string {
  if (unitSize > 1) {
    const units = Array.from({ length: bytes.length / unitSize }, (_, index) =>
      bytes.readUIntLE(index * unitSize, unitSize),
    );
    return `"${units.map((unit) => escapeCharacter(unit, '"', false)).join("")}"`;
  }
  const isBytes = !isUtf8(bytes);
  const text = bytes.toString(isBytes ? "latin1" : "utf8");
  return `"${text.replace(/[^ !#-[\]-~]/gu, (sign) => escapeCharacter(sign.codePointAt(0) ?? 0, '"', isBytes))}"`;
}

/** The first `count` characters. */
export async function readText(reader: Reader, characters: Value<ArrayType>, count: number): Promise<Buffer> {
  const [{ place }, { size }] = [characters, characters.type.element];
  if (place?.kind === "memory") return reader.memory.read(place, count * size);
  const units = Array.from({ length: count }, (_, index) => reader.integer(reader.element(characters, index)));
  return Buffer.concat((await Promise.all(units)).map((unit) => bytesOfBits(unit, size)));
}

/** Up to its terminator, or `most` characters. */
export async function readCString(
  reader: Reader,
  { space, address }: Address,
  unitSize: number,
  most: number,
): Promise<{ bytes: Buffer; isWhole: boolean }> {
  const parts: Buffer[] = [];
  for (let done = 0; done < most * unitSize;) {
    const at = address + BigInt(done);
    const toPageEnd = PAGE_BYTES - Number(at % BigInt(PAGE_BYTES));
    const wanted = Math.min(done === 0 ? FIRST_READ_BYTES : PAGE_BYTES, toPageEnd, most * unitSize - done);
    const part = await reader.memory.read({ space, address: at }, Math.ceil(wanted / unitSize) * unitSize);
    const end = part.findIndex((_, index) => index % unitSize === 0 && part.readUIntLE(index, unitSize) === 0);
    parts.push(end < 0 ? part : part.subarray(0, end));
    if (end >= 0) return { bytes: Buffer.concat(parts), isWhole: true };
    done += part.length;
  }
  return { bytes: Buffer.concat(parts), isWhole: false };
}
