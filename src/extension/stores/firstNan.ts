/** Find First NaN, in a terminal of the editor. */
import type * as vscode from "vscode";
import type { Sought } from "../../diagnose/firstNan/search";
import { rerun } from "../launches/rerun";
import { offer } from "../prompts";
import { chooseLaunch, type Launch } from "../run/configurations";
import { runInTerminal } from "../run/runTerminal";
import { registerCommand } from "../workbench";

export async function searchForNan(launch: Launch, sought: Sought = { kinds: ["nan"] }): Promise<void> {
  const { describeSearch, findFirstNan } = await import("../../diagnose/firstNan/search");
  const search = await runInTerminal(launch, `Find First NaN in ${launch.config.name}`, async (plan, controls) => {
    const result = await findFirstNan(plan, sought, controls);
    const whole = result.findings.at(-1)?.signature;
    controls.print(
      `\n${[...describeSearch(result, sought), ...(whole ? [`The kernel is ${whole}`] : [])].join("\n")}\n`,
    );
    return result;
  });
  if (!search) return;
  const [finding, earlier] = [search.findings.at(-1), search.findings.length - 1];
  if (!finding)
    return offer(search.caveats.length > 0 ? "warning" : "information", describeSearch(search, sought).join(" "));
  const { text, stopAtStore, operation, kernel } = finding;
  const kernels = `${sought.kernels ?? ""} !${operation ?? kernel}`;
  const more = earlier > 0 ? [`The terminal lists ${earlier} uncertain before it.`] : [];
  offer("warning", [text, ...more, ...search.caveats].join(" "), {
    ...(stopAtStore && { "Stop There": () => rerun(launch, { stopAtStore }) }),
    "Search Past This Kernel": () => searchForNan(launch, { ...sought, kernels }),
  });
}

export function registerFirstNan(): vscode.Disposable[] {
  const command = (name: "findFirstNan" | "findFirstInfinity", sought: Sought): vscode.Disposable =>
    registerCommand<{ configuration?: string }>(name, async (given) => {
      const launch = await chooseLaunch("Find the first NaN in", given?.configuration);
      if (launch) await searchForNan(launch, sought);
    });
  return [command("findFirstNan", { kinds: ["nan"] }), command("findFirstInfinity", { kinds: ["nan", "inf"] })];
}
