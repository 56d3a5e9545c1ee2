/** Makes copies of one unit's kernels. docs/launches.md says why a copy gives the same results. */
import { basename } from "node:path";
import { copyErrors, reloadErrors } from "../../errors/copies";
import { ignoreUserError } from "../../errors/userError";
import { compileWith, type Added, type Addition } from "./additions";
import type { Project } from "./commands";
import { unpack, type Contents, type Image } from "./image";
import { changedLayout } from "./layouts";
import { MachineCode, type Variable } from "./machineCode";
import { splitName, stableName } from "./names";
import { Ptx, type Item } from "./ptx";
import { addFences, joinItems, placeAddedCode, settleStops, shareVariables } from "./rewrite";
import { inWordsOf, SourceFinder, type Source } from "./sources";
import { checkStores } from "./stores/checkedDraft";
import type { Checks, Site } from "./stores/checks";
import type { Workshop } from "./workshop";

export interface Kernel {
  /** Mangled, in the program and in the copy. They differ in anonymous namespaces. */
  original: string;
  copy: string;
  /** Why its copy must not run. */
  refusal?: string;
  reaches(path: string, line: number): boolean;
  /** It and the functions that it may call, by their names in the copy. */
  functions: Set<string>;
  /** Of a copy with checks: it has stores that they cannot see, or loads. */
  hasUnseenStores: boolean;
  hasUnseenLoads: boolean;
}

/** A copy that still lacks the addresses of the program's variables. */
export interface Draft {
  kernels: Kernel[];
  added: Added[];
  complaints: Map<number, string>;
  isDebug: boolean;
  /** Absent without checks. */
  sites?: Site[];
  /** By their names in the copy. */
  variables: Map<string, Variable>;
  /** Gives the cubin. `declarations` are PTX, and `addresses` are by the names in the copy. */
  assemble(declarations: string, addresses: Map<string, bigint>): Promise<Buffer>;
}

/** With this many, a block of any size fits. -G needs more than the original, and puts the rest in local memory. */
const REGISTER_LIMIT = "--maxrregcount=64";

function once<Result>(make: () => Promise<Result>): () => Promise<Result> {
  let made: Promise<Result> | undefined;
  return () => {
    made ??= make();
    made.catch(() => (made = undefined));
    return made;
  };
}

function takesClass(kernel: string): boolean {
  const { name, rest } = splitName(kernel);
  return name === kernel || /\d[A-Za-z_]|S[a-z]/.test(rest.replace(/L[a-z]n?\d+E|S\d*_|T\d*_/g, ""));
}

export class Unit {
  /** The source since the last reload. */
  edited: Source | undefined;
  /** Files that have launched from it, where its source may be. */
  readonly hints = new Set<string>();
  private readonly finder: SourceFinder;
  private readonly contents: () => Promise<Contents> = once(() => unpack(this.image, this.workshop));
  readonly loaded = once(async () => new MachineCode((await this.contents()).cubin ?? (await this.assembleEmbedded())));

  constructor(
    readonly image: Image,
    project: Project,
    private readonly workshop: Workshop,
  ) {
    this.finder = new SourceFinder(image, this.loaded, project, workshop);
  }

  get isOptimised(): boolean {
    return this.image.debugInfo !== "full";
  }

  /** With -G and the additions. Nothing if the unit includes none of `paths`. */
  debugDraft(paths: string[], additions: Addition[], preamble: string, checks?: Checks): Promise<Draft | undefined> {
    const work = async (source: Source): Promise<Draft> => {
      const own = additions.filter(({ path }) => source.preprocessed.includes(path));
      const [{ ptx, added, complaints }, ptxas] = await Promise.all([
        compileWith(source, own, preamble),
        source.compiler.ptxas("debug"),
      ]);
      const isLimited = !this.isOptimised || ptxas.some((word) => word.includes("maxrregcount"));
      const draft = await this.draftOf(
        ptx,
        placeAddedCode(ptx, added),
        isLimited ? ptxas : [...ptxas, REGISTER_LIMIT],
        checks,
        added,
      );
      return { ...draft, complaints };
    };
    return this.edited ? work(this.edited) : this.finder.use(paths, work);
  }

  /** Optimised as the original is. With `fences`, each kernel waits for its stores before it ends. */
  async plainDraft(fences: boolean, checks?: Checks): Promise<Draft | undefined> {
    const from = (text: string, directory: string, ptxas: string[]): Promise<Draft> => {
      const ptx = new Ptx(text, directory);
      return this.draftOf(ptx, fences ? addFences(ptx.items) : ptx.items, ptxas, checks);
    };
    // A check's stop needs a line.
    const addsLines = checks !== undefined && this.image.debugInfo === "none";
    const work = async ({ plain, compiler, preprocessed }: Source): Promise<Draft> => {
      const ptx = addsLines ? await compiler.compile(preprocessed.text, "lines") : (await plain).ptx;
      return from(ptx, compiler.command.directory, await compiler.ptxas(addsLines ? "lines" : "plain"));
    };
    if (this.edited) return work(this.edited);
    const { assembly, cubin } = await this.contents();
    const fromSource = (): Promise<Draft | undefined> => this.finder.use([], work, checks && [...this.hints]);
    if (!assembly) return fromSource();
    const withLines = addsLines ? await fromSource().catch(ignoreUserError) : undefined;
    if (withLines) return withLines;
    if (cubin && !new MachineCode(await this.assembleEmbedded()).equals(await this.loaded()))
      throw copyErrors.otherAssembler();
    return from(assembly.ptx, "/", this.ptxasFor(assembly.options));
  }

  /** Reads and checks the source as it is now. Nothing if the unit does not include the file. */
  async readEdit(path: string): Promise<{ source: Source; changed: string[] } | undefined> {
    for (const command of await this.finder.commands([path])) {
      try {
        const source = await this.finder.read(command, [path]);
        if (!source || !(await this.finder.isThisUnit(source))) continue;
        return { source, changed: await this.checkEdit(source) };
      } catch (error) {
        throw inWordsOf(command, error);
      }
    }
    return undefined;
  }

  /** Gives the kernels whose code has changed. */
  private async checkEdit(source: Source): Promise<string[]> {
    const [{ ptx: text, code }, loaded] = await Promise.all([source.plain, this.loaded()]);
    const { command } = source.compiler;
    if (code.equals(loaded)) return [];
    if (command.isGuess && !this.finder.proven) throw reloadErrors.unknownCommand(basename(command.file));
    const gone = [...loaded.kernels].find(([name]) => !code.kernels.has(name));
    if (gone) throw reloadErrors.signature(splitName(gone[1]).name);
    const ptx = new Ptx(text, command.directory);
    const isChanged = (kernel: Item): boolean =>
      ptx.reachOf(kernel).some(({ name }) => !code.hasSameFunction(loaded, stableName(name)));
    const changed = ptx.kernels.filter((kernel) => loaded.kernels.has(stableName(kernel.name)) && isChanged(kernel));
    for (const kernel of changed) {
      const refusal = ptx.refusalOf(kernel);
      if (refusal) throw reloadErrors.kernel(splitName(kernel.name).name, refusal);
    }
    this.sharedVariables(ptx, loaded, code);
    await this.checkLayouts(source, changed);
    return changed.map(({ name }) => splitName(name).name);
  }

  private async checkLayouts(source: Source, changed: Item[]): Promise<void> {
    const { proven } = this.finder;
    const withTypes = async ({ compiler, preprocessed }: Source): Promise<Buffer> =>
      this.workshop.assemble(await compiler.ptxas("debug"), await compiler.compile(preprocessed.text, "debug"));
    if (this.isOptimised && !proven) {
      const unsure = changed.find(({ name }) => takesClass(name));
      if (unsure) throw reloadErrors.layoutUnknown(splitName(unsure.name).name);
      return;
    }
    const loaded = await this.loaded();
    const [before, after] = await Promise.all([
      this.isOptimised && proven ? withTypes(proven) : loaded.cubin,
      withTypes(source),
    ]);
    const type = changedLayout(before, after, [...loaded.kernels.values()]);
    if (type !== undefined) throw loaded.kernels.has(type) ? reloadErrors.signature(type) : reloadErrors.layout(type);
  }

  private ptxasFor(options: string[]): string[] {
    return [this.workshop.tool("ptxas"), `-arch=${this.image.machine}`, ...options];
  }

  private async assembleEmbedded(): Promise<Buffer> {
    const { ptx = "", options = [] } = (await this.contents()).assembly ?? {};
    return this.workshop.assemble(this.ptxasFor(options), ptx);
  }

  /** Each of the program's variables must be in the copy as it is. An optimiser may have split or shrunk one. */
  private sharedVariables(ptx: Ptx, loaded: MachineCode, edited?: MachineCode): Map<string, Variable> {
    const own = new Map(ptx.items.flatMap((item) => (item.kind === "variable" ? [[stableName(item.name), item]] : [])));
    const shared = new Map<string, Variable>();
    for (const [name, variable] of loaded.variables) {
      const item = own.get(name);
      // An edit may have removed its last use.
      if (!item && (edited ?? this.edited)) continue;
      const [, bits = "", count = "1"] = /\.[bsuf](\d+)\s+[\w$]+(?:\[(\d+)\])?\s*[=;]/.exec(item?.text ?? "") ?? [];
      if (!item || (Number(bits) / 8) * Number(count) !== variable.size)
        throw edited ? reloadErrors.layout(splitName(name).name) : copyErrors.variablesDiffer(splitName(name).name);
      shared.set(item.name, variable);
    }
    return shared;
  }

  private async draftOf(
    ptx: Ptx,
    given: Item[],
    ptxas: string[],
    checks?: Checks,
    added: Added[] = [],
  ): Promise<Draft> {
    const loaded = await this.loaded();
    const checked = checks && (await checkStores(ptx, given, checks, loaded, this.workshop));
    const items = checked?.items ?? given;
    const kernels = ptx.kernels.flatMap((kernel): Kernel | [] => {
      const original = loaded.kernels.get(stableName(kernel.name));
      const reaches = (path: string, line: number): boolean => ptx.reaches(kernel, path, line);
      const functions = ptx.reachOf(kernel).map(({ name }) => name);
      if (!original) return [];
      return {
        ...{ original, copy: kernel.name, refusal: ptx.refusalOf(kernel), reaches, functions: new Set(functions) },
        hasUnseenStores: functions.some((name) => checked?.unseenStores.has(name)),
        hasUnseenLoads: functions.some((name) => checked?.unseenLoads.has(name)),
      };
    });
    return {
      ...{
        kernels,
        added,
        complaints: new Map(),
        isDebug: ptx.isDebug,
        sites: checked?.sites,
        variables: this.sharedVariables(ptx, loaded),
      },
      assemble: async (declarations, addresses) => {
        const text = joinItems(shareVariables(items, addresses), `${declarations}\n${checked?.declarations ?? ""}`);
        const cubin = await this.workshop.assemble(ptxas, text);
        settleStops(cubin, items);
        return cubin;
      },
    };
  }
}
