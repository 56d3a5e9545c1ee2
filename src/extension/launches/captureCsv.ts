import { threadAt } from "../../protocol/captureLayout";
import { decodeElements, formatElement } from "../../protocol/elements";
import { CAPTURE_STATES } from "../../protocol/launches";
import type { CaptureData } from "../../protocol/webviews";
import { AXES, csvLine } from "../values/csv";

const THREADS_PER_PART = 16384;

/** A line for each thread that reached the place. What could not be read is an empty cell. */
export function* captureCsv(capture: CaptureData): Generator<string> {
  const { bytes, states, elementType, expression } = capture;
  const elements = decodeElements(bytes, elementType);
  yield csvLine([...AXES, expression]);
  for (let first = 0; first < states.length; first += THREADS_PER_PART) {
    let part = "";
    for (const [offset, state] of states.subarray(first, first + THREADS_PER_PART).entries()) {
      if (state === CAPTURE_STATES.absent) continue;
      const { block, thread } = threadAt(first + offset, capture);
      const value = state === CAPTURE_STATES.captured ? formatElement(elements[first + offset] ?? 0, elementType) : "";
      part += `${block.join()},${thread.join()},${value}\n`;
    }
    yield part;
  }
}
