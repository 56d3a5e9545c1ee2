/** The variables that a frame's own code declares or captures, and the members that it reaches through `this`. */
import { debuggingErrors, ignoreRefusal } from "../../../errors/debugging";
import { valueErrors } from "../../../errors/values";
import type { Frame } from "../../../gdb/frames";
import { parseTypeName, storageOf } from "../../../gdb/typeNames";
import { listLocals, type Local } from "../../../gdb/variables";
import type { Correction } from "../../../host/cubin/trueLocations";
import type { Facts } from "../knowledge";
import { correctionOf, mayMove, pythonCompilerOf, readParts } from "../misplaced";
import type { Field, Reader } from "../reader";
import { integerType } from "../types/builtins";
import { asSpace, isScalar, type RecordType, type Type } from "../types/type";
import { LAMBDA } from "../types/typeReader";
import { hasKind, type DebuggerPlace, type Value } from "../value";

/** What compilers add for a range-based `for`, a lambda or an `assert`, and what a gate adds. */
const COMPILERS_OWN =
  /^(__for_(range|begin|end)|__(range|begin|end|T)\d+|__closure|__lanewise\w*|__(PRETTY_)?FUNCTION__|__func__|)\s*$/;

export function isCompilersOwn(name: string): boolean {
  return COMPILERS_OWN.test(name);
}

/** Numba lists the later assignments to `total` as `total$1` and so on. */
export const pythonName = (listed: string): string => listed.replace(/\$\d+$/, "");

export class FrameVariables {
  private listing: Promise<Local[]> | undefined;

  constructor(
    private readonly reader: Reader,
    private readonly here: Facts,
    private readonly frame: Frame,
  ) {}

  /** With the values that they have now. */
  list(): Promise<Local[]> {
    return (this.listing ??= listLocals(this.reader.gdb));
  }

  async declared(name: string): Promise<Local | undefined> {
    return (await this.declarations()).find((local) => local.name === name);
  }

  /** Python has no inner scopes, so a name that is listed twice is one variable. This says why it has no value. */
  async ambiguityOf(name: string): Promise<Error | undefined> {
    const compiler = await pythonCompilerOf(this.reader, this.frame);
    if (!compiler) return undefined;
    const namesakes = (await this.declarations()).filter((local) => pythonName(local.name) === pythonName(name));
    return namesakes.length > 1 ? valueErrors.listedTwice(compiler) : undefined;
  }

  /** Many of a kernel's threads are read at one instruction. The host's listing also has the values that are wanted. */
  private declarations(): Promise<Local[]> {
    return this.reader.onGpu ? this.here.once("locals", () => this.list()) : this.list();
  }

  /** A reference is still one. `printed` is the variable's text from a listing of this job. */
  async stored({ name, type: listed, text }: Local, reader: Reader, printed?: string): Promise<Value> {
    const said = storageOf(parseTypeName(listed));
    const moves = mayMove(reader, said);
    const storage = moves && text !== undefined ? "register" : said;
    if (reader.driverCall && !asSpace(storage)) throw debuggingErrors.registerLost(name, reader.driverCall);
    const place: DebuggerPlace = { kind: "debugger", expression: name, storage };
    // The listing has no text for an aggregate, so its address need not wait for its type.
    const [type, address] = await Promise.all([
      this.typeOf(name, listed),
      text === undefined && !listed.includes("&") ? reader.addressIn({ place }) : undefined,
    ]);
    if (type.kind === "opaque") await this.refuseIfOfPython();
    const correction = moves && isScalar(type) ? await this.correctionOf(name, type.size) : undefined;
    if (correction === "lost") return { type, witness: name, place, printed: "<optimized out>", isCorrected: true };
    if (correction) {
      const bits = reader.isDry ? 1n : BigInt.asUintN(8 * type.size, await readParts(reader, correction.parts));
      if (bits === 0n && correction.doubtsZero) throw valueErrors.doubtfulZero();
      return { type, witness: name, bits, isCorrected: true };
    }
    const isInMemory = address && (type.kind === "record" || type.kind === "array");
    return isInMemory
      ? { type, witness: name, place: { kind: "memory", ...address } }
      : reader.settled({ type, witness: name, place, printed });
  }

  /** The debugger would print something, but neither its place nor its type can be checked. */
  private async refuseIfOfPython(): Promise<void> {
    const compiler = await pythonCompilerOf(this.reader, this.frame);
    if (compiler) throw valueErrors.untyped(compiler);
  }

  /** Triton calls an integer of any size `int`, and gives `bool` no size, so that it is always false. */
  private async trueType(type: Type, name: string): Promise<Type> {
    if (type.kind !== "integer" || (await pythonCompilerOf(this.reader, this.frame)) !== "Triton") return type;
    const size = await this.reader.types.sizeOf(name);
    return size === 0 || type.shows === "boolean"
      ? { kind: "opaque", name: type.name, size }
      : { ...integerType(size, true), name: `int${8 * size}` };
  }

  private correctionOf(name: string, size: number): Promise<Correction | undefined> {
    return this.here.once(`correction ${name}`, () => correctionOf(this.reader, this.frame, name, size));
  }

  private async typeOf(name: string, listed: string): Promise<Type> {
    const read = async (): Promise<Type> =>
      this.trueType(await this.reader.types.read(parseTypeName(listed), name), name);
    if (listed.includes("variable length")) return read();
    const type = await this.here.once(`type ${name} ${listed}`, read);
    // A typedef can hide that an array's length varies.
    return type.kind === "array" && !listed.includes("[") && !this.reader.onGpu ? read() : type;
  }

  /** In the body of a GPU lambda, `this` is the closure. The host's compilers list captures as locals. */
  async captures(reader: Reader): Promise<Field[] | undefined> {
    const self = await this.declared("this");
    if (!self || !reader.onGpu) return undefined;
    const pointer = (from: Reader): Promise<Value> => this.stored(self, from);
    const closure = await recordBehind(reader.dry, await pointer(reader.dry));
    if (closure?.type.tag !== LAMBDA) return undefined;
    return reader.fieldsOf(closure.type, async () => (await recordBehind(reader, await pointer(reader))) ?? closure);
  }

  /** `isImplicit`: the debugger may not know it by this name. */
  async find(name: string, reader: Reader): Promise<{ value: Value; isImplicit: boolean } | undefined> {
    const local = await this.declared(name);
    const captures = !local || name === "this" ? await this.captures(reader) : undefined;
    const capture = captures?.find((field) => field.name === name);
    if (capture) return { value: await capture.read(), isImplicit: true };
    if (local) {
      const ambiguity = await this.ambiguityOf(name);
      if (ambiguity) throw ambiguity;
      const stored = await this.stored(local, reader);
      const value = await reader.referent(stored);
      return { value, isImplicit: reader.onGpu && (value !== stored || !!stored.isCorrected) };
    }
    const self = async (from: Reader): Promise<Value<RecordType> | undefined> => {
      const pointer = name === "this" ? undefined : (await this.find("this", from))?.value;
      return pointer && (hasKind(pointer, "record") ? pointer : recordBehind(from, pointer));
    };
    const shape = await self(reader.dry).catch(ignoreRefusal);
    if (!shape || !(await reader.dry.member(shape, name))) return undefined;
    const value = await reader.member((await self(reader)) ?? shape, name);
    return value && { value, isImplicit: false };
  }
}

async function recordBehind(reader: Reader, pointer: Value): Promise<Value<RecordType> | undefined> {
  const target = hasKind(pointer, "pointer") ? await reader.target(pointer) : undefined;
  return target && hasKind(target, "record") ? target : undefined;
}
