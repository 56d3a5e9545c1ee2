import { sameDim, type GpuThread } from "../../protocol/coordinates";
import type { AcrossResult, LaneValue } from "../../protocol/messages";
import type { FromLaneWatch } from "../../protocol/webviews";
import { ARROWS, element } from "../shared/dom";
import { describeValue, marksOf, textOf, type Mark } from "./values";

/** What the table and the heat map draw with. */
export interface Drawing {
  focus: GpuThread;
  send: (message: FromLaneWatch) => void;
  explain: (text: string) => void;
  /** Collects the marks drawn, for the key. */
  marks: Set<Mark>;
  /** Set unless every row is of the selected frame. */
  namesFrames: boolean;
}

export function valueCell(drawing: Drawing, expression: string, result: AcrossResult, lane: LaneValue): HTMLElement {
  const { kernel, block, blockDim } = result;
  const { focus } = drawing;
  const isFocused = kernel === focus.kernel && sameDim(block, focus.block) && sameDim(lane.thread, focus.thread);
  const marks: Mark[] = [...marksOf(lane), ...(isFocused ? (["focused"] as const) : [])];
  for (const mark of marks) drawing.marks.add(mark);
  const description = describeValue(expression, lane, blockDim);
  const choose = (): void => {
    if (lane.state !== "exited") drawing.send({ kind: "focus", thread: { kernel, block, thread: lane.thread } });
  };
  const cell = element(
    "td",
    {
      className: ["cell", ...marks].join(" "),
      tabIndex: -1,
      ariaLabel: description,
      onclick: choose,
      onkeydown: (event) => {
        if (event.key === "Enter") choose();
        if (event.key === "Delete") drawing.send({ kind: "remove", expression });
      },
      onfocus: () => drawing.explain(description),
      onmouseenter: () => drawing.explain(description),
    },
    textOf(lane),
  );
  cell.dataset.key = `${expression} @ ${lane.thread.join()}`;
  return cell;
}

export function expressionTitle(
  { send, namesFrames }: Drawing,
  expression: string,
  { summary, frame }: Partial<AcrossResult> = {},
): HTMLElement {
  const label = `Remove ${expression}`;
  return element(
    "span",
    { className: "title" },
    element("span", { className: "expression code" }, expression),
    element("span", { className: "frame" }, namesFrames && frame ? `in ${frame}` : undefined),
    element("span", { className: "summary quiet", title: summary ?? "" }, summary),
    element("button", { title: label, ariaLabel: label, onclick: () => send({ kind: "remove", expression }) }, "×"),
  );
}

function neighbour(cell: HTMLTableCellElement, [across, down]: [number, number]): HTMLElement | undefined {
  const { rows } = cell.closest("table") as HTMLTableElement;
  let [row, column] = [(cell.parentElement as HTMLTableRowElement).rowIndex + down, cell.cellIndex + across];
  for (; rows[row] && column >= 0 && (down !== 0 || rows[row]?.cells[column]); row += down, column += across) {
    const next = rows[row]?.cells[column];
    if (next?.classList.contains("cell")) return next;
  }
  return undefined;
}

/** A table that is one Tab stop, with arrows, Home and End inside it. */
export function gridOf(className: string, label: string, rows: HTMLElement[]): HTMLElement {
  const grid = element("table", { className, role: "grid", ariaLabel: label }, ...rows);
  let tabStop = grid.querySelector<HTMLElement>(".cell.focused") ?? grid.querySelector<HTMLElement>(".cell");
  if (tabStop) tabStop.tabIndex = 0;
  grid.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLTableCellElement) || !tabStop) return;
    tabStop.tabIndex = -1;
    tabStop = target;
    tabStop.tabIndex = 0;
  });
  grid.onkeydown = (event) => {
    if (!(event.target instanceof HTMLTableCellElement)) return;
    const inRow = [...(event.target.parentElement?.querySelectorAll<HTMLElement>(".cell") ?? [])];
    const arrow = ARROWS[event.key];
    const next = arrow ? neighbour(event.target, arrow) : { Home: inRow[0], End: inRow.at(-1) }[event.key];
    if (arrow || next) event.preventDefault();
    next?.focus();
  };
  return grid;
}
