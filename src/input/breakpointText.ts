import { unattendedErrors } from "../errors/unattended";

export interface BreakpointText {
  place: { file: string; line: number } | { function: string };
  condition?: string;
}

/** `FILE:LINE [if CONDITION]`, or a function's name in place of the line. */
export function parseBreakpoint(text: string): BreakpointText {
  const [, where = "", condition] = /^\s*(.*?)(?:\s+if\b\s*(.*?))?\s*$/s.exec(text) ?? [];
  const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/.exec(where) ?? [];
  const isFunction = /^[A-Za-z_][\w:~]*(<.*>)?$/.test(where) && !/(?<!:):(?!:)/.test(where);
  if (condition === "" || (file ? Number(line) === 0 : !isFunction)) throw unattendedErrors.badBreakpoint(text);
  return { place: file ? { file, line: Number(line) } : { function: where }, condition };
}
