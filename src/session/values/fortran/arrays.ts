/** An array's elements under their own subscripts. It opens by its last dimension, as it lies in memory. */
import type { Children, Page, Variable } from "../variable";
import { extentOf, type Bounds } from "./bounds";

/** Reads an array's elements, now or in a later job. */
interface Elements {
  tryValue(name: string, expression: string): Promise<Variable>;
  later(read: (elements: Elements, page: Page) => Promise<Variable[]>): Children;
}

const PREVIEW_ELEMENTS = 8;
const PREVIEW_LENGTH = 100;
/** Clients cut longer lists into ranges of their own, which they count from 0. */
const MAX_UNRANGED = 100;

/** The part of an array whose last subscripts are fixed. */
export interface Slab {
  array: string;
  /** Of the dimensions that are left. */
  bounds: Bounds[];
  fixed: number[];
}

function subscriptsOf({ bounds, fixed }: Slab): string {
  return `(${[...bounds.map(() => ":"), ...fixed].join()})`;
}

function elementAt({ array, bounds, fixed }: Slab, offset: number): string {
  const subscripts = bounds.map((dimension) => {
    const extent = extentOf(dimension);
    const subscript = dimension.lower + (offset % extent);
    offset = Math.floor(offset / extent);
    return subscript;
  });
  return `${array}(${[...subscripts, ...fixed].join()})`;
}

/** Element by element, since the debugger's print of a whole array gives every element the first one's allocations. */
async function previewOf(fortran: Elements, slab: Slab): Promise<string> {
  const size = slab.bounds.reduce((product, dimension) => product * extentOf(dimension), 1);
  const offsets = Array.from({ length: Math.min(size, PREVIEW_ELEMENTS) }, (_, offset) => offset);
  const elements = await Promise.all(offsets.map((offset) => fortran.tryValue("", elementAt(slab, offset))));
  const shown: string[] = [];
  for (const { text } of elements) if (shown.join().length < PREVIEW_LENGTH) shown.push(text);
  return `[${[...shown, ...(shown.length < size ? ["…"] : [])].join(", ")}]`;
}

export async function describeSlab(
  fortran: Elements,
  slab: Slab,
): Promise<Pick<Variable, "text" | "children" | "length">> {
  const last = slab.bounds.at(-1);
  const text = await previewOf(fortran, slab);
  if (!last || text === "[]") return { text };
  const extent = extentOf(last);
  return {
    text,
    children: partsOf(fortran, slab, last.lower, extent),
    length: extent <= MAX_UNRANGED ? extent : undefined,
  };
}

/** `count` subscripts of the slab's last dimension, from `first` on. */
function partsOf(owner: Elements, slab: Slab, first: number, count: number): Children {
  return owner.later((fortran, page) => {
    const start = first + Math.min(page.start, count);
    const length = Math.min(page.count ?? count, first + count - start);
    const most = page.count === undefined ? MAX_UNRANGED : 10 * MAX_UNRANGED;
    if (length > most) return Promise.resolve(rangesOf(fortran, slab, start, length));
    return Promise.all(Array.from({ length }, (_, offset) => partAt(fortran, slab, start + offset)));
  });
}

async function partAt(fortran: Elements, { array, bounds, fixed }: Slab, subscript: number): Promise<Variable> {
  const part = { array, bounds: bounds.slice(0, -1), fixed: [subscript, ...fixed] };
  const name = subscriptsOf(part);
  if (part.bounds.length === 0) return fortran.tryValue(name, array + name);
  return { name, expression: array + name, ...(await describeSlab(fortran, part)) };
}

function rangesOf(fortran: Elements, slab: Slab, first: number, count: number): Variable[] {
  let size = MAX_UNRANGED;
  while (count / size > MAX_UNRANGED) size *= MAX_UNRANGED;
  return Array.from({ length: Math.ceil(count / size) }, (_, index) => {
    const start = first + index * size;
    const length = Math.min(size, first + count - start);
    const subscripts = [...slab.bounds.slice(1).map(() => ":"), `${start}:${start + length - 1}`, ...slab.fixed];
    return { name: `(${subscripts.join()})`, text: "", children: partsOf(fortran, slab, start, length) };
  });
}
