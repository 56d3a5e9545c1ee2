/** The one parser of C++ expressions. It reads nothing from the program. */
import { masked, parseTypeName, type TypeName } from "../../../gdb/typeNames";
import { tokenize, type Token } from "./tokens";
import type { CastStyle, Expression } from "./tree";

export interface Parsed {
  tree: Expression;
  /** Taken for variables or functions, though the text reads otherwise if they are types, as in `(T) * p`. */
  mayBeTypes: string[];
}

/** Loosest first. */
const LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "@", "+ -", "* / %"];
const PRECEDENCE = new Map(LEVELS.flatMap((level, index) => level.split(" ").map((operator) => [operator, index])));
const ASSIGNMENT = /^([-+*/%&|^]|<<|>>)?=$/;
const NAMED_CAST = /^(static|reinterpret|const|dynamic)_cast$/;
const TYPE_WORD = /^(const|volatile|(un)?signed|char|short|int|long|float|double|bool|void|struct|class|union|enum)\b/;
/** With template arguments masked. Only pointers to arrays and functions may have brackets. */
const TYPE_SHAPE =
  /^[@\w:\s\u00a1-\uffff]+(?:[*&](?:\s|const\b|volatile\b|__restrict_*|@\w+)*)*(?:\(\s*[*&]\s*\)\s*(?:(?:\[\d*\])+|\(.*\)))?$/;
const IN_TEMPLATE = /^(::|[,*&\-()[\]<>]|>>)$/;
const ONE: Expression = { kind: "number", text: "1" };

class NotOurs extends Error {}

class Parser {
  readonly mayBeTypes = new Set<string>();
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly tokens: Token[],
    private readonly types: ReadonlySet<string>,
  ) {}

  whole(): Expression {
    const tree = this.sequence();
    if (this.at < this.tokens.length) throw new NotOurs();
    return tree;
  }

  private peek(ahead = 0): string {
    return this.tokens[this.at + ahead]?.text ?? "";
  }

  private take(text: string): boolean {
    const isNext = this.peek() === text;
    if (isNext) this.at++;
    return isNext;
  }

  private expect(text: string): void {
    if (!this.take(text)) throw new NotOurs();
  }

  /** From one token up to another. */
  private source(from: number, to: number): string {
    return this.text.slice(this.tokens[from]?.start, this.tokens[to]?.start).trim().replace(/\s+/g, " ");
  }

  private sequence(): Expression {
    let left = this.assignment();
    while (this.take(",")) left = { kind: "binary", operator: ",", left, right: this.assignment() };
    return left;
  }

  private assignment(): Expression {
    const left = this.binary(0);
    if (this.take("?")) {
      const then = this.sequence();
      this.expect(":");
      return { kind: "conditional", test: left, then, otherwise: this.assignment() };
    }
    const match = ASSIGNMENT.exec(this.peek());
    if (!match) return left;
    this.at++;
    return { kind: "assign", operator: match[1], target: left, value: this.assignment() };
  }

  private binary(loosest: number): Expression {
    for (let left = this.unary(); ;) {
      const operator = this.peek();
      const level = PRECEDENCE.get(operator) ?? -1;
      if (level < loosest) return left;
      this.at++;
      const right = this.binary(level + 1);
      left =
        operator === "@" ? { kind: "repeat", first: left, count: right } : { kind: "binary", operator, left, right };
    }
  }

  private unary(): Expression {
    const operator = this.peek();
    if (/^(\+\+|--|[-+!~*&])$/.test(operator)) {
      this.at++;
      const operand = this.unary();
      if (operator.length === 1) return { kind: "unary", operator, operand };
      return { kind: "assign", operator: operator[0], target: operand, value: ONE };
    }
    if (this.take("sizeof")) {
      const type = this.parenthesisedType(false);
      return { kind: "sizeof", operand: type ? { kind: "type", type } : this.unary() };
    }
    const type = this.parenthesisedType(true);
    return type ? { kind: "cast", style: "plain", type, operand: this.unary() } : this.postfix(this.primary());
  }

  private parenthesisedType(needsOperand: boolean): TypeName | undefined {
    if (this.peek() !== "(") return undefined;
    let close = this.at + 1;
    for (let depth = 1; close < this.tokens.length; close++) {
      depth += Number(this.tokens[close]?.text === "(") - Number(this.tokens[close]?.text === ")");
      if (depth === 0) break;
    }
    const [text, next] = [this.source(this.at + 1, close), this.tokens[close + 1]];
    const shape = masked(text);
    if (!TYPE_SHAPE.test(shape) || /^\d/.test(text) || (shape !== text && !/>[^<>]*$/.test(text))) return undefined;
    const mayBeName = !TYPE_WORD.test(text) && !/[\s*&@]/.test(shape);
    const operandMustFollow = next && (next.kind !== "symbol" || /^[!~]$/.test(next.text));
    const operandMayFollow = /^(\+\+|--|::|[-+*&(])$/.test(next?.text ?? "");
    if (needsOperand && !operandMustFollow && !operandMayFollow) return undefined;
    if (mayBeName && !(needsOperand && operandMustFollow) && !this.isType(text)) return undefined;
    if (!mayBeName && !TYPE_WORD.test(text) && !/[*&@]/.test(shape)) return undefined;
    this.at = close + 1;
    return parseTypeName(text);
  }

  private isType(name: string): boolean {
    if (TYPE_WORD.test(name) || this.types.has(name)) return true;
    if (!name.startsWith("$")) this.mayBeTypes.add(name);
    return false;
  }

  private primary(): Expression {
    const token = this.tokens[this.at];
    if (this.take("(")) {
      const inner = this.sequence();
      this.expect(")");
      return inner;
    }
    if (this.take("{")) return { kind: "list", items: this.list("}") };
    if (token?.kind === "name" || token?.text === "::") return this.named();
    // Quotes round several characters are the debugger's way to name a file or symbol.
    if (!token || token.kind === "symbol" || (token.kind === "character" && !/^'(\\.+|.)'$/.test(token.text)))
      throw new NotOurs();
    this.at++;
    return { kind: token.kind, text: token.text };
  }

  private named(): Expression {
    const word = this.peek();
    if (/^(true|false|nullptr|NULL)$/.test(word) && this.take(word)) return { kind: "keyword", text: word };
    if (/^(alignof|_Alignof|typeof|__typeof__|decltype|typeid)$/.test(word)) throw new NotOurs();
    if (NAMED_CAST.test(word)) {
      const [open, end] = [this.at + 1, this.templateEnd(this.at + 1)];
      if (end === undefined) throw new NotOurs();
      this.at = end;
      return this.conversion(word as CastStyle, this.source(open, end).slice(1, -1));
    }
    const name = this.qualifiedName();
    return /^[({]$/.test(this.peek()) && this.isType(name) ? this.conversion("plain", name) : { kind: "name", name };
  }

  private conversion(style: CastStyle, type: string): Expression {
    const close = this.take("{") ? "}" : (this.expect("("), ")");
    const [operand = { kind: "number", text: "0" }, ...more] = this.list(close);
    if (more.length > 0) throw new NotOurs();
    return { kind: "cast", style, type: parseTypeName(type.trim()), operand };
  }

  private qualifiedName(): string {
    const start = this.at;
    this.take("::");
    do {
      if (this.tokens[this.at++]?.kind !== "name") throw new NotOurs();
      // Anything else after `a<b>` makes it two comparisons.
      const end = this.templateEnd(this.at);
      if (end !== undefined && /^(::|[(){,]|)$/.test(this.tokens[end]?.text ?? "")) this.at = end;
    } while (this.take("::"));
    return this.source(start, this.at);
  }

  /** The token after the template arguments that begin at `open`, if those can be such. */
  private templateEnd(open: number): number | undefined {
    if (this.tokens[open]?.text !== "<") return undefined;
    for (let [at, angles, round] = [open, 0, 0]; at < this.tokens.length && round >= 0; at++) {
      const { kind, text } = this.tokens[at] as Token;
      if (kind === "symbol" && text !== "@" && !IN_TEMPLATE.test(text)) return undefined;
      round += Number(text === "(") - Number(text === ")");
      angles += text === "<" ? 1 : text.startsWith(">") ? -text.length : 0;
      if (angles <= 0) return angles === 0 && round === 0 ? at + 1 : undefined;
    }
    return undefined;
  }

  private list(close: string): Expression[] {
    const items: Expression[] = [];
    if (this.take(close)) return items;
    do items.push(this.assignment());
    while (this.take(","));
    this.expect(close);
    return items;
  }

  private postfix(first: Expression): Expression {
    for (let object = first; ;) {
      const operator = this.peek();
      if (!/^(\+\+|--|->|[.([])$/.test(operator)) return object;
      this.at++;
      if (operator === "(") object = { kind: "call", callee: object, operands: this.list(")") };
      else if (operator === "[") object = { kind: "index", object, indices: this.list("]") };
      else if (operator === "." || operator === "->")
        object = { kind: "member", object, name: this.qualifiedName(), isArrow: operator === "->" };
      else object = { kind: "assign", operator: operator[0], target: object, value: ONE, givesOld: true };
    }
  }
}

/** `types` are those of an earlier parse's `mayBeTypes` that have turned out to be types. */
export function parse(text: string, types: ReadonlySet<string> = new Set()): Parsed {
  const tokens = tokenize(text);
  const parser = new Parser(text, tokens, types);
  try {
    return { tree: parser.whole(), mayBeTypes: [...parser.mayBeTypes] };
  } catch (error) {
    if (!(error instanceof NotOurs)) throw error;
    const assigns = tokens.some(({ text }) => ASSIGNMENT.test(text) || text === "++" || text === "--");
    return { tree: { kind: "foreign", text: text.replace(/\s+/g, " "), assigns }, mayBeTypes: [...parser.mayBeTypes] };
  }
}
