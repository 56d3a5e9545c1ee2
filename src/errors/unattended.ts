/** For `lanewise run` and `lanewise mcp`. */
import { UserError } from "./userError";

export const unattendedErrors = {
  badBreakpoint: (text: string) =>
    new UserError(
      `Cannot read the breakpoint "${text}". Write FILE:LINE or a function's name, and then "if CONDITION" or nothing.`,
    ),
  ambiguousFile: (file: string, candidates: string[]) =>
    new UserError(`${file} could be any of ${candidates.join(", ")}. Give more of its path.`),
  badNumber: (option: string, text: string, what: string) =>
    new UserError(`${option} takes ${what}, and not "${text}".`),
  noSession: () => new UserError('Nothing is being debugged. Call "start" or "open_dump" first.'),
  running: () => new UserError('The program is running. Call "run" with the action "wait" or "pause".'),
  ended: () => new UserError('The program has ended. Call "start" to run it again.'),
  noSuchFrame: (level: number, depth: number) =>
    new UserError(`There is no frame ${level}. The stack has ${depth}, counted from 0.`),
};
