import type { Call, Reveal } from "../operations/operation";
import type { Progress } from "../session/client";
import type { Owner } from "../session/scheduler";
import type { Session } from "../session/session";
import type { Context, Stop } from "../session/stop";
import type { Adapter } from "./adapter";

/** One DAP request, while it is being answered. */
export class Request implements Call {
  private readonly aborter = new AbortController();

  /**
   * `answerFirst` holds back the events that tell of running and stopping until the response is out. Only a request
   * that causes such an event calls it, and as late as it can, so that a slow one delays no stop.
   */
  constructor(
    private readonly adapter: Adapter,
    private readonly id: number,
    private readonly frameId: number | undefined,
    readonly answerFirst: () => void,
    /** The console passes on the frame that happens to be selected, and reads that even without one. */
    private readonly isTyped = false,
  ) {}

  get session(): Session {
    return this.adapter.session;
  }

  get stop(): Stop {
    return this.adapter.stop;
  }

  get namesFrame(): boolean {
    return !this.isTyped && !!this.frameId;
  }

  get cancelled(): AbortSignal {
    return this.aborter.signal;
  }

  cancel(): void {
    this.aborter.abort();
  }

  context(): Promise<Context> {
    return this.adapter.frameOf(this.frameId);
  }

  async gpuContext(): Promise<Context> {
    if (this.frameId || this.isTyped) return this.context();
    return { stop: this.stop, owner: await this.session.focus.require(), frame: 0 };
  }

  progress(title: string, cancellable = false): Progress {
    return this.adapter.progressReports.begin(title, cancellable, this.id);
  }

  focusMoved(owner: Owner, reveal: Reveal): void {
    this.answerFirst();
    this.adapter.keptFrame.follow(this.namesFrame && this.frameId ? this.adapter.frames.get(this.frameId) : undefined);
    this.adapter.selectionChanged(owner, reveal);
  }

  valuesChanged(): void {
    this.answerFirst();
    this.adapter.valuesChanged();
  }
}
