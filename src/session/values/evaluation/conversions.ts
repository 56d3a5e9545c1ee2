/** C++'s conversions, implicit and written. */
import { ignoreRefusal } from "../../../errors/debugging";
import { valueErrors } from "../../../errors/values";
import { parseTemplate } from "../../../gdb/typeNames";
import { viewOf } from "../providers/providers";
import { asScalar } from "../providers/parts";
import type { Reader } from "../reader";
import type { CastStyle } from "../syntax/tree";
import { BOOL, VOID } from "../types/builtins";
import { isScalar, type Base, type PointerType, type ScalarType, type Type } from "../types/type";
import { computed, hasKind, type Value } from "../value";

/** The number or pointer that a value can be used as, if any. */
export async function scalarOf(reader: Reader, value: Value): Promise<Value<ScalarType> | undefined> {
  if (hasKind(value, "array")) return reader.decay(value);
  return asScalar(value) ?? (await viewOf(value, reader))?.scalar;
}

export async function requireScalar(reader: Reader, value: Value, wanted: string): Promise<Value<ScalarType>> {
  const scalar = await scalarOf(reader, value);
  if (!scalar) throw valueErrors.badConversion(value.type.name, wanted);
  return scalar;
}

export async function integerOf(reader: Reader, value: Value): Promise<bigint> {
  return reader.integer(await requireScalar(reader, value, "an integer"));
}

export async function truthOf(reader: Reader, value: Value): Promise<boolean> {
  const content = (await viewOf(value, reader))?.content;
  if (content) return content.value !== undefined;
  const scalar = await requireScalar(reader, value, "bool");
  // Shared memory starts at address 0.
  if (hasKind(scalar, "pointer") && scalar.type.space === "shared" && !scalar.place) return true;
  return Number(await reader.number(scalar)) !== 0;
}

export async function convert<To extends ScalarType>(reader: Reader, value: Value, type: To): Promise<Value<To>> {
  if (type.kind === "integer" && type.shows === "boolean") return computed(type, BigInt(await truthOf(reader, value)));
  const scalar = await requireScalar(reader, value, type.name);
  const kinds = [scalar.type.kind, type.kind];
  if (kinds.includes("pointer") && kinds.includes("float")) throw valueErrors.badConversion(value.type.name, type.name);
  return computed(
    type,
    hasKind(scalar, "pointer") ? (await reader.pointee(scalar)).address : await reader.number(scalar),
  );
}

/** The GPU's types have no scopes, and a base may be recorded a second time without its padding. */
export function isSameRecord(a: Type, b: Type): boolean {
  const own = (tag: string): string => tag.slice(parseTemplate(tag).scope.length).replace(/\s/g, "");
  return (
    a.kind === "record" &&
    b.kind === "record" &&
    (a.tag === b.tag || (own(a.tag) === own(b.tag) && !(a.tag.includes("::") && b.tag.includes("::"))))
  );
}

/** The bases that lead from a class to one that it derives from. */
function pathToBase(derived: Type, wanted: Type): Base[] | undefined {
  if (isSameRecord(derived, wanted)) return [];
  for (const base of derived.kind === "record" ? derived.bases : []) {
    const rest = pathToBase(base.type, wanted);
    if (rest) return [base, ...rest];
  }
  return undefined;
}

/** The object as a related class, or else its memory as the other type. */
async function objectAs(reader: Reader, object: Value, type: Type, style: CastStyle): Promise<Value> {
  const isRelated = style !== "reinterpret_cast";
  const up = isRelated && pathToBase(object.type, type);
  if (up) {
    let base = object;
    for (const step of up) base = await reader.base(base, step);
    return base;
  }
  const down = (isRelated && pathToBase(type, object.type)) || [];
  const found = await reader.addressIn(object);
  if (!found && isScalar(type) && isScalar(object.type) && type.size === object.type.size)
    return { type, witness: "0", bits: await reader.load({ ...object, type: object.type }) };
  if (!found) throw valueErrors.noAddress();
  if (down.some(({ offset }) => offset === undefined)) throw valueErrors.badConversion(object.type.name, type.name);
  const offset = down.reduce((sum, base) => sum + BigInt(base.offset ?? 0), 0n);
  return {
    type,
    witness: object.witness,
    place: { kind: "memory", space: found.space, address: found.address - offset },
  };
}

async function toPointer(
  reader: Reader,
  value: Value,
  type: PointerType,
  witness: string,
  style: CastStyle,
): Promise<Value> {
  const source = await requireScalar(reader, value, type.name);
  if (!hasKind(source, "pointer")) return { ...(await convert(reader, source, type)), witness };
  const [from, to] = await Promise.all([reader.target(source), reader.types.targetOf(type, witness)]);
  const { space, address } = await reader.pointee(source);
  const moved =
    address !== 0n && from.type.kind === "record" && (await reader.addressIn(await objectAs(reader, from, to, style)));
  return computed({ ...type, space: type.space ?? space }, moved ? moved.address : address, witness);
}

/** Nothing where only the debugger can do it. */
export async function cast(
  reader: Reader,
  value: Value,
  { type, witness }: Pick<Value, "type" | "witness">,
  style: CastStyle,
): Promise<Value | undefined> {
  if (type.kind === "void") return { type: VOID, witness };
  if (style === "dynamic_cast" || ["opaque", "function"].includes(value.type.kind)) return undefined;
  if (type.kind === "pointer" && type.isReference) {
    const target = await reader.types.targetOf(type, witness);
    return { ...(await objectAs(reader, value, target, style)), witness };
  }
  if (type.kind === "pointer") return toPointer(reader, value, type, witness, style);
  if (isScalar(type)) return { ...(await convert(reader, value, type)), witness };
  return pathToBase(value.type, type) && objectAs(reader, value, type, style);
}

/** Whether a downcast's result has `source` as its base. cuda-gdb before 13.2 gets one from a virtual base wrong. */
export async function leadsBack(reader: Reader, result: Value, source: Value): Promise<boolean> {
  const [derived, base] = await Promise.all(
    [result, source].map((each) => Promise.resolve(hasKind(each, "pointer") ? reader.target(each) : each)),
  );
  const address = async (object: Value): Promise<bigint | undefined> => (await reader.addressIn(object))?.address;
  if (!derived || !base || reader.isDry || !pathToBase(derived.type, base.type) || !(await address(derived)))
    return true;
  const back = await objectAs(reader, await reader.settled(derived), base.type, "plain").catch(ignoreRefusal);
  return back !== undefined && (await address(back)) === (await address(base));
}

export function boolean(holds: boolean): Value<ScalarType> {
  return computed(BOOL, BigInt(holds), "true");
}
