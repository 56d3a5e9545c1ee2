/** The processes of the machine that a configuration's pipe leads to. */
import { quote } from "shlex";
import { parseAttachConfig } from "../../input/launch";
import { debuggerPipe } from "../launchPlan";
import { GPU_MAPPING, inPickingOrder, RANK_VARIABLES, rankIn, type ProcessInfo } from "../processes";
import { Link } from "./link";

/** Prints `PID/FILE:TEXT` records. A process's executable is visible only to those who may debug it. */
const SURVEY = `(
cd /proc && for pid in [0-9]*; do [ "$pid" != $$ ] && [ -e "$pid/exe" ] && set -- "$@" "$pid"; done
{
  grep -azH '' $(printf '%s/cmdline ' "$@")
  grep -azHE '^(${RANK_VARIABLES.join("|")})=' $(printf '%s/environ ' "$@")
  grep -lZE ${quote(GPU_MAPPING)} $(printf '%s/maps ' "$@")
} 2>/dev/null | base64
)`;

function parseSurvey(survey: string): ProcessInfo[] {
  const found = new Map<string, Record<string, string[]>>();
  for (const [, pid = "", file = "", text = ""] of survey.matchAll(/(\d+)\/(\w+):?([^\0]*)\0/g)) {
    const files = found.get(pid) ?? {};
    (files[file] ??= []).push(text);
    found.set(pid, files);
  }
  return Array.from(found, ([pid, { cmdline = [], environ = [], maps }]) => ({
    pid: Number(pid),
    commandLine: cmdline,
    usesGpu: maps !== undefined,
    rank: rankIn(environ),
  }));
}

/** `folder` is where the configuration's relative paths start on this machine. */
export async function listFarProcesses(config: object, folder: string, signal: AbortSignal): Promise<ProcessInfo[]> {
  const pipe = debuggerPipe(parseAttachConfig({ ...config, processId: 1 }).config, folder);
  if (!pipe) return [];
  const link = new Link(pipe);
  signal.addEventListener("abort", () => void link.stop());
  try {
    await link.open(() => undefined);
    const survey = await link.require("Listing the processes", SURVEY);
    return inPickingOrder(parseSurvey(Buffer.from(survey, "base64").toString()));
  } finally {
    await link.stop();
  }
}
