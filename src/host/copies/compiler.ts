/**
 * nvcc's steps for one source and one GPU, run one at a time. A copy is made from the preprocessed text, so a header can
 * be changed like any file, and what the user saves later has no part in it.
 */
import { basename } from "node:path";
import { split } from "shlex";
import { copyErrors } from "../../errors/copies";
import { findTool, type Environment } from "../toolkit";
import type { Command } from "./commands";
import type { Image } from "./image";
import { FOLDER, INPUT, OUTPUT, type Workshop } from "./workshop";

interface Steps {
  env: Environment;
  preprocess: string[];
  cicc: string[];
  /** Without its files. */
  ptxas: string[];
}

/** As the command says, or else with -G, or else with at least -lineinfo. */
export type Build = "plain" | "debug" | "lines";

const RELOCATABLE = /^(--device-c|--compile-only|-lto|--lto|-olto)$/;
const TEMPORARY = /tmpxft_[\da-f]+_[\da-f]+-\d+_/;

const valueAfter = (words: string[], option: string): string | undefined => words[words.lastIndexOf(option) + 1];

function withFiles(words: string[], input?: string): string[] {
  const output = valueAfter(words, "-o");
  return words.map((word) => {
    if (word === input || word === output) return word === input ? INPUT : OUTPUT;
    if (!TEMPORARY.test(word)) return word;
    return `${word.startsWith("/") ? `${FOLDER}/` : ""}${basename(word).replace(TEMPORARY, "")}`;
  });
}

/** `listing` is what `nvcc --dryrun` prints: variables, and then a command on each line. */
function stepsIn(listing: string, { file }: Command, { target, machine }: Image, inherited: Environment): Steps {
  const lines = listing.split("\n").flatMap((line) => (line.startsWith("#$ ") ? line.slice(3) : []));
  const env = { ...inherited };
  for (const [, name, value] of lines.map((line) => /^(\w+)=(.*)$/.exec(line) ?? [])) if (name) env[name] = value;
  const commands = lines
    .filter((line) => !/^\w+=/.test(line))
    .map((line) =>
      split(line).map((word, at) => (at > 0 ? word : word.replace(/^\$(\w+)/, (_, name: string) => env[name] ?? ""))),
    );
  const running = (name: string): string[][] => commands.filter(([program = ""]) => basename(program) === name);
  const assembler = running("ptxas").find((words) => words.includes(`-arch=${target}`));
  const cicc = running("cicc").find((words) =>
    assembler ? assembler.includes(valueAfter(words, "-o") ?? "") : valueAfter(words, "-arch") === target,
  );
  const preprocess = commands.find((words) => words.includes("-E") && cicc?.includes(valueAfter(words, "-o") ?? ""));
  if (!cicc || !preprocess) throw copyErrors.otherArchitecture(basename(file), target);
  if (cicc.some((word) => RELOCATABLE.test(word))) throw copyErrors.linked();
  const forDriver = split(
    running("fatbinary")[0]
      ?.find((word) => word.startsWith("--cmdline="))
      ?.slice(10) ?? "",
  );
  const options = assembler?.slice(1).filter((word) => !TEMPORARY.test(word) && !/^(-o$|-arch=)/.test(word));
  const whole = (words: string[]): string[] => [findTool(words[0] ?? "", env) ?? words[0] ?? "", ...words.slice(1)];
  // Only the first of several architectures makes this file.
  const [program = "", ...rest] = withFiles(cicc, valueAfter(preprocess, "-o"));
  return {
    ...{ env, preprocess: withFiles(preprocess) },
    cicc: whole([program, "--gen_module_id_file", ...rest.filter((word) => word !== "--gen_module_id_file")]),
    ptxas: whole(["ptxas", `-arch=${machine}`, ...(options ?? forDriver)]),
  };
}

export class Compiler {
  private readonly steps = new Map<Build, Promise<Steps>>();

  constructor(
    readonly command: Command,
    private readonly image: Image,
    private readonly workshop: Workshop,
  ) {}

  /** As Latin-1, which keeps every byte. */
  async preprocess(): Promise<string> {
    const { preprocess, env } = await this.stepsFor("plain");
    return (await this.workshop.produce(preprocess, this.command.directory, env)).toString("latin1");
  }

  async compile(text: string, build: Build): Promise<string> {
    const { cicc, env } = await this.stepsFor(build);
    const input = Buffer.from(text, "latin1");
    return (await this.workshop.transform(cicc, this.command.directory, env, ["copy.ii", input])).toString("latin1");
  }

  async ptxas(build: Build): Promise<string[]> {
    return (await this.stepsFor(build)).ptxas;
  }

  private stepsFor(wanted: Build): Promise<Steps> {
    const build = this.image.debugInfo === "full" || this.image.debugInfo === wanted ? "plain" : wanted;
    const steps = this.steps.get(build) ?? this.listSteps(build);
    this.steps.set(build, steps);
    steps.catch(() => this.steps.delete(build));
    return steps;
  }

  private async listSteps(build: Build): Promise<Steps> {
    const addsDebug = build === "debug";
    const { command, image, workshop } = this;
    const [name = "", ...given] = command.words;
    const optimising = (word: string, at: number): boolean =>
      /^(-lineinfo|--generate-line-info|--?dopt(=on)?)$/.test(word) || /^--?dopt$/.test(given[at - 1] ?? "");
    const options = addsDebug
      ? ["-G", ...given.filter((word, at) => !optimising(word, at))]
      : [...(build === "lines" ? ["-lineinfo"] : []), ...given];
    const [nvcc, folder] = [workshop.tool(name, command.directory), await workshop.folder()];
    const words = [nvcc, "--dryrun", "-fatbin", "-o", `${folder}/copy.fatbin`, ...options];
    const listing = await workshop.run(words, command.directory);
    const steps = stepsIn(listing, command, image, workshop.env);
    // ptxas refuses to optimise a debug build.
    const isLevel = (word: string): boolean => /^(-O\d|--opt-level=\d)$/.test(word);
    return addsDebug ? { ...steps, ptxas: steps.ptxas.filter((word) => !isLevel(word)) } : steps;
  }
}
