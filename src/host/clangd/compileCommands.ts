/** Reads what matters for parsing out of a build's compile_commands.json, whose nvcc options clangd rejects. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { split } from "shlex";
import * as z from "zod";
import { buildErrors } from "../../errors/build";
import { messageOf } from "../../errors/userError";
import { describeIssues } from "../../protocol/attributes";
import type { ResolvedTask } from "../nvcc/paths";
import { readTextFile } from "../textFiles";

export interface SourceFlags {
  file: string;
  directory: string;
  /** Options that clang and nvcc spell alike, with absolute paths. */
  flags: [option: string, value: string][];
}

const databaseSchema = z.array(
  z
    .object({
      directory: z.string(),
      file: z.string(),
      command: z.string().optional(),
      arguments: z.array(z.string()).optional(),
    })
    .refine((entry) => entry.command ?? entry.arguments, 'expected "command" or "arguments"'),
);

const SPELLINGS: Record<string, string> = {
  "--include-path": "-I",
  "--define-macro": "-D",
  "--undefine-macro": "-U",
  "--system-include": "-isystem",
  "--pre-include": "-include",
  "--std": "-std",
  "--options-file": "-optf",
};
const KEPT = new RegExp(
  `^(?:(${Object.keys(SPELLINGS).join("|")}|-std|-optf|-include)(?:=|$)|(-[IDU]|-isystem)=?)(.*)$`,
  "s",
);
const TAKES_PATH = ["-I", "-isystem", "-include"];
const FORWARDS_NEXT = /^(-X(compiler|ptxas|linker|cudafe|nvlink|fatbin)|--(compiler|ptxas|linker|nvlink)-options|-o)$/;
const MAX_NESTING = 8;

function wordsOf(command: string): string[] {
  // On Windows a backslash separates folders, and escapes only a quote.
  return split(process.platform === "win32" ? command.replace(/\\(?!")/g, "\\\\") : command);
}

/** nvcc takes `-Ia,b` as two folders. A comma is literal in quotes or after a backslash. */
function listItems(value: string): string[] {
  return (value.match(/(?:\\.|"[^"]*"|[^,])+/gs) ?? []).map((item) => item.replace(/\\([,"])/g, "$1"));
}

function keptFlags(words: string[], directory: string, isNvcc = true, depth = 0): SourceFlags["flags"] {
  const flags: SourceFlags["flags"] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (FORWARDS_NEXT.test(word)) rest.shift();
    const [, long, short, attached] = KEPT.exec(word.replace(/^@/, "-optf=")) ?? [];
    const name = long ?? short;
    if (!name) continue;
    const option = SPELLINGS[name] ?? name;
    const given = attached || (rest.shift() ?? "");
    for (const value of isNvcc ? listItems(given) : [given]) {
      const path = resolve(directory, value.replace(/^"(.*)"$/, "$1"));
      if (option !== "-optf") {
        // A forced include that is not in the folder is looked for like any header.
        const isPath = TAKES_PATH.includes(option) && (option !== "-include" || existsSync(path));
        flags.push([option, isPath ? path : value]);
      } else if (depth < MAX_NESTING && existsSync(path)) {
        flags.push(...keptFlags(wordsOf(readTextFile(path)), directory, isNvcc, depth + 1));
      }
    }
  }
  return flags;
}

export interface CompileCommand {
  file: string;
  directory: string;
  words: string[];
}

/** The CUDA entries alone, so that clangd never guesses a header's flags from a C++ file. */
export function readCudaCommands(path: string, read = readTextFile): CompileCommand[] {
  try {
    return databaseSchema.parse(JSON.parse(read(path))).flatMap((entry) => {
      if (!/\.cu|nvcc|cuda/i.test([entry.file, entry.command, entry.arguments].join())) return [];
      const words = entry.arguments ?? wordsOf(entry.command ?? "");
      const isCuda = /\.cuh?$/i.test(entry.file.trim()) || / -x[ =]?cu(da)? /.test(`${words.join(" ")} `);
      const directory = resolve(path, "..", entry.directory);
      return isCuda ? [{ file: resolve(directory, entry.file), directory, words }] : [];
    });
  } catch (error) {
    const reason = error instanceof z.ZodError ? describeIssues(error).split("; ")[0] : undefined;
    throw buildErrors.badCompileCommands(path, reason ?? messageOf(error));
  }
}

export function readCompileCommands(path: string): SourceFlags[] {
  return readCudaCommands(path).map(({ file, directory, words }) => {
    const isNvcc = !/clang[^/\\]*$/.test(words[0] ?? "");
    return { file, directory, flags: keptFlags(words, directory, isNvcc) };
  });
}

function subfolders(folder: string, pattern = /^/): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => !entry.isFile());
  return entries.filter(({ name }) => pattern.test(name)).map(({ name }) => join(folder, name));
}

/** The one at the top of the project, or else the newest in the folders that builds usually go to. */
export function findCompileCommands(project: string, chosen = ""): string | undefined {
  const databaseIn = (folder: string): string => join(folder, "compile_commands.json");
  if (chosen) return chosen.endsWith(".json") ? resolve(project, chosen) : databaseIn(resolve(project, chosen));
  if (existsSync(databaseIn(project))) return databaseIn(project);
  const builds = [...subfolders(project, /^_?(cmake-)?build|^out$/i), ...subfolders(join(project, "out"), /^build$/)];
  return [...builds, ...builds.flatMap((folder) => subfolders(folder))]
    .map(databaseIn)
    .filter((path) => existsSync(path))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0];
}

/** The same for the CUDA sources of an nvcc task. */
export function taskFlags(task: ResolvedTask): SourceFlags[] {
  const flags: SourceFlags["flags"] = [
    ...task.includeFolders.map((folder): [string, string] => ["-I", folder]),
    ...task.defines.map((macro): [string, string] => ["-D", macro]),
    ...keptFlags([...(task.standard ? ["-std", task.standard] : []), ...task.extraOptions], task.cwd),
  ];
  return task.sources.filter((file) => file.endsWith(".cu")).map((file) => ({ file, directory: task.cwd, flags }));
}
