/** Imported on first use, since it loads the schemas. */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { windowsProblems } from "../../errors/doctor";
import { windowsErrors } from "../../errors/windows";
import { planLaunch, programEnvironment } from "../../host/launchPlan";
import { argumentsOf } from "../../host/windows/commandLine";
import { findNsight, findVisualStudio, openVisualStudio, type Opening } from "../../host/windows/visualStudio";
import { parseLaunchConfig } from "../../input/launch";
import { acceptsRisks } from "../doctor/displayGuard";
import { offer, pickUnlessOne } from "../prompts";
import type { Launch } from "../run/configurations";

const START = "In Visual Studio, choose Extensions > Nsight > Start CUDA Debugging.";
const WITHOUT_PROJECT =
  ' If that is not offered, make an empty C++ project and set "Launch external program" in its Nsight User Properties.';

/** Nsight starts from a project, so a solution of the user's comes first. */
async function chooseOpening(folders: string[], program: string, args: string[]): Promise<Opening | undefined> {
  const solutions = [...new Set(folders)].flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (/\.slnx?$/i.test(name) ? [join(folder, name)] : [])),
  );
  const items = [
    ...solutions.map((solution) => ({ label: basename(solution), description: solution, opening: { solution } })),
    { label: basename(program), description: "the program alone, with its arguments", opening: { program, args } },
  ];
  return (await pickUnlessOne(items, "Open in Visual Studio"))?.opening;
}

async function confirms({ message, fix }: { message: string; fix: string }): Promise<boolean> {
  return Boolean(await vscode.window.showWarningMessage(message, { modal: true, detail: fix }, "Open Anyway"));
}

export async function openInVisualStudio({ folder, config }: Launch): Promise<void> {
  const plan = planLaunch(parseLaunchConfig(config).config);
  const { program = "", cwd } = plan;
  const editor = await findVisualStudio(process.env);
  if (!editor) throw windowsErrors.noVisualStudio();
  const hasNsight = findNsight(process.env) !== undefined;
  if (!(hasNsight ? await acceptsRisks(config, folder) : await confirms(windowsProblems.noNsight()))) return;
  const opening = await chooseOpening([folder?.uri.fsPath ?? cwd, cwd], program, argumentsOf(plan.config.args));
  if (!opening) return;
  await openVisualStudio(editor.devenv, opening, cwd, programEnvironment(plan));
  if (!hasNsight) return;
  const pathWarning = /\P{ASCII}/u.test(cwd) ? ` ${windowsProblems.nonAsciiSource(cwd).message}` : "";
  offer(pathWarning ? "warning" : "information", START + ("solution" in opening ? "" : WITHOUT_PROJECT) + pathWarning);
}
