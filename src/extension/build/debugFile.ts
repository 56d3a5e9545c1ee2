/** Debugging without a launch.json: F5, the editor's buttons and the configurations in the Run and Debug list. */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as vscode from "vscode";
import { buildErrors } from "../../errors/build";
import { ignoreUserError } from "../../errors/userError";
import { hasDeviceDebug, outputName } from "../../host/nvcc/paths";
import { shortHash } from "../../host/nvcc/stamp";
import { toolBeside } from "../../host/toolkit";
import { BUILD_COMMANDS } from "../../manifest/buildIds";
import { DEBUG_TYPE } from "../../manifest/ids";
import { registerTrustedCommand } from "../workbench";
import { offerFileTask, offerWslTask, programBuiltFrom } from "./tasks";
import { chosenToolkit, currentSource, isSameFile, projectOf, requireSource } from "./workspace";

const LAUNCH = { type: DEBUG_TYPE, request: "launch" };

// CMake Tools builds the target when it is asked for its path.
const CMAKE_TARGET = {
  ...LAUNCH,
  name: "CUDA: CMake launch target",
  program: "${command:cmake.launchTargetPath}",
  cwd: "${command:cmake.getLaunchTargetDirectory}",
};

function usesCMakeTools(folder?: vscode.WorkspaceFolder): boolean {
  if (!folder || !vscode.extensions.getExtension("ms-vscode.cmake-tools")) return false;
  const isConfigured = vscode.workspace.getConfiguration("cmake", folder).inspect("sourceDirectory")?.workspaceValue;
  return isConfigured !== undefined || existsSync(join(folder.uri.fsPath, "CMakeLists.txt"));
}

/** VS Code finds a preLaunchTask only in a folder, and only while it detects tasks. */
function canNameTask(): boolean {
  const detects = vscode.workspace.getConfiguration("task").get("autoDetect") !== "off";
  return detects && Boolean(vscode.workspace.workspaceFolders?.length);
}

function succeeds(task: vscode.Task): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const listener = vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
      if (execution.task.name !== task.name) return;
      listener.dispose();
      resolve(exitCode === 0);
    });
    vscode.tasks.executeTask(task).then(undefined, reject);
  });
}

async function builtBy(task: vscode.Task, launch: vscode.DebugConfiguration): Promise<vscode.DebugConfiguration> {
  if (canNameTask()) return { ...launch, preLaunchTask: `${task.source}: ${task.name}` };
  if (!(await succeeds(task))) throw buildErrors.buildFailed(launch.name);
  return launch;
}

/** The program goes into the Linux file system, where it can write GPU dumps. */
export function wslConfiguration(file: vscode.Uri, distribution: string): Promise<vscode.DebugConfiguration> {
  const source = file.fsPath;
  const program = `~/.cache/lanewise/${shortHash(source)}/${outputName(source, "executable", "linux")}`;
  const launch = { ...LAUNCH, name: basename(source), program, cwd: dirname(source), wsl: { distribution } };
  return builtBy(offerWslTask(file, distribution, program), launch);
}

/** A task of the user's knows the file's other sources and libraries. One for a release is built anew, for debugging. */
export async function nativeConfiguration(
  context: vscode.ExtensionContext,
  file: vscode.Uri,
): Promise<vscode.DebugConfiguration> {
  const [source, project] = [file.fsPath, projectOf(file)];
  const { nvccFor, soundTasks } = await import("./project");
  const covering = soundTasks(file).filter(
    ({ task }) => task.outputKind === "executable" && task.sources.some((each) => isSameFile(each, file)),
  );
  const own = covering.find(
    ({ label, task }) => label && task.sources.some((each) => isSameFile(each, file) && hasDeviceDebug(task, each)),
  );
  const model = own ?? covering[0];
  const nvcc = await nvccFor(project, model?.task);
  // An older cuda-gdb from PATH may not read what the chosen toolkit builds.
  const debuggerPath = (model?.task.toolkit ?? chosenToolkit(project)) ? toolBeside(nvcc, "cuda-gdb") : undefined;
  const launch = { ...LAUNCH, name: basename(source), debuggerPath };
  if (own) return { ...launch, program: own.task.output, cwd: own.task.cwd, preLaunchTask: own.label };

  const program = programBuiltFrom(context, file);
  return builtBy(offerFileTask(context, file, model?.definition()), {
    ...launch,
    program,
    cwd: model?.task.cwd ?? dirname(source),
  });
}

/** On Windows the user has a choice to make first, which windows/debugFile.ts asks for. */
async function configurationFor(
  context: vscode.ExtensionContext,
  file: vscode.Uri,
): Promise<vscode.DebugConfiguration> {
  const name = basename(file.fsPath);
  if (/\.(cuh|h|hpp)$/i.test(name)) throw buildErrors.headerIsNoProgram(name);
  return process.platform === "win32" ? { ...LAUNCH, name, __source: file.fsPath } : nativeConfiguration(context, file);
}

/** What F5 starts when there is no launch.json, or nothing when the workspace gives no clue. */
export async function defaultConfiguration(
  context: vscode.ExtensionContext,
  folder?: vscode.WorkspaceFolder,
): Promise<vscode.DebugConfiguration | undefined> {
  const file = currentSource();
  if (usesCMakeTools(folder ?? (file && vscode.workspace.getWorkspaceFolder(file)))) return CMAKE_TARGET;
  return file && configurationFor(context, file);
}

/** A `program` that is a CUDA source is built, as by F5. With a `coreFile` too, that opens where no kernel can run. */
export async function withSourceBuilt(
  context: vscode.ExtensionContext,
  folder: vscode.WorkspaceFolder | undefined,
  given: vscode.DebugConfiguration,
): Promise<vscode.DebugConfiguration> {
  const { program, coreFile, ...rest } = given;
  if (typeof program !== "string" || !/^\$\{file\}$|\.cu$/.test(program) || given.pipeTransport) return given;
  if (coreFile && !(await canRunKernels(folder))) return { ...given, program: undefined };
  const root = folder?.uri.fsPath ?? "";
  const file =
    program === "${file}"
      ? requireSource()
      : vscode.Uri.file(
          resolve(
            root,
            program.replace("${workspaceFolder}", () => root),
          ),
        );
  return { ...(await configurationFor(context, file)), ...rest };
}

async function canRunKernels(folder: vscode.WorkspaceFolder | undefined): Promise<boolean> {
  const [{ checkMachine }, { nvccFor }] = await Promise.all([
    import("../../diagnose/doctor/machine"),
    import("./project"),
  ]);
  const [{ findings }, nvcc] = await Promise.all([
    checkMachine(process.env),
    nvccFor(folder?.uri.fsPath ?? "").catch(ignoreUserError),
  ]);
  return nvcc !== undefined && !findings.some(({ level }) => level === "error");
}

export function registerDebugFile(context: vscode.ExtensionContext): vscode.Disposable[] {
  async function start(chosen: vscode.Uri | undefined, noDebug: boolean): Promise<void> {
    const file = requireSource(chosen);
    // A task's ${file} is the active editor's.
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.fsPath === file.fsPath);
    await vscode.window.showTextDocument(file, { viewColumn: editor?.viewColumn });
    await vscode.workspace.save(file);
    const folder = vscode.workspace.getWorkspaceFolder(file) ?? vscode.workspace.workspaceFolders?.[0];
    await vscode.debug.startDebugging(folder, await configurationFor(context, file), { noDebug });
  }

  return [
    registerTrustedCommand(BUILD_COMMANDS.debugFile, (file) => start(file, false)),
    registerTrustedCommand(BUILD_COMMANDS.runFile, (file) => start(file, true)),
    ...[vscode.DebugConfigurationProviderTriggerKind.Initial, vscode.DebugConfigurationProviderTriggerKind.Dynamic].map(
      (trigger) =>
        vscode.debug.registerDebugConfigurationProvider(
          DEBUG_TYPE,
          { provideDebugConfigurations: (folder) => (usesCMakeTools(folder) ? [CMAKE_TARGET] : []) },
          trigger,
        ),
    ),
  ];
}
