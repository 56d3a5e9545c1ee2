import { basename } from "node:path";
import type { Commands, Controls } from "./commands";
import { asRecorded } from "./devicePaths";
import { parseHalt, type Halt } from "./halt";

export type ResumeCommand =
  | "run"
  | "run --start"
  | "continue"
  | "next"
  | "step"
  | "finish"
  | "next-instruction"
  | "step-instruction";

export async function resume(gdb: Controls, command: ResumeCommand): Promise<void> {
  await gdb.mi(`-exec-${command}`);
}

export async function interrupt(gdb: Controls): Promise<void> {
  await gdb.mi("-exec-interrupt");
}

/** Resolves when the debugger next reads a command. */
export async function ping(gdb: Controls): Promise<void> {
  await gdb.mi("-list-features");
}

/** Unlike `shell`, this needs no $SHELL, which a dump's debugger lacks, and does not hand on the MI stream as input. */
export function shellCommand(script: string): string {
  return `pipe echo | ${script}`;
}

export async function detach(gdb: Controls): Promise<void> {
  await gdb.mi("-target-detach");
}

export async function selectHostThread(gdb: Commands, id: number): Promise<void> {
  await gdb.mi(`-thread-select ${id}`);
}

export async function selectFrame(gdb: Commands, level: number): Promise<void> {
  await gdb.mi(`-stack-select-frame ${level}`);
}

export async function setBreakOnLaunch(gdb: Controls, enabled: boolean): Promise<void> {
  await gdb.trySet(`cuda break_on_launch ${enabled ? "application" : "none"}`);
}

export async function loadProgram(gdb: Controls, path: string): Promise<void> {
  await gdb.mi("-file-exec-and-symbols", path);
}

/** A dump answers with its place instead of stopping. Versions differ in how they unquote, so paths must be plain. */
export async function openDump(gdb: Controls, path: string, hostCore?: string): Promise<Halt> {
  return parseHalt(await gdb.mi(`-target-select ${hostCore ? `core ${hostCore}` : "cudacore"} ${path}`), gdb.paths);
}

/** A host core of a CUDA process runs to gigabytes, so only the GPU is saved. `path` must be plain. */
export async function writeDump(gdb: Controls, path: string): Promise<void> {
  await gdb.cli(`generate-core-file --no-cpu --cuda-core-file ${path}`);
}

/** `path` must be plain. */
export async function changeFolder(gdb: Controls, path: string): Promise<void> {
  await gdb.cli(`cd ${path}`);
}

/** For the CLI commands that split their arguments as a shell would. */
export function quoteArgument(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

async function substitutePath(gdb: Controls, from: string, to: string): Promise<void> {
  await gdb.cli(`set substitute-path ${quoteArgument(from)} ${quoteArgument(to)}`);
}

/** The debugger takes the first rule that matches a path. */
export async function mapSourceFolder(gdb: Controls, from: string, to: string): Promise<void> {
  const [built, kept] = [gdb.paths.toFar(from), gdb.paths.toFar(to)];
  await Promise.all([...new Set([built, asRecorded(built, true)])].map((each) => substitutePath(gdb, each, kept)));
}

/** Without this, a breakpoint in a file with a non-ASCII path never matches that file's GPU code. */
export async function matchRecordedPath(gdb: Controls, path: string): Promise<void> {
  const recorded = asRecorded(path);
  if (recorded === path) return;
  // Otherwise the debugger compares the files' own names before it applies any rule.
  if (basename(recorded) !== basename(path)) await gdb.trySet("basenames-may-differ on");
  await substitutePath(gdb, recorded, path);
}
