/** Lets several GPU threads be read at once over a debugger that has only one selected. */
import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { selectFrame } from "../../gdb/control";
import { switchFocus } from "../../gdb/cuda";
import type { Frame } from "../../gdb/frames";
import type { Commands, Gdb } from "../../gdb/gdb";
import { focusText, formatDim, sameThread, type GpuThread } from "../../protocol/coordinates";
import type { PathMap } from "../../protocol/pathMap";
import type { Stop } from "../stop";

type Command = [command: string, ...parameters: string[]];
type Reply = Awaited<ReturnType<Commands["mi"]>>;

const READ = /^-data-(evaluate-expression|read-memory)$/;
/** Global memory is the same in every thread, so reading it takes no switch. */
const GLOBAL_READ = /^\*?\(@global [a-z ]+\*\)0x[\da-f]+$/;

/** What the threads of one job share. */
export class Turns {
  selected: ThreadCommands | undefined;
  /** The reads that the last two threads both made. They follow the next switch at once, without waiting for its reply. */
  expected = new Map<string, Command>();
  private previous: Map<string, Command> | undefined;

  learn(made: Map<string, Command>): void {
    const { previous = made } = this;
    this.expected = new Map([...made].filter(([key]) => previous.has(key)));
    this.previous = made;
  }
}

/** Commands that reach one thread, whichever was selected before. */
export class ThreadCommands implements Commands {
  readonly paths: PathMap;
  private readonly gdb: Gdb;
  private level = 0;
  private selection: Promise<Frame | undefined> = Promise.resolve(undefined);
  private answers = new Map<string, Promise<Reply | DebuggerRefusal>>();
  private readonly made = new Map<string, Command>();

  constructor(
    private readonly stop: Stop,
    private readonly turns: Turns,
    private readonly thread: GpuThread,
  ) {
    this.gdb = stop.target.gdb;
    this.paths = this.gdb.paths;
  }

  /** Selects one of the thread's frames. For the innermost it gives that frame, unless the thread was selected already. */
  enter(level: number): Promise<Frame | undefined> {
    this.level = level;
    if (this.turns.selected === this)
      this.selection = Promise.all([this.selection, selectFrame(this.gdb, level)]).then(() => undefined);
    const selection = this.select();
    this.answers = new Map([...this.turns.expected].map(([key, command]) => [key, this.ask(command)]));
    // A dead debugger is reported by the selection.
    for (const answer of this.answers.values()) answer.catch(() => undefined);
    return selection;
  }

  finish(): void {
    this.turns.learn(this.made);
  }

  async mi(...command: Command): Promise<Reply> {
    const key = command.join("\n");
    const known = this.answers.get(key);
    const selection = known || GLOBAL_READ.test(command[1] ?? "") ? this.selection : this.select();
    const asked = known ?? this.ask(command);
    if (READ.test(command[0])) {
      this.made.set(key, command);
      this.answers.set(key, asked);
    }
    const [, answer] = await Promise.all([selection, asked]);
    if (answer instanceof DebuggerRefusal) throw answer;
    return answer;
  }

  async cli(command: string): Promise<string> {
    return (await Promise.all([this.select(), this.gdb.cli(command)]))[1];
  }

  private ask(command: Command): Promise<Reply | DebuggerRefusal> {
    return this.gdb.mi(...command).catch(keepRefusal);
  }

  private select(): Promise<Frame | undefined> {
    const { gdb, turns, thread, level } = this;
    if (turns.selected === this) return this.selection;
    this.stop.throwIfOver();
    // Within a block, naming only the thread is quicker. The reply says whether that led to the right one.
    const last = turns.selected?.thread;
    const isNear = last && sameThread(thread, { ...last, thread: thread.thread });
    turns.selected = this;
    const switching = switchFocus(gdb, isNear ? `thread ${formatDim(thread.thread)}` : focusText(thread));
    this.selection = Promise.all([switching, (level > 0 || !last) && selectFrame(gdb, level)]).then(
      ([{ focus, frame }]) => {
        if (!focus || !sameThread(focus, thread)) throw new DebuggerRefusal("cuda-gdb could not select this thread");
        return frame;
      },
    );
    return this.selection;
  }
}
