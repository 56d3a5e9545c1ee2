import type { ArrayRequest } from "../../protocol/messages";
import type { ArrayQuery } from "../../protocol/webviews";

/** Splits "rows, max(a, b)" at its outer commas, and "16x16" at the x. */
function splitShape(text: string): string[] {
  if (/^[1-9]\d*(\s*[x×]\s*[1-9]\d*)+$/.test(text)) return text.split(/[x×]/);
  const extents: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(/[()[\],]/g)) {
    if (mark !== ",") depth += "([".includes(mark) ? 1 : -1;
    else if (depth === 0) {
      extents.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...extents, text.slice(start)];
}

export function toArrayRequest(query: ArrayQuery): ArrayRequest {
  const shape = query.shape.trim();
  return {
    expression: query.expression.trim(),
    shape: shape ? splitShape(shape).map((extent) => extent.trim()) : undefined,
    pitch: query.pitch.trim() || undefined,
    slicePitch: query.slicePitch.trim() || undefined,
    elementType: query.elementType || undefined,
  };
}
