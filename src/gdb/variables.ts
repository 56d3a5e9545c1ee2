import { DebuggerRefusal, ignoreRefusal, keepRefusal } from "../errors/debugging";
import { numberOf, textOf, textsOf, tuplesOf, type MiTuple } from "../mi/records";
import type { Commands } from "./commands";
import { reword } from "./wording";

export interface Local {
  name: string;
  type: string;
  /** Absent for an aggregate. */
  text?: string;
  isArgument: boolean;
}

/** A variable object. Its value is trusted on the host only: it forgets its GPU thread and its address space. */
export interface VariableObject {
  id: string;
  label: string;
  type?: string;
  text: string;
  childCount: number;
  /** A Python pretty-printer supplies its children. */
  printed: boolean;
  displayHint?: string;
}

export async function evaluate(gdb: Commands, expression: string, language?: "c"): Promise<string> {
  const command = `-data-evaluate-expression${language ? ` --language ${language}` : ""}`;
  return textOf((await gdb.mi(command, expression)).value) ?? "";
}

/** With no element left out. */
export async function printWhole(gdb: Commands, expression: string): Promise<string> {
  const unlimited = "with print elements unlimited -- with print repeats unlimited --";
  return (await gdb.cli(`${unlimited} output ${oneLine(expression)}`)).trim();
}

/** In whatever radix the user has set the debugger to. */
export async function evaluateInteger(gdb: Commands, expression: string, language?: "c"): Promise<bigint> {
  const text = await evaluate(gdb, expression, language);
  const [, minus, digits] = /^(-?)(0x[\da-f]+|\d+)$/.exec(text) ?? [];
  if (digits === undefined) throw new DebuggerRefusal(`The value is ${text}.`);
  return BigInt(digits.replace(/^0(?=\d)/, "0o")) * (minus ? -1n : 1n);
}

/** Whether the debugger would have to call into the program for it. It evaluates all that comes before the call. */
export async function needsCall(gdb: Commands, expression: string): Promise<boolean> {
  const command = `with may-call-functions off -- with print elements 1 -- output ${oneLine(expression)}`;
  const outcome = await gdb.cli(command).catch(keepRefusal);
  return outcome instanceof DebuggerRefusal && outcome.message.includes("may-call-functions");
}

/** What `set output-radix` has chosen. */
export async function outputRadix(gdb: Commands): Promise<number> {
  return numberOf((await gdb.mi("-gdb-show output-radix")).value) ?? 10;
}

export async function hasPython(gdb: Commands): Promise<boolean> {
  return textsOf((await gdb.mi("-list-features")).features).includes("python");
}

function oneLine(expression: string): string {
  return expression.replace(/[\r\n]/g, " ");
}

/** Does not run the expression, so it has no side effects. */
export async function typeOf(gdb: Commands, expression: string): Promise<string> {
  return (await gdb.cli(`whatis/r ${oneLine(expression)}`)).replace(/^[^]*?type = /, "").trim();
}

export const LIST_LOCALS = "-stack-list-variables --simple-values";

/** Innermost scope first, so the first of two equal names is the one that an expression means. */
export async function listLocals(gdb: Commands): Promise<Local[]> {
  return tuplesOf((await gdb.mi(LIST_LOCALS)).variables).map((local) => {
    const text = textOf(local.value);
    const [name = "", type = ""] = [textOf(local.name), textOf(local.type)];
    return { name, type, text: text && reword(text), isArgument: local.arg === "1" };
  });
}

/** The debugger's print of each of `listLocals`, aggregates included. A large array can make it take seconds. */
export async function printLocals(gdb: Commands): Promise<string[]> {
  const reply = await gdb.mi("-stack-list-variables --all-values").catch(ignoreRefusal);
  return tuplesOf(reply?.variables).map(({ value }) => reword(textOf(value) ?? ""));
}

function parseVariableObject(fields: MiTuple): VariableObject {
  return {
    id: textOf(fields.name) ?? "",
    label: textOf(fields.exp) ?? "",
    type: textOf(fields.type),
    text: textOf(fields.value) ?? "",
    childCount: numberOf(fields.numchild) ?? 0,
    printed: fields.dynamic === "1",
    displayHint: textOf(fields.displayhint),
  };
}

export async function createVariableObject(gdb: Commands, expression: string): Promise<VariableObject> {
  return parseVariableObject(await gdb.mi("-var-create - *", expression));
}

export async function listChildren(gdb: Commands, id: string, from: number, to: number): Promise<VariableObject[]> {
  const reply = await gdb.mi("-var-list-children --all-values", id, String(from), String(to));
  return tuplesOf(reply.children).map(parseVariableObject);
}

export const DELETE_OBJECT = "-var-delete";

export async function deleteVariableObject(gdb: Commands, id: string): Promise<void> {
  await gdb.mi(DELETE_OBJECT, id).catch(ignoreRefusal);
}

/** The CLI lists only the registers that a kernel was given; MI pads them to 255 with zeros. */
export async function listRegisters(gdb: Commands, level?: number): Promise<{ name: string; text: string }[]> {
  const inFrame = level === undefined ? "" : `frame apply level ${level} -q `;
  const lines = (await gdb.cli(`${inFrame}info registers`)).matchAll(/^(\w+) +(<[^>]*>|\S+)/gm);
  return Array.from(lines, ([, name = "", text = ""]) => ({ name, text })).filter(
    ({ text }) => text !== "<unavailable>",
  );
}

/** Where the frame at `level`, or one that it has called, keeps its caller's registers. */
export async function savedRegisters(gdb: Commands, level: number): Promise<Map<string, bigint>> {
  const places = (await gdb.cli(`info frame level ${level}`)).matchAll(/\b(U?R\d+) at (0x[\da-f]+)/g);
  return new Map(Array.from(places, ([, name, address = ""]) => [`$${name}`, BigInt(address)]));
}

export async function completeCommand(gdb: Commands, text: string): Promise<string[]> {
  return textsOf((await gdb.mi("-complete", text).catch(ignoreRefusal))?.matches);
}
