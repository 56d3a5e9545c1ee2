import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DebugSession } from "./debugSession";
import { compile, lineOf, PROGRAMS } from "./programs";

export const BUILDS = { "-G": [], "-O3": ["-O3"] };

/** The configuration of a fixture, with the command that built it. */
export function built(source, flags = [], config = {}) {
  const debug = flags.includes("-O3") || flags.includes("-lineinfo") ? [] : ["-G"];
  const architecture = flags.some((flag) => flag.startsWith("-arch")) ? [] : ["-arch=native"];
  const compileCommand = [
    "nvcc",
    "-std=c++17",
    "--extended-lambda",
    ...debug,
    ...architecture,
    ...flags,
    join(PROGRAMS, source),
  ];
  return { program: compile(source, flags), compileCommand, ...config };
}

const usual = new Map();
export function usualOutput({ program, args = [] }) {
  const key = [program, ...args].join();
  if (!usual.has(key)) usual.set(key, execFileSync(program, args, { encoding: "utf8" }));
  return usual.get(key);
}

/** Block, thread and launch. */
export async function whereIs(session: DebugSession) {
  const { block, thread, launch } = await session.focus();
  return [block[0], thread[0], launch];
}

export async function assertAt(session: DebugSession, source, tag) {
  const { source: shown, line } = await session.top();
  assert.deepEqual([shown.path, line], [source.startsWith("/") ? source : join(PROGRAMS, source), lineOf(source, tag)]);
}

/** All that the breakpoints' messages have said. */
export function notesOf(session: DebugSession) {
  return session
    .events("breakpoint")
    .map(({ breakpoint }) => breakpoint.message ?? "")
    .join("\n");
}

export function loggedBy(session: DebugSession) {
  return session.output("console").match(/^\[block.*/gm) ?? [];
}
