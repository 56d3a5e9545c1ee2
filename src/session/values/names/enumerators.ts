/** nvcc records an enumeration that has a scope, and its enumerators, under their mangled names. */
import { ignoreRefusal } from "../../../errors/debugging";
import type { Reader } from "../reader";
import type { EnumType, Type } from "../types/type";
import { computed, type Value } from "../value";

/** As the program writes it. */
export function enumeratorName(type: EnumType, recorded: string): string {
  if (!recorded.startsWith("_Z")) return recorded;
  const parts: string[] = [];
  let rest = recorded.slice(3);
  for (let digits; (digits = /^\d+/.exec(rest)?.[0]); rest = rest.slice(digits.length + Number(digits)))
    parts.push(rest.slice(digits.length, digits.length + Number(digits)));
  if (rest === "E") return parts.join("::");
  // Inside a template or a function, only the last part is simple to read.
  const last = [...recorded.matchAll(/(?=(\d+)([A-Za-z_]\w*?)E?(?:_\d+)?$)/g)].findLast(
    ([, length, name]) => name?.length === Number(length),
  );
  return last ? `${type.name.replace(/^const /, "")}::${last[2]}` : recorded;
}

/** The type of `a::b`, which may be an enumeration or one of its enumerators. */
export async function scopedEnum({ gdb, types }: Reader, name: string): Promise<EnumType | undefined> {
  const parts = name.replace(/^::/, "").split("::");
  if (parts.length < 2 || !parts.every((part) => /^\w+$/.test(part))) return undefined;
  // With its real prefix the debugger would demangle the name before it looks.
  const disguised = `_zN${parts.map((part) => `${part.length}${part}`).join("")}E`;
  const printed = await gdb.cli(`with case-sensitive off -- ptype ${disguised}`).catch(ignoreRefusal);
  const type = printed && (await types.fromLayout(printed.replace(/^[^]*?type = /, ""), disguised));
  return type && type.kind === "enum" ? type : undefined;
}

export function enumsIn(type: Type): EnumType[] {
  if (type.kind === "array") return enumsIn(type.element);
  if (type.kind === "record") return [...type.bases, ...type.members].flatMap((part) => enumsIn(part.type));
  return type.kind === "enum" ? [type] : [];
}

/** `name` may lack its outer scopes, as after `using namespace`. Nothing unless it has one meaning. */
export function enumeratorAmong(types: EnumType[], name: string): Value | undefined {
  const matches = types.flatMap((type) =>
    [...type.enumerators].flatMap(([recorded, value]) =>
      `::${enumeratorName(type, recorded)}`.endsWith(`::${name}`) ? { type, value } : [],
    ),
  );
  const [first] = matches;
  return first && matches.every(({ value }) => value === first.value) ? computed(first.type, first.value) : undefined;
}
