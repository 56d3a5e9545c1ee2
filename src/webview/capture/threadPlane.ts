import { CaptureLayout, threadAt } from "../../protocol/captureLayout";
import { formatThread } from "../../protocol/coordinates";
import { CAPTURE_STATES } from "../../protocol/launches";
import type { CaptureData } from "../../protocol/webviews";
import { Plane } from "../array/plane";

export type Wanted = "nan" | "infinite" | "min" | "max";

/** A launch's threads. One that gave no value is a hole. */
export class ThreadPlane extends Plane {
  private lastFound = -1;

  constructor(
    private readonly capture: CaptureData,
    private readonly layout = new CaptureLayout(capture),
  ) {
    super({ ...capture, shape: layout.shape });
  }

  threadOf(column: number, row: number): ReturnType<typeof threadAt> {
    return threadAt(this.layout.indexAt(row * this.columns + column), this.capture);
  }

  override subscript(column: number, row: number): string {
    return `${formatThread(this.threadOf(column, row))}: ${this.capture.expression}`;
  }

  /** The first such thread after the last that was found, and then round again. */
  next(wanted: Wanted): { column: number; row: number } | undefined {
    const { states, statistics } = this.capture;
    const extreme = wanted === "min" || wanted === "max" ? statistics[wanted] : undefined;
    const rough = Math.fround(Number(extreme));
    for (let tried = 1; tried <= states.length; tried++) {
      const position = (this.lastFound + tried) % states.length;
      const [column, row] = [position % this.columns, Math.floor(position / this.columns)];
      const value = Number(this.at(column, row) ?? 0);
      const isOdd = wanted === "nan" ? Number.isNaN(value) : Math.abs(value) === Infinity;
      if (extreme === undefined ? !isOdd : Math.fround(value) !== rough || this.text(column, row) !== extreme) continue;
      this.lastFound = position;
      return { column, row };
    }
    return undefined;
  }

  protected override indexOf(position: number): number {
    const index = position < this.capture.states.length ? this.layout.indexAt(position) : -1;
    return this.capture.states[index] === CAPTURE_STATES.captured ? index : -1;
  }
}
