/** One result of a check. `lanewise doctor --json` lists them, and a session reports those that affect a breakpoint. */
export interface Finding {
  id: string;
  level: "ok" | "warning" | "error";
  message: string;
  /** Empty when there is nothing to do. */
  fix: string;
  /** The parts of `fix` that are to be typed or pasted. */
  code?: string[];
  /** The anchor of the section in docs/troubleshooting.md that says more. */
  topic?: string;
  /** The `sourceFileMap` entry that would fix it. */
  mapping?: SourceMapping;
}

export interface SourceMapping {
  from: string;
  to: string;
}

/** Sent, with a `Finding` as its body, when a session finds early that a breakpoint cannot be hit. */
export const FINDING_EVENT = "cuda/finding";

/** Sent as the program exits. Editors forget a breakpoint's message with the session, and this lets them keep it. */
export const UNHIT_EVENT = "cuda/unhit";

export interface UnhitEvent {
  /** Lines count from 1. A function breakpoint has no place. */
  breakpoints: { id: number; path?: string; line?: number; findings: Finding[] }[];
}
