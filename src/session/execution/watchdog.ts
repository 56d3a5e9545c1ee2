import { ping } from "../../gdb/control";
import type { Scheduler } from "../scheduler";

const PATIENCE_MS = 350;

/** Barks when a step of one warp takes long, as it does while other lanes of the warp have a long way to go. */
export class Watchdog {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly bark: () => void,
  ) {}

  /** The debugger answers nothing while it runs its disassembler, and that time must not count. */
  start(): void {
    const timer = setTimeout(() => {
      this.scheduler.list(ping).then(
        () => this.timer === timer && (this.timer = setTimeout(this.bark, PATIENCE_MS)),
        () => undefined,
      );
    }, PATIENCE_MS);
    this.timer = timer;
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
