/** Offers `lanewise mcp` to the editor's agents. VS Code has this API from 1.101 on. */
import * as vscode from "vscode";
import { MCP_PROVIDER } from "../manifest/ids";
import type { Connection } from "./connection";
import { configuredDebugger, toolkitDebugger } from "./run/workspaceChoices";

declare module "vscode" {
  export class McpStdioServerDefinition {
    cwd?: Uri;
    constructor(label: string, command: string, args: string[], env: Record<string, string>, version: string);
  }
}

interface McpApi {
  registerMcpServerDefinitionProvider?(id: string, provider: object): vscode.Disposable;
}

async function definitions(context: vscode.ExtensionContext): Promise<vscode.McpStdioServerDefinition[]> {
  if (!vscode.workspace.isTrusted || process.platform !== "linux") return [];
  const debuggerPath = configuredDebugger() ?? (await toolkitDebugger());
  const args = [context.asAbsolutePath("dist/mcp.js"), ...(debuggerPath ? ["--debugger", debuggerPath] : [])];
  const { version } = context.extension.packageJSON as { version: string };
  const server = new vscode.McpStdioServerDefinition(
    "Lanewise",
    process.execPath,
    args,
    { ELECTRON_RUN_AS_NODE: "1" },
    version,
  );
  return [Object.assign(server, { cwd: vscode.workspace.workspaceFolders?.[0]?.uri })];
}

export function registerMcp(_: Connection, context: vscode.ExtensionContext): vscode.Disposable[] {
  const registered = (vscode.lm as McpApi | undefined)?.registerMcpServerDefinitionProvider?.(MCP_PROVIDER, {
    onDidChangeMcpServerDefinitions: vscode.workspace.onDidGrantWorkspaceTrust,
    provideMcpServerDefinitions: () => definitions(context),
  });
  return registered ? [registered] : [];
}
