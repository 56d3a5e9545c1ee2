import { DebuggerRefusal, debuggingErrors, ignoreRefusal, keepRefusal } from "../../errors/debugging";
import { fortranErrors } from "../../errors/fortran";
import { addressOf } from "../../gdb/frames";
import type { Gdb } from "../../gdb/gdb";
import { createVariableObject, deleteVariableObject, evaluate, evaluateAddress } from "../../gdb/variables";
import { printWhole, typeOf } from "../../gdb/variables";
import type { AddressSpace } from "../../protocol/messages";
import { isGpu } from "../scheduler";
import { currentFrame } from "../stack";
import { readIn, type Context } from "../stop";
import { elementsOf, membersOf } from "./children";
import { isDeviceAddress } from "./deviceMemory";
import { hasSideEffects, operand, splitCount } from "./expression";
import { FortranReader } from "./fortran/reader";
import { isFortranSource } from "./fortran/types";
import { driverCallAbove } from "./lostRegisters";
import { isAggregate, preview } from "./preview";
import { Rewriter, type Rewritten } from "./rewriter";
import { asSpace, parseType, pointsToData, type CType } from "./types";
import type { MemoryPlace, Value } from "./value";

const PREVIEW_ELEMENTS = 8;
const MAX_STRING_PREVIEW = 200;
const VECTOR = /^(\{<std::_Vector_base<|std::vector of length)/;
const RAW_STRING = /^\{_M_dataplus = /;
/** Spaces that other threads can see too. A thread's own registers and stack need no label. */
const LABELLED = ["shared", "global", "constant"];

export interface Reading {
  name: string;
  expression?: string;
  text: string;
  type: string;
}

/** The frame's source file. A kernel's threads are taken to share one language, so thousands of reads ask once. */
function typicalSourceOf(gdb: Gdb, context: Context): Promise<string> {
  const { stop, owner, frame } = context;
  const key = `source ${isGpu(owner) ? `kernel ${owner.kernel}` : owner} ${frame}`;
  return stop.once(key, async () => (await currentFrame(gdb, context).catch(ignoreRefusal))?.path ?? "");
}

/** Runs `job` with the context selected. */
export function inspect<Result>(
  context: Context,
  job: (inspector: Inspector) => Promise<Result>,
  hex = false,
): Promise<Result> {
  const { knowsCuda, usesCuda } = context.stop.target;
  return readIn(context, async (gdb) => {
    const source = await typicalSourceOf(gdb, context);
    // Before the first CUDA call there are no device pointers, but a __device__ variable would already read as zero.
    const mayReachDevice = knowsCuda && (usesCuda || /\.cuh?$/.test(source));
    const driverCall = await driverCallAbove(gdb, context);
    const rewriter = new Rewriter(gdb, context, mayReachDevice, driverCall, isFortranSource(source));
    if (hex) await gdb.cli("set output-radix 16");
    try {
      return await job(new Inspector(gdb, context, rewriter, hex));
    } finally {
      if (hex) await gdb.cli("set output-radix 10");
    }
  });
}

/** Reads values in one context. It lives for one job. */
export class Inspector {
  /** Set in a Fortran frame, where it does the reading. */
  readonly fortran: FortranReader | undefined;

  constructor(
    readonly gdb: Gdb,
    readonly context: Context,
    readonly rewriter: Rewriter,
    private readonly hex: boolean,
  ) {
    this.fortran = rewriter.isFortran ? new FortranReader(this) : undefined;
  }

  /** The debugger's own print of an expression. */
  async text(expression: string): Promise<string> {
    if (this.fortran) return this.fortran.text(expression);
    return this.print((await this.rewriter.rewrite(expression)).text);
  }

  async holds(condition: string): Promise<boolean> {
    if (this.fortran) return /^\.false\.$/i.test(await this.text(`.not.(${condition})`));
    return (await this.text(`(${condition}) ? 1 : 0`)) === "1";
  }

  async assign(target: string, text: string): Promise<void> {
    await (this.fortran ? this.fortran.assign(target, text) : this.text(`${operand(target)} = (${text})`));
  }

  /** A reference prints as its address alone. */
  private async print(rewritten: string): Promise<string> {
    const text = await evaluate(this.gdb, rewritten);
    return /^@0x[\da-f]+$/.test(text) && !hasSideEffects(rewritten) ? evaluate(this.gdb, `*&(${rewritten})`) : text;
  }

  async count(what: string, expression: string): Promise<number> {
    const text = await this.text(expression);
    const count = Number(text.split(" ")[0]);
    if (!Number.isSafeInteger(count) || count < 1) throw debuggingErrors.badCount(what, text);
    return count;
  }

  async tryTypeOf(expression: string): Promise<string | undefined> {
    return this.rewriter
      .rewrite(expression)
      .then(({ text }) => typeOf(this.gdb, text))
      .catch(ignoreRefusal);
  }

  /** What a user typed, which may be `pointer,count` or have side effects. `whole` asks for no shortening. */
  async evaluate(expression: string, whole = false): Promise<Value> {
    if (this.fortran) return this.fortran.evaluate(expression, whole);
    if (whole) return { name: expression, text: await this.wholeText(expression) };
    const counted = splitCount(expression);
    if (counted) {
      const length = await this.count("The element count", counted.count);
      return { ...(await this.sequence(expression, counted.pointer, length)), expression };
    }
    if (!hasSideEffects(expression)) return this.value(expression, expression);
    const { text: rewritten } = await this.rewriter.rewrite(expression);
    const type = await typeOf(this.gdb, rewritten);
    if (type === "void" || isGpu(this.context.owner)) {
      return { name: expression, text: preview(await evaluate(this.gdb, rewritten)), type: parseType(type).name };
    }
    // Children are read from a copy, so that the side effect happens once.
    const copy = this.context.stop.scratchVariable();
    const text = await evaluate(this.gdb, `${copy} = (${rewritten})`);
    return { ...(await this.describe({ name: expression, expression: copy, text, type })), expression: undefined };
  }

  async value(name: string, expression: string, knownType?: string): Promise<Value> {
    if (this.fortran) return this.fortran.value(name, expression);
    const rewritten = await this.rewriter.rewrite(expression);
    const [text, type] = await Promise.all([
      this.print(rewritten.text).catch(tolerateSize),
      knownType ?? typeOf(this.gdb, rewritten.text),
    ]);
    return this.describe({ name, expression, text, type }, rewritten);
  }

  /** One unreadable member costs one value, not the view. */
  tryValue(name: string, expression: string, type?: string): Promise<Value> {
    return this.value(name, expression, type).catch((error: unknown) => unreadable(name, error, type));
  }

  private async wholeText(expression: string): Promise<string> {
    const counted = splitCount(expression);
    const { text } = await this.rewriter.rewrite(
      counted ? `*${operand(counted.pointer)}@(${counted.count})` : expression,
    );
    return printWhole(this.gdb, text);
  }

  /** Makes a value of what the debugger printed. */
  async describe(reading: Reading, found?: Rewritten): Promise<Value> {
    if (this.fortran) return this.fortran.describe(reading);
    const { name, expression, text, type: rawType } = reading;
    const type = parseType(rawType);
    const space = found?.space ?? type.storage;
    const value: Value = { name, expression, text: preview(text), type: type.name, space };
    if (/^<(optimized out|unavailable|error)/.test(text)) return { ...value, unreadable: true };
    if (type.isPointer || (await this.isHiddenPointer(expression, text, type))) return this.pointer(value, type, found);
    if (expression === undefined) return value;
    if (VECTOR.test(text)) return (await this.vector(name, expression, value).catch(ignoreRefusal)) ?? value;
    if (RAW_STRING.test(text))
      return { ...value, text: (await this.string(expression).catch(ignoreRefusal)) ?? value.text };
    const label = LABELLED.find((word) => word === space);
    if (type.length === 0) return { ...value, text: `${label ?? "array"}, length unknown: watch ${expression},N` };
    if (type.length !== undefined) {
      const memory = await this.placeOf(expression).catch(ignoreRefusal);
      Object.assign(value, { length: type.length, children: elementsOf(expression, type.length), memory });
    } else if (isAggregate(text)) value.children = membersOf(expression, false);
    if (!label) return value;
    return value.children
      ? { ...value, text: `${label} ${value.text}` }
      : { ...value, type: `${type.name} (${label})` };
  }

  /** Where a pointer points, or where an array is. */
  async placeOf(expression: string): Promise<MemoryPlace> {
    if (this.fortran) throw fortranErrors.noRawMemory();
    const { text, into, space } = await this.rewriter.rewrite(expression);
    const [address, rawType] = await Promise.all([evaluateAddress(this.gdb, text), typeOf(this.gdb, text)]);
    const type = parseType(rawType);
    return this.place(
      address,
      type.length === undefined ? (into ?? asSpace(type.pointee)) : (space ?? asSpace(type.storage)),
    );
  }

  private async place(address: bigint, space: AddressSpace | undefined): Promise<MemoryPlace> {
    const { owner, stop } = this.context;
    if (isGpu(owner)) return { address, space: space ?? "generic", owner };
    return { address, space: (await isDeviceAddress(this.gdb, stop, address)) ? "global" : "host" };
  }

  /** A typedef hides a pointer's star, and in hex every integer looks like one. */
  private async isHiddenPointer(expression: string | undefined, text: string, type: CType): Promise<boolean> {
    if (expression === undefined || type.length !== undefined || !/^0x[\da-f]+( [<"]|$)/.test(text)) return false;
    if (!this.hex) return true;
    const object = await createVariableObject(this.gdb, expression).catch(ignoreRefusal);
    if (object) await deleteVariableObject(this.gdb, object.id);
    return !!object?.childCount;
  }

  private async pointer(value: Value, type: CType, found: Rewritten | undefined): Promise<Value> {
    const address = addressOf(value.text.replace(/^\(.*?\) (?=0x)/, ""));
    if (address === undefined) return value;
    const named = found?.into ?? asSpace(type.pointee);
    if (address === 0n && named !== "shared") return { ...value, text: "0x0", space: undefined };
    const memory = await this.place(address, named);
    const { expression } = value;
    const children = expression && (!type.isPointer || pointsToData(type)) ? membersOf(expression, true) : undefined;
    const onHost = !isGpu(this.context.owner);
    if (memory.space === "host") return { ...value, space: undefined, memory, children };
    // What follows the address, a string or a symbol, was read from the host unless the type names its space.
    const bare = onHost || !type.pointee ? value.text.replace(/ [<"].*/, "") : value.text;
    const text = memory.space === "generic" ? bare : `${bare} (${onHost ? "device" : memory.space})`;
    return { ...value, text, space: memory.space, memory, children };
  }

  /** `length` elements from a pointer on. Only the few that the preview shows are read now. */
  private async sequence(name: string, pointer: string, length: number): Promise<Value> {
    const children = elementsOf(pointer, length);
    const first = await this.value("[0]", `${operand(pointer)}[0]`);
    const shown = await children(this, { start: 0, count: PREVIEW_ELEMENTS });
    const texts = [...shown.map(({ text }) => text), ...(length > shown.length ? ["…"] : [])];
    const memory = await this.placeOf(pointer).catch(ignoreRefusal);
    const type = first.type?.replace(/ \(\w+\)$/, "").replace(/ ?((?:\[\d+\])*)$/, ` [${length}]$1`);
    return { name, text: preview(`{${texts.join(", ")}}`), type, space: first.space, length, children, memory };
  }

  /** libstdc++'s layout, which needs no Python and gives the elements expressions. */
  private async vector(name: string, expression: string, plain: Value): Promise<Value> {
    const innards = `${operand(expression)}._M_impl`;
    const length = Number(await this.text(`${innards}._M_finish - ${innards}._M_start`));
    if (!Number.isSafeInteger(length) || length < 0) return { ...plain, text: "std::vector, not constructed yet" };
    if (length === 0) return { ...plain, text: "std::vector of length 0" };
    const elements = await this.sequence(name, `${innards}._M_start`, length);
    return { ...elements, expression, type: plain.type, text: `std::vector of length ${length} ${elements.text}` };
  }

  private async string(expression: string): Promise<string> {
    const length = Number(await this.text(`${operand(expression)}._M_string_length`));
    if (length === 0) return '""';
    const shown = Math.min(length, MAX_STRING_PREVIEW);
    return `${await this.text(`*${operand(expression)}._M_dataplus._M_p@${shown}`)}${shown < length ? "..." : ""}`;
  }
}

/** An aggregate too large to print whole can still be opened. */
function tolerateSize(error: unknown): string {
  if (error instanceof DebuggerRefusal && error.message.includes("max-value-size")) return "{...}";
  throw error;
}

export function unreadable(name: string, error: unknown, type?: string): Value {
  return { name, text: `<${keepRefusal(error).message}>`, type: type && parseType(type).name, unreadable: true };
}
