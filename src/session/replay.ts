import { DebuggerRefusal, keepRefusal } from "../errors/debugging";
import type { Commands } from "../gdb/commands";
import { LIST_LOCALS } from "../gdb/variables";
import type { PathMap } from "../protocol/pathMap";

type Reply = Awaited<ReturnType<Commands["mi"]>>;
/** A console command has no name of its own, and is its one parameter. */
type Read = [command: string, ...parameters: string[]];
export type Reads = Map<string, Read>;

const READ =
  /^(-data-(evaluate-expression|read-memory)|-stack-list-variables --simple-values|\n(ptype \/or|whatis\/r) .*)(\n|$)/;
/** What reading any frame's locals begins with. */
export const FIRST_READS: Reads = new Map([[LIST_LOCALS, [LIST_LOCALS]]]);

/**
 * Reading a value takes several commands, each of which needs the last one's answer. In the next thread, or after a
 * step, they are nearly always the same. So those are all sent at once, and an answer is used if its command comes up.
 * It lives for one job, in one frame, and that job must change nothing.
 */
export class Replay implements Commands {
  readonly paths: PathMap;
  /** Those that came up. */
  readonly made: Reads = new Map();
  private readonly answers = new Map<string, Promise<Reply | string | DebuggerRefusal>>();

  constructor(
    private readonly gdb: Commands,
    expected: Reads = new Map(),
  ) {
    this.paths = gdb.paths;
    for (const [key, read] of expected) {
      const answer = this.send(read);
      // A failure matters only to whoever asks.
      answer.catch(() => undefined);
      this.answers.set(key, answer);
    }
  }

  async mi(...command: Read): Promise<Reply> {
    return (await this.ask(command)) as Reply;
  }

  async cli(command: string): Promise<string> {
    return (await this.ask(["", command])) as string;
  }

  private async ask(read: Read): Promise<Reply | string> {
    const key = read.join("\n");
    const asked = this.answers.get(key) ?? this.send(read);
    if (READ.test(key)) {
      this.made.set(key, read);
      this.answers.set(key, asked);
    }
    const answer = await asked;
    if (answer instanceof DebuggerRefusal) throw answer;
    return answer;
  }

  private async send([command, ...parameters]: Read): Promise<Reply | string | DebuggerRefusal> {
    return (command ? this.gdb.mi(command, ...parameters) : this.gdb.cli(parameters.join())).catch(keepRefusal);
  }
}
