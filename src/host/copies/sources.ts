/** Finds the source and the command of a unit, and proves them by compiling again. */
import { basename } from "node:path";
import { CompileFailure, copyErrors } from "../../errors/copies";
import { UserError } from "../../errors/userError";
import { commandsFor, type Command, type Project } from "./commands";
import { Compiler } from "./compiler";
import type { Image } from "./image";
import { MachineCode } from "./machineCode";
import { splitName, stableName } from "./names";
import { Preprocessed } from "./preprocessed";
import type { Workshop } from "./workshop";

export interface Source {
  compiler: Compiler;
  preprocessed: Preprocessed;
  /** Compiled just as the command says. */
  plain: Promise<{ ptx: string; code: MachineCode }>;
}

/** Each costs a run of the preprocessor. */
const MAX_COMMANDS = 24;

export function inWordsOf({ file, isGuess }: Command, error: unknown): unknown {
  if (!(error instanceof CompileFailure)) return error;
  return new CompileFailure(copyErrors.failed(basename(file), error.message, isGuess), error.output, error.problems);
}

export class SourceFinder {
  /** Once it is known, with its text as it was then. */
  proven: Source | undefined;

  constructor(
    private readonly image: Image,
    private readonly loaded: () => Promise<MachineCode>,
    private readonly project: Project,
    private readonly workshop: Workshop,
  ) {}

  async commands(paths: string[], hints?: string[]): Promise<Command[]> {
    if (this.proven) return [this.proven.compiler.command];
    return (await commandsFor(this.image, paths, this.project, hints)).slice(0, MAX_COMMANDS);
  }

  /** As the files are now. Nothing if it includes none of `paths`, or cannot be this unit. */
  async read(command: Command, paths: string[]): Promise<Source | undefined> {
    const compiler = new Compiler(command, this.image, this.workshop);
    const [text, { kernels }] = await Promise.all([compiler.preprocess(), this.loaded()]);
    const preprocessed = new Preprocessed(text, command.directory);
    if (paths.length > 0 && !paths.some((path) => preprocessed.includes(path))) return undefined;
    if (![...kernels.values()].some((kernel) => text.includes(splitName(kernel).name))) return undefined;
    const plain = compiler.compile(text, "plain").then(async (ptx) => {
      return { ptx, code: new MachineCode(await this.workshop.assemble(await compiler.ptxas("plain"), ptx)) };
    });
    // Whoever needs it hears of its failure.
    plain.catch(() => undefined);
    return { compiler, preprocessed, plain };
  }

  /** Whether another source's kernels could not pass for these. */
  async isThisUnit({ plain }: Source): Promise<boolean> {
    const [{ code }, { kernels }] = await Promise.all([plain, this.loaded()]);
    const shared = [...kernels.values()].filter((kernel) => code.kernels.has(stableName(kernel)));
    return this.image.source !== undefined || 2 * shared.length > kernels.size;
  }

  /**
   * Does `work` with the source that gives the loaded code, beside the compile that proves it. Nothing if the unit
   * includes none of `paths`.
   */
  async use<Result>(
    paths: string[],
    work: (source: Source) => Promise<Result>,
    hints?: string[],
  ): Promise<Result | undefined> {
    const { proven } = this;
    if (proven)
      return paths.length === 0 || paths.some((p) => proven.preprocessed.includes(p)) ? work(proven) : undefined;
    const commands = await this.commands(paths, hints);
    const failures: unknown[] = [];
    for (const command of commands) {
      const attempt = await this.attempt(command, paths, work).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        failures.push(inWordsOf(command, error));
      });
      if (attempt) return attempt.result;
    }
    if (failures.length > 0) throw failures[0];
    const mayBeIncluded = paths.length === 0 || paths.some((path) => !path.endsWith(".cu"));
    if (commands.length === 0 && mayBeIncluded) throw copyErrors.noCommand();
    return undefined;
  }

  private async attempt<Result>(
    command: Command,
    paths: string[],
    work: (source: Source) => Promise<Result>,
  ): Promise<{ result: Promise<Result> } | undefined> {
    const source = await this.read(command, paths);
    if (!source) return undefined;
    const result = work(source);
    result.catch(() => undefined);
    if (!(await this.isThisUnit(source))) return undefined;
    if (!(await source.plain).code.equals(await this.loaded()))
      throw copyErrors.differs(basename(command.file), command.isGuess);
    this.proven = source;
    return { result };
  }
}
