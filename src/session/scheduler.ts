import { Cancelled, ignoreRefusal } from "../errors/debugging";
import { focusErrors } from "../errors/focus";
import type { Commands } from "../gdb/commands";
import { selectFrame, selectHostThread } from "../gdb/control";
import { queryFocus, switchFocus } from "../gdb/cuda";
import type { Gdb } from "../gdb/gdb";
import { focusText, sameThread, type GpuThread } from "../protocol/coordinates";

/** A host thread's id, or a GPU thread. */
export type Owner = number | GpuThread;

export function isGpu(owner: Owner | undefined): owner is GpuThread {
  return typeof owner === "object";
}

export function sameOwner(a: Owner, b: Owner | undefined): boolean {
  return isGpu(a) && isGpu(b) ? sameThread(a, b) : a === b;
}

export interface Selection {
  readonly owner: Owner;
  readonly frame: number;
}

export type Job<Result> = (gdb: Gdb) => Promise<Result>;

/** Listings that go to the debugger together. A step waits for all of them. */
const LISTINGS_IN_TURN = 3;

/** No reply gets through unless it is known to come from the right thread. */
function heldBack(gdb: Commands, isSelected: Promise<boolean | undefined>): Commands {
  const checked = async <Reply>(reply: Promise<Reply>): Promise<Reply> => {
    reply.catch(() => undefined);
    if (!(await isSelected)) throw new Cancelled();
    return reply;
  };
  return { paths: gdb.paths, mi: (...command) => checked(gdb.mi(...command)), cli: (text) => checked(gdb.cli(text)) };
}

/** cuda-gdb has one hidden selection. Jobs run one at a time, each with the selection that it asks for. */
export class Scheduler {
  private tail: Promise<unknown> = Promise.resolve();
  /** The last turn in the queue, while more listings may join it. */
  private listings: { turn: Promise<unknown>; count: number } | undefined;
  private selected: Owner | undefined;
  /** Unless this is set, `selected` is a guess. */
  private isCertain = false;
  private unfinished = 0;
  private idleSince = 0;

  constructor(private readonly gdb: Gdb) {}

  /** How long there has been no job. */
  get idleMs(): number {
    return this.unfinished > 0 ? 0 : performance.now() - this.idleSince;
  }

  /** A job without a selection may change it freely. `check` runs when the job's turn comes, and may throw. */
  run<Result>(job: Job<Result>, selection?: Selection, check?: () => void): Promise<Result> {
    this.listings = undefined;
    return this.enqueue(this.tail, job, selection, check);
  }

  /** For one command whose answer is the same with any selection. Such jobs need not wait for each other's replies. */
  list<Result>(job: Job<Result>, check?: () => void): Promise<Result> {
    if (!this.listings || this.listings.count === LISTINGS_IN_TURN) this.listings = { turn: this.tail, count: 0 };
    this.listings.count++;
    return this.enqueue(this.listings.turn, job, undefined, check);
  }

  /**
   * For a job that changes nothing, in the innermost frame of a thread. Its commands go out right behind the listings
   * and the selection, without waiting for their replies. If the selection proves wrong, it is run again as usual.
   */
  async readAtOnce<Result>(job: (gdb: Commands) => Promise<Result>, owner: Owner, check: () => void): Promise<Result> {
    const turn = this.listings?.turn ?? this.tail;
    this.listings = undefined;
    const attempt = async (gdb: Gdb): Promise<{ result: Result } | undefined> => {
      const isLikely = !isGpu(owner) || sameOwner(owner, this.selected);
      if (!isLikely) return undefined;
      const selecting = isGpu(owner)
        ? this.selectIfFocused(owner, 0)
        : Promise.all([selectHostThread(gdb, owner), selectFrame(gdb, 0)]).then(() => true, ignoreRefusal);
      const [isSelected, [outcome]] = await Promise.all([
        selecting,
        Promise.allSettled([job(heldBack(gdb, selecting))]),
      ]);
      [this.selected, this.isCertain] = [isSelected ? owner : undefined, !!isSelected];
      if (!isSelected) return undefined;
      if (outcome.status === "rejected") throw outcome.reason;
      return { result: outcome.value };
    };
    const done = await this.enqueue(turn, attempt, undefined, check);
    return done ? done.result : this.run(job, { owner, frame: 0 }, check);
  }

  /** For whatever moves cuda-gdb's selection behind our back: a halt, or a user's command. */
  forgetSelection(likely?: GpuThread): void {
    this.selected = likely;
    this.isCertain = false;
  }

  private enqueue<Result>(
    turn: Promise<unknown>,
    job: Job<Result>,
    selection?: Selection,
    check?: () => void,
  ): Promise<Result> {
    const result = turn.then(async () => {
      check?.();
      if (selection) await this.select(selection);
      else this.isCertain = false;
      return job(this.gdb);
    });
    const finish = (): void => {
      this.unfinished--;
      this.idleSince = performance.now();
    };
    const [earlier, finished] = [this.tail, result.then(finish, finish)];
    this.unfinished++;
    this.tail = finished.then(() => earlier);
    return result;
  }

  private async select({ owner, frame }: Selection): Promise<void> {
    const { gdb, isCertain } = this;
    const isSame = sameOwner(owner, this.selected);
    // Every thread has an innermost frame, so the job's commands can follow at once. They report a dead debugger.
    if (isSame && isCertain && frame === 0) return void selectFrame(gdb, 0).catch(() => undefined);
    this.forgetSelection();
    if (isSame && isCertain) await selectFrame(gdb, frame);
    else if (!(isSame && isGpu(owner) && (await this.selectIfFocused(owner, frame)))) {
      await Promise.all([this.selectOwner(owner), selectFrame(gdb, frame)]);
    }
    this.selected = owner;
    this.isCertain = true;
  }

  /** Asking is far quicker than a switch, which also makes cuda-gdb forget the thread's frames. */
  private async selectIfFocused(thread: GpuThread, frame: number): Promise<boolean> {
    const selecting = selectFrame(this.gdb, frame).then(() => true, ignoreRefusal);
    const [hasFrame, focus] = await Promise.all([selecting, queryFocus(this.gdb)]);
    return hasFrame === true && sameOwner(thread, focus);
  }

  private async selectOwner(owner: Owner): Promise<void> {
    if (!isGpu(owner)) return selectHostThread(this.gdb, owner);
    const { focus } = await switchFocus(this.gdb, focusText(owner));
    if (!sameOwner(owner, focus)) throw focusErrors.notSelected(focusText(owner));
  }
}
