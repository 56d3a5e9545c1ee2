import { parseShape } from "../../input/shape";
import type { ArrayRequest } from "../../protocol/messages";
import type { ArrayQuery } from "../../protocol/webviews";

export function toArrayRequest(query: ArrayQuery): ArrayRequest {
  const shape = query.shape.trim();
  return {
    expression: query.expression.trim(),
    shape: shape ? parseShape(shape) : undefined,
    pitch: query.pitch.trim() || undefined,
    slicePitch: query.slicePitch.trim() || undefined,
    elementType: query.elementType || undefined,
  };
}
