import { ignoreRefusal } from "../../errors/debugging";
import type { Controls } from "../../gdb/commands";
import { setBreakOnLaunch } from "../../gdb/control";
import type { LaunchConfig } from "../../protocol/launch";
import type { IgnoredStore, NonFinite } from "../../protocol/stores";
import type { Target } from "../stop";

export type FilterName = "apiErrors" | "kernelLaunches" | NonFinite;

/** The stops that the Breakpoints view can switch. A launch attribute holds until the user changes its filter. */
export class ExceptionFilters {
  /** Absent until a session has taken in those of its configuration. */
  ignoredStores: IgnoredStore[] | undefined;
  private chosen: Map<string, string> | undefined;
  private readonly changed = new Set<string>();

  /** Nothing while the filter is off. */
  conditionOf(name: NonFinite): string | undefined {
    return this.chosen?.get(name);
  }

  /** Each filter's name, and its condition or an empty text. */
  choose(conditions: Map<string, string>): void {
    const before = this.chosen ?? conditions;
    for (const name of [...before.keys(), ...conditions.keys()])
      if (before.has(name) !== conditions.has(name)) this.changed.add(name);
    this.chosen = conditions;
  }

  /** Once attached. See lateFault.ts; left to go on from a failed call, the debugger would kill the process. */
  async watchApiErrors(gdb: Controls, target: Target): Promise<void> {
    if (!target.knowsCuda) return;
    const setting = await gdb.cli("show cuda api_failures").catch(ignoreRefusal);
    target.passesApiErrors = !/\bstop/.test(setting ?? "");
    if (target.passesApiErrors) await gdb.trySet("cuda api_failures stop");
  }

  /** Needs a halted program. */
  async apply(gdb: Controls, target: Target, { breakOnLaunch, onAPIError, noDebug }: LaunchConfig): Promise<void> {
    if (noDebug || !target.live || !target.knowsCuda) return;
    const isOn = (name: FilterName, configured: boolean): boolean =>
      (this.chosen?.has(name) ?? false) || (configured && !this.changed.has(name));
    target.breaksOnLaunch = isOn("kernelLaunches", breakOnLaunch);
    const otherwise = onAPIError === "hide" ? "hide" : "ignore";
    const apiFailures = isOn("apiErrors", onAPIError === "stop") ? "stop" : otherwise;
    // Left alone unless asked for, so that what initCommands have set stands.
    const isAsked = (name: FilterName, configured: boolean): boolean =>
      isOn(name, configured) || this.changed.has(name);
    if (isAsked("kernelLaunches", breakOnLaunch)) await setBreakOnLaunch(gdb, target.breaksOnLaunch);
    if (!isAsked("apiErrors", onAPIError !== undefined)) return;
    if (target.passesApiErrors === undefined) await gdb.trySet(`cuda api_failures ${apiFailures}`);
    else target.passesApiErrors = apiFailures !== "stop";
  }
}
