/** The instructions of a PTX function. */
import type { Item } from "../ptx";

export interface Statement {
  /** Where it is in the function's text. */
  start: number;
  end: number;
  /** Such as `!%p1`. */
  guard?: string;
  /** `st.global.v2.f32` is `st` with three modifiers. */
  name: string;
  modifiers: string[];
  operands: string[];
  /** The same for statements that no label or branch parts. */
  block: number;
  /** The text of the last `.loc`. Its line comes first in `places`, and then each call that it is inlined at. */
  location?: string;
  places: SourcePlace[];
  /** Gives an operand's register or parameter a name that no other in the function has. */
  resolve: (name: string) => string;
}

export interface SourcePlace {
  file: number;
  line: number;
}

export interface FunctionBody {
  item: Item;
  parameters: string[];
  /** Just inside its brace. */
  bodyAt: number;
  statements: Statement[];
  /** In bits, by resolved name. Nothing for a number. */
  widthOf(register: string): number | undefined;
}

const PIECE =
  /(?<brace>[{}])|\.loc\s+(?<location>[^\n]*)|(?<directive>\.[^;]*);|(?<label>[\w$]+)\s*:(?!:)|(?:@(?<guard>!?[%\w$]+)\s+)?(?<opcode>[a-z][\w.:]*)\s*(?<operands>[^;]*);/g;
const ENDS_BLOCK = /^(bra|brx|ret|exit)$/;

/** `{a, b}` and `(a, b)` give their members, and anything else itself. */
export function membersOf(operand = ""): string[] {
  return /^[{(]/.test(operand) ? (operand.slice(1, -1).match(/[^,\s]+/g) ?? []) : [operand];
}

/** Of `[base+offset]`. */
export function addressIn(operand = ""): { base: string; offset: number } {
  const [, base = "", offset = "0"] = /^\[\s*([^\s+\]]+)\s*(?:\+\s*(-?\w+))?/.exec(operand) ?? [];
  return { base, offset: Number(offset) };
}

export function readBody(item: Item): FunctionBody {
  const bodyAt = item.text.indexOf("{") + 1;
  const header = item.text.slice(item.text.indexOf(item.name) + item.name.length, bodyAt);
  const parameters = Array.from(
    header.matchAll(/\.param\b[^,)]*?([\w$]+)(?:\[\d*\])?\s*[,)]/g),
    ([, name = ""]) => name,
  );
  const [statements, widths]: [Statement[], Map<string, number>] = [[], new Map<string, number>()];
  const chains = new Map<string, SourcePlace[]>();
  let scopes: Map<string, string>[] = [new Map<string, string>()];
  let [block, places]: [number, Pick<Statement, "location" | "places">] = [0, { places: [] }];
  for (const match of item.text.slice(bodyAt).matchAll(PIECE)) {
    const { brace, location, directive, label, guard, opcode, operands = "" } = match.groups ?? {};
    if (brace) scopes = brace === "{" ? [new Map<string, string>(), ...scopes] : scopes.slice(1);
    if (label) block++;
    if (location) {
      const [own = "", caller] = location.match(/\d+\s+\d+\s+\d+/g)?.map((each) => each.replace(/\s+/g, " ")) ?? [];
      const [file = 0, line = 0] = own.split(" ").map(Number);
      places = { location, places: [{ file, line }, ...(chains.get(caller ?? "") ?? [])] };
      chains.set(own, places.places);
    }
    const [, type = "", names = ""] = /^\.(?:reg|param)\b.*\.(\w+)\s+([^.]*)$/s.exec(directive ?? "") ?? [];
    for (const name of names.match(/(?<![<[\w])[%\w$]+/g) ?? []) {
      const unique = scopes.length > 1 ? `${name}#${match.index}` : name;
      scopes[0]?.set(name, unique);
      widths.set(unique, widthOfType(type));
    }
    if (!opcode) continue;
    const [[name = "", ...modifiers], visible, start] = [opcode.split("."), scopes, bodyAt + match.index];
    statements.push({
      ...{ start, end: start + match[0].length, guard, name, modifiers, block, ...places },
      operands: operands.match(/\{[^}]*\}|\[[^\]]*\]|\([^)]*\)|[^,\s][^,]*/g)?.map((each) => each.trim()) ?? [],
      resolve: (operand) => visible.find((scope) => scope.has(operand))?.get(operand) ?? operand,
    });
    if (ENDS_BLOCK.test(name)) block++;
  }
  const widthOf = (register: string): number | undefined =>
    widths.get(register) ?? widths.get(register.replace(/\d+$/, ""));
  return { item, parameters, bodyAt, statements, widthOf };
}

/** In bits. 0 for what is no type, or a predicate. */
export function widthOfType(type: string): number {
  const [, bits = "0", isPair] = /^(?:[bsuf]|bf)(\d+)(x2)?$/.exec(type) ?? [];
  return Number(bits) * (isPair ? 2 : 1);
}

/** A load, store or atomic. */
export interface Access {
  /** Absent for a generic address. */
  space?: string;
  address: string;
  /** The registers that are loaded, or the values that are given. */
  values: string[];
  type: string;
  /** Of each value, in bits. */
  width: number;
}

export function accessOf({ name, modifiers, operands }: Statement): Access | undefined {
  if (!/^(ld|ldu|st|atom|red)$/.test(name) || modifiers.some((each) => /^(async|bulk)$/.test(each))) return undefined;
  const at = operands.findIndex((operand) => operand.startsWith("["));
  const given = name.startsWith("ld") ? operands[0] : operands[at + (modifiers.includes("cas") ? 2 : 1)];
  const type = modifiers.findLast(widthOfType) ?? "";
  const space = modifiers.find((each) => /^(global|shared|local|param|const)\b/.test(each))?.replace(/::.*/, "");
  return { space, address: operands[at] ?? "", values: membersOf(given), type, width: widthOfType(type) };
}
