/** Where a session's copies are made: its tools, its temporary files, and an end to both. */
import { setMaxListeners } from "node:events";
import { statSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { CompileFailure, copyErrors } from "../../errors/copies";
import type { CompileProblem } from "../../protocol/launches";
import { outputOf } from "../nvcc/process";
import { findTool, hasFolder, isExecutable, toolBeside, type Environment } from "../toolkit";
import { cached } from "./cache";

/** Stand for a step's files in its words. */
export const [INPUT, OUTPUT, FOLDER] = ["\0input", "\0output", "\0folder"];

const PROBLEM = /^(.+?)(?:\(|:)(\d+)(?::(\d+))?\)?: (?:fatal |catastrophic )?(error|warning)[^:]*: (.*)$/gm;

export function problemsIn(output: string, directory: string): CompileProblem[] {
  return Array.from(output.matchAll(PROBLEM), ([, path = "", line, column, severity, message = ""]) => ({
    ...{ path: resolve(directory, path), line: Number(line), column: column ? Number(column) : undefined },
    ...{ severity: severity === "error" ? ("error" as const) : ("warning" as const), message },
  }));
}

export class Workshop {
  private stopping = new AbortController();
  private folders = 0;
  private toolEnv: Environment | undefined;

  constructor(
    readonly inherited: Environment,
    private readonly scratchPath: (name: string) => string,
  ) {}

  /** cicc leaves a temporary file when it fails, and the other tools when they are ended. */
  get env(): Environment {
    return (this.toolEnv ??= { ...this.inherited, TMPDIR: this.scratchPath("") });
  }

  tool(name: string, directory = "/"): string {
    const nvcc = findTool("nvcc", this.inherited);
    const found = hasFolder(name) ? resolve(directory, name) : findTool(name, this.inherited);
    const path = found ?? (nvcc && toolBeside(nvcc, name));
    if (!path || !isExecutable(path)) throw copyErrors.noTool(name);
    return path;
  }

  async folder(): Promise<string> {
    if (this.stopping.signal.aborted) throw copyErrors.cancelled();
    const path = this.scratchPath(`copy${this.folders++}`);
    await mkdir(path);
    return path;
  }

  /** Ends the tools that are running. */
  cancel(): void {
    if (this.stopping.signal.aborted) return;
    this.stopping.abort();
    this.stopping = new AbortController();
  }

  /** The same for good, since a compile that nobody waits for would go on to its next step. */
  close(): void {
    this.stopping.abort();
  }

  /** Gives what it printed. */
  async run([program = "", ...args]: string[], cwd: string, env = this.env): Promise<string> {
    const { signal } = this.stopping;
    setMaxListeners(0, signal);
    const { succeeded, text } = await outputOf(program, args, { cwd, env, signal });
    if (signal.aborted) throw copyErrors.cancelled();
    if (succeeded) return text;
    const problems = problemsIn(text, cwd);
    const first = problems.find(({ severity }) => severity === "error");
    const said = first ? `${basename(first.path)}:${first.line}: ${first.message}` : text.trim().split("\n", 1).join();
    throw new CompileFailure(`${said.replace(/\.$/, "") || `${basename(program)} failed`}.`, text, problems);
  }

  /** Runs a tool that reads `INPUT`, if that is given, and writes `OUTPUT`. */
  async produce(
    words: string[],
    cwd: string,
    env: Environment,
    input?: [name: string, bytes: Buffer],
  ): Promise<Buffer> {
    const folder = await this.folder();
    const files = { [INPUT]: join(folder, input?.[0] ?? ""), [OUTPUT]: join(folder, "output"), [FOLDER]: folder };
    const placed = words.map((word) => word.replace(/^\0[a-z]+/, (name) => files[name] ?? ""));
    try {
      if (input) await writeFile(join(folder, input[0]), input[1]);
      await this.run(placed, cwd, env);
      return await readFile(join(folder, "output"));
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** The same for a tool whose result depends on its input alone. */
  transform(words: string[], cwd: string, env: Environment, input: [name: string, bytes: Buffer]): Promise<Buffer> {
    const version = `${statSync(words[0] ?? "", { throwIfNoEntry: false })?.mtimeMs}`;
    return cached([JSON.stringify([version, cwd, words]), input[1]], () => this.produce(words, cwd, env, input));
  }

  assemble(ptxas: string[], ptx: string): Promise<Buffer> {
    return this.transform([...ptxas, INPUT, "-o", OUTPUT], "/", this.env, ["copy.ptx", Buffer.from(ptx, "latin1")]);
  }
}
