/** Reload Kernel: later launches run a copy of the source as it is now. */
import { basename } from "node:path";
import { CompileFailure, reloadErrors } from "../../errors/copies";
import { realPath } from "../../host/copies/names";
import type { Unit } from "../../host/copies/unit";
import type { ReloadResult } from "../../protocol/launches";
import { withProgress, type SessionClient } from "../client";
import type { Stop } from "../stop";
import type { Units } from "./units";

/** Gives the kernels that have changed. Either all units that include the file take the edit, or none does. */
async function applyEdit(path: string, launched: Set<Unit>): Promise<string[]> {
  const edits = [];
  for (const unit of launched) {
    const edit = await unit.readEdit(realPath(path));
    if (edit) edits.push({ unit, ...edit });
  }
  if (edits.length === 0) throw reloadErrors.noKernel(basename(path));
  for (const { unit, source } of edits) unit.edited = source;
  return [...new Set(edits.flatMap(({ changed }) => changed))];
}

export async function reload(
  path: string,
  units: Units,
  client: Pick<SessionClient, "progress">,
  whenHalted: <Result>(job: (stop: Stop) => Promise<Result>) => Promise<Result>,
): Promise<ReloadResult> {
  const launched = await whenHalted((stop) => units.launched(stop));
  try {
    const kernels = await withProgress(client, `Compiling ${basename(path)}`, ({ signal }) => {
      signal.addEventListener("abort", () => units.workshop.cancel());
      return applyEdit(path, launched);
    });
    units.edits++;
    const fromLaunch = await whenHalted(async (stop) => ((await stop.target.hook.state(stop))?.launches ?? 0) + 1);
    const message =
      kernels.length > 0
        ? `Reloaded ${kernels.join(", ")}. The new code runs from launch ${fromLaunch} on, except in graphs.`
        : "Reloaded. No kernel's code differs from the program's.";
    return { kernels, fromLaunch, problems: [], message };
  } catch (error) {
    if (!(error instanceof CompileFailure)) throw error;
    return { kernels: [], fromLaunch: 0, problems: error.problems, message: `${error.message} The old code stays.` };
  }
}
