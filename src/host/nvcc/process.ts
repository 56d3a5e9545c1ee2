import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { buildErrors } from "../../errors/build";
import { endWindowsProcessTree } from "../windows/system";

export interface RunOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** By default, our own. */
  env?: NodeJS.ProcessEnv;
}

/** Runs a program without a shell, and resolves with whether it succeeded. */
export function runTool(
  program: string,
  args: string[],
  onLine: (line: string) => void,
  { cwd, signal, env: inherited = process.env }: RunOptions = {},
): Promise<boolean> {
  if (signal?.aborted) return Promise.resolve(false);
  // In a process group of its own, so that stopping nvcc also stops the compilers that it runs.
  const detached = process.platform !== "win32";
  // The problem matchers read English.
  const env = { ...inherited, LANGUAGE: "en", VSLANG: "1033" };
  const child = spawn(program, args, { cwd, env, detached, windowsHide: true, stdio: ["ignore", "pipe", "pipe"] });
  const stop = (): void => {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
    if (detached) return void process.kill(-child.pid);
    endWindowsProcessTree(child.pid);
    // A compiler that got away would hold the pipes open.
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  signal?.addEventListener("abort", stop);
  for (const stream of [child.stdout, child.stderr]) createInterface(stream).on("line", onLine);
  return new Promise<boolean>((resolve, reject) => {
    child.on("error", (error) => reject(buildErrors.wontStart(program, error.message)));
    child.on("close", (code) => resolve(code === 0));
  }).finally(() => signal?.removeEventListener("abort", stop));
}

export async function outputOf(
  program: string,
  args: string[],
  options?: RunOptions,
): Promise<{ succeeded: boolean; text: string }> {
  const lines: string[] = [];
  const succeeded = await runTool(program, args, (line) => lines.push(line), options);
  return { succeeded, text: lines.join("\n") };
}
