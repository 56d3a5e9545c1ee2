/** What a type is made of, from `ptype /o`. */
import type { Commands } from "./commands";
import { bareName, masked, parseTypeName, splitList, type TypeName } from "./typeNames";

/** A type as declared. The body is that of its base, where the debugger has printed one. */
export interface Declared {
  type: TypeName;
  body?: RecordLayout | EnumLayout;
}

export interface MemberLayout extends Declared {
  /** Empty for an anonymous union, padding bits, and the `this` that a GPU lambda has captured. */
  name: string;
  bitOffset: number;
  bitWidth?: number;
}

export interface RecordLayout {
  kind: "record";
  isUnion: boolean;
  size: number;
  bases: { name: string; isVirtual: boolean }[];
  members: MemberLayout[];
}

export interface EnumLayout {
  kind: "enum";
  underlying?: string;
  enumerators: Map<string, bigint>;
}

/** The offset in bytes and bits, which a union's members lack, then the size. */
const POSITION = /^\/\*\s*(?:(\d+)(?::\s*(\d+))?\s*\|)?\s*\d+\s*\*\/\s*(.*)$/;
const TOTAL_SIZE = /\/\* total size \(bytes\):\s*(\d+)/;
const NAME = String.raw`[\w$.\u00a1-\uffff]+`;
const NAME_IN_PARENTHESES = new RegExp(String.raw`(?<=\([^()]*[*&][^()]*?)${NAME}(?=(\[\d*\])*\))`);
const NAME_AT_END = new RegExp(String.raw`(?<=[\s*&]|^)${NAME}(?=(\[[^\]]*\])*( __attribute__.*)?$)`);
const NO_NAME = /^(const|volatile|restrict|char|short|int|long)$/;

/** Takes the member's name out of `float (&list)[3]`. */
function splitMember(declaration: string): { name: string; type: string; bitWidth?: number } {
  const [, text = "", width] = /^(.*?)(?: ?: (\d+))?;$/.exec(declaration) ?? [];
  const mask = masked(text.replace("__attribute__", "@attribute___")).replace("@attribute___", "__attribute__");
  const match = NAME_IN_PARENTHESES.exec(mask) ?? NAME_AT_END.exec(mask);
  const bitWidth = width === undefined ? undefined : Number(width);
  const type = match && text.slice(0, match.index) + text.slice(match.index + match[0].length);
  const isNamed = type && !NO_NAME.test(match[0]) && bareName(`${parseTypeName(type).base} `).trim() !== "";
  return isNamed ? { name: match[0], type, bitWidth } : { name: "", type: text, bitWidth };
}

function parseInline(text: string): Declared {
  const [, head, name, underlying, list = "", rest] =
    /^(.*?\benum)(?: class)? (.*?) ?(?:: ([\w ]+) )?\{(.*)\}(.*)$/.exec(text) ?? [];
  if (head === undefined || list === "...") return { type: parseTypeName(text) };
  const enumerators = new Map<string, bigint>();
  let next = 0n;
  for (const item of splitList(list)) {
    const [, label = item, given] = /^(.*) = (-?\d+)$/.exec(item) ?? [];
    next = given === undefined ? next : BigInt(given);
    enumerators.set(label, next++);
  }
  return { type: parseTypeName(`${head} ${name || "{...}"}${rest}`), body: { kind: "enum", underlying, enumerators } };
}

/** Reads up to the closing brace, and gives what follows it. Offsets count from the outermost record. */
function parseRecord(head: string, lines: Iterator<string>, start: number): [body: RecordLayout, text: string] {
  const colon = masked(head).indexOf(" : ");
  const named = (colon < 0 ? head : head.slice(0, colon)).trim();
  const bases = splitList(colon < 0 ? "" : head.slice(colon + 3)).map((base) => ({
    name: base.replace(/^(public |private |protected )?(virtual )?/, ""),
    isVirtual: /^(\w+ )?virtual /.test(base),
  }));
  const body: RecordLayout = { kind: "record", isUnion: /\bunion\b/.test(masked(named)), size: 0, bases, members: [] };
  const name = /\b(struct|class|union)$/.test(named) ? `${named} {...}` : named;
  for (let next; !(next = lines.next()).done;) {
    const line = next.value.trim();
    if (line.startsWith("}")) return [body, name + line.slice(1)];
    body.size = Number(TOTAL_SIZE.exec(line)?.[1] ?? body.size);
    const [, bytes, bits = "0", declaration] = POSITION.exec(line) ?? [];
    // A static member has no position.
    if (declaration === undefined && line.endsWith("{")) parseRecord("", lines, 0);
    if (declaration === undefined) continue;
    const position = bytes === undefined ? start : Number(bytes) * 8 + Number(bits);
    const [nested, text] = declaration.endsWith("{")
      ? parseRecord(declaration.slice(0, -1), lines, position)
      : [undefined, declaration];
    const { type, ...member } = splitMember(text);
    const declared = nested ? { type: parseTypeName(type), body: nested } : parseInline(type);
    body.members.push({ ...member, ...declared, bitOffset: position - start });
  }
  return [body, name];
}

export function parseLayout(printed: string): Declared {
  const lines = printed.split("\n").values();
  const first = (lines.next().value ?? "").trim();
  if (!first.endsWith("{")) return parseInline(first);
  const [body, text] = parseRecord(first.slice(0, -1), lines, 0);
  const isRecord = /\b(struct|class|union)\b/.test(first) && !printed.includes("<incomplete type>");
  return { type: parseTypeName(text), body: isRecord ? body : undefined };
}

/** With typedefs resolved. It does not run the expression. */
export async function printLayout(gdb: Commands, expression: string): Promise<string> {
  return (await gdb.cli(`ptype /or ${expression}`)).replace(/^[^]*?type = /, "");
}
