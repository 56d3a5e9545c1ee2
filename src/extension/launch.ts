import { resolve } from "node:path";
import * as vscode from "vscode";
import { DEBUG_TYPE } from "../manifest/ids";
import { defaultConfiguration, withSourceBuilt } from "./build/debugFile";
import { chosenCompileCommands } from "./build/workspace";
import { rememberedMappings } from "./faults/locatedSources";
import { toolkitDebugger } from "./run/workspaceChoices";
import { requireTrust } from "./workbench";

/** What the workspace adds to a configuration that does not say otherwise. */
async function completed(
  folder: vscode.WorkspaceFolder | undefined,
  given: vscode.DebugConfiguration,
): Promise<vscode.DebugConfiguration> {
  const config = { ...given };
  const isLaunch = config.request === "launch";
  const compileCommands = folder && isLaunch && chosenCompileCommands(folder.uri.fsPath);
  if (compileCommands) config.compileCommands ??= resolve(folder.uri.fsPath, compileCommands);
  // The Debug Console would cover the terminal, and a program that waits for input would look hung.
  if (isLaunch && !config.coreFile && (config.console ?? "integratedTerminal") === "integratedTerminal")
    config.internalConsoleOptions ??= "neverOpen";
  // Behind a pipe, these are paths of the far machine.
  if (config.pipeTransport) return config;
  config.cwd ||= folder?.uri.fsPath;
  if (config.wsl) return config;
  if (!config.target && !config.autostart) config.debuggerPath ||= await toolkitDebugger(folder);
  const remembered = rememberedMappings();
  if (Object.keys(remembered).length > 0) config.sourceFileMap = { ...(config.sourceFileMap as object), ...remembered };
  return config;
}

export function registerLaunch(context: vscode.ExtensionContext): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      async resolveDebugConfiguration(folder, given) {
        // F5 without a launch.json gives an empty configuration; null makes VS Code create the file.
        if (given.request) return withSourceBuilt(context, folder, given);
        const defaults = await defaultConfiguration(context, folder);
        return defaults ? { ...given, ...defaults } : null;
      },
      resolveDebugConfigurationWithSubstitutedVariables: completed,
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      createDebugAdapterDescriptor({ workspaceFolder }) {
        requireTrust();
        return new vscode.DebugAdapterExecutable(process.execPath, [context.asAbsolutePath("dist/adapter.js")], {
          cwd: workspaceFolder?.uri.fsPath,
          env: { ELECTRON_RUN_AS_NODE: "1" },
        });
      },
    }),
  ];
}
