import * as vscode from "vscode";
import { endForRerun, startLiterally, without, type Launch } from "../run/configurations";

/** Runs the program again, heading for what `goal` names and nothing else. The session may have ended already. */
export async function rerun(from: vscode.DebugSession | Launch, goal: Record<string, unknown>): Promise<void> {
  const launch = "config" in from ? from : await endForRerun(from);
  const { folder, config } = without(launch, "stopAtEntry", "breakOnLaunch", "noDebug", "preLaunchTask");
  await startLiterally({ folder, config: { ...config, ...goal } });
}
