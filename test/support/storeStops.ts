import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import type { DebugSession } from "./debugSession";

/** Each is an expression, or the arguments of `dataBreakpointInfo` with those of the breakpoint. */
export async function watchData(session: DebugSession, ...wanted) {
  const [frames, breakpoints] = [await session.frames(), []];
  for (const each of wanted) {
    const { name, asAddress, bytes, level = 0, ...options } = typeof each === "string" ? ({ name: each } as any) : each;
    const frameId = frames[level].id;
    const { dataId, description } = await session.request("dataBreakpointInfo", { name, frameId, asAddress, bytes });
    assert.ok(dataId, description);
    breakpoints.push({ dataId, ...options });
  }
  return (await session.request("setDataBreakpoints", { breakpoints })).breakpoints;
}

/** The text of the next stop, without the addresses that differ between runs. */
export async function nextStop(session: DebugSession) {
  await session.go("continue");
  return withoutAddresses(session.stop.text);
}

export const withoutAddresses = (text = "") =>
  text.replace(/ \(0x[\da-f]+\)/g, "").replace(/0x[\da-f]{10,}/g, "ADDRESS");

export function findNan(command: string[], options: string[] = [], env = {}) {
  const args = [resolve("dist/cli.js"), "find-nan", "--json", ...options, "--", ...command];
  const { stdout, stderr, status } = spawnSync(process.execPath, args, {
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
  assert.ok(stdout, stderr);
  return { ...JSON.parse(stdout), output: stderr, status };
}
