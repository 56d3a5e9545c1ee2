import { formatDim, laneOf, WARP_SIZE, type Dim3 } from "../../protocol/coordinates";
import type { LaneValue } from "../../protocol/messages";

/** The number that a debugger's text stands for. It only picks colours: the text is what is shown. */
export function numberOf(text: string): number | undefined {
  if (/^[-+]?nan(\(\w*\))?$/i.test(text)) return NaN;
  if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (text === "true" || text === "false") return Number(text === "true");
  const [digits] = /^(0x[\da-f]+|0b[01]+|-?\d+\.?\d*(e[-+]?\d+)?)(?= |$)/i.exec(text) ?? [];
  return digits === undefined ? undefined : Number(digits);
}

export const MARKS = {
  focused: "focus",
  divergent: "divergent",
  exited: "exited",
  unreadable: "unreadable",
  nan: "NaN",
  infinite: "Inf",
  changed: "changed",
} as const;
export type Mark = keyof typeof MARKS;

export function marksOf({ state, value, previous }: LaneValue): Mark[] {
  if (state === "exited") return ["exited"];
  const marks: Mark[] = state === "divergent" ? ["divergent"] : [];
  if (value === undefined) return [...marks, "unreadable"];
  // A vector or struct stands out when any member is not finite.
  if (/(^|[\s({,])-?nan\b(?! =)/i.test(value)) marks.push("nan");
  else if (/(^|[\s({,])-?inf(inity)?\b(?! =)/i.test(value)) marks.push("infinite");
  return previous === undefined ? marks : [...marks, "changed"];
}

export function textOf({ state, value }: LaneValue): string {
  return state === "exited" ? "–" : (value ?? "?");
}

export function describeValue(expression: string, lane: LaneValue, blockDim: Dim3): string {
  const who = `thread ${formatDim(lane.thread)}, lane ${laneOf(lane.thread, { blockDim })}`;
  const state = lane.state === "active" ? "" : `, ${lane.state}`;
  const was = lane.previous === undefined ? "" : ` (was ${lane.previous})`;
  return `${who}${state}: ${lane.value === undefined ? lane.error : `${expression} = ${lane.value}${was}`}`;
}

/** Where a thread is drawn: at its x and y, slices below each other. A long 1-D block has a warp in each row. */
export function positionOf(thread: Dim3, blockDim: Dim3): { column: number; row: number } {
  const [x, y, z] = thread;
  if (blockDim[1] * blockDim[2] === 1) return { column: x % WARP_SIZE, row: Math.floor(x / WARP_SIZE) };
  return { column: x, row: y + z * blockDim[1] };
}
