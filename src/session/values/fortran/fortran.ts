import { debuggingErrors, ignoreRefusal } from "../../../errors/debugging";
import { fortranErrors } from "../../../errors/fortran";
import { isUnknownName, valueErrors } from "../../../errors/values";
import type { Commands } from "../../../gdb/commands";
import { createVariableObject, deleteVariableObject, evaluate, listChildren } from "../../../gdb/variables";
import { listLocals, needsCall, outputRadix, printLocals, printWhole, typeOf } from "../../../gdb/variables";
import { formatAddress } from "../../../protocol/hex";
import { isGpu } from "../../scheduler";
import type { Context } from "../../stop";
import { isDeviceAddress } from "../deviceMemory";
import type { Effects } from "../evaluation/delegate";
import type { Language, Reading, Watchable } from "../language";
import { throwIfAbsent } from "../reader";
import type { Radix } from "../scalars";
import { inShownOrder, pageOf, unreadable, type Children, type Page, type Variable } from "../variable";
import { describeSlab } from "./arrays";
import { addressOfVariable, boundsOf, formatBounds, isReversed, type Bounds } from "./bounds";
import { fortranOperand, isAssignment, outermostOf, parseStringLiteral, referencesIn } from "./syntax";
import { isDerived, isPolymorphic, parseFortranType, type FortranType } from "./types";

const MAX_COMPONENTS = 10_000;
const HEX_SUFFIX = /,\s*[xh]$/;

interface Layout {
  type: FortranType;
  /** Of an array that has data. */
  bounds?: Bounds[];
  isReversed: boolean;
}

/** `whatis` follows no pointer, and so cannot find the bounds of a component behind one. */
async function actualTypeOf(gdb: Commands, expression: string): Promise<string> {
  const object = expression.includes("%") && (await createVariableObject(gdb, expression).catch(ignoreRefusal));
  if (object) await deleteVariableObject(gdb, object.id);
  return (object && object.type) || typeOf(gdb, expression);
}

/** Compilers add variables of their own, such as `_title` for the length of `title`. */
function isFortranName(name: string): boolean {
  return /^[a-z]\w*$/i.test(name);
}

/** Reads the values of a Fortran frame, in which the debugger takes no C. It lives for one job. */
export class Fortran implements Language {
  private readonly layouts = new Map<string, Promise<Layout>>();
  private readonly checked = new Map<string, Promise<void>>();

  constructor(
    private readonly gdb: Commands,
    private readonly context: Context,
    private readonly effects: Effects,
    private readonly radix: Radix | undefined,
    /** Runs a later job in the same frame. */
    private readonly revisit: (job: (fortran: Fortran) => Promise<Variable[]>, radix?: Radix) => Promise<Variable[]>,
  ) {}

  get hasChangedProgram(): boolean {
    return this.effects.happened;
  }

  async evaluate(typed: string): Promise<Variable> {
    const expression = typed.replace(HEX_SUFFIX, "");
    const isPlain = (await this.changesProgram(expression)) || /^[&$]/.test(expression);
    const read = async (): Promise<Variable> =>
      isPlain ? { name: expression, text: await this.text(expression) } : this.value(expression, expression);
    return this.inRadix(read, expression === typed ? this.radix : 16);
  }

  async read(expression: string): Promise<Reading> {
    await this.changesProgram(expression);
    const text = await this.text(expression);
    throwIfAbsent(text);
    return text.includes("...") ? { text, digest: null } : { text };
  }

  /** The debugger's print of records is not to be trusted, so they are copied as they are shown. */
  async copy(expression: string): Promise<string> {
    if (isDerived((await this.layoutOf(expression)).type)) return (await this.evaluate(expression)).text;
    await this.check(expression);
    return printWhole(this.gdb, expression);
  }

  async holds(condition: string): Promise<boolean> {
    return /^\.false\.$/i.test((await this.read(`.not.(${condition})`)).text);
  }

  async count(what: string, expression: string): Promise<number> {
    const { text } = await this.read(expression);
    if (!Number.isSafeInteger(Number(text)) || Number(text) < 1) throw debuggingErrors.badCount(what, text);
    return Number(text);
  }

  async checkNames(expression: string): Promise<void> {
    await typeOf(this.gdb, expression).catch((error: unknown) => {
      if (isUnknownName(error)) throw error;
      ignoreRefusal(error);
    });
  }

  isPlain(): Promise<boolean> {
    return Promise.resolve(false);
  }

  locals(): Promise<Variable[]> {
    return this.inRadix(async () => {
      const [listed, prints] = await Promise.all([listLocals(this.gdb), printLocals(this.gdb)]);
      const locals = listed
        .map((local, index) => ({ ...local, text: prints[index] ?? "{...}" }))
        .filter(({ name }) => isFortranName(name));
      const variables = inShownOrder(locals).map(({ name, label, isHidden, text, type }) =>
        this.describe(label, isHidden ? undefined : name, text, type).catch((error: unknown) =>
          unreadable(label, error),
        ),
      );
      return Promise.all(variables);
    });
  }

  placeOf(): never {
    throw fortranErrors.noRawMemory();
  }

  shapeOf(): never {
    throw fortranErrors.noRawMemory();
  }

  /** Children that a later job reads. */
  later(read: (fortran: Fortran, page: Page) => Promise<Variable[]>): Children {
    return (page, radix) => this.revisit((fortran) => fortran.inRadix(() => read(fortran, page)), radix);
  }

  tryValue(name: string, expression: string): Promise<Variable> {
    return this.value(name, expression).catch((error: unknown) => unreadable(name, error));
  }

  private async inRadix<Result>(job: () => Promise<Result>, radix = this.radix): Promise<Result> {
    const before = radix && (await outputRadix(this.gdb));
    if (before === radix) return job();
    await this.gdb.cli(`set output-radix ${radix}`);
    return job().finally(() => this.gdb.cli(`set output-radix ${before}`));
  }

  /** A subscript and a call look alike, so the debugger is asked. */
  private async changesProgram(expression: string): Promise<boolean> {
    const mayCall = !isGpu(this.context.owner) && expression.includes("(");
    const changes = isAssignment(expression) || (mayCall && (await needsCall(this.gdb, expression)));
    if (changes && !this.effects.areAllowed) throw valueErrors.wouldCall(expression);
    this.effects.happened ||= changes;
    return changes;
  }

  /** The debugger's own print, unless that would be false. */
  private async text(expression: string): Promise<string> {
    await this.check(expression);
    const { gdb, context, effects } = this;
    if (!effects.happened) return evaluate(gdb, expression);
    return context.stop.target.calls.evaluate(gdb, expression, expression, effects.cancel);
  }

  private componentsOf(record: string): Children {
    return this.later(async (fortran, page) => {
      const { gdb } = fortran;
      const { id } = await createVariableObject(gdb, record);
      const listed = await listChildren(gdb, id, 0, MAX_COMPONENTS).finally(() => deleteVariableObject(gdb, id));
      const names = listed.map(({ label }) => label).filter(isFortranName);
      return Promise.all(pageOf(names, page).map((name) => fortran.tryValue(name, `${record}%${name}`)));
    });
  }

  /** The listed type of a local array may have another call's bounds, or none. */
  private async describe(
    name: string,
    expression: string | undefined,
    text: string,
    listed: string,
  ): Promise<Variable> {
    const type = parseFortranType(listed);
    const isPlain = type.dimensions.length === 0 && !type.isPointer && !isDerived(type);
    if (expression === undefined) return { name, text, type: type.element };
    if (!isPlain) return this.value(name, expression);
    await this.check(expression);
    return { name, expression, text, type: type.element, unreadable: text.startsWith("<") };
  }

  private async value(name: string, expression: string): Promise<Variable> {
    await this.check(expression);
    const { gdb } = this;
    const layout = await this.layoutOf(expression);
    const { type } = layout;
    const operand = fortranOperand(expression);
    if (type.dimensions.length > 0) return { name, expression, ...(await this.array(operand, layout)) };
    if (isPolymorphic(type)) return this.value(name, `${operand}%_data`);
    const text = await evaluate(gdb, expression);
    const value = { name, expression, text, type: type.element };
    if (text.startsWith("<")) return { ...value, unreadable: true };
    if (type.isPointer) return this.pointer(value, operand, isDerived(type));
    return isDerived(type) ? { ...value, text: outermostOf(text), children: this.componentsOf(operand) } : value;
  }

  /** The debugger refuses a string of another length, where Fortran pads it. */
  async assign(target: string, text: string): Promise<void> {
    const { characters } = (await this.layoutOf(target)).type;
    const string = parseStringLiteral(text);
    if (characters !== undefined && string !== undefined) {
      const padding = characters - Buffer.byteLength(string);
      if (padding < 0) throw fortranErrors.tooLong(target, characters);
      text = `'${string.replaceAll("'", "''")}${" ".repeat(padding)}'`;
    }
    await this.text(`(${target}) = (${text})`);
  }

  /** A pointer type that parses in Fortran, and the address. */
  async watchable(expression: string): Promise<Watchable> {
    if (isGpu(this.context.owner)) throw fortranErrors.notWatchable(expression);
    await this.check(expression);
    const { element, dimensions, isPointer } = (await this.layoutOf(expression)).type;
    const [, base, kind] = /^(integer|real|logical)(?:\(kind=|\*)(\d+)\)?$/.exec(element) ?? [];
    const address = await addressOfVariable(this.gdb, expression);
    const isScalar = base && dimensions.length === 0 && !isPointer;
    // With CUDA a watchpoint must be tied to a frame, which may be one of another language.
    if (!isScalar || address === undefined || this.context.stop.target.usesCuda) {
      throw fortranErrors.notWatchable(expression);
    }
    return { pointerType: `${base}_${kind} *`, address: formatAddress(address) };
  }

  /** Fortran shows no addresses: a pointer stands for its target. */
  private async pointer(pointer: Variable, operand: string, toRecord: boolean): Promise<Variable> {
    if (pointer.text === "0x0") return { ...pointer, text: "<not associated>", unreadable: true };
    const target = /^[\w$]+$/.test(operand) ? `*${operand}` : `*(${operand})`;
    const { gdb } = this;
    const address = /^0x[\da-f]+/.exec(pointer.text)?.[0];
    if (address && (await this.isOnDevice(BigInt(address)))) throw fortranErrors.onDevice(operand);
    const text = await evaluate(gdb, target).catch(ignoreRefusal);
    if (text === undefined || text.startsWith("{")) return pointer;
    if (toRecord) return { ...pointer, text: outermostOf(text), children: this.componentsOf(operand) };
    return { ...pointer, expression: target, text };
  }

  private async array(array: string, layout: Layout): Promise<Omit<Variable, "name">> {
    const { bounds, type: declared } = layout;
    const { gdb } = this;
    const type = `${declared.element} ${bounds ? formatBounds(bounds) : `(${declared.dimensions.join()})`}`;
    if (!bounds) return { type, text: await evaluate(gdb, array), unreadable: true };
    const label = formatBounds(bounds);
    if (bounds.some(({ upper }) => upper === undefined)) {
      const first = `${array}(${bounds.map(({ lower }) => lower).join()})`;
      return { type, text: `${label} size unknown: watch elements, such as ${first}` };
    }
    if (layout.isReversed) return { type, text: `${label} ${await evaluate(gdb, array)}` };
    const whole = await describeSlab(this, { array, bounds, fixed: [] });
    return { type, ...whole, text: `${label} ${whole.text}` };
  }

  private layoutOf(expression: string): Promise<Layout> {
    const read = async (): Promise<Layout> => {
      const { gdb } = this;
      const type = parseFortranType(await actualTypeOf(gdb, expression));
      const array = fortranOperand(expression);
      const bounds = type.dimensions.length > 0 ? await boundsOf(gdb, array, type.dimensions) : undefined;
      return { type, bounds, isReversed: bounds !== undefined && (await isReversed(gdb, array, bounds)) };
    };
    const layout = this.layouts.get(expression) ?? read();
    this.layouts.set(expression, layout);
    return layout;
  }

  /** Refuses what the debugger would read falsely: elements of a reversed array, and GPU memory from the host. */
  private async check(expression: string): Promise<void> {
    for (const { variable, isSubscripted } of referencesIn(expression)) {
      const layout = isSubscripted ? await this.layoutOf(variable).catch(ignoreRefusal) : undefined;
      if (layout?.isReversed) throw fortranErrors.reversed(variable);
      if (!this.checked.has(variable)) this.checked.set(variable, this.refuseDeviceData(variable));
      await this.checked.get(variable);
    }
  }

  private async refuseDeviceData(variable: string): Promise<void> {
    const { gdb, context } = this;
    const mayBeOnDevice = context.stop.target.usesCuda && !isGpu(context.owner);
    const address = mayBeOnDevice ? await addressOfVariable(gdb, variable) : undefined;
    if (address !== undefined && (await this.isOnDevice(address))) throw fortranErrors.onDevice(variable);
  }

  private async isOnDevice(address: bigint): Promise<boolean> {
    const { gdb, context } = this;
    return !isGpu(context.owner) && isDeviceAddress(gdb, context.stop, address);
  }
}
