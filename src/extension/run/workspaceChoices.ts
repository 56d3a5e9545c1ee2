/** What the settings and launch.json choose, for what starts without a configuration of its own. */
import { delimiter, dirname, resolve } from "node:path";
import * as vscode from "vscode";
import { ignoreUserError } from "../../errors/userError";
import { hasFolder, toolBeside } from "../../host/toolkit";
import { withNsightDefaults } from "../../protocol/nsight";
import { chosenToolkit } from "../build/workspace";
import { configuredLaunches } from "./configurations";

/** Those that use this machine's debugger. A variable other than the folder would need a launch to resolve it. */
function localLaunches(): { config: Record<string, unknown>; pathOf: (text: unknown) => string | undefined }[] {
  const local = configuredLaunches(["launch", "attach"]).filter(({ config }) => !config.pipeTransport && !config.wsl);
  return local.map(({ folder, config }) => {
    const root = folder?.uri.fsPath ?? "";
    const pathOf = (text: unknown): string | undefined => {
      const filled = typeof text === "string" ? text.replaceAll("${workspaceFolder}", () => root) : "";
      return !filled || filled.includes("${")
        ? undefined
        : filled === "." || hasFolder(filled)
          ? resolve(root, filled)
          : filled;
    };
    return { config: withNsightDefaults(config), pathOf };
  });
}

export function configuredSourceMaps(): Record<string, string>[] {
  return localLaunches().map(({ config: { sourceFileMap }, pathOf }) => {
    const rules = Object.entries(sourceFileMap ?? {}).map(([from, to]) => [
      from,
      pathOf(hasFolder(String(to)) ? to : `${String(to)}/`),
    ]);
    return Object.fromEntries(rules.filter(([, to]) => to)) as Record<string, string>;
  });
}

export function configuredDebugger(): string | undefined {
  const usable = localLaunches().filter(({ config }) => !config.target && !config.autostart);
  return usable.map(({ config, pathOf }) => pathOf(config.miDebuggerPath) ?? pathOf(config.debuggerPath)).find(Boolean);
}

/** The nvcc of "lanewise.toolkit", if that is set. A wrong setting is reported by a build. */
async function chosenNvcc(folder = vscode.workspace.workspaceFolders?.[0]): Promise<string | undefined> {
  const root = folder?.uri.fsPath ?? "";
  if (!chosenToolkit(root)) return undefined;
  return (await import("../build/project")).nvccFor(root).catch(ignoreUserError);
}

export async function toolkitDebugger(folder?: vscode.WorkspaceFolder): Promise<string | undefined> {
  const nvcc = await chosenNvcc(folder);
  return nvcc && toolBeside(nvcc, "cuda-gdb");
}

/** For the doctor, which looks for nvcc and its neighbours on PATH. */
export async function withChosenToolkit(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const nvcc = await chosenNvcc();
  return nvcc ? { ...env, PATH: `${dirname(nvcc)}${delimiter}${env.PATH}` } : env;
}
