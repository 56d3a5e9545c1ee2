import { formatDim, laneOf } from "../../protocol/coordinates";
import type { AcrossResult } from "../../protocol/messages";
import type { LaneWatchRow } from "../../protocol/webviews";
import { element } from "../shared/dom";
import { expressionTitle, gridOf, valueCell, type Drawing } from "./cells";

export type ReadRow = Required<Pick<LaneWatchRow, "expression" | "result">>;

/** As long as a float gets. */
const WIDEST_NUMBER = 15;

/** A row of long values has a table of its own, where it widens no other row's columns. */
export function warpTables(drawing: Drawing, rows: ReadRow[], first: AcrossResult): HTMLElement {
  const wide = rows.filter(({ result }) => result.values.some(({ value = "" }) => value.length > WIDEST_NUMBER));
  const groups = [rows.filter((row) => !wide.includes(row)), ...wide.map((row) => [row])];
  const tables = groups.filter(({ length }) => length > 0).map((group) => warpTable(drawing, group, first));
  return element("div", { className: "tables" }, ...tables);
}

/** A warp reads as a vector: lanes across, an expression in each row. */
function warpTable(drawing: Drawing, rows: ReadRow[], { values, blockDim }: AcrossResult): HTMLElement {
  const lanes = values.map(({ thread, state }) =>
    element(
      "th",
      { scope: "col", className: state, title: `thread ${formatDim(thread)}, ${state}` },
      `${laneOf(thread, { blockDim })}`,
    ),
  );
  return gridOf("values", "Values across the warp", [
    element("tr", {}, element("th", { className: "corner" }, "lane"), ...lanes),
    ...rows.map(({ expression, result }) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, expressionTitle(drawing, expression, result)),
        ...result.values.map((lane) => valueCell(drawing, expression, result, lane)),
      ),
    ),
  ]);
}

/** A block has too many threads to go across, so they go down. */
export function blockTable(drawing: Drawing, rows: ReadRow[], { values, blockDim }: AcrossResult): HTMLElement {
  const titles = rows.map(({ expression, result }) =>
    element("th", { scope: "col" }, expressionTitle(drawing, expression, result)),
  );
  return gridOf("values", "Values across the block", [
    element("tr", {}, element("th", { className: "corner" }, "thread"), ...titles),
    ...values.map(({ thread, state }, index) =>
      element(
        "tr",
        { className: laneOf(thread, { blockDim }) === 0 ? "first-lane" : "" },
        element("th", { scope: "row", className: `code ${state}` }, formatDim(thread)),
        ...rows.map(({ expression, result }) => {
          const lane = result.values[index];
          return lane ? valueCell(drawing, expression, result, lane) : element("td");
        }),
      ),
    ),
  ]);
}
