/** The children of a value, each with an expression that leads to it. */
import { elementsOf } from "../providers/parts";
import { viewOf } from "../providers/providers";
import type { Elements, View } from "../providers/view";
import type { Reader } from "../reader";
import { isIdentifier } from "../types/witnesses";
import { hasKind, type Value } from "../value";
import { pageOf, unreadable, type Children, type Page, type Variable } from "../variable";
import { childrenByPython } from "./printers";
import { Summary } from "./summary";

/** A client that does not page gets ranges to open instead of more elements than this. */
const MAX_PAGE = 1000;
const MAX_PREFETCHED_BYTES = 1024 * 1024;
const RECORD_BYTES = 4096;

/** How a value is written. */
export interface Path {
  expression: string;
  /** So that `.x` or `[0]` can follow it. */
  operand: string;
  /** For `pointer,count`: what its elements are indexed from. */
  base?: string;
}

/** Shows each child as its parent was shown. */
interface Describer {
  readonly reader: Reader;
  readonly revisit: <Result>(job: (display: Describer) => Promise<Result>) => Promise<Result>;
  later(read: (display: Describer, page: Page) => Promise<Variable[]>): Children;
  tryDescribe(name: string, read: () => Promise<Value>, path?: Path): Promise<Variable>;
  raw(value: Value, path: Path | undefined): Variable;
}

function extended(path: Path | undefined, suffix: string): Path | undefined {
  const expression = path && (path.base ?? path.operand) + suffix;
  return expression === undefined ? undefined : { expression, operand: expression };
}

/** How many children a view has besides its elements. */
export function ownCount({ fields = [] }: View): number {
  return fields.length + 1;
}

async function membersOf(
  display: Describer,
  value: Value,
  path: Path | undefined,
  page: Page,
  sign: string,
): Promise<Variable[]> {
  if (!hasKind(value, "record")) return [];
  display.reader.prefetch(value, RECORD_BYTES);
  const fields = pageOf(display.reader.fields(value), page);
  const canBeNamed = (name: string): boolean => name.split("::").every(isIdentifier);
  return Promise.all(
    fields.map((field) =>
      display.tryDescribe(
        field.name,
        () => field.read(),
        canBeNamed(field.name) ? extended(path, sign + field.name) : undefined,
      ),
    ),
  );
}

/** What a pointer or its like leads to: a plain record's members, or else the one value. */
async function targetOf(display: Describer, target: Value, path: Path | undefined, page: Page): Promise<Variable[]> {
  const hasView = await viewOf(target, display.reader).then(Boolean, () => true);
  const printed = hasKind(target, "record") && !hasView && (await printedChildren(display, target, page));
  if (printed) return printed;
  if (hasKind(target, "record") && !hasView) return membersOf(display, target, path, page, "->");
  const expression = path && `*${path.operand}`;
  const own = expression ? { expression, operand: `(${expression})` } : undefined;
  return pageOf([await display.tryDescribe(expression ?? "*", () => Promise.resolve(target), own)], page);
}

function printedChildren({ reader, revisit }: Describer, value: Value, page: Page): Promise<Variable[] | undefined> {
  return childrenByPython(reader, value, page, (job) => revisit((display) => job(display.reader.gdb)));
}

async function elementAt(
  display: Describer,
  { tensor }: View,
  elements: Elements,
  path: Path | undefined,
  index: number,
): Promise<Variable> {
  const { reader } = display;
  const name = tensor?.coordinatesOf ? `(${tensor.coordinatesOf(index).join()})` : `[${index}]`;
  if (!elements.isMap) return display.tryDescribe(name, () => elements.at(index), extended(path, name));
  try {
    const pair = await elements.at(index);
    const summary = new Summary(reader, undefined);
    const key = await summary.of(await reader.path(pair, "first"));
    // Other keys cannot be written, and a multimap's may not be the first of their kind.
    const written = !summary.isCut && elements.hasUniqueKeys && /^(-?\d+|".*"|[\w:]+)$/.test(key);
    return await display.tryDescribe(
      `[${key}]`,
      () => reader.path(pair, "second"),
      written ? extended(path, `[${key}]`) : undefined,
    );
  } catch (error) {
    return unreadable(name, error);
  }
}

function ranges(display: Describer, value: Value, path: Path | undefined, start: number, end: number): Variable[] {
  let size = 100;
  while ((end - start) / size > MAX_PAGE) size *= 10;
  return Array.from({ length: Math.ceil((end - start) / size) }, (_, index) => {
    const first = start + index * size;
    const length = Math.min(size, end - first);
    const children = display.later((next, page) => {
      const skipped = Math.min(page.start, length);
      return childrenOf(next, value, path, {
        start: first + skipped,
        count: Math.min(page.count ?? length, length - skipped),
        filter: "indexed",
      });
    });
    return { name: `[${first}..${first + length - 1}]`, text: "", children };
  });
}

function pageOfElements(
  display: Describer,
  value: Value,
  view: View,
  elements: Elements,
  path: Path | undefined,
  page: Page,
): Promise<Variable[]> {
  const start = Math.min(page.start, elements.length);
  const end = Math.min(start + (page.count ?? elements.length), elements.length);
  if (end - start > MAX_PAGE) return Promise.resolve(ranges(display, value, path, start, end));
  const { run } = elements;
  const first = run && display.reader.element(run, start);
  const bytes = (end - start) * (first?.type.size ?? 0);
  if (first?.place?.kind === "memory" && bytes <= MAX_PREFETCHED_BYTES)
    display.reader.memory.prefetch(first.place, bytes);
  return Promise.all(
    Array.from({ length: end - start }, (_, offset) => elementAt(display, view, elements, path, start + offset)),
  );
}

/** `isRaw`: as the value is stored, whatever shows it otherwise. */
export async function childrenOf(
  display: Describer,
  value: Value,
  path: Path | undefined,
  page: Page,
  isRaw = false,
): Promise<Variable[]> {
  const { reader } = display;
  if (hasKind(value, "pointer")) return targetOf(display, await reader.target(value), path, page);
  if (hasKind(value, "array"))
    return page.filter === "named" ? [] : pageOfElements(display, value, {}, elementsOf(reader, value), path, page);
  const view = isRaw ? undefined : await viewOf(value, reader);
  if (!view)
    return (!isRaw && (await printedChildren(display, value, page))) || membersOf(display, value, path, page, ".");
  const { fields = [], content, scalar } = view;
  const elements = view.text || view.isBare ? undefined : view.elements;
  const indexed =
    elements && page.filter !== "named" ? await pageOfElements(display, value, view, elements, path, page) : [];
  const target = content
    ? content.value
    : scalar && hasKind(scalar, "pointer")
      ? await reader.target(scalar)
      : undefined;
  const named = [
    ...(await Promise.all(
      fields.map(({ name, value, suffix }) =>
        display.tryDescribe(name, () => Promise.resolve(value), extended(path, suffix)),
      ),
    )),
    ...(target && target.type.kind !== "void" ? await targetOf(display, target, path, { start: 0 }) : []),
    display.raw(value, path),
  ];
  // Without a filter, the other children come after the elements.
  const skipped = page.filter === "named" ? 0 : (elements?.length ?? 0);
  const end = page.count === undefined ? undefined : Math.max(page.start + page.count - skipped, 0);
  return [...indexed, ...(page.filter === "indexed" ? [] : named.slice(Math.max(page.start - skipped, 0), end))];
}
