/** A host frame in a language that Lanewise does not model, such as Rust. The debugger evaluates and prints. */
import { debuggingErrors } from "../../errors/debugging";
import { valueErrors } from "../../errors/values";
import type { Commands } from "../../gdb/commands";
import {
  createVariableObject,
  deleteVariableObject,
  evaluate,
  listLocals,
  needsCall,
  printLocals,
  printWhole,
  typeOf,
} from "../../gdb/variables";
import { readIn, type Context } from "../stop";
import { childrenOfObject } from "./display/printers";
import type { Effects } from "./evaluation/delegate";
import type { Language, Reading } from "./language";
import { parse } from "./syntax/parser";
import { assigns } from "./syntax/tree";
import { inShownOrder, type Children, type Variable } from "./variable";

export function isOtherLanguage(path: string | undefined): boolean {
  return /\.(rs|go|d|adb|ads|pas)$/.test(path ?? "");
}

export class OtherLanguage implements Language {
  constructor(
    private readonly gdb: Commands,
    private readonly context: Context,
    private readonly effects: Effects,
  ) {}

  get hasChangedProgram(): boolean {
    return this.effects.happened;
  }

  async evaluate(expression: string): Promise<Variable> {
    const [{ text }, type] = [await this.read(expression), await typeOf(this.gdb, expression)];
    return this.effects.happened
      ? { name: expression, text, type }
      : { name: expression, expression, text, type, children: this.childrenOf(expression, text) };
  }

  async read(expression: string): Promise<Reading> {
    const changes = assigns(parse(expression).tree) || (await needsCall(this.gdb, expression));
    if (changes && !this.effects.areAllowed) throw valueErrors.wouldCall(expression);
    this.effects.happened ||= changes;
    if (!changes) return { text: await evaluate(this.gdb, expression) };
    const { calls } = this.context.stop.target;
    return { text: await calls.evaluate(this.gdb, expression, expression, this.effects.cancel) };
  }

  copy(expression: string): Promise<string> {
    return printWhole(this.gdb, expression);
  }

  async holds(condition: string): Promise<boolean> {
    return !/^(false|0)$/.test((await this.read(condition)).text);
  }

  async assign(target: string, text: string): Promise<void> {
    await evaluate(this.gdb, `${target} = ${text}`);
  }

  async count(what: string, expression: string): Promise<number> {
    const { text } = await this.read(expression);
    if (!/^[1-9]\d*$/.test(text)) throw debuggingErrors.badCount(what, text);
    return Number(text);
  }

  checkNames(): Promise<void> {
    return Promise.resolve();
  }

  isPlain(): Promise<boolean> {
    return Promise.resolve(false);
  }

  async locals(): Promise<Variable[]> {
    const [listed, prints] = await Promise.all([listLocals(this.gdb), printLocals(this.gdb)]);
    return inShownOrder(listed.map((local, index) => ({ ...local, text: prints[index] ?? "{…}" }))).map(
      ({ name, label, isHidden, text, type }) =>
        isHidden
          ? { name: label, text, type }
          : { name, expression: name, text, type, children: this.childrenOf(name, text) },
    );
  }

  placeOf(): never {
    throw valueErrors.needsCpp();
  }

  shapeOf(): never {
    throw valueErrors.needsCpp();
  }

  watchable(): never {
    throw valueErrors.needsCpp();
  }

  private childrenOf(expression: string, text: string): Children | undefined {
    const { context } = this;
    if (!/^0x|^[^"']*[{[(]/.test(text)) return undefined;
    return (page) =>
      readIn(context, async (gdb) => {
        const object = await createVariableObject(gdb, expression);
        context.stop.onEnd(() => deleteVariableObject(gdb, object.id));
        return childrenOfObject(gdb, object, page, (job) => readIn(context, job));
      });
  }
}
