import "../shared/base.css";
import "../array/array.css";
import type { CaptureData, FromCaptureViewer, ToCaptureViewer } from "../../protocol/webviews";
import { Picture } from "../array/picture";
import { statisticsOf, zoomButtons } from "../array/parts";
import { connect, element } from "../shared/dom";
import { ThreadPlane, type Wanted } from "./threadPlane";

const send = connect<ToCaptureViewer, FromCaptureViewer>(({ capture }) => show(capture));
let plane: ThreadPlane | undefined;

const readout = element("output", { className: "code readout" });
const picture = new Picture(
  (text) => (readout.textContent = text),
  (column, row) => plane && send({ kind: "stop", ...plane.threadOf(column, row) }),
);
picture.canvas.title = "Click a thread, or press Enter, to stop there in a new run";
const subject = element("span", { className: "subject" });
const statistics = element("span", { className: "statistics" });
const finders = element("span", { className: "tools" });
const save = element("button", { onclick: () => send({ kind: "save" }) }, "Save CSV…");

document.body.append(
  element("div", { className: "bar" }, subject),
  element(
    "div",
    { className: "bar" },
    finders,
    element("span", { className: "subject" }),
    element("span", { className: "tools" }, ...zoomButtons(picture), save),
  ),
  element("main", {}, picture.canvas),
  element("footer", { className: "bar" }, statistics, readout),
);

function finder(text: string, wanted: Wanted): HTMLElement {
  const onclick = (): void => {
    const found = plane?.next(wanted);
    if (found) picture.reveal(found.column, found.row);
  };
  return element("button", { onclick }, text);
}

function show(capture: CaptureData): void {
  const { expression, launch, kernel, reached, unreadable, elementType, states } = capture;
  const { min, max, mean = 0, nans, infinities } = capture.statistics;
  const isTest = elementType === "uint8";
  const count = (threads: number): string => threads.toLocaleString("en-US");
  const facts = [
    `${count(reached)} of ${count(states.length)} threads`,
    isTest && `true in ${count(Math.round(mean * reached))}`,
    unreadable > 0 && `${count(unreadable)} could not read it`,
  ];
  plane = new ThreadPlane(capture);
  subject.textContent = `${expression} in launch ${launch} (${kernel}): ${facts.filter(Boolean).join(", ")}`;
  statistics.replaceChildren(...(isTest ? [] : statisticsOf(capture.statistics)));
  finders.replaceChildren(
    ...(nans > 0 ? [finder("Next NaN", "nan")] : []),
    ...(infinities > 0 ? [finder("Next Inf", "infinite")] : []),
    ...(isTest && max === "1" ? [finder("Next True", "max")] : []),
    ...(!isTest && min !== undefined ? [finder("Minimum", "min"), finder("Maximum", "max")] : []),
  );
  picture.show(plane);
}
