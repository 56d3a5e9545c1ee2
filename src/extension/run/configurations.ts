/** Launch configurations, for commands that use them without F5. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { sanitizerErrors } from "../../errors/sanitizer";
import { DEBUG_TYPE } from "../../manifest/ids";
import { withNsightDefaults } from "../../protocol/nsight";
import { isOurs } from "../nsight";
import { pickUnlessOne } from "../prompts";
import { requireTrust } from "../workbench";

export interface Launch {
  folder: vscode.WorkspaceFolder | undefined;
  config: vscode.DebugConfiguration;
}

const REMOTE_ATTRIBUTES = ["pipeTransport", "wsl", "target", "autostart"];

let lastChosen: string | undefined;

/** For what runs the program itself, without the debugger that would reach the other machine. */
export function requireLocal({ config }: Launch): void {
  const attributes = withNsightDefaults(config);
  if (REMOTE_ATTRIBUTES.some((name) => attributes[name])) throw sanitizerErrors.notLocal(config.name);
}

/** Those of every folder and of the workspace file, with their variables still in them. */
export function configuredLaunches(requests: string[] = ["launch"]): Launch[] {
  const inspect = (folder?: vscode.WorkspaceFolder): Partial<Record<string, unknown>> =>
    vscode.workspace.getConfiguration("launch", folder).inspect("configurations") ?? {};
  const launchesIn = (list: unknown, folder?: vscode.WorkspaceFolder): Launch[] =>
    (Array.isArray(list) ? (list as (vscode.DebugConfiguration | null)[]) : []).flatMap((config) =>
      config && isOurs(config.type) && requests.includes(config.request) ? [{ folder, config }] : [],
    );
  const folders = vscode.workspace.workspaceFolders ?? [];
  return [
    ...folders.flatMap((folder) => launchesIn(inspect(folder).workspaceFolderValue, folder)),
    // In a single folder, the workspace's value is the folder's once more.
    ...(vscode.workspace.workspaceFile ? launchesIn(inspect().workspaceValue) : []),
    ...launchesIn(inspect().globalValue, folders.length === 1 ? folders[0] : undefined),
  ];
}

/** Starts to debug, so that VS Code resolves the variables and runs the `preLaunchTask`, and then calls it off. */
async function resolveLaunch({ folder, config }: Launch): Promise<Launch | undefined> {
  const ticket = randomUUID();
  let resolved: vscode.DebugConfiguration | undefined;
  const interceptor = vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
    resolveDebugConfigurationWithSubstitutedVariables(_folder, given) {
      if (given.__ticket !== ticket) return given;
      resolved = given;
      return undefined;
    },
  });
  try {
    await vscode.debug.startDebugging(folder, { ...config, __ticket: ticket }, { noDebug: true });
  } finally {
    interceptor.dispose();
  }
  return resolved && without({ folder, config: resolved }, "noDebug");
}

/** What F5 starts without a launch.json: an empty configuration, which the provider fills for the open file. */
function currentFileLaunch(): Launch {
  const document = vscode.window.activeTextEditor?.document;
  if (!document?.fileName.endsWith(".cu")) throw sanitizerErrors.noConfiguration();
  const folder = vscode.workspace.getWorkspaceFolder(document.uri) ?? vscode.workspace.workspaceFolders?.[0];
  return { folder, config: { type: DEBUG_TYPE } as vscode.DebugConfiguration };
}

/** A configuration that runs a program, resolved and built. Undefined when the user backs out. */
export async function chooseLaunch(title: string, name?: string): Promise<Launch | undefined> {
  requireTrust();
  const runnable = configuredLaunches().filter(({ config }) => !config.coreFile);
  if (runnable.length === 0 && name === undefined) return resolveLaunch(currentFileLaunch());
  const isMultiRoot = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const items = runnable
    .filter(({ config }) => name === undefined || config.name === name)
    .map((launch) => ({ label: launch.config.name, description: isMultiRoot ? launch.folder?.name : "", launch }))
    .sort((a, b) => Number(b.label === lastChosen) - Number(a.label === lastChosen));
  if (items.length === 0) throw sanitizerErrors.unknownConfiguration(name ?? "");
  const chosen = await pickUnlessOne(items, title);
  lastChosen = chosen?.label ?? lastChosen;
  return chosen && resolveLaunch(chosen.launch);
}

/** Also drops the private attributes that a session has gathered. */
export function without({ folder, config }: Launch, ...attributes: string[]): Launch {
  const kept = Object.entries(config).filter(([name]) => !attributes.includes(name) && !name.startsWith("__"));
  return { folder, config: Object.fromEntries(kept) as vscode.DebugConfiguration };
}

/** The old run holds GPU memory that the new one may need. What it was heading for is dropped. */
export async function endForRerun(session: vscode.DebugSession): Promise<Launch> {
  await vscode.debug.stopDebugging(session).then(undefined, () => undefined);
  const launch = { folder: session.workspaceFolder, config: session.configuration };
  return without(launch, "coreFile", "runTo", "stopAtLaunch", "stopAtStore", "capture", "ignoredStores");
}

/** Starts a resolved configuration. VS Code would take a `${…}` in a file's name for a variable, so that goes encoded. */
export async function startLiterally({ folder, config }: Launch): Promise<boolean> {
  requireTrust();
  const text = JSON.stringify(config);
  const disarmed = JSON.parse(text.replaceAll("${", "$ {")) as vscode.DebugConfiguration;
  if (text.includes("${")) disarmed.__literal = encodeURIComponent(text);
  return vscode.debug.startDebugging(folder, disarmed);
}

export function registerLiteralLaunch(): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      resolveDebugConfigurationWithSubstitutedVariables(_folder, config) {
        if (typeof config.__literal !== "string") return config;
        return { ...config, ...(JSON.parse(decodeURIComponent(config.__literal)) as object) };
      },
    }),
  ];
}
