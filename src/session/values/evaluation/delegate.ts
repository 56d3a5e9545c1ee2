/** Hands to the debugger what only it can do: calls, overloaded operators, and types and syntax of its own. */
import { valueErrors } from "../../../errors/values";
import { parseTypeName, storageOf } from "../../../gdb/typeNames";
import { needsCall, typeOf } from "../../../gdb/variables";
import { formatAddress } from "../../../protocol/hex";
import { asScalar } from "../providers/parts";
import { literalOf, type Reader } from "../reader";
import { builtinType } from "../types/builtins";
import { hasKind, type Value } from "../value";

export interface Effects {
  readonly areAllowed: boolean;
  /** Gives up a call that takes long. */
  readonly cancel?: AbortSignal;
  /** Set once the program may have been changed. */
  happened: boolean;
}

/** An expression that gives the debugger this value. */
export async function debuggerText(reader: Reader, value: Value): Promise<string> {
  const { place, witness, type } = value;
  if (place?.kind === "debugger") return place.expression;
  if (hasKind(value, "array")) return debuggerText(reader, await reader.decay(value));
  const isOnHost =
    place && !place.field && !reader.onGpu && (reader.isDry || (await reader.memory.locate(place)).space === "host");
  if (isOnHost) return `(*(__typeof__(&${witness}))${formatAddress(place.address)})`;
  const scalar = asScalar(value);
  if (!scalar) throw valueErrors.notOnHost(type.name);
  const name = builtinType(type.name, reader.types.platform)
    ? type.name
    : type.kind === "pointer" || witness !== "0"
      ? `__typeof__(${witness})`
      : "";
  const literal = literalOf(scalar.type, await reader.load(scalar));
  return name ? `((${name})${literal})` : literal;
}

/** `changes`: it is known to assign or call. `written` is what the user wrote for it. */
export async function delegate(
  reader: Reader,
  effects: Effects,
  text: string,
  changes: boolean,
  written = text,
): Promise<Value> {
  const { gdb, context, isDry } = reader;
  let expression = `(${text})`;
  if (!isDry && (changes || text.includes("$_shell") || (await needsCall(gdb, expression)))) {
    if (!effects.areAllowed) throw valueErrors.wouldCall(written);
    // Its parts are then read from a copy, so that the side effect happens once.
    const copy = context.stop.scratchVariable();
    effects.happened = true;
    reader.memory.forget();
    await context.stop.target.calls.evaluate(gdb, `${copy} = ${expression}`, written, effects.cancel);
    expression = copy;
  }
  const name = parseTypeName(await typeOf(gdb, expression));
  const storage = expression.startsWith("$") ? "result" : storageOf(name);
  const value = { type: await reader.types.read(name, expression), witness: expression };
  return reader.referent({ ...value, place: { kind: "debugger", expression, storage } });
}
