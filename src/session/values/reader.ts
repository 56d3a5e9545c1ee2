/** The steps that lead from one value to another in one frame: members, elements, targets, and the data itself. */
import { keepRefusal } from "../../errors/debugging";
import { AbsentValue, valueErrors } from "../../errors/values";
import type { Commands } from "../../gdb/commands";
import { bareName, parseTemplate } from "../../gdb/typeNames";
import { evaluate, evaluateInteger } from "../../gdb/variables";
import { formatAddress } from "../../protocol/hex";
import { isGpu } from "../scheduler";
import type { Context } from "../stop";
import { storeInCaller } from "./callerRegisters";
import type { Memory } from "./memory";
import { bitsOfBytes, bytesOfBits, decode, decodeFloat, decodeInteger, encode, parsePrinted } from "./scalars";
import { asSpace, isScalar, pointerTo } from "./types/type";
import type { ArrayType, Base, Member, PointerType, RecordType, ScalarType } from "./types/type";
import { offsetOfBase, type TypeReader } from "./types/typeReader";
import { isIdentifier, witnessOfMember, witnessOfTarget } from "./types/witnesses";
import { computed, hasKind, reinterpreted, type Address, type DebuggerPlace, type Place, type Value } from "./value";
import { loadWide, loadWideReference } from "./wideRegisters";

/** cuda-gdb marks the addresses of local memory with this bit. */
const LOCAL_MARK = 1n << 62n;
const PREFETCHED_BYTES = 320;
const ABSENT = /^<(optimized out|unavailable|not saved|synthetic pointer|error.*)>$/;

export interface Field {
  name: string;
  /** Read on demand, since a reference has to be followed and may lead nowhere. */
  read: () => Promise<Value>;
}

export function throwIfAbsent(printed: string): void {
  const reason = ABSENT.exec(printed)?.[1];
  if (reason) throw new AbsentValue(reason);
}

/** The user may have set the debugger to read numbers in another radix. */
function hexOf(value: bigint): string {
  return value < 0n ? `-0x${(-value).toString(16)}ll` : `0x${value.toString(16)}`;
}

/** As the debugger reads it back to the same bits. */
export function literalOf(type: ScalarType, bits: bigint): string {
  if (type.kind !== "float") return `(${hexOf(decodeInteger(type, bits))})`;
  const value = decodeFloat(type, bits);
  if (!Number.isFinite(value)) return `(${Math.sign(value) || 0}.0/0)`;
  return `(${Object.is(value, -0) ? "-" : ""}${value.toExponential(16)})`;
}

/** It lives for one job. */
export class Reader {
  readonly onGpu: boolean;

  constructor(
    readonly gdb: Commands,
    readonly context: Context,
    readonly types: TypeReader,
    readonly memory: Memory,
    /** The driver function that has reused this frame's registers. */
    readonly driverCall?: string,
    /** Only types are wanted, as under `sizeof`: nothing is read or changed, and every scalar is 1. */
    readonly isDry = false,
  ) {
    this.onGpu = isGpu(context.owner);
  }

  get dry(): Reader {
    return new Reader(this.gdb, this.context, this.types, this.memory, undefined, true);
  }

  async load({ type, place, bits, printed }: Value<ScalarType>): Promise<bigint> {
    if (!place) return bits ?? 0n;
    if (this.isDry) return encode(type, 1n);
    if (place.kind === "debugger") return this.loadFromDebugger(type, place, printed);
    if (!place.field) return bitsOfBytes(await this.memory.read(place, type.size));
    const { offset, width } = place.field;
    const field = bitsOfBytes(await this.memory.read(place, Math.ceil((offset + width) / 8))) >> BigInt(offset);
    const isSigned = "isSigned" in type && type.isSigned;
    return BigInt.asUintN(type.size * 8, isSigned ? BigInt.asIntN(width, field) : BigInt.asUintN(width, field));
  }

  async store({ type, place }: Value<ScalarType>, bits: bigint): Promise<void> {
    if (!place) throw valueErrors.notWritable();
    if (this.isDry) return;
    if (place.kind === "debugger") {
      const { gdb, memory, context } = this;
      const isInCaller = this.onGpu && context.frame > 0 && isIdentifier(place.expression);
      const bytes = bytesOfBits(bits, type.size);
      if (!isInCaller || !(await storeInCaller(gdb, memory, context.frame, place.expression, bytes)))
        await evaluate(gdb, `${place.expression} = ${literalOf(type, bits)}`);
      return this.memory.forget();
    }
    if (!place.field) return this.memory.write(place, bytesOfBits(bits, type.size));
    const { offset, width } = place.field;
    const around = await this.memory.read(place, Math.ceil((offset + width) / 8));
    const mask = ((1n << BigInt(width)) - 1n) << BigInt(offset);
    const merged = (bitsOfBytes(around) & ~mask) | ((bits << BigInt(offset)) & mask);
    return this.memory.write(place, bytesOfBits(merged, around.length));
  }

  /** Reads the start of an aggregate, or `count` bytes of it, before its parts are asked for. */
  prefetch({ type, place }: Value, count = PREFETCHED_BYTES): void {
    if (place?.kind === "memory" && !this.isDry) this.memory.prefetch(place, Math.min(type.size, count));
  }

  /** An integer's bits as another type of its size. */
  async bitsAs<Of extends ScalarType>(integer: Value, type: Of): Promise<Value<Of>> {
    const bits = async (): Promise<bigint> => BigInt.asUintN(type.size * 8, await this.integer(integer));
    return reinterpreted(integer, type) ?? { type, witness: "0", bits: await bits() };
  }

  async number(value: Value): Promise<number | bigint> {
    const { type } = value;
    if (!isScalar(type)) throw valueErrors.badConversion(type.name, "a number");
    return decode(type, await this.load({ ...value, type }));
  }

  async integer(value: Value): Promise<bigint> {
    const number = await this.number(value);
    if (typeof number !== "bigint") throw valueErrors.badConversion(value.type.name, "an integer");
    return number;
  }

  /** Nothing for a value that is not in memory. */
  async addressIn({ place }: Pick<Value, "place">): Promise<Address | undefined> {
    if (place?.kind !== "debugger") return place?.field ? undefined : place;
    const space = this.onGpu || place.storage ? asSpace(place.storage) : "host";
    if (!space) return undefined;
    if (this.isDry) return { space, address: 0n };
    const address = await evaluateInteger(this.gdb, `(unsigned long long)&${place.expression}`).catch(keepRefusal);
    return typeof address === "bigint"
      ? { space, address: space === "local" ? address & ~LOCAL_MARK : address }
      : undefined;
  }

  /** A variable at its address, unless it has none or is of a type that the debugger prints truly. */
  async settled(value: Value): Promise<Value> {
    const { type } = value;
    const isNarrow = type.kind === "float" && type.size < 4 && !this.onGpu;
    const address = (isNarrow || type.kind === "record" || type.kind === "array") && (await this.addressIn(value));
    return address ? { ...value, place: { kind: "memory", ...address } } : value;
  }

  async addressOf(value: Value): Promise<Value<PointerType>> {
    const found = await this.addressIn(value);
    if (!found) throw valueErrors.noAddress();
    return computed(
      pointerTo(value.type, this.types.platform.pointerSize, found.space),
      found.address,
      `(&${value.witness})`,
    );
  }

  /** Where a pointer points. */
  async pointee(pointer: Value<PointerType>): Promise<Address> {
    const [{ space = "generic" }, address] = [pointer.type, await this.load(pointer)];
    return { space, address: space === "local" ? address & ~LOCAL_MARK : address };
  }

  async target(pointer: Value<PointerType>, index: bigint | number = 0): Promise<Value> {
    const [type, { space, address }] = await Promise.all([
      this.types.targetOf(pointer.type, pointer.witness),
      this.pointee(pointer),
    ]);
    const witness = witnessOfTarget(pointer.type, pointer.witness);
    const place: Place = {
      kind: "memory",
      space,
      address: BigInt.asUintN(64, address + BigInt(index) * BigInt(type.size)),
    };
    return { type, witness, place };
  }

  /** No expression ever has a reference as its value. */
  referent(value: Value): Promise<Value> {
    return hasKind(value, "pointer") && value.type.isReference ? this.target(value) : Promise.resolve(value);
  }

  element(array: Value<ArrayType>, index: bigint | number): Value {
    const { element } = array.type;
    return this.part(array, element, Number(index) * element.size, `[${hexOf(BigInt(index))}]`, `${array.witness}[0]`);
  }

  /** An array's first element, as a pointer. */
  decay(array: Value<ArrayType>): Promise<Value<PointerType>> {
    return this.addressOf(this.element(array, 0));
  }

  /** A member as it is stored, so a reference is still one. */
  stored(record: Value, member: Member): Value {
    const { name, type, bitOffset, bitWidth } = member;
    const suffix = isIdentifier(name) ? `.${name}` : "";
    const value = this.part(record, type, Math.floor(bitOffset / 8), suffix, witnessOfMember(record.witness, member));
    // The debugger has no way to name it.
    if (!suffix && value.place?.kind === "debugger" && type.kind !== "record")
      return { ...value, printed: "<unavailable>" };
    if (bitWidth === undefined || value.place?.kind !== "memory") return { ...value, bitWidth };
    return { ...value, bitWidth, place: { ...value.place, field: { offset: bitOffset % 8, width: bitWidth } } };
  }

  async base(record: Value, { type, offset, member, witness }: Base): Promise<Value> {
    if (member) return this.stored(record, { name: member, type, bitOffset: (offset ?? 0) * 8 });
    const { place } = record;
    if (!witness) return this.unplaced(record, type);
    if (place?.kind === "debugger")
      return { type, witness, place: { ...place, expression: `((__typeof__(${witness}))${place.expression})` } };
    const found =
      offset ?? (this.isDry || !place ? 0 : await offsetOfBase(this.gdb, record.witness, witness, place.address));
    return this.part(record, type, found, "", witness);
  }

  /** Those of bases first, then its own, with the members of anonymous ones among them. */
  fields(record: Value<RecordType>): Field[] {
    return this.fieldsOf(record.type, () => Promise.resolve(record));
  }

  fieldsOf(type: RecordType, record: () => Promise<Value>): Field[] {
    const all = this.allFields(type, record);
    const counts = new Map<string, number>();
    for (const { name } of all) counts.set(name, (counts.get(name) ?? 0) + 1);
    return all.map(({ name, read, bases: [...bases] }) => {
      const base = counts.get(name) === 1 ? undefined : bases.pop();
      return { name: base ? `${base}::${name}` : name, read };
    });
  }

  /** `name` may be qualified by a base. */
  async member(record: Value<RecordType>, name: string): Promise<Value | undefined> {
    const { scope, template: own } = parseTemplate(name);
    const qualifier = scope && parseTemplate(scope.slice(0, -2)).template;
    const isOf = (owner: string): boolean => parseTemplate(owner).template === qualifier;
    const found = this.allFields(record.type, () => Promise.resolve(record)).filter(
      (field) => field.name === own && (!qualifier || [record.type.tag, ...field.bases].some(isOf)),
    );
    const exact = found.filter(({ bases }) => bases.at(-1) === scope.slice(0, -2));
    const candidates = exact.length > 0 ? exact : found;
    // A member hides those of its class's bases.
    const [first, second] = candidates.filter(
      ({ bases }) =>
        !candidates.some(
          (other) => other.bases.length < bases.length && other.bases.every((base, at) => bases[at] === base),
        ),
    );
    if (first && second) throw valueErrors.ambiguousMember(own, first.bases.at(-1) ?? "");
    return first?.read();
  }

  /** Follows a dotted path of members. */
  async path(start: Value, names: string): Promise<Value> {
    let value = start;
    for (const name of names.split(".")) {
      const member = hasKind(value, "record") && (await this.member(value, name));
      if (!member) throw valueErrors.noMember(value.type.name, name);
      value = member;
    }
    return value;
  }

  /** A base whose offset is not known stands for the whole object, in which the debugger finds its members. */
  private async unplaced({ place, witness }: Value, type: Value["type"]): Promise<Value> {
    const isReadable = place?.kind !== "memory" || this.isDry || (await this.memory.locate(place)).space === "host";
    if (!place || !isReadable || type.kind !== "record") throw valueErrors.unknownBase(type.name);
    if (place.kind === "debugger") return { type, witness, place };
    return {
      type,
      witness,
      place: { kind: "debugger", expression: `(*(__typeof__(&${witness}))${formatAddress(place.address)})` },
    };
  }

  private settledOnHost(member: Value): Promise<Value> | Value {
    return member.place?.kind === "debugger" && !this.onGpu ? this.settled(member) : member;
  }

  private isWide(type: ScalarType, { storage, expression }: DebuggerPlace): boolean {
    return this.onGpu && type.size === 8 && storage === "register" && isIdentifier(expression);
  }

  private async loadFromDebugger(type: ScalarType, place: DebuggerPlace, printed?: string): Promise<bigint> {
    const { gdb, context } = this;
    const isReference = type.kind === "pointer" && type.isReference;
    const expression = isReference ? `&${place.expression}` : place.expression;
    const text = printed ?? (await evaluate(gdb, expression));
    throwIfAbsent(text);
    const parsed = parsePrinted(type, text);
    if (parsed === undefined && type.kind === "float") throw valueErrors.unprintable(text);
    const bits = parsed ?? encode(type, await evaluateInteger(gdb, `(long long)${expression}`));
    if (!this.isWide(type, place)) return bits;
    if (!isReference) return loadWide(gdb, expression, bits, context.frame > 0);
    return context.frame > 0 ? loadWideReference(gdb, this.memory, place.expression, bits) : bits;
  }

  private allFields(
    type: RecordType,
    self: () => Promise<Value>,
    bases: string[] = [],
    virtuals = new Set<string>(),
  ): (Field & { bases: string[] })[] {
    const inherited = type.bases.flatMap((base) => {
      const name = bareName(base.type.name);
      if (base.isVirtual && virtuals.size === virtuals.add(name).size) return [];
      const read = async (): Promise<Value> => this.base(await self(), base);
      if (base.type.kind === "record") return this.allFields(base.type, read, [...bases, name], virtuals);
      return [{ name, bases, read }];
    });
    const own = type.members.flatMap((member) => {
      const read = async (): Promise<Value> =>
        this.referent(await this.settledOnHost(this.stored(await self(), member)));
      if (!member.name && member.type.kind === "record") return this.allFields(member.type, read, bases, virtuals);
      // Any other member without a name is padding.
      return member.name || member.type.kind === "pointer" ? [{ name: member.name || "this", bases, read }] : [];
    });
    return [...inherited, ...own];
  }

  private part(whole: Value, type: Value["type"], offset: number, suffix: string, witness: string): Value {
    const { place } = whole;
    if (place?.kind === "debugger")
      return { type, witness, place: { ...place, expression: place.expression + suffix } };
    return { ...reinterpreted(whole, type, offset), type, witness };
  }
}
