/** The layouts of types in a cubin built with -G, to tell whether edited code still fits the program's data. */
import { Cursor } from "../cubin/cursor";
import { readAbbreviations, readValue } from "../cubin/debugInfo";
import { readSections, sectionNamed } from "../cubin/sections";

interface Entry {
  tag: number;
  name: string;
  /** Sizes, offsets, bounds and values, as their bytes. */
  measures: string;
  type?: number;
  isGlobal: boolean;
  children: Entry[];
}

const AT = { name: 0x03, type: 0x49, external: 0x3f };
/** Size, bit offset, bit size, constant, upper bound, count, member offset and encoding. */
const MEASURES = [0x0b, 0x0c, 0x0d, 0x1c, 0x2f, 0x37, 0x38, 0x3e];
const TAG = { parameter: 0x05, function: 0x2e, variable: 0x34 };
/** Classes, enumerations, structures and unions. */
const DEFINITIONS = [0x02, 0x04, 0x13, 0x17];
/** Members, bases, an array's dimensions and enumerators. */
const PARTS = [0x0d, 0x1c, 0x21, 0x28];
/** Pointers, references, arrays and base types. Qualifiers and typedefs change no layout. */
const SHAPES = [0x0f, 0x10, 0x01, 0x24];
const MAX_TYPE_DEPTH = 32;

function readEntries(cubin: Buffer): Map<number, Entry> {
  const sections = readSections(cubin);
  const [info, entries] = [sectionNamed(sections, ".debug_info"), new Map<number, Entry>()];
  const cursor = new Cursor(info);
  const { end, version } = cursor.unit();
  const abbreviations = readAbbreviations(new Cursor(sectionNamed(sections, ".debug_abbrev"), cursor.fixed(4)));
  const open: Entry[] = [];
  for (cursor.at++; cursor.at < end;) {
    const entryAt = cursor.at;
    const { tag, hasChildren, attributes = [] } = abbreviations.get(cursor.variable()) ?? {};
    const entry: Entry = { tag: tag ?? 0, name: "", measures: "", isGlobal: open.length === 1, children: [] };
    for (const { name, form } of attributes) {
      const start = cursor.at;
      const value = readValue(cursor, form, version);
      if (name === AT.name) entry.name = info.toString("utf8", start, cursor.at - 1);
      else if (name === AT.type) entry.type = Number(value ?? info.readUInt32LE(start));
      else if (MEASURES.includes(name)) entry.measures += ` ${info.toString("hex", start, cursor.at)}`;
    }
    entries.set(entryAt, entry);
    open.at(-1)?.children.push(entry);
    if (tag === undefined) open.pop();
    else if (hasChildren) open.push(entry);
  }
  return entries;
}

/** GPU types are recorded without scopes and template arguments, so a name may have several layouts. */
function layoutsOf(cubin: Buffer, kernels: string[]): Map<string, Set<string>> {
  const [entries, layouts] = [readEntries(cubin), new Map<string, Set<string>>()];
  const describe = (entry: Entry | undefined, depth: number): string => {
    if (!entry || depth > MAX_TYPE_DEPTH) return "";
    // A named one is compared on its own.
    if (depth > 0 && DEFINITIONS.includes(entry.tag) && entry.name) return entry.name;
    const type = describe(entries.get(entry.type ?? -1), depth + 1);
    if (depth > 0 && ![...SHAPES, ...PARTS, ...DEFINITIONS].includes(entry.tag)) return type;
    const parts = entry.children.filter(({ tag }) => PARTS.includes(tag) || tag === TAG.parameter);
    return `${entry.tag} ${entry.name}${entry.measures}<${type}>{${parts.map((part) => describe(part, depth + 1)).join()}}`;
  };
  for (const entry of entries.values()) {
    const { tag, name, isGlobal } = entry;
    const isShared = tag === TAG.function ? kernels.includes(name) : tag === TAG.variable && isGlobal;
    if (name && (isShared || DEFINITIONS.includes(tag)))
      layouts.set(name, (layouts.get(name) ?? new Set<string>()).add(describe(entry, 0)));
  }
  return layouts;
}

/** The first type, variable or `extern "C"` kernel that has lost one layout and gained another. */
export function changedLayout(before: Buffer, after: Buffer, kernels: string[]): string | undefined {
  const [old, now] = [layoutsOf(before, kernels), layoutsOf(after, kernels)];
  const exceeds = (some: Set<string>, others: Set<string>): boolean => [...some].some((each) => !others.has(each));
  return [...old].find(([name, layouts]) => {
    const current = now.get(name) ?? layouts;
    return exceeds(layouts, current) && exceeds(current, layouts);
  })?.[0];
}
