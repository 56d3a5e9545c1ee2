/** C and C++: text is parsed, the tree is evaluated, and the value is shown. */
import { createHash } from "node:crypto";
import { ignoreRefusal } from "../../errors/debugging";
import { gridErrors } from "../../errors/grid";
import { AbsentValue, isUnknownName } from "../../errors/values";
import type { Frame } from "../../gdb/frames";
import { evaluateInteger } from "../../gdb/variables";
import { arrayShapeOf } from "./arrayShape";
import type { Path } from "./display/children";
import type { Display } from "./display/display";
import { describeLocals } from "./display/locals";
import { Summary, WHOLE_LIMITS } from "./display/summary";
import { scalarOf } from "./evaluation/conversions";
import type { Effects } from "./evaluation/delegate";
import { Evaluator } from "./evaluation/evaluator";
import { isPlain } from "./evaluation/plainness";
import type { ArrayShape, Language, Reading, Watchable } from "./language";
import type { Names } from "./names/names";
import { viewOf } from "./providers/providers";
import type { Reader } from "./reader";
import type { Radix } from "./scalars";
import { emit, isTight, mathFunction, spell, spellOperand } from "./syntax/emit";
import { parse } from "./syntax/parser";
import type { Expression } from "./syntax/tree";
import { hasKind, type Value } from "./value";
import { unreadable, type MemoryPlace, type Variable } from "./variable";
import { mayReachDevice } from "./deviceMemory";
import { watchableOf } from "./watchpoints";

const FORMATS = new Map<string, Radix>(Object.entries({ x: 16, h: 16, d: 10, o: 8, b: 2 } as const));

function pathOf(tree: Expression, text: string): Path {
  const path = { expression: text, operand: isTight(tree) ? text : `(${text})` };
  if (tree.kind === "binary" && tree.operator === ",") return { ...path, base: spellOperand(tree.left) };
  if (tree.kind !== "repeat") return path;
  const { first } = tree;
  const isTarget = first.kind === "unary" && first.operator === "*";
  return { ...path, base: spellOperand(isTarget ? first.operand : { kind: "unary", operator: "&", operand: first }) };
}

export class Cpp implements Language {
  private readonly reader: Reader;
  private readonly evaluator: Evaluator;

  constructor(
    readonly display: Display,
    private readonly names: Names,
    private readonly frame: Frame,
    private readonly effects: Effects,
  ) {
    this.reader = display.reader;
    this.evaluator = new Evaluator(this.reader, names, effects);
  }

  get hasChangedProgram(): boolean {
    return this.effects.happened;
  }

  async evaluate(expression: string): Promise<Variable> {
    const { tree, radix } = await this.withFormat(expression);
    const path = pathOf(tree, radix ? spell(tree) : expression);
    let value: Value | undefined;
    try {
      value = await this.evaluator.evaluate(tree);
      return await this.display.withRadix(radix).describe(expression, value, this.effects.happened ? undefined : path);
    } catch (error) {
      if (!(error instanceof AbsentValue)) throw error;
      return unreadable(expression, error, value?.type.name);
    }
  }

  async read(expression: string): Promise<Reading> {
    const { tree, radix = this.display.radix } = await this.withFormat(expression);
    const value = await this.evaluator.evaluate(tree);
    const [short, whole] = [new Summary(this.reader, radix), new Summary(this.reader, radix, true)];
    const text = await short.of(value);
    if (!short.isCut) return { text };
    const digest = createHash("sha1")
      .update(await whole.of(value))
      .digest("base64");
    return { text, digest: whole.isCut ? null : digest };
  }

  async copy(expression: string): Promise<string> {
    const { tree, radix = this.display.radix } = await this.withFormat(expression);
    const summary = new Summary(this.reader, radix, true);
    const text = await summary.of(await this.evaluator.evaluate(tree));
    const { numbers, values, characters } = WHOLE_LIMITS;
    return summary.isCut
      ? `${text} (cut at the limit of ${numbers} numbers, ${values} other values or ${characters} characters)`
      : text;
  }

  async holds(condition: string): Promise<boolean> {
    return this.evaluator.holds(await this.parse(condition));
  }

  async assign(target: string, text: string): Promise<void> {
    const [{ tree }, value] = [await this.withFormat(target), await this.parse(text)];
    await this.evaluator.evaluate({ kind: "assign", target: tree, value });
  }

  async count(what: string, expression: string): Promise<number> {
    return this.evaluator.count(what, await this.parse(expression));
  }

  async checkNames(expression: string): Promise<void> {
    await this.evaluator.dry.evaluate((await this.withFormat(expression)).tree).catch((error: unknown) => {
      if (isUnknownName(error)) throw error;
      ignoreRefusal(error);
    });
  }

  async isPlain(term: Expression): Promise<boolean> {
    const { reader, evaluator } = this;
    const plain = await isPlain(term, evaluator.dry, this.names, mayReachDevice(reader.context.stop, this.frame)).catch(
      ignoreRefusal,
    );
    // A name may have turned out to be a type, and the debugger may not know every type that we do.
    const isAsParsed = plain && spell(await this.parse(spell(term))) === spell(term);
    return (
      !!isAsParsed && (await evaluateInteger(reader.gdb, `sizeof(${emit(term)})`).catch(ignoreRefusal)) !== undefined
    );
  }

  locals(): Promise<Variable[]> {
    return describeLocals(this.display, this.names, this.frame);
  }

  async placeOf(expression: string): Promise<MemoryPlace> {
    const { reader, display } = this;
    const value = await this.valueOf(expression);
    const place = await display.placeOf(value, await viewOf(value, reader));
    if (place) return place;
    if (!hasKind(value, "integer")) throw gridErrors.notInMemory(expression);
    return display.memoryPlace({ space: "generic", address: await reader.integer(value) });
  }

  async shapeOf(expression: string): Promise<ArrayShape> {
    return arrayShapeOf(this.display, await this.valueOf(expression), expression);
  }

  async watchable(expression: string): Promise<Watchable> {
    return watchableOf(this.reader, this.frame, await this.valueOf(expression));
  }

  private async valueOf(expression: string): Promise<Value> {
    return this.evaluator.evaluate((await this.withFormat(expression)).tree);
  }

  /** Whether `(a) * b` is a cast depends on what `a` is. */
  private async parse(text: string): Promise<Expression> {
    const types = new Set<string>();
    for (const asked = new Set<string>(); ;) {
      const { tree, mayBeTypes } = parse(text, types);
      const open = mayBeTypes.filter((name) => !asked.has(name) && !mathFunction({ kind: "name", name }));
      const verdicts = await Promise.all(open.map((name) => (asked.add(name), this.names.isType(name, this.reader))));
      if (!verdicts.includes(true)) return tree;
      for (const [index, name] of open.entries()) if (verdicts[index]) types.add(name);
    }
  }

  /** After a pointer, `,d` is a count if the frame has an integer of that name. */
  private async withFormat(text: string): Promise<{ tree: Expression; radix?: Radix }> {
    const tree = await this.parse(text);
    if (tree.kind !== "binary" || tree.operator !== "," || tree.right.kind !== "name") return { tree };
    const radix = FORMATS.get(tree.right.name);
    if (!radix) return { tree };
    const { dry } = this.evaluator;
    const mayCount = radix !== 16 && (await dry.evaluate(tree.right).catch(ignoreRefusal))?.type.kind === "integer";
    const left = mayCount && (await dry.evaluate(tree.left));
    const isCount =
      left &&
      !(hasKind(left, "array") && left.type.length > 0) &&
      (await scalarOf(dry.reader, left))?.type.kind === "pointer";
    return isCount ? { tree } : { tree: tree.left, radix };
  }
}
