/** A *witness* is an expression that has some type and is never run. */
import { bareName, closingOf, parseTypeName, spellType, type TypeName } from "../../../gdb/typeNames";
import type { Member, PointerType } from "./type";

/** Names come from the program's files, and only these are safe to hand back to the debugger. */
export function isIdentifier(name: string): boolean {
  return /^(?!\d|\$)[\w$\u00a1-\uffff]+$/.test(name);
}

export function witnessOfName(name: TypeName): string {
  const base = bareName(name.base);
  // Quoted, a name is looked up as it stands, whatever it holds. But then it must be spelled as the debugger does.
  const quoted = /[<(]/.test(base) && !base.includes("'") ? `'${base}'` : base;
  const pointer = { kind: "pointer", sign: "*", qualifiers: "" } as const;
  return `(*(${spellType({ base: quoted, derivations: [pointer, ...name.derivations] })})0)`;
}

export function witnessOfMember(owner: string, { name, type }: Pick<Member, "name" | "type">): string {
  if (isIdentifier(name)) return `${owner}.${name}`;
  return type.kind === "pointer" ? witnessOfName(parseTypeName(type.name)) : owner;
}

export function witnessOfTarget({ isReference }: PointerType, pointer: string): string {
  if (isReference) return `(*&${pointer})`;
  // Taking an address is undone, since the debugger refuses to do that for some values.
  return pointer.startsWith("(&") && closingOf(pointer, 0) === pointer.length - 1
    ? pointer.slice(2, -1)
    : `(*${pointer})`;
}
