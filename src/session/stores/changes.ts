/** Which numbers of a watched value differ between two readings of its bytes. */
import { formatAddress } from "../../protocol/hex";
import { operandOf, subscripted } from "../../protocol/stores";
import { bitsOfBytes, formatNumber } from "../values/scalars";
import { isScalar, type ScalarType, type Type } from "../values/types/type";

export interface Change {
  /** As an expression, such as `limits[0]` or `cells[3].mass`. */
  name: string;
  type: ScalarType;
  before: bigint;
  after: bigint;
}

const WORD: ScalarType = { kind: "integer", name: "unsigned", size: 4, isSigned: false };
const MOST_NAMED = 4;

function* partsChanged(name: string, type: Type, before: Buffer, after: Buffer): Generator<Change> {
  const part = (inner: string, own: Type, at: number): Generator<Change> =>
    partsChanged(inner, own, before.subarray(at, at + own.size), after.subarray(at, at + own.size));
  if (before.equals(after)) return;
  if (isScalar(type)) yield { name, type, before: bitsOfBytes(before), after: bitsOfBytes(after) };
  if (type.kind === "array") {
    const { size } = type.element;
    for (let at = 0; size > 0 && at < before.length; at++) {
      if (before[at] === after[at]) continue;
      const index = Math.floor(at / size);
      yield* part(subscripted(name, [index]), type.element, index * size);
      at = (index + 1) * size - 1;
    }
  }
  if (type.kind !== "record") return;
  for (const { type: base, offset } of type.bases) if (offset !== undefined) yield* part(name, base, offset);
  for (const { name: own, type: member, bitOffset, bitWidth } of type.members) {
    const [inner, at] = [own ? `${operandOf(name)}.${own}` : name, Math.floor(bitOffset / 8)];
    if (bitWidth === undefined || !isScalar(member)) yield* part(inner, member, at);
    else {
      const [old = 0n, now = 0n] = [before, after].map((bytes) => {
        const field = bitsOfBytes(bytes.subarray(at, at + 9)) >> BigInt(bitOffset % 8);
        const value =
          "isSigned" in member && member.isSigned ? BigInt.asIntN(bitWidth, field) : BigInt.asUintN(bitWidth, field);
        return BigInt.asUintN(8 * member.size, value);
      });
      if (old !== now) yield { name: inner, type: member, before: old, after: now };
    }
  }
}

/** In the order of their addresses. Padding and opaque types are told in words. */
export function* changesIn(expression: string, type: Type, before: Buffer, after: Buffer): Generator<Change> {
  let hasAny = false;
  for (const change of partsChanged(expression, type, before, after)) {
    hasAny = true;
    yield change;
  }
  for (let at = 0; !hasAny && at < before.length; at += WORD.size) {
    const [old = 0n, now = 0n] = [before, after].map((bytes) => bitsOfBytes(bytes.subarray(at, at + WORD.size)));
    const name = before.length > WORD.size ? `${expression}, at offset ${at},` : expression;
    if (old !== now) yield { name, type: WORD, before: old, after: now };
  }
}

export function firstOf(changes: Iterable<Change>, most: number): Change[] {
  const first: Change[] = [];
  for (const change of changes) if (first.push(change) === most) break;
  return first;
}

/** A sentence without its full stop. */
export function describeChanges(changes: Change[]): string {
  const text = (type: ScalarType, bits: bigint): string =>
    type.kind === "pointer" || type === WORD ? formatAddress(bits) : formatNumber(type, bits);
  const named = changes
    .slice(0, MOST_NAMED)
    .map(
      ({ name, type, before, after }, at) =>
        `${name} ${at ? "" : "changed "}from ${text(type, before)} to ${text(type, after)}`,
    );
  return `${named.join(", ")}${changes.length > MOST_NAMED ? ", and more" : ""}`;
}
