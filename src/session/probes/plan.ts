/** What the user's breakpoints ask of kernel copies. */
import { realPath } from "../../host/copies/names";
import { namesLaunch, type CaptureRequest } from "../../protocol/launches";
import type { Breakpoint } from "../breakpoints/list";
import { MAX_GATES } from "./gateCode";
import { captureGate, gateFor, type Gate } from "./gates";

export interface LineOf {
  breakpoint: Breakpoint;
  /** A real path. */
  path: string;
  line: number;
}

export interface PlannedGate {
  gate: Gate;
  /** The same for gates with the same code. */
  key: string;
  /** Absent for a capture. */
  breakpoint?: Breakpoint;
}

export interface Plan {
  /** The same for plans that ask the same. */
  key: string;
  /** The breakpoints that may be in GPU code. */
  lines: LineOf[];
  functions: string[];
  gates: PlannedGate[];
  /** Those that would like a gate, and why they have none. */
  ungated: Map<Breakpoint, string>;
}

const ONLY_DEBUGGER = "Only the debugger can evaluate it: it has a call, an assignment or a register.";

export function wantsGate({ spec: { condition, hitCondition, logMessage } }: Breakpoint): boolean {
  return [condition, hitCondition, logMessage].some((text) => text?.trim());
}

export function linesOf(breakpoints: Breakpoint[]): LineOf[] {
  return breakpoints.flatMap((breakpoint) => {
    const { target } = breakpoint.spec;
    return target.kind === "line" ? { breakpoint, path: realPath(target.path), line: target.line } : [];
  });
}

/** On the way to one thread, the user's breakpoints do not stop on the GPU. Their logpoints still log. */
export function rivalsOf(own: Breakpoint | undefined, others: LineOf[]): LineOf[] {
  return others.filter(({ breakpoint }) => breakpoint !== own && (!own?.spec.internal || breakpoint.spec.logMessage));
}

export function gateKey({ breakpoint: { spec }, path, line }: LineOf): string {
  return JSON.stringify([path, line, spec.condition ?? "", !!spec.hitCondition?.trim(), spec.logMessage ?? ""]);
}

export function planFor(breakpoints: Breakpoint[], capture: CaptureRequest | undefined): Plan {
  const lines = linesOf(breakpoints);
  const functions = breakpoints.flatMap(({ spec: { target } }) => (target.kind === "function" ? target.name : []));
  const [gates, ungated]: [PlannedGate[], Plan["ungated"]] = [[], new Map<Breakpoint, string>()];
  const captured = capture && captureGate(capture.expression, { ...capture, path: realPath(capture.path), slot: 0 });
  if (captured) gates.push({ gate: captured, key: JSON.stringify([captured.path, captured.line, capture.expression]) });
  for (const own of lines.filter(({ breakpoint }) => wantsGate(breakpoint))) {
    const { breakpoint, path, line } = own;
    const neighbours = lines.filter((other) => other.path === path && other.line === line);
    const gate = gateFor(breakpoint.spec, { path, line, slot: gates.length });
    if (rivalsOf(breakpoint, neighbours).length > 0) continue;
    if (gates.length === MAX_GATES) ungated.set(breakpoint, `At most ${MAX_GATES} breakpoints are tested on the GPU.`);
    else if (gate) gates.push({ gate, key: gateKey(own), breakpoint });
    else if (!namesLaunch(breakpoint.spec.condition ?? "")) ungated.set(breakpoint, ONLY_DEBUGGER);
  }
  const places = lines.map(({ path, line }) => [path, line]);
  return { key: JSON.stringify([places, functions, gates.map(({ key }) => key)]), lines, functions, gates, ungated };
}
