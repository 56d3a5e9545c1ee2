import { BOOL, builtinType, FLOATS, INT, integerType, VOID, type Platform } from "../types/builtins";
import { arrayOf, pointerTo, type IntegerType } from "../types/type";
import { computed, type Value } from "../value";

const INTEGER = /^(-?)(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?)(l{0,2}|z)(u?)$/i;
const FLOAT = /^((?:\d+\.\d*|\.\d+|\d+(?=[ef]))(?:e[-+]?\d+)?)(f?)$/i;
const HEX_FLOAT = /^0x([\da-f]*)\.?([\da-f]*)p([-+]?\d+)(f?)$/i;
const ESCAPES = new Map(Object.entries({ a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 }));

/** The first type that C++ allows it and that holds it. */
function integerLiteral(text: string, { longSize }: Platform): Value | undefined {
  const [, minus, digits, before, longs = "", after] = INTEGER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const isUnsigned = !!before || !!after;
  const signs = isUnsigned ? [false] : /^[1-9]/.test(digits) ? [true] : [true, false];
  const sizes = [4, longSize, 8].slice(/z/i.test(longs) ? 2 : longs.length);
  const types = [
    ...sizes.flatMap((size) => signs.map((isSigned) => integerType(size, isSigned))),
    integerType(8, false),
  ];
  const type = types.find(({ size, isSigned }) => value < 1n << BigInt(size * 8 - Number(isSigned)));
  return type && computed(type, minus ? -value : value);
}

function floatLiteral(text: string): Value | undefined {
  const [, whole, fraction = "", power, hexSuffix] = HEX_FLOAT.exec(text) ?? [];
  const [, decimal, suffix = hexSuffix] = FLOAT.exec(text) ?? [];
  if (decimal === undefined && whole === undefined) return undefined;
  const value = decimal
    ? Number(decimal)
    : parseInt(`0${whole}${fraction}`, 16) * 2 ** (Number(power) - 4 * fraction.length);
  return computed(suffix ? FLOATS.float : FLOATS.double, value);
}

/** The bytes between a literal's quotes. */
export function bytesOfLiteral(text: string): Buffer {
  const pieces = text.slice(1, -1).matchAll(/\\x([\da-f]+)|\\([0-7]{1,3})|\\(.)|[^\\]+/gis);
  return Buffer.concat(
    Array.from(pieces, ([piece, hex, octal, letter]) => {
      const code = hex ? parseInt(hex, 16) : octal ? parseInt(octal, 8) : ESCAPES.get(letter ?? "");
      return code === undefined ? Buffer.from(letter ?? piece) : Buffer.of(code);
    }),
  );
}

/** Nothing for text that is not one. */
export function literalIn(text: string, platform: Platform): Value | undefined {
  const char = builtinType("char", platform) as IntegerType;
  if (text === "true" || text === "false") return computed(BOOL, BigInt(text === "true"), text);
  if (text === "nullptr" || text === "NULL") return computed(pointerTo(VOID, platform.pointerSize), 0n, "(void*)0");
  if (text.startsWith('"')) {
    const type = arrayOf(char, bytesOfLiteral(text).length + 1);
    return { type, witness: text, place: { kind: "debugger", expression: text, storage: "result" } };
  }
  if (text.startsWith("'")) {
    const bytes = bytesOfLiteral(text);
    return bytes.length === 1 ? computed(char, BigInt(bytes[0] ?? 0)) : computed(INT, BigInt(text.codePointAt(1) ?? 0));
  }
  const digits = text.replaceAll("'", "");
  return integerLiteral(digits, platform) ?? floatLiteral(digits);
}
