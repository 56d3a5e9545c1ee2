import { inkOn, PALETTE } from "../shared/colors";
import { fitNumber, type Plane } from "./plane";

/** Room for the axes' labels, in pixels. */
export const MARGIN = { left: 56, top: 20 };
const SMALLEST_NUMBERED_CELL = 24;
const RING_RADIUS = 7;

/** What part of the plane is on screen: the element at the top left, and the pixels that one element takes. */
export interface Viewport {
  column: number;
  row: number;
  cell: number;
}

export interface Scene {
  plane: Plane;
  view: Viewport;
  cursor?: { column: number; row: number };
  width: number;
  height: number;
}

const PIXELS = Uint32Array.from(PALETTE, (color) => {
  const rgb = parseInt(color.slice(1), 16);
  return 0xff000000 | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
});

/** The multiples of `step` among the indices on screen. */
function visible(first: number, span: number, count: number, step: number): number[] {
  const start = Math.max(0, Math.floor(first / step) * step);
  const end = Math.min(count, first + span);
  return Array.from({ length: Math.max(0, Math.ceil((end - start) / step)) }, (_, index) => start + index * step);
}

/** Zoomed out, a bitmap reads every element, which is too slow to repeat at each move of the pointer. */
const lastBitmaps = new WeakMap<Plane, { key: string; bitmap: OffscreenCanvas }>();

function bitmapOf(plane: Plane, columns: number[], rows: number[], step: number): OffscreenCanvas {
  const key = [plane.slice, columns[0], columns.length, rows[0], rows.length, step].join();
  const last = lastBitmaps.get(plane);
  if (last?.key === key) return last.bitmap;
  const image = new ImageData(columns.length, rows.length);
  const pixels = new Uint32Array(image.data.buffer);
  let next = 0;
  for (const row of rows) {
    for (const column of columns) pixels[next++] = PIXELS[plane.shade(column, row, step) ?? -1] ?? 0;
  }
  const bitmap = new OffscreenCanvas(columns.length, rows.length);
  bitmap.getContext("2d")?.putImageData(image, 0, 0);
  lastBitmaps.set(plane, { key, bitmap });
  return bitmap;
}

export function paint(context: CanvasRenderingContext2D, { plane, view, cursor, width, height }: Scene): void {
  const { cell } = view;
  const theme = getComputedStyle(document.body);
  const font = theme.getPropertyValue("--vscode-editor-font-family");
  const columns = (step: number): number[] => visible(view.column, (width - MARGIN.left) / cell, plane.columns, step);
  const rows = (step: number): number[] => visible(view.row, (height - MARGIN.top) / cell, plane.rows, step);
  const xOf = (column: number): number => MARGIN.left + (column - view.column) * cell;
  const yOf = (row: number): number => MARGIN.top + (row - view.row) * cell;

  const paintColors = (): void => {
    const step = Math.ceil(1 / cell);
    const [xs, ys] = [columns(step), rows(step)];
    if (xs[0] === undefined || ys[0] === undefined) return;
    const bitmap = bitmapOf(plane, xs, ys, step);
    context.imageSmoothingEnabled = false;
    context.drawImage(bitmap, xOf(xs[0]), yOf(ys[0]), xs.length * step * cell, ys.length * step * cell);
  };

  const paintNumbers = (): void => {
    context.font = `${cell < 40 ? 9 : 11}px ${font}`;
    const room = Math.floor((cell - 2) / context.measureText("0").width);
    for (const row of rows(1)) {
      for (const column of columns(1)) {
        context.fillStyle = inkOn(plane.shade(column, row) ?? 0);
        context.fillText(fitNumber(plane.text(column, row) ?? "", room), xOf(column + 0.5), yOf(row + 0.5));
      }
    }
  };

  const paintCursor = (column: number, row: number): void => {
    for (const [color, lineWidth] of [
      ["#000", 4],
      ["#fff", 2],
    ] as const) {
      Object.assign(context, { strokeStyle: color, lineWidth });
      context.strokeRect(xOf(column), yOf(row), cell, cell);
    }
  };

  const paintRings = (): void => {
    context.lineWidth = 2;
    for (const { column, row } of plane.oddities) {
      context.strokeStyle = PALETTE[plane.shade(column, row) ?? 0] ?? "";
      context.beginPath();
      context.arc(xOf(column + 0.5), yOf(row + 0.5), RING_RADIUS, 0, 2 * Math.PI);
      context.stroke();
    }
  };

  const paintAxes = (): void => {
    const stepFor = (pixels: number): number => 2 ** Math.max(0, Math.ceil(Math.log2(pixels / cell)));
    context.clearRect(0, 0, width, MARGIN.top);
    context.clearRect(0, 0, MARGIN.left, height);
    context.font = `10px ${font}`;
    context.fillStyle = theme.getPropertyValue("--vscode-descriptionForeground");
    for (const column of columns(stepFor(10 + 7 * String(plane.columns).length))) {
      if (xOf(column + 0.5) >= MARGIN.left) context.fillText(String(column), xOf(column + 0.5), MARGIN.top / 2);
    }
    context.textAlign = "right";
    for (const row of rows(stepFor(18))) {
      if (yOf(row + 0.5) >= MARGIN.top) context.fillText(String(plane.rowLabel(row)), MARGIN.left - 6, yOf(row + 0.5));
    }
  };

  context.textAlign = "center";
  context.textBaseline = "middle";
  paintColors();
  if (cell >= SMALLEST_NUMBERED_CELL) paintNumbers();
  if (cell < RING_RADIUS) paintRings();
  if (cursor) paintCursor(cursor.column, cursor.row);
  paintAxes();
}
