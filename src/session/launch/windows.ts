/** What a launch does only where Windows drives the GPU. */
import { findFreezeRisk } from "../../diagnose/doctor/windows/freeze";
import type { Gdb } from "../../gdb/gdb";
import { programEnvironment, runsHere, type LaunchPlan } from "../../host/launchPlan";
import { inQuotes } from "../../host/windows/commandLine";
import { OutputFile } from "../../host/windows/outputFile";
import type { SessionClient } from "../client";
import { loadSymbols } from "./configure";
import { ProgramTerminal } from "./programTerminal";
import type { Resources } from "./resources";

/** Before anything runs, since a frozen machine shows no warning. */
export async function warnOfFreeze(plan: LaunchPlan, client: SessionClient): Promise<void> {
  const { config, dump, server } = plan;
  if (dump || config.noDebug || !(runsHere(plan) || (config.wsl && !server))) return;
  const risk = await findFreezeRisk(process.env, programEnvironment(plan));
  if (risk) client.print("important", `${risk.message} ${risk.fix.replaceAll("\n", " ")}\n`);
}

/** For a debugger on Windows itself, which starts its program with no shell and does the redirections on its own. */
export async function prepareWindowsProgram(
  gdb: Gdb,
  plan: LaunchPlan,
  program: string,
  client: SessionClient,
  resources: Resources,
): Promise<void> {
  const { args, console } = plan.config;
  const words = typeof args === "string" ? [args] : args.map(inQuotes);
  if (console === "externalTerminal") await gdb.trySet("new-console on");
  else {
    const file = new OutputFile(resources.scratch.path("output"));
    await (resources.terminal = new ProgramTerminal(file, client)).open(plan, resources.scratch, resources.signal);
    words.push("<NUL", `>${inQuotes(gdb.paths.toFar(file.path))}`, "2>&1");
  }
  const environment = Object.entries(plan.programEnv).map(([name, value]) =>
    value === null ? `unset environment ${name}` : `set environment ${name}=${value}`,
  );
  await Promise.all([
    loadSymbols(gdb, gdb.paths.toFar(program)),
    ...[`set args ${words.join(" ")}`, ...environment].map((command) => gdb.cli(command)),
  ]);
}
