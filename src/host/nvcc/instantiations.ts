/** An error in a template is reported in its header. This finds the line of the user's that has instantiated it. */
import { resolve } from "node:path";

const DIAGNOSTIC = /^(.+?)\((\d+)\): (error|warning)[^:]*: (.*)/;
const INSTANTIATED = /^\s+.*\bat line (\d+) of (.+?)\s*$/;

export class Instantiations {
  private pending: { origin: string; message: string } | undefined;

  constructor(
    private readonly sources: string[],
    private readonly cwd: string,
  ) {}

  /** Takes the compiler's lines in turn, and gives one more diagnostic where it names one of the task's sources. */
  follow(line: string): string | undefined {
    const [, path, number, severity, message = ""] = DIAGNOSTIC.exec(line) ?? [];
    if (path)
      this.pending = severity === "error" && !this.isOwn(path) ? { origin: `${path}:${number}`, message } : undefined;
    const [, at, file] = INSTANTIATED.exec(line) ?? [];
    const { pending } = this;
    if (!pending || !file || !this.isOwn(file)) return undefined;
    this.pending = undefined;
    return `${resolve(this.cwd, file)}(${at}): error: ${pending.message}, in a template that this line uses (${pending.origin})`;
  }

  private isOwn(path: string): boolean {
    return this.sources.includes(resolve(this.cwd, path));
  }
}
