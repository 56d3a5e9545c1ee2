import * as z from "zod";
import { launchNumberErrors } from "../errors/copies";
import type { LaunchFrame, LaunchStack } from "../protocol/launches";
import { launchStackOf, stackOfLaunch } from "../session/hook/launchStack";
import { launchRows } from "../diagnose/summary";
import { operation } from "./operation";

function lineOf(row: LaunchFrame | string): string {
  return typeof row === "string" ? row : `  ${row.function}${row.path ? `  ${row.path}:${row.line}` : ""}`;
}

export const launchStack = operation({
  name: "launchStack",
  schema: z.object({ launch: z.number().int().positive().optional() }),
  needs: "stop",
  async run({ session, stop }, { launch }) {
    const { whyAbsent } = stop.target.hook;
    if (whyAbsent) throw launchNumberErrors.notCounted(whyAbsent);
    const stack = await (launch ? stackOfLaunch(stop, launch) : launchStackOf(stop, await session.focus.require()));
    if (!stack) throw launch ? launchNumberErrors.notKept(launch) : launchNumberErrors.unknown("The launch");
    return stack;
  },
  respond: (result): LaunchStack => result,
  command: {
    form: "launch [NUMBER]",
    purpose: "the host's stack as it was at a launch",
    pattern: /^(\d+)?$/,
    parse: ([launch]) => ({ launch: launch ? Number(launch) : undefined }),
    print: (stack) => launchRows(stack).map(lineOf).join("\n"),
  },
});
