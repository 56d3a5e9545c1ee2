import { ignoreRefusal } from "../../../errors/debugging";
import type { Frame } from "../../../gdb/frames";
import { parseTypeName, spellType, storageOf } from "../../../gdb/typeNames";
import { printLocals, type Local } from "../../../gdb/variables";
import { mayMove } from "../misplaced";
import { isCompilersOwn, pythonName } from "../names/frameVariables";
import type { Names } from "../names/names";
import type { Reader } from "../reader";
import { parsePrinted } from "../scalars";
import { builtinType } from "../types/builtins";
import { isNumber } from "../types/type";
import { isIdentifier } from "../types/witnesses";
import type { Value } from "../value";
import { inShownOrder, unreadable, type Variable } from "../variable";
import type { Display } from "./display";
import { numberText } from "./summary";

const SHADOWED_LENGTH = 200;

/** No expression reaches it, so all that can be had is the debugger's print. */
async function unnamed(
  { reader, radix }: Display,
  name: string,
  local: Local,
  print: () => Promise<string | undefined>,
): Promise<Variable> {
  const typeName = parseTypeName(local.type);
  const builtin = typeName.derivations.length === 0 ? builtinType(typeName.base, reader.types.platform) : undefined;
  const shown = { name, type: spellType(typeName) };
  // See wideRegisters.ts and misplaced.ts.
  const storage = storageOf(typeName);
  const isWide = reader.context.frame > 0 && storage === "register" && (builtin?.size ?? 8) === 8;
  const mayBeFalse = isWide || mayMove(reader, storage);
  if (mayBeFalse || reader.driverCall) return { ...shown, text: "<unavailable>", unreadable: true };
  const text = local.text ?? (await print()) ?? "{…}";
  const bits = builtin && isNumber(builtin) ? parsePrinted(builtin, text) : undefined;
  if (builtin && isNumber(builtin) && bits !== undefined) return { ...shown, text: numberText(builtin, bits, radix) };
  return { ...shown, text: text.length > SHADOWED_LENGTH ? `${text.slice(0, SHADOWED_LENGTH)}…` : text };
}

const pathTo = (name: string): { expression: string; operand: string } => ({ expression: name, operand: name });

/** The debugger leaves `extern __shared__` arrays out of its list. */
async function dynamicShared(display: Display, names: Names, { path, line = 0 }: Frame): Promise<Variable[]> {
  const { reader } = display;
  const declared = reader.onGpu ? reader.context.stop.target.sources.of(path).dynamicSharedAt(line) : [];
  const variables = declared.map((name) =>
    display.tryDescribe(name, async () => (await names.value(name, reader)).value, pathTo(name)),
  );
  return (await Promise.all(variables)).filter((variable) => !variable.unreadable);
}

export async function describeLocals(display: Display, names: Names, frame: Frame): Promise<Variable[]> {
  const [reader, { variables }]: [Reader, Names] = [display.reader, names];
  const [listed, captures] = await Promise.all([variables.list(), variables.captures(reader).catch(ignoreRefusal)]);
  let prints: Promise<string[]> | undefined;
  const shown = listed.filter(({ name }) => !isCompilersOwn(name) && !(captures && name === "this"));
  const own = inShownOrder(shown.map((local) => ({ ...local, position: listed.indexOf(local) }))).map(async (local) => {
    const { name, label, isHidden, text, position } = local;
    const ambiguity = await variables.ambiguityOf(name);
    if (ambiguity) return isHidden || pythonName(name) !== name ? [] : unreadable(name, ambiguity);
    if (isHidden || !isIdentifier(name))
      return unnamed(display, label, local, async () => (await (prints ??= printLocals(reader.gdb)))[position]);
    const read = async (): Promise<Value> => reader.referent(await variables.stored(local, reader, text));
    const variable = await display.tryDescribe(name, read, pathTo(name));
    return { ...variable, type: variable.type ?? spellType(parseTypeName(local.type)) };
  });
  const isFree = ({ name }: { name: string }): boolean => !shown.some((local) => local.name === name);
  const captured = (captures ?? [])
    .filter(isFree)
    .map((field) => display.tryDescribe(field.name, () => field.read(), pathTo(field.name)));
  const [described, shared] = await Promise.all([
    Promise.all([...own, ...captured]),
    dynamicShared(display, names, frame),
  ]);
  return [...described.flat(), ...shared.filter(isFree)];
}
