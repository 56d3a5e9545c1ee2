import type { Progress } from "../client";

/** A function that is cut short may leave a lock taken, so every call has this long to return. */
const GRACE_MS = 1000;

/** Shows that a call is under way, and gives it up once someone waits and it has had its time. */
export class CallGuard {
  private readonly began = performance.now();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly progress: Progress,
    private readonly giveUp: () => void,
    private readonly cancel?: AbortSignal,
  ) {
    for (const signal of [progress.signal, cancel]) signal?.addEventListener("abort", this.hurry);
  }

  readonly hurry = (): void => {
    this.timer ??= setTimeout(this.giveUp, this.began + GRACE_MS - performance.now());
  };

  end(): void {
    clearTimeout(this.timer);
    this.cancel?.removeEventListener("abort", this.hurry);
    this.progress.end();
  }
}
