import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { unattendedErrors } from "../errors/unattended";
import { findBySuffix } from "../host/sourceSearch";
import { parseBreakpoint } from "../input/breakpointText";
import type { BreakpointSpec } from "../session/breakpoints/list";
import { operation } from "./operation";

const GROUP = "written";

/** A name that is found nowhere is left to the debugger, which knows the program's own sources. */
async function findSource(file: string, cwd: string): Promise<string> {
  if (existsSync(resolve(cwd, file))) return resolve(cwd, file);
  const candidates = await findBySuffix(cwd, file);
  if (candidates.length > 1) throw unattendedErrors.ambiguousFile(file, candidates);
  return candidates[0] ?? file;
}

async function specOf(text: string, cwd: string): Promise<BreakpointSpec> {
  const { place, condition } = parseBreakpoint(text);
  if ("function" in place) return { target: { kind: "function", name: place.function }, condition };
  return { target: { kind: "line", path: await findSource(place.file, cwd), line: place.line }, condition };
}

/** All of them at once, as text. DAP has requests of its own for this. */
export const setBreakpoints = operation({
  name: "setBreakpoints",
  schema: z.object({
    breakpoints: z.array(z.string()),
    filters: z.array(z.enum(["nan", "inf", "apiErrors"])).default([]),
  }),
  needs: "session",
  async run({ session }, { breakpoints, filters }) {
    const { wishes, plan } = session;
    const specs = await Promise.all(breakpoints.map((text) => specOf(text, plan.cwd)));
    const set = wishes.breakpoints.replace(GROUP, specs);
    wishes.filters.choose(new Map(filters.map((name) => [name, ""])));
    await Promise.all([session.syncBreakpoints(), session.syncFilters()]);
    return set.map(({ status }, index) => ({ breakpoint: breakpoints[index] ?? "", ...status }));
  },
});
