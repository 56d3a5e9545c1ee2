import * as z from "zod";
import { formatDim } from "../protocol/coordinates";
import type { LaunchesResult, LaunchInfo } from "../protocol/launches";
import { listLaunches } from "../session/hook/launchList";
import { operation } from "./operation";

const MOST_LISTED = 1000;

function lineOf({ launch, kernel, kernelLaunch, grid, block, state, callSite }: LaunchInfo): string {
  const shape = kernelLaunch === undefined ? "" : ` #${kernelLaunch} <<<${formatDim(grid)}, ${formatDim(block)}>>>`;
  const place = callSite?.path ? `${callSite.path}:${callSite.line}` : callSite?.function;
  return `${launch}  ${kernel}${shape}  ${state}${place ? `  from ${place}` : ""}`;
}

export const launches = operation({
  name: "launches",
  schema: z.object({ count: z.number().int().min(1).max(MOST_LISTED).default(100) }),
  needs: "stop",
  run: ({ stop }, { count }) => listLaunches(stop, count),
  respond: (result): LaunchesResult => result,
  command: {
    form: "launches [COUNT]",
    purpose: "the recent kernel launches",
    pattern: /^(\d+)?$/,
    parse: ([count = "10"]) => ({ count: Number(count) }),
    print: ({ launches, unavailable }) =>
      unavailable ?? (launches.map(lineOf).join("\n") || "No kernel has been launched."),
  },
});
