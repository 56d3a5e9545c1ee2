/** One function's machine code, as nvdisasm lists it. */
import { readFile } from "node:fs/promises";
import type { Workshop } from "../../host/copies/workshop";
import { Cursor } from "../../host/cubin/cursor";
import { readSections, sectionNamed, SYMBOL_BYTES } from "../../host/cubin/sections";

export interface Instruction {
  offset: number;
  isGuarded: boolean;
  /** With its modifiers, such as `STG.E.128`. */
  opcode: string;
  operands: string[];
  /** The instructions that can come just before it. */
  predecessors: Instruction[];
  /** Its own line, and then each call that it is inlined at. */
  lines: { path: string; line: number }[];
}

export interface Listing {
  instructions: Instruction[];
  bytes: Buffer;
}

const INSTRUCTION = /^\s*\/\*([\da-f]{4,})\*\/\s+(@!?U?P\w+\s+)?([A-Z][\w.]*)\s*(.*?)\s*;/;
const NEVER_GOES_ON = /^(BRA|BRX|JMP|JMX|EXIT|RET|CALL\.REL)/;

function link(instructions: Instruction[], labels: Map<string, number>): void {
  for (const [index, from] of instructions.entries()) {
    const { opcode, operands, isGuarded } = from;
    const targets = Array.from(operands.join().matchAll(/[(,]([.$\w]+)/g), ([, label = ""]) => labels.get(label) ?? -1);
    const isJump = /^(BRA|BRX|CALL\.REL)/.test(opcode);
    for (const target of isJump ? targets : []) instructions[target]?.predecessors.push(from);
    const callee = opcode.startsWith("CALL.REL") ? targets.find((target) => target >= 0) : undefined;
    const back =
      callee === undefined ? undefined : instructions.slice(callee).find((each) => each.opcode.startsWith("RET"));
    if (back) instructions[index + 1]?.predecessors.push(back);
    const mayGoOn = isGuarded || !NEVER_GOES_ON.test(opcode) || (opcode.startsWith("BRA") && operands.length > 1);
    if (mayGoOn || (opcode.startsWith("CALL") && !back)) instructions[index + 1]?.predecessors.push(from);
  }
}

export function parseListing(text: string): Instruction[] {
  const [instructions, labels]: [Instruction[], Map<string, number>] = [[], new Map<string, number>()];
  let [lines, isStale]: [Instruction["lines"], boolean] = [[], false];
  for (const row of text.split("\n")) {
    const label = /^([.$\w]+):/.exec(row)?.[1];
    if (label) labels.set(label, instructions.length);
    const [, path, line] = /\/\/## File "(.*?)", line (\d+)/.exec(row) ?? [];
    if (path) [lines, isStale] = [[...(isStale ? [] : lines), { path, line: Number(line) }], false];
    const [, offset, guard, opcode, operands = ""] = INSTRUCTION.exec(row) ?? [];
    if (!offset || !opcode) continue;
    isStale = true;
    instructions.push({
      offset: parseInt(offset, 16),
      isGuarded: !!guard,
      opcode,
      operands: operands.split(/,\s*/),
      predecessors: [],
      lines,
    });
  }
  link(instructions, labels);
  return instructions;
}

export async function listFunction(cubin: string, name: string, workshop: Workshop): Promise<Listing> {
  const sections = readSections(await readFile(cubin));
  const [symbols, names] = [sectionNamed(sections, ".symtab"), sectionNamed(sections, ".strtab")];
  const starts = Array.from({ length: symbols.length / SYMBOL_BYTES }, (_, index) =>
    symbols.readUInt32LE(index * SYMBOL_BYTES),
  );
  const index = starts.findIndex((start) => new Cursor(names, start).text() === name);
  const text = await workshop.run([workshop.tool("nvdisasm"), "-c", "-gi", "-ndf", "-fun", `${index}`, cubin], "/");
  const own = text.split(/^(?=\.text\.)/m).find((part) => part.startsWith(`.text.${name}:`)) ?? "";
  return { instructions: parseListing(own), bytes: sectionNamed(sections, `.text.${name}`) };
}
