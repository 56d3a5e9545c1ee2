/** Lets several GPU threads be read at once over a debugger that has only one selected. */
import { DebuggerRefusal } from "../../errors/debugging";
import { selectFrame } from "../../gdb/control";
import { switchFocus } from "../../gdb/cuda";
import type { Frame } from "../../gdb/frames";
import type { Commands } from "../../gdb/commands";
import { focusText, formatDim, sameThread, type GpuThread } from "../../protocol/coordinates";
import type { PathMap } from "../../protocol/pathMap";
import type { Reads } from "../replay";
import type { Stop } from "../stop";

/** Global memory is the same in every thread, so reading it takes no switch. */
const GLOBAL_READ = /^\*?\(@global [a-z ]+\*\)0x[\da-f]+$/;

/** What the threads of one job share. */
export class Turns {
  selected: ThreadCommands | undefined;
  /** The reads that the last two threads both made. */
  expected: Reads = new Map();
  private previous: Reads | undefined;

  learn(made: Reads): void {
    const { previous } = this;
    // The first thread has also had to find out what the names mean.
    const isRepeated = (key: string): boolean =>
      previous?.has(key) ?? (key.startsWith("-data") && !key.includes("sizeof"));
    this.expected = new Map([...made].filter(([key]) => isRepeated(key)));
    this.previous = made;
  }
}

/** Commands that reach one thread, whichever was selected before. */
export class ThreadCommands implements Commands {
  readonly paths: PathMap;
  private level = 0;
  private selection: Promise<Frame | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly gdb: Commands,
    private readonly stop: Stop,
    readonly turns: Turns,
    private readonly thread: GpuThread,
  ) {
    this.paths = stop.target.paths;
  }

  /** Selects one of the thread's frames. For the innermost it gives that frame, unless the thread was selected already. */
  enter(level: number): Promise<Frame | undefined> {
    this.level = level;
    if (this.turns.selected === this)
      this.selection = Promise.all([this.selection, selectFrame(this.gdb, level)]).then(() => undefined);
    return this.select();
  }

  async mi(command: string, ...parameters: string[]): ReturnType<Commands["mi"]> {
    const selection = GLOBAL_READ.test(parameters[0] ?? "") ? this.selection : this.select();
    return (await Promise.all([selection, this.gdb.mi(command, ...parameters)]))[1];
  }

  async cli(command: string): Promise<string> {
    return (await Promise.all([this.select(), this.gdb.cli(command)]))[1];
  }

  private select(): Promise<Frame | undefined> {
    const { gdb, stop, turns, thread, level } = this;
    if (turns.selected === this) return this.selection;
    stop.throwIfOver();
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
