/** Makes of a value what the user sees: its line, its type and space, and the way to its children. */
import { DebuggerRefusal, ignoreRefusal, keepRefusal } from "../../../errors/debugging";
import { AbsentValue } from "../../../errors/values";
import { evaluate } from "../../../gdb/variables";
import { formatAddress } from "../../../protocol/hex";
import { isGpu } from "../../scheduler";
import { elementsOf } from "../providers/parts";
import { viewOf } from "../providers/providers";
import type { View } from "../providers/view";
import type { Reader } from "../reader";
import type { Radix } from "../scalars";
import type { PointerType } from "../types/type";
import { hasKind, type Address, type Value } from "../value";
import { unreadable, type Children, type MemoryPlace, type Page, type Variable } from "../variable";
import { childrenOf, ownCount, type Path } from "./children";
import { Summary } from "./summary";

/** Spaces that other threads can see too. A thread's own registers and stack need no label. */
const LABELLED = ["shared", "global", "constant"];

/** Runs a later job in the same frame. */
export type Revisit = <Result>(job: (display: Display) => Promise<Result>, radix?: Radix) => Promise<Result>;

export class Display {
  constructor(
    readonly reader: Reader,
    readonly radix: Radix | undefined,
    readonly revisit: Revisit,
    /** The user has written the radix after the expression, so it holds for the children too. */
    private readonly keepsRadix = false,
  ) {}

  withRadix(radix: Radix | undefined): Display {
    return radix === undefined ? this : new Display(this.reader, radix, this.revisit, true);
  }

  /** Children that a later job reads. */
  later(read: (display: Display, page: Page) => Promise<Variable[]>): Children {
    const [{ revisit }, kept] = [this, this.keepsRadix ? this.radix : undefined];
    return (page, radix) => revisit((display) => read(display.withRadix(kept), page), radix);
  }

  /** One unreadable value costs that value, not the view. */
  async tryDescribe(name: string, read: () => Promise<Value>, path?: Path): Promise<Variable> {
    let type: string | undefined;
    try {
      const value = await read();
      type = value.type.name;
      return await this.describe(name, value, path);
    } catch (error) {
      return {
        ...unreadable(name, error, type),
        expression: error instanceof AbsentValue ? path?.expression : undefined,
      };
    }
  }

  async describe(name: string, value: Value, path?: Path): Promise<Variable> {
    const { reader } = this;
    const shown: Variable = { name, text: "", type: value.type.name, expression: path?.expression };
    if (hasKind(value, "pointer")) return { ...shown, ...(await this.pointer(value, path)) };
    const view = await viewOf(value, reader).catch(keepRefusal);
    const children = this.later((display, page) => childrenOf(display, { ...value, printed: undefined }, path, page));
    if (view instanceof DebuggerRefusal)
      return { ...shown, text: view.message, children: this.later(() => Promise.resolve([this.raw(value, path)])) };
    if (view?.scalar && hasKind(view.scalar, "pointer") && !view.content)
      return { ...shown, ...(await this.pointer(view.scalar, path)), children };
    const [text, space] = await Promise.all([new Summary(reader, this.radix).of(value, view), this.spaceOf(value)]);
    const label = LABELLED.find((word) => word === space);
    if (!hasKind(value, "record") && !hasKind(value, "array"))
      return { ...shown, text, space, type: label ? `${value.type.name} (${label})` : value.type.name };
    if (hasKind(value, "array") && value.type.length === 0) {
      const memory = await this.placeOf(value, view);
      return {
        ...shown,
        space,
        memory,
        text: `${label ?? "array"}, length unknown: watch ${path?.expression ?? name},N`,
      };
    }
    // What a generic pointer leads to is most of a kernel's data, where a label would say little.
    const isLabelled =
      label && !view?.scalar && !(reader.onGpu && value.place?.kind === "memory" && value.place.space === "generic");
    const length = (view?.elements ?? (hasKind(value, "array") ? elementsOf(reader, value) : undefined))?.length;
    const isIndexed = !view?.text && !view?.isBare && !!length;
    return {
      ...shown,
      text: isLabelled && !path?.base ? `${label} ${text}` : text,
      space,
      children: view || hasKind(value, "array") || reader.fields(value).length > 0 ? children : undefined,
      length: isIndexed ? length : undefined,
      namedChildren: isIndexed && view ? ownCount(view) : undefined,
      memory: await this.placeOf(value, view),
    };
  }

  /** A library's type as it is stored. */
  raw(value: Value, path?: Path): Variable {
    const children = this.later((display, page) => childrenOf(display, value, path, page, true));
    return { name: "[raw]", text: "", type: value.type.name, children };
  }

  /** Where an array's elements are, or where a pointer points. */
  async placeOf(value: Value, view?: View): Promise<MemoryPlace | undefined> {
    const pointer = view?.tensor?.start ?? view?.scalar ?? value;
    const run = view?.elements?.run ?? value;
    if (hasKind(pointer, "pointer")) return this.memoryPlace(await this.reader.pointee(pointer));
    return hasKind(run, "array") && run.place?.kind === "memory" ? this.memoryPlace(run.place) : undefined;
  }

  async memoryPlace({ space, address }: Address): Promise<MemoryPlace> {
    const { owner } = this.reader.context;
    return isGpu(owner) ? { space, address, owner } : this.reader.memory.locate({ space, address });
  }

  private async spaceOf({ place }: Value): Promise<string | undefined> {
    if (place?.kind !== "memory")
      return place?.storage === "result" ? undefined : place?.storage?.replace("managed_", "");
    const { space } = await this.reader.memory.locate(place);
    return space === "host" ? undefined : space;
  }

  private async pointer(stored: Value<PointerType>, path?: Path): Promise<Partial<Variable>> {
    const { reader } = this;
    const pointer = { type: stored.type, witness: stored.witness, bits: await reader.load(stored) };
    const pointee = await reader.pointee(pointer);
    if (pointee.address === 0n && pointee.space !== "shared") return { text: "0x0" };
    const [text, memory] = await Promise.all([new Summary(reader, this.radix).of(pointer), this.memoryPlace(pointee)]);
    const {
      base,
      derivations: [derivation],
    } = pointer.type.targetName;
    const toData = derivation ? derivation.kind !== "function" : !/\bvoid$/.test(base);
    const children = toData ? this.later((display, page) => childrenOf(display, pointer, path, page)) : undefined;
    if (memory.space === "generic") return { text, space: memory.space, memory, children };
    if (memory.space !== "host")
      return { text: `${text} (${reader.onGpu ? memory.space : "device"})`, space: memory.space, memory, children };
    const named = text.includes('"')
      ? undefined
      : await evaluate(reader.gdb, `(void*)${formatAddress(memory.address)}`).catch(ignoreRefusal);
    return { text: named?.includes(" <") ? named : text, memory, children };
  }
}
