import { decodeElements, formatElement, type Elements } from "../../protocol/elements";
import type { ArrayData } from "../../protocol/webviews";
import { shadeOf } from "../shared/colors";

const FEW = 64;

/** An array laid out as slices of rows and columns. A 1-D array wraps into rows of a power of two. */
export class Plane {
  readonly slices: number;
  readonly rows: number;
  readonly columns: number;
  slice = 0;
  private readonly elements: Elements;
  private readonly odditiesBySlice = new Map<number, { column: number; row: number }[]>();
  private readonly min: number;
  private readonly max: number;

  constructor(readonly array: Omit<ArrayData, "space" | "address">) {
    const { shape, statistics } = array;
    const last = shape.at(-1) ?? 0;
    this.elements = decodeElements(array.bytes, array.elementType);
    this.columns = shape.length > 1 ? last : Math.min(last, Math.max(16, 2 ** Math.ceil(Math.log2(last) / 2)));
    this.rows = shape.at(-2) ?? Math.ceil(last / this.columns);
    this.slices = shape.at(-3) ?? 1;
    this.min = Number(statistics.min);
    this.max = Number(statistics.max);
  }

  /** Where the element is that is drawn at a position, counted row by row. */
  protected indexOf(position: number): number {
    return position;
  }

  protected at(column: number, row: number): number | bigint | undefined {
    if (!this.has(column, row)) return undefined;
    return this.elements[this.indexOf((this.slice * this.rows + row) * this.columns + column)];
  }

  /** Whether it is inside, though it may be a hole. */
  has(column: number, row: number): boolean {
    const isInside = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
    return isInside && (this.slice * this.rows + row) * this.columns + column < this.elements.length;
  }

  text(column: number, row: number): string | undefined {
    const value = this.at(column, row);
    return value === undefined ? undefined : formatElement(value, this.array.elementType);
  }

  /** The shade of a square of elements that share a pixel: their mean, unless any is NaN or infinite. */
  shade(column: number, row: number, size = 1): number | undefined {
    let [sum, count, alarm] = [0, 0, 0];
    for (let y = row; y < Math.min(row + size, this.rows); y++) {
      for (let x = column; x < Math.min(column + size, this.columns); x++) {
        const element = this.at(x, y);
        if (element === undefined) continue;
        const value = Number(element);
        const shade = shadeOf(value, this.min, this.max);
        if (Number.isFinite(value)) sum += Math.max(0, Math.min(255, shade));
        else alarm = Math.max(alarm, shade);
        count++;
      }
    }
    return count === 0 ? undefined : alarm || Math.round(sum / count);
  }

  /** The NaNs and infinities of this slice, if they are few enough to be lost in the picture. */
  get oddities(): { column: number; row: number }[] {
    const { nans, infinities } = this.array.statistics;
    const known = this.odditiesBySlice.get(this.slice);
    if (known || nans + infinities === 0 || nans + infinities > FEW) return known ?? [];
    const found = [];
    for (let row = 0; row < this.rows; row++) {
      for (let column = 0; column < this.columns; column++)
        if (!Number.isFinite(Number(this.at(column, row) ?? 0))) found.push({ column, row });
    }
    this.odditiesBySlice.set(this.slice, found);
    return found;
  }

  /** The index of the row's first element in a wrapped array, otherwise the row's own. */
  rowLabel(row: number): number {
    return this.array.shape.length === 1 ? row * this.columns : row;
  }

  indices(column: number, row: number): number[] {
    const { length } = this.array.shape;
    return length === 1 ? [row * this.columns + column] : [this.slice, row, column].slice(-length);
  }

  subscript(column: number, row: number): string {
    return `[${this.indices(column, row).join("][")}]`;
  }
}

/** The text if it fits, else a rounding marked with "≈", else nothing. */
export function fitNumber(text: string, room: number): string {
  if (text.length <= room) return text;
  for (let digits = Math.min(room, 17); digits > 0 && Number.isFinite(Number(text)); digits--) {
    const rounded = Number(Number(text).toPrecision(digits));
    const fitting = [String(rounded), rounded.toExponential().replace("+", "")].find(({ length }) => length < room);
    if (fitting) return `≈${fitting}`;
  }
  const infinite = text.replace("Infinity", "Inf");
  return infinite.length <= room ? infinite : "";
}
