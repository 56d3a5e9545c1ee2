import { resolve } from "node:path";
import * as vscode from "vscode";
import { DEBUG_TYPE } from "../manifest/ids";
import { defaultConfiguration } from "./build/debugFile";
import { chosenCompileCommands } from "./build/workspace";
import { requireTrust } from "./workbench";

export function registerLaunch(context: vscode.ExtensionContext): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      async resolveDebugConfiguration(folder, given) {
        // F5 without a launch.json gives an empty configuration; null makes VS Code create the file.
        const defaults = given.request ? {} : await defaultConfiguration(context, folder);
        return defaults ? { ...given, ...defaults } : null;
      },
      resolveDebugConfigurationWithSubstitutedVariables(folder, given) {
        const chosen = folder && given.request === "launch" && chosenCompileCommands(folder.uri.fsPath);
        const config: vscode.DebugConfiguration = chosen
          ? { compileCommands: resolve(folder.uri.fsPath, chosen), ...given }
          : given;
        // Behind a pipe, cwd is a folder of the far machine.
        return config.cwd || config.pipeTransport ? config : { ...config, cwd: folder?.uri.fsPath };
      },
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
