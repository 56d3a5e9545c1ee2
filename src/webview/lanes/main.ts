import "../shared/base.css";
import "./lanes.css";
import { formatDim, warpIndex } from "../../protocol/coordinates";
import type { AcrossResult } from "../../protocol/messages";
import type { FromLaneWatch, LaneWatchSettings, ToLaneWatch } from "../../protocol/webviews";
import { INFINITY_COLOR, NAN_COLOR } from "../shared/colors";
import { connect, element } from "../shared/dom";
import { expressionTitle, type Drawing } from "./cells";
import { heatMap } from "./heatMap";
import { blockTable, warpTables } from "./table";
import { MARKS, type Mark } from "./values";

const send = connect<ToLaneWatch, FromLaneWatch>(receive);

const input = element("input", {
  placeholder: "Add an expression",
  ariaLabel: "Add an expression",
  spellcheck: false,
  onkeydown: ({ key }) => {
    if (key !== "Enter" || input.value.trim() === "") return;
    send({ kind: "add", expression: input.value.trim() });
    input.value = "";
  },
});

const options = new Map<string, HTMLElement>();

function chooser<Name extends "scope" | "display">(
  name: Name,
  labels: Record<LaneWatchSettings[Name], string>,
): HTMLElement {
  const buttons = Object.entries<string>(labels).map(([value, label]) => {
    const button = element("button", { onclick: () => send({ kind: "choose", choice: { [name]: value } }) }, label);
    options.set(value, button);
    return button;
  });
  return element("span", { className: "chooser", role: "group", ariaLabel: name }, ...buttons);
}

const subject = element("span", { className: "subject quiet" });
const key = element("span", { className: "key quiet" });
/** Outside what scrolls, so that they are seen wherever the focused cell is. */
const failures = element("div", { className: "failures" });
const contents = element("main");
const readout = element("footer", { className: "code" });
document.body.style.setProperty("--nan", NAN_COLOR);
document.body.style.setProperty("--infinite", INFINITY_COLOR);
document.body.append(
  element(
    "div",
    { className: "bar" },
    input,
    chooser("scope", { warp: "Warp", block: "Block" }),
    chooser("display", { table: "Table", heat: "Heat Map" }),
    subject,
    key,
  ),
  failures,
  contents,
  readout,
);

/** The cell that last had the keyboard, to give it back after a redraw. */
let keyboardCell: string | undefined;
document.addEventListener("focusin", ({ target }) => (keyboardCell = (target as HTMLElement).dataset.key));
window.addEventListener("focus", restoreKeyboard);

function subjectOf({ block, blockDim, values }: AcrossResult, scope: LaneWatchSettings["scope"]): string {
  const warp = warpIndex(values[0]?.thread ?? [0, 0, 0], { blockDim });
  return scope === "warp" ? `warp ${warp} of block ${formatDim(block)}` : `block ${formatDim(block)}`;
}

function keyEntry(mark: Mark): HTMLElement {
  const sample = { exited: "–", unreadable: "?" }[mark as string];
  return element(
    "span",
    { className: "legend" },
    element("span", { className: `swatch ${mark}` }, sample),
    MARKS[mark],
  );
}

function drawRows({ settings, rows, focus, frame }: Extract<ToLaneWatch, { kind: "rows" }>): HTMLElement[] {
  const namesFrames = rows.some(({ result }) => result?.frame !== undefined && result.frame !== frame);
  const drawing: Drawing = {
    focus,
    send,
    explain: (text) => (readout.textContent = text),
    marks: new Set(),
    namesFrames,
  };
  const read = rows.flatMap(({ expression, result }) => (result ? [{ expression, result }] : []));
  const failed = rows
    .filter(({ result }) => !result)
    .map(({ expression, error }) =>
      element("p", { className: "failure" }, expressionTitle(drawing, expression), error),
    );
  failures.append(...failed);
  const first = read[0]?.result;
  if (!first) return [];
  const drawn =
    settings.display === "heat"
      ? element("div", { className: "maps" }, ...read.map((row) => heatMap(drawing, row)))
      : (settings.scope === "warp" ? warpTables : blockTable)(drawing, read, first);
  subject.textContent = subjectOf(first, settings.scope);
  key.append(...(Object.keys(MARKS) as Mark[]).filter((mark) => drawing.marks.has(mark)).map(keyEntry));
  return [drawn];
}

function receive(message: ToLaneWatch): void {
  contents.ariaBusy = String(message.kind === "reading");
  readout.textContent = "";
  if (message.kind === "reading") return;
  const { scope, display } = message.settings;
  for (const [value, button] of options) button.ariaPressed = String(value === scope || value === display);
  subject.textContent = key.textContent = failures.textContent = "";
  if (message.kind === "notice") return contents.replaceChildren(element("p", { className: "notice" }, message.text));

  contents.replaceChildren(...drawRows(message));
  contents.querySelector(".focused")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  restoreKeyboard();
}

function restoreKeyboard(): void {
  if (!document.hasFocus() || document.activeElement !== document.body) return;
  [...contents.querySelectorAll<HTMLElement>(".cell")].find(({ dataset }) => dataset.key === keyboardCell)?.focus();
}
