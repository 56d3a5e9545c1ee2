/** What a session opens: a dump, or a program that runs to a breakpoint. */
export interface Job {
  dump?: string;
  program?: string;
  args?: string[];
  source?: string;
  line?: number;
  condition?: string;
  /** More of Lanewise's launch attributes. */
  config?: object;
}

/** The same work for bare cuda-gdb and for an adapter. Whatever is read is returned, so that it can be checked. */
export interface Side {
  readonly column: "bare" | "adapter";
  /** Just before its process was started. */
  readonly startedAt: number;
  /** Everything before the program runs. */
  load(job: Job): Promise<void>;
  runToStop(): Promise<void>;
  /** As VS Code does at first: the top frame alone. */
  threadsAndStack(): Promise<void>;
  restOfStack(): Promise<void>;
  /** The names of the innermost frame's variables. */
  locals(): Promise<string[]>;
  evaluate(expression: string): Promise<string>;
  /** Focuses a thread of the block of tiles.cu that has the focus. */
  focus(tid: number): Promise<void>;
  /** An expression of the kernel's frame in the block's first threads. */
  across(expression: string, threads: 32 | 256): Promise<string[]>;
  /** The number of resident threads. */
  locations(): Promise<number>;
  floats(pointer: string, count: number): Promise<Buffer>;
  removeBreakpoints(): Promise<void>;
  /** Sends what the editor's views ask at a stop, and does not wait. */
  refreshViews(): void;
  /** Gives the milliseconds until the step was under way. */
  step(): Promise<number>;
  /** In megabytes. */
  peakMemory(): number | undefined;
  close(): Promise<void>;
}

export const threadOf = (tid: number) => `thread (${tid % 16},${tid >> 4},0)`;

/** How a debugger without a request for it reads across threads. */
export async function readOneByOne(side: Side, expression: string, threads: number) {
  const values = [];
  for (let tid = 0; tid < threads; tid++) {
    await side.focus(tid);
    values.push(await side.evaluate(expression));
  }
  return values;
}
