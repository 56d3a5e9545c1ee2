import { homedir } from "node:os";
import * as vscode from "vscode";
import { debugBuildLike, debugBuildOf } from "../../host/nvcc/fileTask";
import { outputName } from "../../host/nvcc/paths";
import { shortHash } from "../../host/nvcc/stamp";
import { PROBLEM_MATCHERS, TASK_TYPE } from "../../manifest/buildIds";
import { requireTrust } from "../workbench";
import { BuildTerminal, type Job } from "./buildTerminal";
import { currentSource, storagePath } from "./workspace";

type Scope = vscode.WorkspaceFolder | vscode.TaskScope;

/** The builds that debug sessions name as their preLaunchTask, by source. A restart looks them up again. */
const fileTasks = new Map<string, vscode.Task>();

function buildTask(
  definition: vscode.TaskDefinition,
  scope: Scope,
  name: string,
  jobFor: (resolved: vscode.TaskDefinition) => Job,
): vscode.Task {
  const execution = new vscode.CustomExecution((resolved) => Promise.resolve(new BuildTerminal(jobFor(resolved))));
  const matchers = Object.values(PROBLEM_MATCHERS).map((matcher) => `$${matcher}`);
  const task = new vscode.Task(definition, scope, name, TASK_TYPE, execution, matchers);
  task.group = vscode.TaskGroup.Build;
  task.presentationOptions = { clear: true, showReuseMessage: false };
  return task;
}

function nvccTask(
  context: vscode.ExtensionContext,
  definition: vscode.TaskDefinition,
  scope: Scope,
  name: string,
): vscode.Task {
  const folder = typeof scope === "object" ? scope : vscode.workspace.workspaceFolders?.[0];
  const project = folder?.uri.fsPath ?? homedir();
  return buildTask(definition, scope, name, (resolved) => async (print, signal) => {
    requireTrust();
    const [{ nvccFor, resolveTask }, { build }] = await Promise.all([
      import("./project"),
      import("../../host/nvcc/build"),
    ]);
    const task = resolveTask(resolved, project);
    const nvcc = await nvccFor(project, task);
    return build(task, { nvcc, stateFolder: storagePath(context, "stamps"), print, signal });
  });
}

function scopeOf(file: vscode.Uri): Scope {
  return (
    vscode.workspace.getWorkspaceFolder(file) ?? vscode.workspace.workspaceFolders?.[0] ?? vscode.TaskScope.Workspace
  );
}

/** Outside the project, where it can overwrite nothing. */
export function programBuiltFrom(context: vscode.ExtensionContext, { fsPath }: vscode.Uri): string {
  return storagePath(context, "programs", shortHash(fsPath), outputName(fsPath, "executable", process.platform));
}

/** The debug build of one file, or of the task `model` that has it, which can from now on be found by its name. */
export function offerFileTask(context: vscode.ExtensionContext, file: vscode.Uri, model?: object): vscode.Task {
  const output = programBuiltFrom(context, file);
  const definition = {
    ...(model ? debugBuildLike(model, output) : debugBuildOf(file.fsPath, output)),
    type: TASK_TYPE,
  };
  const task = nvccTask(context, definition, scopeOf(file), `build ${vscode.workspace.asRelativePath(file)} to debug`);
  fileTasks.set(file.fsPath, task);
  return task;
}

/** The same from Windows, for Linux. */
export function offerWslTask(file: vscode.Uri, distribution: string, output: string): vscode.Task {
  const name = `build ${vscode.workspace.asRelativePath(file)} to debug in ${distribution}`;
  const definition = { type: TASK_TYPE, ...debugBuildOf(file.fsPath, output) };
  const task = buildTask(definition, scopeOf(file), name, () => async (print, signal) => {
    requireTrust();
    const { buildInWsl } = await import("../../host/nvcc/wslBuild");
    return buildInWsl(distribution, file.fsPath, output, { print, signal });
  });
  fileTasks.set(file.fsPath, task);
  return task;
}

/** Also the template that "Configure Task" copies into tasks.json. */
function activeFileTask(context: vscode.ExtensionContext, folder: vscode.WorkspaceFolder): vscode.Task {
  const output = `build/\${fileBasenameNoExtension}${process.platform === "win32" ? ".exe" : ""}`;
  const task = nvccTask(context, { type: TASK_TYPE, ...debugBuildOf("${file}", output) }, folder, "build active file");
  task.detail = "Build the open .cu file with -g -G, for the GPU in this machine";
  return task;
}

async function foldersWithCuda(): Promise<readonly vscode.WorkspaceFolder[]> {
  const source = currentSource() ?? (await vscode.workspace.findFiles("**/*.cu", undefined, 1))[0];
  const folder = source && vscode.workspace.getWorkspaceFolder(source);
  return folder ? [folder] : [];
}

export function registerTasks(context: vscode.ExtensionContext): vscode.Disposable[] {
  return [
    vscode.tasks.registerTaskProvider(TASK_TYPE, {
      provideTasks: async () => [
        ...(await foldersWithCuda()).map((folder) => activeFileTask(context, folder)),
        ...fileTasks.values(),
      ],
      resolveTask: ({ definition, scope, name }) =>
        nvccTask(context, definition, scope ?? vscode.TaskScope.Workspace, name),
    }),
  ];
}
