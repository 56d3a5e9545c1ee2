/** Visual Studio, its C++ compiler and Nsight, as far as they can be found and started from outside. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../../errors/userError";
import { windowsErrors } from "../../errors/windows";
import { findTool, isExecutable, variableOf, versionsIn, type Environment } from "../toolkit";
import { askTool } from "../toolOutput";
import { inQuotes } from "./commandLine";

export interface VisualStudio {
  name: string;
  devenv: string;
}

export interface Nsight {
  version: string;
  folder: string;
}

/** The fields of vswhere's JSON that are used. */
interface Installation {
  displayName?: string;
  installationPath?: string;
  productPath?: string;
  isPrerelease?: boolean;
}

const NSIGHT_FOLDER = /^Nsight Visual Studio Edition (\d[\d.]*)$/;

function programFolders(env: Environment): string[] {
  return ["ProgramFiles(x86)", "ProgramFiles"].flatMap((name) => variableOf(env, name) || []);
}

/** Releases before previews, which nvcc seldom accepts, and then the newest first. With the Build Tools, which have a compiler and no editor. */
async function installations(env: Environment): Promise<Installation[]> {
  const installed = programFolders(env).map((root) =>
    join(root, "Microsoft Visual Studio", "Installer", "vswhere.exe"),
  );
  const vswhere = installed.find(isExecutable) ?? findTool("vswhere", env);
  if (!vswhere) return [];
  const { stdout } = await askTool(
    vswhere,
    ["-products", "*", "-prerelease", "-sort", "-format", "json", "-utf8"],
    env,
  );
  try {
    return (JSON.parse(stdout) as Installation[]).toSorted(
      (a, b) => Number(a.isPrerelease ?? 0) - Number(b.isPrerelease ?? 0),
    );
  } catch {
    return [];
  }
}

export async function findVisualStudio(env: Environment): Promise<VisualStudio | undefined> {
  const hasEditor = ({ productPath = "" }: Installation): boolean =>
    /devenv\.exe$/i.test(productPath) && isExecutable(productPath);
  const { displayName = "Visual Studio", productPath } = (await installations(env)).find(hasEditor) ?? {};
  return productPath === undefined ? undefined : { name: displayName, devenv: productPath };
}

/** The folder of the 64-bit cl.exe that a Developer Command Prompt would have. */
export async function findMsvc(env: Environment): Promise<string | undefined> {
  const hosts = [...(variableOf(env, "PROCESSOR_ARCHITECTURE") === "ARM64" ? ["arm64"] : []), "x64", "x86"];
  for (const { installationPath = "" } of await installations(env)) {
    const marker = join(installationPath, "VC", "Auxiliary", "Build", "Microsoft.VCToolsVersion.default.txt");
    const version = (await readFile(marker, "utf8").catch(() => "")).trim();
    const compiler = hosts
      .map((host) => join(installationPath, "VC", "Tools", "MSVC", version, "bin", `Host${host}`, "x64", "cl.exe"))
      .find(isExecutable);
    if (version && compiler) return dirname(compiler);
  }
  return undefined;
}

export function findNsight(env: Environment): Nsight | undefined {
  const [folder] = programFolders(env).flatMap((root) => versionsIn(join(root, "NVIDIA Corporation"), NSIGHT_FOLDER));
  return folder === undefined ? undefined : { folder, version: folder.slice(folder.lastIndexOf(" ") + 1) };
}

/** What Visual Studio opens: a solution or project, or else a program with its arguments. */
export type Opening = { solution: string } | { program: string; args: string[] };

/** devenv takes an argument of the program for a switch of its own unless it is in quotes. */
function devenvArguments(opening: Opening): string[] {
  if ("solution" in opening) return [inQuotes(opening.solution)];
  return ["/DebugExe", ...[opening.program, ...opening.args].map(inQuotes)];
}

/** Visual Studio outlives the editor that starts it. */
export async function openVisualStudio(devenv: string, opening: Opening, cwd: string, env: Environment): Promise<void> {
  const options = { cwd, env, detached: true, argv0: inQuotes(devenv), windowsVerbatimArguments: true };
  try {
    const child = spawn(devenv, devenvArguments(opening), { ...options, stdio: "ignore" });
    child.unref();
    await once(child, "spawn");
  } catch (error) {
    throw windowsErrors.visualStudioWontStart(devenv, messageOf(error));
  }
}
