/** A tree as text. */
import { spellType } from "../../../gdb/typeNames";
import { isLaunchName } from "../../../protocol/launches";
import { operandsOf, type Expression } from "./tree";

/** The functions that Lanewise computes itself, by all the names that people give them. */
const MATH = /^(?:(?:::)?(?:cuda::)?std::|::)?(?:__h?|f|l{1,2})?(min|max|abs|isnan|isinf|isfinite)f?$/;

export function mathFunction(callee: Expression): string | undefined {
  return callee.kind === "name" ? MATH.exec(callee.name)?.[1] : undefined;
}

const TIGHT = new Set(["number", "character", "string", "keyword", "name", "member", "index", "call", "list"]);

/** Whether `.x` or `[0]` can follow it. */
export function isTight(node: Expression): boolean {
  return TIGHT.has(node.kind);
}

export function spellOperand(node: Expression): string {
  return isTight(node) ? spell(node) : `(${spell(node)})`;
}

/** Text that parses as the same tree. */
export function spell(node: Expression): string {
  const list = (items: Expression[]): string =>
    items.map((item) => (item.kind === "binary" && item.operator === "," ? spellOperand : spell)(item)).join(", ");
  switch (node.kind) {
    case "name":
      return node.name;
    case "unary":
      return node.operator + spellOperand(node.operand);
    case "binary":
      return `${spellOperand(node.left)} ${node.operator} ${spellOperand(node.right)}`;
    case "assign":
      if (node.givesOld) return spellOperand(node.target) + `${node.operator}`.repeat(2);
      return `${spellOperand(node.target)} ${node.operator ?? ""}= ${spellOperand(node.value)}`;
    case "conditional":
      return `${spellOperand(node.test)} ? ${spellOperand(node.then)} : ${spellOperand(node.otherwise)}`;
    case "member":
      return `${spellOperand(node.object)}${node.isArrow ? "->" : "."}${node.name}`;
    case "index":
      return `${spellOperand(node.object)}[${list(node.indices)}]`;
    case "call":
      return `${spellOperand(node.callee)}(${list(node.operands)})`;
    case "cast": {
      const space = node.type.space ? `@${node.type.space} ` : "";
      const type = space + spellType(node.type);
      return node.style === "plain"
        ? `(${type})(${spell(node.operand)})`
        : `${node.style}<${type}>(${spell(node.operand)})`;
    }
    case "sizeof":
      return `sizeof(${spell(node.operand)})`;
    case "type":
      return spellType(node.type);
    case "repeat":
      return `${spellOperand(node.first)}@${spellOperand(node.count)}`;
    case "list":
      return `{${list(node.items)}}`;
    default:
      return node.text;
  }
}

const TESTS: Record<string, ((x: string) => string) | undefined> = {
  isnan: (x) => `(${x} != ${x})`,
  isinf: (x) => `(${x} == ${x} && ${x} - ${x} != 0)`,
  isfinite: (x) => `(${x} - ${x} == 0)`,
};

/** One of those functions, with operators alone. */
export function expandMath(name: string, operands: (string | undefined)[]): string | undefined {
  const [a, b] = operands;
  if (a === undefined) return undefined;
  if (operands.length === 1) return name === "abs" ? `(${a} < 0 ? -${a} : ${a})` : TESTS[name]?.(a);
  if (operands.length !== 2 || (name !== "min" && name !== "max")) return undefined;
  return `(${b} ${name === "min" ? "<" : ">"} ${a} || ${a} != ${a} ? ${b} : ${a})`;
}

/**
 * The tree in the debugger's own C++, if that can say it without a call or an assignment. Whether it then means the
 * same depends on types: see `isPlain`.
 */
export function emit(node: Expression): string | undefined {
  const parts = (node.kind === "call" ? node.operands : operandsOf(node)).map(emit);
  const [a, b, c] = parts;
  if (parts.includes(undefined)) return undefined;
  switch (node.kind) {
    case "number":
      return node.text.replaceAll("'", "");
    case "character":
      return node.text;
    case "keyword":
      return node.text === "true" ? "1" : "0";
    case "name":
      return isLaunchName(node.name) ? undefined : node.name;
    case "unary":
      return node.operator === "&" ? undefined : `(${node.operator}${a})`;
    case "binary":
      return node.operator === "," ? undefined : `(${a} ${node.operator} ${b})`;
    case "conditional":
      return `(${a} ? ${b} : ${c})`;
    case "member":
      return `${a}${node.isArrow ? "->" : "."}${node.name}`;
    case "index":
      return parts.length === 2 ? `${a}[${b}]` : undefined;
    case "cast":
      return node.type.derivations.length === 0 ? `((${spellType(node.type)})${a})` : undefined;
    case "call":
      return expandMath(mathFunction(node.callee) ?? "", parts);
    default:
      return undefined;
  }
}
