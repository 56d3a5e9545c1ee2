/** What stands around a heat map. */
import type { ElementStatistics } from "../../protocol/elements";
import { INFINITY_COLOR, NAN_COLOR } from "../shared/colors";
import { element } from "../shared/dom";
import { rampLegend } from "../shared/legend";
import { ZOOM_STEP, type Picture } from "./picture";

function button(text: string, title: string, onclick: () => void): HTMLElement {
  return element("button", { title, ariaLabel: title, onclick }, text);
}

export function zoomButtons(picture: Picture): HTMLElement[] {
  return [
    button("−", "Zoom out (-)", () => picture.zoom(1 / ZOOM_STEP)),
    button("+", "Zoom in (+)", () => picture.zoom(ZOOM_STEP)),
    button("Fit", "Fit (0)", () => picture.fit()),
  ];
}

function countOf(count: number, name: string, color: string): HTMLElement {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = color;
  return element("span", { className: "legend" }, count > 0 && swatch, `${count} ${name}`);
}

export function statisticsOf({ min, max, mean, nans, infinities }: ElementStatistics): HTMLElement[] {
  const counts = [countOf(nans, "NaN", NAN_COLOR), countOf(infinities, "Inf", INFINITY_COLOR)];
  if (min === undefined || max === undefined) return counts;
  const average = typeof mean === "number" ? `mean ${Number(mean.toPrecision(7))}` : "";
  return [rampLegend(`min ${min}`, `max ${max}`), element("span", { className: "legend" }, average), ...counts];
}
