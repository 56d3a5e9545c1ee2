/** The changes that turn a unit's PTX into its copy's. */
import { basename } from "node:path";
import { copyErrors } from "../../errors/copies";
import { readLineTable, type OnAdvance } from "../cubin/lineTable";
import { readSections, sectionNamed } from "../cubin/sections";
import { formatAddress } from "../../protocol/hex";
import { GATE_SUFFIX } from "../../protocol/launches";
import { IDENTIFIER, type Item, type Ptx } from "./ptx";

/** The file that added code claims to be in. A gate's is followed by its slot, and a term's by its own number too. */
export const ADDED_FILE = "lanewise-added";
/** In added code, stands for the one instruction that keeps the line's real place. */
export const STOP_HERE = "lanewise.stop;";

export interface AddedCode {
  slot: number;
  path: string;
  line: number;
  /** It has `STOP_HERE`. The rest of the line then moves under `GATE_SUFFIX`, out of its breakpoint's reach. */
  stops: boolean;
}

/** It only signals to a profiler, and so ptxas keeps it. */
const INERT = "pmevent 0;";
/** Added to a stop's line, since ptxas starts no new row where only the file changes. */
const FAR_AWAY = 1 << 22;
const LOCATION = /^\s*\.loc\s+(\d+)\s+(\d+)/;
/** DWARF's address classes, as they stand before a variable's address. */
const CLASS_OF_CONSTANT = /^\.b8 4(?=\n\.b8 9\n\.b8 3\n\.b64 ([\w$]+)$)/gm;
const CLASS_OF_GLOBAL = ".b8 5";

/** The debugger's value of a condition is exact, whatever --use_fast_math says. */
function exactly(instruction: string): string {
  return instruction
    .replace(".ftz.", ".")
    .replace(/\bdiv\.(approx|full)\./, "div.rn.")
    .replace(/\b(add|sub|mul)\.(f32|f64)\b/, "$1.rn.$2");
}

/** Gives added code the line that it was put before. */
export function placeAddedCode(ptx: Ptx, added: AddedCode[]): Item[] {
  const files = [...ptx.files];
  // ptxas closes a gap in the numbers of files, but not in the rows that use them.
  const firstAlias = Math.max(0, ...ptx.files.keys()) + 1;
  const aliases = files.filter(([, { path }]) => added.some((each) => each.stops && each.path === path));
  const fileOf = (path: string): number => files.find(([, file]) => file.path === path)?.[0] ?? 0;
  const shownFile = (file: number, line: number): number => {
    const isMoved = added.some((each) => each.stops && each.line === line && each.path === ptx.files.get(file)?.path);
    return isMoved ? firstAlias + aliases.findIndex(([number]) => number === file) : file;
  };
  const rewrite = (text: string): string => {
    let within: AddedCode | undefined;
    const location = (file: number, line: number): string => `\n.loc ${file} ${line} 0\n`;
    const lines = text.split("\n").map((line) => {
      const [all, file = 0, number = 0] = LOCATION.exec(line)?.map((part) => Number(part)) ?? [];
      if (all === undefined && !within) return line;
      if (all !== undefined) {
        const [, prefix, slot] = /^(\D+)(?:-(\d+)|$)/.exec(basename(ptx.files.get(file)?.path ?? "")) ?? [];
        within = prefix === ADDED_FILE ? added.find((each) => each.slot === Number(slot)) : undefined;
        if (prefix === ADDED_FILE && !within) return "";
        if (!within) return line.replace(LOCATION, `.loc ${shownFile(file, number)} ${number}`);
      }
      const [real, own] = [fileOf(within?.path ?? ""), within?.line ?? 0];
      const shown = location(shownFile(real, own), own);
      if (all !== undefined) return shown;
      return exactly(line).replace(STOP_HERE, `${location(real, own + FAR_AWAY)}${INERT}${shown}`);
    });
    return lines.join("\n");
  };
  const items = ptx.items.map((item) => (item.text.includes(".loc") ? { ...item, text: rewrite(item.text) } : item));
  const declared = aliases.map(([, { quoted }], index) => `.file ${firstAlias + index} "${quoted}${GATE_SUFFIX}"`);
  return [...items, { kind: "other", name: "", text: declared.join("\n") }];
}

/** Takes `FAR_AWAY` out of the cubin's line table again. A stop without a row of its own would never be hit. */
export function settleStops(cubin: Buffer, items: Item[]): void {
  const table = sectionNamed(readSections(cubin), ".debug_line");
  const hasStops = items.some(({ text }) => text.includes(INERT));
  let stops = 0;
  const settle: OnAdvance = (start, end, lines) => {
    if (Math.abs(lines) < FAR_AWAY / 2) return;
    const real = lines - Math.sign(lines) * FAR_AWAY;
    // LEB128, padded to the length that it had.
    for (let at = start; at < end; at++) table[at] = ((real >> (7 * (at - start))) & 0x7f) | (at < end - 1 ? 0x80 : 0);
    stops++;
  };
  if (hasStops) readLineTable(table, settle);
  if (hasStops && stops === 0) throw copyErrors.lostStop();
}

/** A store that fails after its warp has left is lost on the debugger, so each kernel waits for its stores. */
export function addFences(items: Item[]): Item[] {
  const fence = (text: string): string => text.replace(/^\s*(@!?[%\w]+\s+)?(ret|exit);/gm, "$1membar.gl;\n$&");
  return items.map((item) => (item.kind === "kernel" ? { ...item, text: fence(item.text) } : item));
}

function withAddresses(line: string, addresses: Map<string, bigint>): string {
  const name = line.match(IDENTIFIER)?.find((each) => addresses.has(each));
  if (name === undefined) return line;
  const address = formatAddress(addresses.get(name) ?? 0n);
  const replaced = (text: string): string => line.replace(IDENTIFIER, (each) => (each === name ? text : each));
  // In debug information, ptxas keeps only 32 bits of a number.
  if (/^\s*\.b64\s+[\w$]+$/.test(line))
    return `.b8 ${new Uint8Array(BigUint64Array.of(BigInt(address)).buffer).join()}`;
  if (!/^[^{}]*;\s*$/.test(line.replace(/\{[%\w\s,]*\}/, ""))) throw copyErrors.variablesDiffer(name);
  // An address in brackets cannot be a 64-bit number, and only one of the two can have an offset.
  const hasOffset = new RegExp(String.raw`\bmov\.\w+\s+[^,]+,\s*[\w$]+\s*\+`).test(line);
  const use = hasOffset ? replaced(address) : replaced("%lanewise_address");
  return `{ .reg .b64 %lanewise_address; mov.u64 %lanewise_address, ${address}; ${use} }`;
}

/**
 * Makes the code use the program's own variables, by their addresses. Constant memory belongs to one module, so
 * constants are read through the global address that they also have.
 */
export function shareVariables(items: Item[], addresses: Map<string, bigint>): Item[] {
  const constants = items.filter(({ kind, text }) => kind === "variable" && /^[^=]*\.const\s/.test(text));
  const asGlobal = (text: string): string =>
    constants.length === 0
      ? text
      : text
          .replace(/^((?:\.\w+\s+)*)\.const\b/, "$1.global")
          .replace(/\b(ld|ldu|cvta|cvta\.to)\.const\./g, "$1.global.")
          .replace(CLASS_OF_CONSTANT, CLASS_OF_GLOBAL);
  return items.flatMap((item) => {
    if (item.kind === "variable" && addresses.has(item.name)) return [];
    const text = asGlobal(item.text);
    if (addresses.size === 0 || /^\s*\.file\b/.test(text)) return { ...item, text };
    const lines = text.split("\n").map((line) => withAddresses(line, addresses));
    return { ...item, text: lines.join("\n") };
  });
}

/** `declarations` go right after the header. */
export function joinItems(items: Item[], declarations: string): string {
  const texts = items.map(({ text }) => (/^\s*\.address_size\b/.test(text) ? `${text}\n${declarations}` : text));
  return `${texts.join("\n")}\n`;
}
