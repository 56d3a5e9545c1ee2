import { focusErrors } from "../errors/focus";
import type { FocusSpec } from "../protocol/coordinates";

const SCALAR_PARTS = ["device", "kernel", "grid", "sm", "warp", "lane"] as const;
const FOCUS_PART = /^([a-z]+)\s*(?:\(([^()]*)\)|\[([^[\]]*)\]|(\d+(?:\s*,\s*\d+)*))[\s,]*/;

/** Reads focus text in cuda-gdb's words. cuda-gdb itself accepts nonsense silently. */
export function parseFocus(text: string): FocusSpec {
  const spec: FocusSpec = {};
  let rest = text.toLowerCase().trim();
  if (rest === "") throw focusErrors.unreadable(text, "it is empty");
  while (rest !== "") {
    const match = FOCUS_PART.exec(rest);
    if (!match) throw focusErrors.unreadable(text, `"${rest}" is not a name followed by numbers`);
    const name = match[1] ?? "";
    const numbers = (match[2] ?? match[3] ?? match[4] ?? "").split(",").map((part) => part.trim());
    const scalar = SCALAR_PARTS.find((part) => part === name);
    if (!scalar && name !== "block" && name !== "thread") {
      throw focusErrors.unreadable(text, `"${name}" is none of block, thread, ${SCALAR_PARTS.join(", ")}`);
    }
    if (name in spec) throw focusErrors.unreadable(text, `${name} is given twice`);
    if (numbers.length > (scalar ? 1 : 3) || !numbers.every((part) => /^\d{1,10}$/.test(part))) {
      throw focusErrors.unreadable(text, `${name} takes ${scalar ? "one whole number" : "one to three whole numbers"}`);
    }
    if (scalar) spec[scalar] = Number(numbers[0]);
    else spec[name as "block" | "thread"] = numbers.map(Number);
    rest = rest.slice(match[0].length);
  }
  if ((spec.block || spec.thread) && (spec.sm !== undefined || spec.warp !== undefined)) {
    throw focusErrors.unreadable(text, "block and thread cannot be mixed with sm and warp");
  }
  if (spec.thread && spec.lane !== undefined) throw focusErrors.unreadable(text, "give a thread or a lane, not both");
  return spec;
}
