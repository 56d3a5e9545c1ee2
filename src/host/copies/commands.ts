/** The commands that may have compiled a unit. None is trusted until it has given the same code again. */
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join, normalize, resolve } from "node:path";
import { split } from "shlex";
import { copyErrors } from "../../errors/copies";
import { findCompileCommands, readCudaCommands, type CompileCommand } from "../clangd/compileCommands";
import { findTool, type Environment } from "../toolkit";
import { askTool } from "../toolOutput";
import type { Image } from "./image";
import { ownCommandsOf } from "./ownBuilds";

export interface Project {
  cwd: string;
  env: Environment;
  compileCommands?: string;
  compileCommand?: string | string[];
}

export interface Command {
  file: string;
  directory: string;
  /** nvcc, its options and this one source, with nothing about what to make of it. */
  words: string[];
  isGuess: boolean;
}

const FOLDERS_UP = 4;
const INPUT = /^[^-].*\.(cu|cuh|c|cc|cpp|cxx|o|a|so[\d.]*|ptx|cubin)$/;
const WITHOUT_VALUE =
  /^(-c|--compile|-shared|--shared|-cubin|--cubin|-ptx|--ptx|-fatbin|--fatbin|-lib|--lib|-run|--run|-keep|--keep|-MM?D|-MP|--generate-(nonsystem-)?dependencies-with-compile|--generate-dependency-targets|-v|--verbose)$/;
const WITH_VALUE =
  /^(-o|--output-file|-MF|-MT|--dependency-output|--dependency-target-name|-keep-dir|--keep-dir|-odir|--output-directory)(=|$)/;
const KEEPS_NEXT = /^(-include|--pre-include|-X\w+|--\w+-options|-D|-I)$/;

function forOneSource({ file, directory, words }: CompileCommand): Command {
  const start = words.findIndex((word) => basename(word) === "nvcc");
  if (start < 0) throw copyErrors.notNvcc(basename(file));
  const end = words.findIndex((word, index) => index > start && /^(&&|\|\||;)$/.test(word));
  const [nvcc = "", ...rest] = words.slice(start, end < 0 ? undefined : end);
  const kept: string[] = [];
  let source = file;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const ending = WITH_VALUE.exec(word)?.[2];
    if (ending === "") rest.shift();
    else if (KEEPS_NEXT.test(word)) kept.push(word, rest.shift() ?? "");
    // As it was spelled, since __FILE__ is part of the code.
    else if (resolve(directory, word) === file) source = word;
    else if (ending === undefined && !WITHOUT_VALUE.test(word) && !INPUT.test(word)) kept.push(word);
  }
  return { file, directory, words: [nvcc, ...kept, source], isGuess: false };
}

function foldersAbove(file: string): string[] {
  const folders = [dirname(file)];
  while (folders.length < FOLDERS_UP) folders.push(dirname(folders.at(-1) ?? ""));
  return folders;
}

/** PyTorch builds an extension with ninja: beside it, or under build/temp.* with setup.py. */
async function ninjaCommands(origin: string, env: Environment): Promise<CompileCommand[]> {
  const temporary = (build: string): string[] =>
    existsSync(build) ? readdirSync(build).flatMap((name) => (name.startsWith("temp.") ? join(build, name) : [])) : [];
  const folders = foldersAbove(origin).flatMap((each) => [each, ...temporary(join(each, "build"))]);
  const folder = folders.find((each) => existsSync(join(each, "build.ninja")));
  const ninja = folder && findTool("ninja", env);
  const listed = ninja ? await askTool(ninja, ["-C", folder, "-t", "compdb"], env) : undefined;
  return folder && listed?.exitCode === 0 ? readCudaCommands(join(folder, "build.ninja"), () => listed.stdout) : [];
}

async function knownCommands(origin: string, sources: string[], project: Project): Promise<CompileCommand[]> {
  const { cwd, env, compileCommand, compileCommands } = project;
  if (compileCommand) {
    const words = typeof compileCommand === "string" ? split(compileCommand) : compileCommand;
    const named = words.filter((word) => /^[^-].*\.(cu|cpp|cc)$/.test(word)).map((word) => resolve(cwd, word));
    return (named.length > 0 ? named : sources).map((file) => ({ file, directory: cwd, words }));
  }
  const above = foldersAbove(origin).map((folder) => join(folder, "compile_commands.json"));
  const named = compileCommands && findCompileCommands(cwd, compileCommands);
  const found = [ownCommandsOf(origin), above.find((path) => existsSync(path)), findCompileCommands(cwd)];
  const databases = new Set([named, ...found.filter((path) => path && existsSync(path))]);
  const listed = [...databases].flatMap((path) => (path ? readCudaCommands(path) : []));
  const coversAll = sources.length > 0 && sources.every((source) => listed.some(({ file }) => file === source));
  return coversAll ? listed : [...listed, ...(await ninjaCommands(origin, env))];
}

/** Where the source may be that nvcc recorded under this name. */
function sourcesNamed(name: string, origin: string, paths: string[], cwd: string): string[] {
  const beside = paths.filter((path) => path.endsWith(`/${normalize(name)}`));
  const folders = [cwd, dirname(origin), ...paths.map((path) => dirname(path))];
  return [...new Set([...beside, ...folders.map((folder) => resolve(folder, name))])].filter((path) =>
    existsSync(path),
  );
}

/** A plain nvcc command, with the options that the image itself tells. */
function guess(file: string, image: Image): Command {
  const { source = basename(file) } = image;
  const relative = normalize(source);
  const hasFolder = !isAbsolute(source) && file.endsWith(`/${relative}`);
  const directory = hasFolder ? file.slice(0, -relative.length) : dirname(file);
  const debugInfo = { full: ["-G"], lines: ["-lineinfo"], none: [] }[image.debugInfo];
  const targets = image.targets.map((target) => `-gencode=arch=${target.replace("sm", "compute")},code=${target}`);
  return { file, directory, words: ["nvcc", ...debugInfo, ...targets, hasFolder ? source : file], isGuess: true };
}

function sourcesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.endsWith(".cu") ? join(folder, name) : []));
}

/**
 * The likeliest first. `paths` are the files that the user is interested in, which may be headers. Where there is no
 * such file and any source will do, `hints` are those that have launched from the unit.
 */
export async function commandsFor(
  image: Image,
  paths: string[],
  project: Project,
  hints?: string[],
): Promise<Command[]> {
  const { origin, source } = image;
  const nearby = hints && !source ? [dirname(origin), project.cwd].flatMap(sourcesIn) : [];
  const likely = [...new Set([...paths, ...(hints ?? []), ...nearby])];
  const sources = source ? sourcesNamed(source, origin, likely, project.cwd) : likely.filter((p) => p.endsWith(".cu"));
  const known = await knownCommands(origin, sources, project);
  const mayBeAny = !source && (hints !== undefined || sources.length < paths.length);
  const isNamed = ({ file }: CompileCommand): boolean =>
    source ? basename(file) === basename(source) : sources.includes(file);
  const fitting = [...known.filter(isNamed), ...(mayBeAny ? known.filter((each) => !isNamed(each)) : [])];
  const unlisted = sources.filter((file) => !fitting.some((each) => each.file === file));
  return [...fitting.map(forOneSource), ...unlisted.map((file) => guess(file, image))];
}
