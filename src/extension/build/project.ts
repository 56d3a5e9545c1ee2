/** What the workspace says about building a file. Imported on first use, since it loads the schemas. */
import * as vscode from "vscode";
import { ignoreUserError } from "../../errors/userError";
import { findCompileCommands, readCompileCommands, type SourceFlags } from "../../host/clangd/compileCommands";
import { debugBuildOf } from "../../host/nvcc/fileTask";
import { resolvePaths, type ResolvedTask } from "../../host/nvcc/paths";
import { findNvcc } from "../../host/nvcc/toolkits";
import { substituteVariables } from "../../host/nvcc/variables";
import { TASK_TYPE } from "../../manifest/buildIds";
import { parseNvccTask } from "../../input/nvccTask";
import { requireTrust } from "../workbench";
import { chosenCompileCommands, chosenToolkit, isSameFile, projectOf } from "./workspace";

export interface ConfiguredTask {
  /** Absent when tasks.json gives it none. */
  label?: string;
  folder: vscode.WorkspaceFolder;
  /** With its variables filled in. Both throw when the task is wrong. */
  definition: () => Record<string, unknown>;
  resolve: () => ResolvedTask;
}

export function resolveTask(definition: Record<string, unknown>, project: string): ResolvedTask {
  return resolvePaths(parseNvccTask(definition), project);
}

export function nvccFor(project: string, task?: ResolvedTask): Promise<string> {
  requireTrust();
  return findNvcc(task?.toolkit ?? chosenToolkit(project), project, process.env);
}

/** The nvcc tasks of every tasks.json, as they would run with `file` in the editor. */
export function configuredTasks(file?: vscode.Uri): ConfiguredTask[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap((folder) => {
    const settings = vscode.workspace.getConfiguration(undefined, folder);
    const values = { folder: folder.uri.fsPath, file: file?.fsPath, setting: (name: string) => settings.get(name) };
    const tasks = vscode.workspace.getConfiguration("tasks", folder).get("tasks");
    return (Array.isArray(tasks) ? (tasks as ({ type?: string; label?: string } | null)[]) : []).flatMap((task) => {
      if (task?.type !== TASK_TYPE) return [];
      const definition = (): Record<string, unknown> => substituteVariables(task, values);
      return { label: task.label, folder, definition, resolve: () => resolveTask(definition(), values.folder) };
    });
  });
}

/** The tasks that are right. A wrong one is reported when it runs. */
export function soundTasks(file?: vscode.Uri): (ConfiguredTask & { task: ResolvedTask })[] {
  return configuredTasks(file).flatMap((configured) => {
    try {
      return { ...configured, task: configured.resolve() };
    } catch (error) {
      return ignoreUserError(error) ?? [];
    }
  });
}

export function compileCommandsOf(project: string): SourceFlags[] {
  const path = findCompileCommands(project, chosenCompileCommands(project));
  return path === undefined ? [] : readCompileCommands(path);
}

/** The task that compiles a file, or else an optimised build with the file's flags from compile_commands.json. */
export function compilationOf(file: vscode.Uri): ResolvedTask {
  const configured = soundTasks(file).find(({ task }) => task.sources.some((source) => isSameFile(source, file)));
  if (configured) return configured.task;
  const project = projectOf(file);
  const entries = compileCommandsOf(project);
  const { flags = [] } = entries.find((entry) => isSameFile(entry.file, file)) ?? entries[0] ?? {};
  const valuesOf = (...options: string[]): string[] =>
    flags.flatMap(([option, value]) => (options.includes(option) ? value : []));
  const { extraOptions = [] } = debugBuildOf(file.fsPath);
  const passed = flags.filter(([option]) => ["-std", "-U", "-include"].includes(option)).flat();
  return resolveTask(
    {
      sources: [file.fsPath],
      outputKind: "object",
      includeFolders: valuesOf("-I", "-isystem"),
      defines: valuesOf("-D"),
      extraOptions: [...extraOptions, ...passed],
    },
    project,
  );
}
