import type { LaneWatchRow } from "../../protocol/webviews";

const NUMBER = /^-?(\d+\.?\d*(e[-+]?\d+)?|\.\d+)$/i;

/** A spreadsheet runs text that starts like a formula; a leading apostrophe keeps it text. */
function cell(text: string): string {
  if (NUMBER.test(text)) return text;
  const inert = /^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export const AXES = ["blockIdx", "threadIdx"].flatMap((name) => [`${name}.x`, `${name}.y`, `${name}.z`]);

export function csvLine(cells: string[]): string {
  return `${cells.map(cell).join(",")}\n`;
}

/** One line for each thread and one column for each expression. What could not be read is an empty cell. */
export function toCsv(rows: LaneWatchRow[]): string | undefined {
  const first = rows.find(({ result }) => result)?.result;
  if (!first) return undefined;
  const lines = first.values.map(({ thread, state }, index) => [
    ...[...first.block, ...thread].map(String),
    state,
    ...rows.map(({ result }) => result?.values[index]?.value ?? ""),
  ]);
  const header = [...AXES, "state", ...rows.map(({ expression }) => expression)];
  return [header, ...lines].map(csvLine).join("");
}
