import type { Controls } from "../../gdb/commands";
import { setBreakOnLaunch } from "../../gdb/control";
import type { LaunchConfig } from "../../protocol/launch";
import type { Target } from "../stop";

export type FilterName = "apiErrors" | "kernelLaunches";

/** The stops that the Breakpoints view can switch. A launch attribute holds until the user changes its filter. */
export class ExceptionFilters {
  private chosen: string[] | undefined;
  private readonly changed = new Set<string>();

  choose(names: string[]): void {
    const before = this.chosen ?? names;
    for (const name of [...before, ...names])
      if (before.includes(name) !== names.includes(name)) this.changed.add(name);
    this.chosen = names;
  }

  /** Needs a halted program. */
  async apply(gdb: Controls, target: Target, { breakOnLaunch, onAPIError, noDebug }: LaunchConfig): Promise<void> {
    if (noDebug || !target.live || !target.knowsCuda) return;
    const isOn = (name: FilterName, configured: boolean): boolean =>
      (this.chosen?.includes(name) ?? false) || (configured && !this.changed.has(name));
    target.breaksOnLaunch = isOn("kernelLaunches", breakOnLaunch);
    const otherwise = onAPIError === "hide" ? "hide" : "ignore";
    const apiFailures = isOn("apiErrors", onAPIError === "stop") ? "stop" : otherwise;
    // Left alone unless asked for, so that what initCommands have set stands.
    const isAsked = (name: FilterName, configured: boolean): boolean =>
      isOn(name, configured) || this.changed.has(name);
    if (isAsked("kernelLaunches", breakOnLaunch)) await setBreakOnLaunch(gdb, target.breaksOnLaunch);
    if (isAsked("apiErrors", onAPIError !== undefined)) await gdb.trySet(`cuda api_failures ${apiFailures}`);
  }
}
