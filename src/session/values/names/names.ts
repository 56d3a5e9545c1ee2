/** What a name means in one frame, looked for in the order that C++ looks. */
import { ignoreRefusal } from "../../../errors/debugging";
import { valueErrors } from "../../../errors/values";
import type { Frame } from "../../../gdb/frames";
import { hiddenGridSize, leastGridSize } from "../../../gdb/launchConstants";
import { bareName, parseTemplate, parseTypeName, spellType, type TypeName } from "../../../gdb/typeNames";
import { typeOf } from "../../../gdb/variables";
import { isGpu } from "../../scheduler";
import { convert } from "../evaluation/conversions";
import { literalIn } from "../evaluation/literals";
import { sessionFacts, type Facts } from "../knowledge";
import type { Reader } from "../reader";
import { builtinType, commonTypedef } from "../types/builtins";
import { arrayOf, asSpace, isNumber, pointerTo, type Type } from "../types/type";
import { witnessOfName } from "../types/witnesses";
import type { Value } from "../value";
import { enumeratorAmong, enumsIn, scopedEnum } from "./enumerators";
import type { FrameVariables } from "./frameVariables";
import { findGlobal } from "./globals";
import { templateArguments, type TemplateArgument } from "./templateParameters";

export type Typed = Pick<Value, "type" | "witness">;

export interface Meaning {
  value: Value;
  /** The debugger may not know it by this name, or may read it falsely. */
  isImplicit: boolean;
}

export class Names {
  constructor(
    readonly variables: FrameVariables,
    private readonly frame: Frame,
    private readonly here: Facts,
  ) {}

  async value(name: string, reader: Reader): Promise<Meaning> {
    const meaning = await this.lookUp(name, reader);
    const { owner, stop } = reader.context;
    if (name !== "gridDim" || !isGpu(owner) || meaning.value.type.kind !== "record") return meaning;
    const hidden = await sessionFacts(stop).once(`gridDim ${owner.kernel}`, () => hiddenGridSize(reader.gdb));
    const isFalse = async (): Promise<boolean> => (await leastGridSize(reader.gdb, owner.kernel)) !== undefined;
    if (!hidden && !stop.target.live && (await sessionFacts(stop).once(`false grid ${owner.kernel}`, isFalse)))
      throw valueErrors.gridSizeAbsent();
    if (!hidden) return meaning;
    const place = { kind: "memory", space: "constant", address: hidden.address } as const;
    return { value: { ...meaning.value, place }, isImplicit: true };
  }

  private async lookUp(name: string, reader: Reader): Promise<Meaning> {
    const own = await this.variables.find(name, reader);
    if (own) return own;
    const argument = (await this.templateArguments(reader)).get(name);
    if (argument?.isType) throw valueErrors.notAValue(name);
    if (argument) return { value: await this.argumentValue(argument, reader), isImplicit: true };
    // The debugger finds no GPU enumerator that has a scope, but may find something else of that name.
    const enumerator = reader.onGpu && name.includes("::") && (await this.enumerator(name, reader));
    if (enumerator) return { value: enumerator, isImplicit: true };
    const global = await findGlobal(reader, this.here, this.frame, name);
    if (global)
      return {
        value: global,
        isImplicit: global.place?.kind === "memory" && !reader.onGpu && global.place.space !== "host",
      };
    const unscoped = await this.enumerator(name, reader);
    if (!unscoped) throw valueErrors.unknownName(name);
    return { value: unscoped, isImplicit: true };
  }

  async isType(name: string, reader: Reader): Promise<boolean> {
    if (await this.variables.declared(name)) return false;
    return (await this.baseType(name, reader).catch(ignoreRefusal)) !== undefined;
  }

  /** Its pointers point into `space` if the name says none. */
  async type(name: TypeName, reader: Reader): Promise<Typed> {
    if (name.derivations.some(({ kind }) => kind === "function")) {
      const witness = witnessOfName(name);
      return { type: await reader.types.read(name, witness), witness };
    }
    let { type, witness } = await this.baseType(name.base, reader);
    for (const derivation of name.derivations.toReversed()) {
      const pointer = pointerTo(type, reader.types.platform.pointerSize, asSpace(name.space));
      if (derivation.kind === "pointer") type = { ...pointer, isReference: derivation.sign !== "*" };
      else type = arrayOf(type, (derivation.kind === "array" && derivation.length) || 0);
      if (type.kind !== "pointer" || !type.isReference) witness = `(&${witness})`;
    }
    return { type, witness };
  }

  private baseType(base: string, reader: Reader): Promise<Typed> {
    return this.here.once(`type named ${base}`, async () => {
      const name = bareName(base);
      const argument = (await this.templateArguments(reader)).get(name);
      if (argument?.isType && argument.text !== name) return this.type(parseTypeName(argument.text), reader);
      const builtin = builtinType(base, reader.types.platform);
      if (builtin) return { type: builtin, witness: witnessOfName(parseTypeName(name)) };
      const { scope } = parseTemplate(name);
      const scoped = reader.onGpu && scope && (await scopedEnum(reader, name));
      if (scoped) return { type: scoped, witness: "0" };
      for (const spelling of scope ? [name, name.slice(scope.length)] : [name]) {
        const found = await declaredType(spelling, reader);
        // The GPU's types have no scopes. See hostLookup.ts for the host's.
        if (found && (spelling === name || reader.onGpu || found.type.name.replace(/\b__\w+::/g, "").includes(scope)))
          return found;
      }
      const common = commonTypedef(base);
      if (!common) throw valueErrors.unknownName(name);
      return { type: common, witness: "0" };
    });
  }

  private templateArguments({ onGpu, context }: Reader): Promise<Map<string, TemplateArgument>> {
    const { function: name = "", path, line = 0 } = this.frame;
    return this.here.once("template arguments", () => {
      const code = onGpu && name.includes("<") ? context.stop.target.sources.of(path).codeUpTo(line, Infinity) : "";
      return Promise.resolve(templateArguments(name, code));
    });
  }

  /** Such as `4u`, `true` or `(Colour)6`. */
  private async argumentValue({ declared, text }: TemplateArgument, reader: Reader): Promise<Value> {
    const [, cast, literal = text] = /^\((.*)\)(-?\w+)$/.exec(text) ?? [];
    const value = literalIn(literal, reader.types.platform);
    if (!value) throw valueErrors.notRecorded(`the value of the template argument ${text}`);
    const typed = await this.type(parseTypeName(cast ?? declared), reader).catch(ignoreRefusal);
    return typed && isNumber(typed.type)
      ? { ...(await convert(reader, value, typed.type)), witness: typed.witness }
      : value;
  }

  private enumerator(name: string, reader: Reader): Promise<Value | undefined> {
    return this.here.once(`enumerator ${name}`, async () => {
      const scoped = reader.onGpu && (await scopedEnum(reader, name));
      if (scoped) return enumeratorAmong([scoped], name.replace(/^::/, ""));
      const locals = (await this.variables.list()).map(({ name }) =>
        this.variables.find(name, reader.dry).catch(ignoreRefusal),
      );
      const types = (await Promise.all(locals)).flatMap((local) => (local ? enumsIn(local.value.type) : []));
      const owner =
        !reader.onGpu &&
        name.includes("::") &&
        (await this.baseType(name.replace(/::\w+$/, ""), reader).catch(ignoreRefusal));
      return enumeratorAmong([...types, ...(owner ? enumsIn(owner.type) : [])], name);
    });
  }
}

async function declaredType(name: string, { gdb, types }: Reader): Promise<Typed | undefined> {
  // Unquoted, the debugger tolerates any spacing, and says how it spells the name itself.
  const pointer = await typeOf(gdb, `(${name} *)0`).catch(ignoreRefusal);
  if (!pointer) return undefined;
  const { base, derivations } = parseTypeName(pointer);
  const spelled = parseTypeName(spellType({ base, derivations: derivations.slice(1) }));
  const witness = `(*(${name} *)0)`;
  const type: Type = await types.read(spelled, witness);
  return { type, witness };
}
