import "../shared/base.css";
import "./array.css";
import type { FromArrayViewer, ToArrayViewer } from "../../protocol/webviews";
import { connect, element } from "../shared/dom";
import { QueryForm } from "./form";
import { statisticsOf, zoomButtons } from "./parts";
import { Picture } from "./picture";
import { Plane } from "./plane";

const send = connect<ToArrayViewer, FromArrayViewer>(receive);
let plane: Plane | undefined;
let chosen: number[] = [];
let isOnDevice = false;

const form = new QueryForm((query) => send({ kind: "query", query }));
const readout = element("output", { className: "code readout" });
const picture = new Picture((text) => (readout.textContent = text), choose);
const notice = element("p", { className: "notice", role: "status" });
const subject = element("span", { className: "subject" });
const statistics = element("span", { className: "statistics" });
const slice = element("input", { type: "number", min: "0", value: "0", oninput: showSlice });
const sliceChooser = element("label", { className: "slice", hidden: true }, "Slice", slice);
const save = element("button", { disabled: true, onclick: () => send({ kind: "save" }) }, "Save .npy…");
const watch = element("button", { hidden: true, onclick: () => send({ kind: "watch", at: chosen }) });

document.body.append(
  form.root,
  element(
    "div",
    { className: "bar" },
    subject,
    sliceChooser,
    element("span", { className: "tools" }, watch, ...zoomButtons(picture), save),
  ),
  element("main", {}, picture.canvas, notice),
  element("footer", { className: "bar" }, statistics, readout),
);

function choose(column: number, row: number): void {
  if (!isOnDevice) return;
  chosen = plane?.indices(column, row) ?? [];
  watch.textContent = `Break When ${plane?.subscript(column, row)} Changes`;
  watch.hidden = false;
}

function showSlice(): void {
  if (plane) {
    plane.slice = Math.max(0, Math.min(plane.slices - 1, Math.floor(slice.valueAsNumber) || 0));
    slice.max = String(plane.slices - 1);
    slice.value = String(plane.slice);
    sliceChooser.hidden = plane.slices === 1;
  }
  picture.show(plane);
}

function receive(message: ToArrayViewer): void {
  if (message.kind === "query") return form.fill(message.query);
  const array = message.kind === "array" ? message.array : undefined;
  plane = array && new Plane(array);
  notice.textContent = message.kind === "notice" ? message.text : "";
  subject.textContent = array
    ? `${array.shape.join(" × ")} ${array.elementType} in ${array.space} memory at ${array.address}${array.frame ? `, read in ${array.frame}` : ""}`
    : "";
  statistics.replaceChildren(...(array ? statisticsOf(array.statistics) : []));
  save.disabled = !array;
  isOnDevice = array?.space === "global" || array?.space === "constant";
  watch.hidden = true;
  showSlice();
}
