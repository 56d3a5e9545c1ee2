import { focusErrors } from "../errors/focus";
import type { FocusSpec } from "../protocol/coordinates";
import { isPattern, parsePlace } from "./place";

/** A place that names one thread. cuda-gdb itself accepts nonsense silently. */
export function parseFocus(text: string): FocusSpec {
  const place = parsePlace(text);
  if (text.trim() === "") throw focusErrors.unreadable(text, "it is empty");
  if (isPattern(place)) throw focusErrors.unreadable(text, "it must name one thread, with no range, line or state");
  const parts = Object.entries(place.ranges).map(([level, axes]) => {
    const numbers = axes.map(([low]) => low);
    return [level, level === "block" || level === "thread" ? numbers : numbers[0]];
  });
  const spec = { ...(place.name && { name: place.name }), ...Object.fromEntries(parts) } as FocusSpec;
  if (spec.sm !== undefined && !spec.block !== !spec.thread)
    throw focusErrors.unreadable(text, "sm cannot be mixed with a block or a thread alone");
  return spec;
}
