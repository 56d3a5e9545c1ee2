/** An array's shape as people type or paste it: `rows, max(a, b)`, `16x16`, `(32, 32)`, `torch.Size([8, 4])`, `(5,)`. */
const BRACKETED = /^(?:torch\.Size)?[([{](.*)[)\]}]$/s;

/** Nothing if a bracket closes that was not opened. */
function splitAtOuterCommas(text: string): string[] | undefined {
  const extents: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(/[()[\]{},]/g)) {
    if (mark !== ",") depth += "([{".includes(mark) ? 1 : -1;
    if (depth < 0) return undefined;
    if (mark !== "," || depth > 0) continue;
    extents.push(text.slice(start, index).trim());
    start = index + 1;
  }
  const last = text.slice(start).trim();
  return last || extents.length === 0 ? [...extents, last] : extents;
}

export function parseShape(given: string): string[] {
  const text = given.trim();
  if (/^[1-9]\d*(\s*[x×]\s*[1-9]\d*)+$/.test(text)) return text.split(/\s*[x×]\s*/);
  const inside = BRACKETED.exec(text)?.[1];
  return inside !== undefined && splitAtOuterCommas(inside) ? parseShape(inside) : (splitAtOuterCommas(text) ?? [text]);
}
