/** cuda-gdb before 13.2 finds a host type only by the last part of its name, and gives the first that it finds. */
import { ignoreRefusal } from "../../../errors/debugging";
import type { Commands } from "../../../gdb/commands";
import { bareName, parseTemplate, parseTypeName, type TypeName } from "../../../gdb/typeNames";
import {
  createVariableObject,
  deleteVariableObject,
  listChildren,
  typeOf,
  type VariableObject,
} from "../../../gdb/variables";
import { witnessOfName } from "./witnesses";

const MAX_MEMBERS = 10_000;

/** For a name as the debugger has printed it. Nothing if the debugger cannot be led to that very type. */
export async function findWitness(gdb: Commands, name: TypeName): Promise<string | undefined> {
  const whole = bareName(name.base);
  const witnesses = [...new Set([whole, whole.slice(parseTemplate(whole).scope.length)])].map((base) =>
    witnessOfName({ ...name, base }),
  );
  if (witnesses.length === 1) return witnesses[0];
  const found = await Promise.all(witnesses.map((witness) => typeOf(gdb, witness).catch(ignoreRefusal)));
  return witnesses.find(
    (_, index) => found[index] && (index === 0 || bareName(parseTypeName(found[index]).base) === whole),
  );
}

/** Own and inherited members, without their offsets. A base is a child beside the sections that hold the members. */
async function membersBelow(gdb: Commands, { id, type }: VariableObject): Promise<VariableObject[]> {
  const children = await listChildren(gdb, id, 0, MAX_MEMBERS);
  const isSection = type === undefined;
  const below = children.map((child) =>
    isSection && !child.label.startsWith("<anon") ? Promise.resolve([child]) : membersBelow(gdb, child),
  );
  return (await Promise.all(below)).flat();
}

/** For a base that has no witness. A member that another of its name may hide is marked. */
export async function membersOfBase(
  gdb: Commands,
  derived: string,
  base: string,
): Promise<{ name: string; type: string; isHidden: boolean }[]> {
  const object = await createVariableObject(gdb, derived);
  try {
    const parts = await listChildren(gdb, object.id, 0, MAX_MEMBERS);
    const members = await Promise.all(parts.map((part) => membersBelow(gdb, part)));
    const names = members.flat().map(({ label }) => label);
    return (members[parts.findIndex(({ label }) => label === base)] ?? [])
      .filter(({ label }) => !/^_+vptr/.test(label))
      .map(({ label: name, type = "" }) => ({ name, type, isHidden: names.indexOf(name) !== names.lastIndexOf(name) }));
  } finally {
    await deleteVariableObject(gdb, object.id);
  }
}
