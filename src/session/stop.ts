import type { SourceOutlines } from "../diagnose/sourceOutlines";
import { Cancelled } from "../errors/debugging";
import type { Frame } from "../gdb/frames";
import type { News } from "../gdb/gdb";
import type { Site } from "../host/site";
import type { PathMap } from "../protocol/pathMap";
import type { Calls } from "./calls";
import type { DeferredSymbols } from "./deferredSymbols";
import type { Hook } from "./hook/hook";
import type { Job, Scheduler, Selection } from "./scheduler";

/** What is being debugged, and the means to reach it. */
export interface Target {
  /** The only way to command the debugger. */
  readonly scheduler: Scheduler;
  readonly news: News;
  readonly calls: Calls;
  readonly paths: PathMap;
  readonly sources: SourceOutlines;
  readonly site: Site;
  readonly hook: Hook;
  readonly symbols: DeferredSymbols;
  /** As Windows names it. It runs on this GPU, and its files can be read from here. */
  readonly programInWsl?: string;
  /** False for a dump. */
  readonly live: boolean;
  /** False for a dump without a host core. */
  readonly hasHost: boolean;
  /** The debugger knows CUDA's commands. */
  readonly knowsCuda: boolean;
  /** The program has loaded the CUDA driver, so it may have kernels and device memory. */
  usesCuda: boolean;
  breaksOnLaunch: boolean;
  /** Set where every failed CUDA call halts the program: whether the user wants no stop for those. */
  passesApiErrors?: boolean;
}

/** A frame of a thread at one stop. Every value is read in one. */
export interface Context extends Selection {
  readonly stop: Stop;
}

/** The time between a halt and the next resume. Whatever was read during it is void afterwards. */
export class Stop {
  /** The frames that have been read, by `frameKey`. */
  readonly frames = new Map<string, Frame>();
  /** The depth of each stack that has been read whole, by its top frame's key. */
  readonly depths = new Map<string, number>();
  /** Counts the requests that may change the program. Values that were read before the last one are not reused. */
  changes = 0;
  private ended = false;
  private readonly known = new Map<string, Promise<unknown>>();
  private readonly cleanups: Job<void>[] = [];
  private scratchVariables = 0;

  constructor(readonly target: Target) {}

  get isOver(): boolean {
    return this.ended;
  }

  /** Is cancelled if the stop ends before its turn. Long work is many short reads, so a step never waits for it. */
  read<Result>(job: Job<Result>, selection?: Selection): Promise<Result> {
    return this.target.scheduler.run(job, selection, () => this.throwIfOver());
  }

  /** A read of one command whose answer is the same with any selection. */
  list<Result>(job: Job<Result>): Promise<Result> {
    return this.target.scheduler.list(job, () => this.throwIfOver());
  }

  throwIfOver(): void {
    if (this.ended) throw new Cancelled();
  }

  /** Computes a fact at most once per stop. */
  once<Result>(key: string, compute: () => Promise<Result>): Promise<Result> {
    if (!this.known.has(key)) this.known.set(key, compute());
    return this.known.get(key) as Promise<Result>;
  }

  /** A debugger variable that is free during this stop. Later stops reuse the names, so they never pile up. */
  scratchVariable(): string {
    return `$lanewise${this.scratchVariables++}`;
  }

  /** A read that is under way at the end may still call this. */
  onEnd(cleanup: Job<void>): void {
    this.cleanups.push(cleanup);
    if (this.ended) this.cleanUp();
  }

  end(): void {
    this.ended = true;
    this.cleanUp();
  }

  /** Cancels the views' reads, and gives a stop at the same place for reads that must not wait for them. */
  endAndRenew(): Stop {
    const renewed = new Stop(this.target);
    for (const [key, frame] of this.frames) renewed.frames.set(key, frame);
    this.end();
    return renewed;
  }

  private cleanUp(): void {
    const due = this.cleanups.splice(0);
    if (due.length > 0) void this.target.scheduler.run((gdb) => Promise.allSettled(due.map((cleanup) => cleanup(gdb))));
  }
}

export function readIn<Result>(context: Context, job: Job<Result>): Promise<Result> {
  return context.stop.read(job, context);
}
