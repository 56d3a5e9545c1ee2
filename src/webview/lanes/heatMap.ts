import { WARP_SIZE, type Dim3 } from "../../protocol/coordinates";
import type { LaneValue } from "../../protocol/messages";
import { inkOn, PALETTE, shadeOf } from "../shared/colors";
import { element } from "../shared/dom";
import { rampLegend } from "../shared/legend";
import { expressionTitle, gridOf, valueCell, type Drawing } from "./cells";
import type { ReadRow } from "./table";
import { numberOf, positionOf } from "./values";

/** Numbers are shaded by size. Other values, such as structs, get one shade for each distinct value. */
function scaleOf(values: LaneValue[]): { shade: (text: string) => number; legend?: HTMLElement } {
  const texts = [...new Set(values.flatMap(({ value, digest }) => digest ?? value ?? []))];
  if (texts.some((text) => numberOf(text) === undefined)) {
    const legend = element("span", { className: "legend quiet" }, `${texts.length} distinct`);
    return { shade: (text) => shadeOf(texts.indexOf(text), 0, texts.length - 1), legend };
  }
  const number = (text = ""): number => numberOf(text) ?? NaN;
  const finite = texts.filter((text) => Number.isFinite(number(text))).sort((a, b) => number(a) - number(b));
  const [min, max] = [finite[0], finite.at(-1)];
  return {
    shade: (text) => shadeOf(number(text), number(min), number(max)),
    legend: min && max && min !== max ? rampLegend(min, max) : undefined,
  };
}

function rowLabel([x, y, z]: Dim3, blockDim: Dim3): string {
  if (blockDim[2] > 1) return `z ${z} y ${y}`;
  return blockDim[1] > 1 ? `y ${y}` : `x ${x}`;
}

/** One expression in the block's own shape. */
export function heatMap(drawing: Drawing, { expression, result }: ReadRow): HTMLElement {
  const { values, blockDim } = result;
  const { shade, legend } = scaleOf(values);
  const rows = new Map<number, HTMLTableRowElement>();
  for (const lane of values) {
    const { column, row } = positionOf(lane.thread, blockDim);
    const startsSlice = lane.thread[1] === 0 && lane.thread[2] > 0;
    const label = (): HTMLElement => element("th", { scope: "row" }, rowLabel(lane.thread, blockDim));
    const line = rows.get(row) ?? element("tr", { className: startsSlice ? "slice" : "" }, label());
    rows.set(row, line);
    // A warp can begin in the middle of a row.
    while (line.cells.length <= column) line.append(element("td"));
    const cell = valueCell(drawing, expression, result, lane);
    if (lane.value !== undefined && !cell.matches(".nan, .infinite")) {
      cell.style.backgroundColor = PALETTE[shade(lane.digest ?? lane.value)] ?? "";
      cell.style.color = inkOn(shade(lane.digest ?? lane.value));
    }
    line.append(cell);
  }
  const isCompact = values.length > 2 * WARP_SIZE || values.some(({ value = "" }) => value.length > 12);
  const width = Math.max(...[...rows.values()].map(({ cells }) => cells.length - 1));
  const axis = Array.from({ length: width }, (_, x) =>
    element("th", { scope: "col" }, isCompact && x % 4 ? "" : `${x}`),
  );
  return element(
    "section",
    { className: "map" },
    element("header", {}, expressionTitle(drawing, expression, legend ? { frame: result.frame } : result), legend),
    gridOf(isCompact ? "heat compact" : "heat", `Heat map of ${expression}`, [
      element("tr", {}, element("th"), ...axis),
      ...rows.values(),
    ]),
  );
}
