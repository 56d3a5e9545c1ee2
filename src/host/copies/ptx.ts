/** PTX as a list of its functions and variables, and which of them each kernel can reach. */
import { copyErrors } from "../../errors/copies";
import { fileNamed } from "./names";

export interface Item {
  kind: "kernel" | "function" | "declaration" | "variable" | "other";
  name: string;
  text: string;
}

const LINKAGE = String.raw`^\s*(?:\.(?:visible|weak|extern|common)\s+)*`;
const FUNCTION = new RegExp(
  String.raw`${LINKAGE}\.(entry|func)\s*(?:\.attribute\(.*?\)\)\s*)?(?:\([^)]*\)\s*)?([\w$]+)`,
);
const VARIABLE = new RegExp(String.raw`${LINKAGE}\.(?:global|const)\s[^=]*?([\w$]+)(?:\[\d*\])*\s*[=;]`);
export const IDENTIFIER = /(?<![\w$.%])[A-Za-z_$][\w$]*/g;
/** The driver's own, which keep no state in a module. */
const SYSTEM_CALLS = /^(vprintf|__assertfail|malloc|free)$/;

function classify(text: string): Item {
  const [, keyword, name] = FUNCTION.exec(text) ?? [];
  if (name)
    return { kind: !text.includes("{") ? "declaration" : keyword === "entry" ? "kernel" : "function", name, text };
  const variable = VARIABLE.exec(text)?.[1];
  return { kind: variable ? "variable" : "other", name: variable ?? "", text };
}

function itemsOf(ptx: string): Item[] {
  const items: Item[] = [];
  let [lines, depth]: [string[], number] = [[], 0];
  for (const whole of ptx.split("\n")) {
    const line = whole.includes('"') ? whole : whole.replace(/\/\/.*/, "");
    if (line.trim() === "") continue;
    lines.push(line);
    for (const sign of line.replace(/"(\\.|[^"\\])*"/g, "").match(/[{}]/g) ?? []) depth += sign === "{" ? 1 : -1;
    if (depth > 0 || !/[;}]\s*$|^\s*\.(version|target|address_size|file)\b/.test(line)) continue;
    items.push(classify(lines.join("\n")));
    lines = [];
  }
  return items;
}

export class Ptx {
  readonly items: Item[];
  /** Each `.file` by its number: as it is written, and its real path. */
  readonly files = new Map<number, { quoted: string; path: string }>();
  readonly isDebug: boolean;
  private readonly functions = new Map<string, Item>();
  private readonly callees = new Map<Item, Item[]>();
  private readonly lines = new Map<Item, Set<string>>();

  constructor(text: string, directory: string) {
    this.items = itemsOf(text);
    this.isDebug = /^\s*\.target\b.*\bdebug\b/m.test(text);
    for (const item of this.items) {
      const [, number, quoted = ""] = /^\s*\.file\s+(\d+)\s+"(.*)"/.exec(item.text) ?? [];
      if (number) this.files.set(Number(number), { quoted, path: fileNamed(quoted, directory) });
      const isNew = item.kind === "declaration" && !this.functions.has(item.name);
      if (isNew || item.kind === "kernel" || item.kind === "function") this.functions.set(item.name, item);
    }
  }

  get kernels(): Item[] {
    return this.items.filter(({ kind }) => kind === "kernel");
  }

  /** The kernel, and every function that it may call. */
  reachOf(kernel: Item): Item[] {
    const reached = new Set([kernel]);
    for (const item of reached) for (const callee of this.calleesOf(item)) reached.add(callee);
    return [...reached];
  }

  /** Whether the kernel can run code of a line or, as the debugger has it, of the next line that has any. */
  reaches(kernel: Item, path: string, line: number): boolean {
    const files = [...this.files].flatMap(([number, file]) => (file.path === path ? number : []));
    const linesIn = (items: Item[]): number[] =>
      items.flatMap((item) =>
        [...this.placesOf(item)].flatMap((place) => {
          const [file = 0, own = 0] = place.split(" ").map(Number);
          return files.includes(file) && own >= line ? own : [];
        }),
      );
    const next = linesIn([...this.functions.values()]).reduce((a, b) => Math.min(a, b), Infinity);
    return linesIn(this.reachOf(kernel)).includes(next);
  }

  /** Why a copy of the kernel might give other results. */
  refusalOf(kernel: Item): string | undefined {
    const reach = this.reachOf(kernel);
    const outside = reach.find(({ kind, name }) => kind === "declaration" && !SYSTEM_CALLS.test(name));
    if (outside) return copyErrors.callsOutside(outside.name);
    const usesPointers = ({ text }: Item): boolean =>
      /\.call(prototype|targets)\b/.test(text) ||
      [...text.matchAll(/\bmov\.\w+\s+[%\w]+,\s*([\w$]+);/g)].some(([, name = ""]) => this.functions.has(name));
    return reach.some(usesPointers) ? copyErrors.usesFunctionPointers : undefined;
  }

  private calleesOf(item: Item): Item[] {
    const callees =
      this.callees.get(item) ?? [...new Set(item.text.match(IDENTIFIER))].flatMap((n) => this.functions.get(n) ?? []);
    this.callees.set(item, callees);
    return callees;
  }

  private placesOf(item: Item): Set<string> {
    const places =
      this.lines.get(item) ??
      new Set(Array.from(item.text.matchAll(/\.loc\s+(\d+)\s+(\d+)/g), ([, file, line]) => `${file} ${line}`));
    this.lines.set(item, places);
    return places;
  }
}

/** Adds the thread's index in its grid to `sum`, a zeroed 64-bit register. The others are scratch: two of 64 bits, one of 32. */
export function indexInGrid(sum: string, extent: string, position: string, word: string): string {
  const along = (index: string, size: string): string[] =>
    ["z", "y", "x"].map(
      (axis) =>
        `mov.u32 ${word}, %${size}.${axis}; cvt.u64.u32 ${extent}, ${word}; mov.u32 ${word}, %${index}.${axis}; cvt.u64.u32 ${position}, ${word}; mad.lo.u64 ${sum}, ${sum}, ${extent}, ${position};`,
    );
  return [...along("ctaid", "nctaid"), ...along("tid", "ntid")].join("\n");
}
