import { ARROWS, element } from "../shared/dom";
import { MARGIN, paint, type Viewport } from "./paint";
import type { Plane } from "./plane";

const LARGEST_CELL = 180;
const LARGEST_FITTED_CELL = 72;
/** A press that moves further is a drag. */
const CLICK_PIXELS = 4;
const REVEALED_CELL = 56;
export const ZOOM_STEP = 1.5;

const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

/** The heat map, with its zoom, pan and cursor. */
export class Picture {
  readonly canvas = element("canvas", {
    tabIndex: 0,
    role: "application",
    ariaLabel: "Heat map. Arrow keys read elements, Enter chooses one, plus and minus zoom, 0 fits.",
  });
  private plane?: Plane;
  private layout = "";
  /** Absent while the picture fits itself to the window. */
  private zoomed?: Viewport;
  private cursor?: { column: number; row: number };
  private pendingFrame = 0;

  /** `choose`: an element has been clicked, or Enter pressed on it. */
  constructor(
    private readonly explain: (text: string) => void,
    private readonly choose?: (column: number, row: number) => void,
  ) {
    const { canvas } = this;
    new ResizeObserver(() => this.redraw()).observe(canvas);
    new MutationObserver(() => this.redraw()).observe(document.body, { attributeFilter: ["class"] });
    canvas.onkeydown = (event) => this.press(event);
    let pressed: PointerEvent | undefined;
    canvas.onpointerup = (event) => {
      const isClick = pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < CLICK_PIXELS;
      if (isClick && this.point(event)) this.chooseAtCursor();
    };
    canvas.onpointerdown = (event) => {
      pressed = event;
      canvas.setPointerCapture(event.pointerId);
      this.point(event);
    };
    canvas.onpointermove = (event) => (event.buttons ? this.pan(event.movementX, event.movementY) : this.point(event));
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(2 ** (-event.deltaY / 300), event.offsetX - MARGIN.left, event.offsetY - MARGIN.top);
    };
  }

  /** Keeps the zoom and cursor when the new plane has the same size, as from one stop to the next. */
  show(plane?: Plane): void {
    this.plane = plane;
    const layout = plane ? `${plane.columns}×${plane.rows}` : this.layout;
    if (layout !== this.layout) this.zoomed = this.cursor = undefined;
    this.layout = layout;
    // The old pixels go now, since a hidden page paints no frames.
    this.canvas.width = 0;
    this.redraw();
  }

  fit(): void {
    this.zoomed = undefined;
    this.redraw();
  }

  /** Zooms in on an element, and gives it the cursor and the keyboard. */
  reveal(column: number, row: number): void {
    const [{ width, height }, cell] = [this.room, Math.max(this.view.cell, REVEALED_CELL)];
    this.moveCursor(column, row);
    this.look({ cell, column: column + 0.5 - width / cell / 2, row: row + 0.5 - height / cell / 2 });
    this.canvas.focus();
  }

  /** Zooms around a point of the picture: the cursor, unless another is given. */
  zoom(factor: number, x?: number, y?: number): void {
    const { view, cursor } = this;
    x ??= cursor ? (cursor.column + 0.5 - view.column) * view.cell : 0;
    y ??= cursor ? (cursor.row + 0.5 - view.row) * view.cell : 0;
    const cell = clamp(view.cell * factor, this.fitted.cell, LARGEST_CELL);
    this.look({ cell, column: view.column + x / view.cell - x / cell, row: view.row + y / view.cell - y / cell });
  }

  private get room(): { width: number; height: number } {
    const { clientWidth, clientHeight } = this.canvas;
    return { width: Math.max(1, clientWidth - MARGIN.left - 12), height: Math.max(1, clientHeight - MARGIN.top - 4) };
  }

  private get fitted(): Viewport {
    const { columns = 1, rows = 1 } = this.plane ?? {};
    const cell = Math.min(this.room.width / columns, this.room.height / rows, LARGEST_FITTED_CELL);
    return { column: 0, row: 0, cell: cell > 4 ? Math.floor(cell) : cell };
  }

  private get view(): Viewport {
    return this.zoomed ?? this.fitted;
  }

  private look({ column, row, cell }: Viewport): void {
    if (!this.plane) return;
    this.zoomed = {
      column: clamp(column, 0, this.plane.columns - this.room.width / cell),
      row: clamp(row, 0, this.plane.rows - this.room.height / cell),
      cell,
    };
    this.redraw();
  }

  private pan(x: number, y: number): void {
    const { column, row, cell } = this.view;
    this.look({ column: column - x / cell, row: row - y / cell, cell });
  }

  /** Returns whether there is an element. */
  private point({ offsetX, offsetY }: PointerEvent): boolean {
    const { column, row, cell } = this.view;
    if (offsetX < MARGIN.left || offsetY < MARGIN.top) return false;
    return this.moveCursor(
      Math.floor(column + (offsetX - MARGIN.left) / cell),
      Math.floor(row + (offsetY - MARGIN.top) / cell),
    );
  }

  private moveCursor(column: number, row: number): boolean {
    if (!this.plane?.has(column, row)) return false;
    this.cursor = { column, row };
    this.redraw();
    return true;
  }

  private chooseAtCursor(): void {
    const { cursor, plane } = this;
    if (cursor && plane?.text(cursor.column, cursor.row) !== undefined) this.choose?.(cursor.column, cursor.row);
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) this.step(arrow);
    else if (event.key === "+" || event.key === "=") this.zoom(ZOOM_STEP);
    else if (event.key === "-") this.zoom(1 / ZOOM_STEP);
    else if (event.key === "Enter") this.chooseAtCursor();
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }

  private step([across, down]: [number, number]): void {
    const { cursor, zoomed, room } = this;
    this.moveCursor(cursor ? cursor.column + across : 0, cursor ? cursor.row + down : 0);
    if (!zoomed || !this.cursor) return;
    const { column, row } = this.cursor;
    this.look({
      column: clamp(zoomed.column, column + 1 - room.width / zoomed.cell, column),
      row: clamp(zoomed.row, row + 1 - room.height / zoomed.cell, row),
      cell: zoomed.cell,
    });
  }

  private redraw(): void {
    const { canvas, plane, cursor } = this;
    const value = cursor && plane?.text(cursor.column, cursor.row);
    this.explain(cursor && plane && value ? `${plane.subscript(cursor.column, cursor.row)} = ${value}` : "");
    cancelAnimationFrame(this.pendingFrame);
    this.pendingFrame = requestAnimationFrame(() => {
      const { clientWidth: width, clientHeight: height } = canvas;
      canvas.width = width * devicePixelRatio;
      canvas.height = height * devicePixelRatio;
      const context = canvas.getContext("2d");
      context?.scale(devicePixelRatio, devicePixelRatio);
      if (context && plane) paint(context, { plane, view: this.view, cursor, width, height });
    });
  }
}
