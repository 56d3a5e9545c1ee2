import { valueErrors } from "../../../errors/values";
import { asScalar } from "../providers/parts";
import { providersOf, viewOf } from "../providers/providers";
import type { Reader } from "../reader";
import type { PointerType } from "../types/type";
import { computed, hasKind, type Value } from "../value";
import { cast, convert, isSameRecord, requireScalar } from "./conversions";
import { bytesOfLiteral } from "./literals";

async function addressFor(reader: Reader, target: Value<PointerType>, value: Value): Promise<bigint> {
  const source = await requireScalar(reader, value, target.type.name);
  const space = hasKind(source, "pointer") ? source.type.space : undefined;
  const isOffset = space === "shared" || space === "local" || space === "parameter";
  if (isOffset && space !== target.type.space) throw valueErrors.notGeneric(space);
  return reader.integer((await cast(reader, source, target, "plain")) ?? source);
}

/** Gives the target with its new value, or nothing where only the debugger can do it. */
export async function assign(reader: Reader, target: Value, value: Value): Promise<Value | undefined> {
  const literal =
    value.place?.kind === "debugger" && value.place.expression.startsWith('"') ? value.place.expression : undefined;
  const view = await viewOf(target, reader);
  // A smart pointer owns what it points to.
  const scalar = asScalar(target) ?? (view?.content ? undefined : view?.scalar);
  if (scalar) {
    if (literal || value.type.kind === "opaque" || value.type.kind === "function") return undefined;
    const stored = hasKind(scalar, "pointer")
      ? computed(scalar.type, await addressFor(reader, scalar, value))
      : await convert(reader, value, scalar.type);
    await reader.store(scalar, stored.bits ?? 0n);
    return { ...target, printed: undefined };
  }
  const [to, from] = [target.place, value.place];
  if (to?.kind !== "memory") return undefined;
  let bytes: Buffer | undefined;
  if (literal && hasKind(target, "array") && target.type.element.size === 1) {
    bytes = Buffer.concat([bytesOfLiteral(literal), Buffer.of(0)]);
    if (bytes.length > target.type.size) throw valueErrors.outOfRange(bytes.length - 1, target.type.size);
  } else if (hasKind(target, "record") && isSameRecord(target.type, value.type) && from?.kind === "memory") {
    // On the host the program's own operator is used, if it has one.
    const isOnHost =
      (await reader.memory.locate(to)).space === "host" && (await reader.memory.locate(from)).space === "host";
    if (isOnHost || target.type.size !== value.type.size || providersOf(target.type).length > 0) return undefined;
    if (!reader.isDry) bytes = await reader.memory.read(from, value.type.size);
  } else return undefined;
  if (bytes && !reader.isDry) await reader.memory.write(to, bytes);
  return target;
}
