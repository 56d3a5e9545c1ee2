/** Names that package.json and the extension share. No imports, so activation does not load the schemas. */
export const DEBUG_TYPE = "lanewise";

export const ownId = (name: string): string => `lanewise.${name}`;

export const MCP_PROVIDER = "lanewise.mcp";

export const VIEWS = {
  laneWatch: "lanewise.laneWatch",
  locations: "lanewise.locations",
  gpu: "lanewise.gpu",
  launches: "lanewise.launches",
  found: "lanewise.found",
} as const;

/** Context keys for `when` clauses. */
export const WHEN = {
  debugging: "lanewise.debugging",
  knowsCuda: "lanewise.knowsCuda",
  onGpu: "lanewise.onGpu",
  canRun: "lanewise.canRun",
  launched: "lanewise.launched",
  searched: "lanewise.searched",
  filtered: "lanewise.filtered",
} as const;

export const THREAD_COUNTS_SETTING = "lanewise.showThreadCounts";
export const WARP_SUMMARIES_SETTING = "lanewise.showWarpSummaries";
