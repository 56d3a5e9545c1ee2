import { keepRefusal } from "../../errors/debugging";
import { ignoreUserError } from "../../errors/userError";
import type { Commands } from "../../gdb/commands";
import { interrupt } from "../../gdb/control";
import type { Halt } from "../../gdb/halt";
import { evaluate } from "../../gdb/variables";
import { isHeldAndTakes } from "../../host/processStatus";
import { wasInterrupted } from "../calls";
import type { Target } from "../stop";

/** cuda-gdb drops a signal that comes just as a GPU breakpoint is hit, and runs on if that one's condition is false. */
const AGAIN_MS = 500;

/**
 * Halts a running program without its knowledge. The debugger's own way is SIGINT, which a program may block, or take
 * in `sigwait` as an order to shut down. So it gets SIGSTOP, which the debugger catches and never passes on.
 */
export class Interrupter {
  /**
   * A signal that loses the race against a breakpoint arrives after the next resume, where it must not show as a stop.
   * The counts may run high, as some never arrive. That costs one stop at the same signal from elsewhere.
   */
  private readonly expected: Record<string, number> = { SIGINT: 0, SIGSTOP: 0 };

  /** `pid` is absent where no signal of ours reaches the program: behind a server, and on Windows. */
  constructor(
    private readonly target: Target,
    private readonly pid: () => number | undefined,
  ) {
    target.calls.prepare = (gdb) => this.takeInStrays(gdb);
  }

  haltProgram(isStillWanted: () => boolean): void {
    if (!isStillWanted()) return;
    if (this.sendStop()) setTimeout(() => this.haltProgram(isStillWanted), AGAIN_MS).unref();
    else this.askDebugger();
  }

  /** While one warp moves the host stands still, and cuda-gdb looks for no signal but SIGINT. */
  async haltWarp(isStillWanted: () => boolean): Promise<void> {
    const pid = this.pid();
    const takesSigint = !pid || (await isHeldAndTakes(this.target.site, pid, "SIGINT"));
    if (!isStillWanted()) return;
    if (takesSigint) this.askDebugger();
    else this.sendStop();
  }

  /** For a console command such as `continue`, during which the debugger reads no commands. */
  haltForeground(): void {
    if (!this.sendStop()) this.signalDebugger();
  }

  /** A console command may keep the debugger busy without running the program. */
  haltCall(): void {
    const pid = this.pid();
    if (!pid) return this.signalDebugger();
    this.expect("SIGSTOP");
    this.target.site.stopUnlessHeld(pid);
  }

  /** Whether a halt is one of ours. */
  claim({ signal }: Halt): boolean {
    if (!signal || !this.expected[signal.name]) return false;
    this.expect(signal.name, -1);
    return true;
  }

  /** A signal that ends a call gives no halt. */
  onCallGivenUp(): void {
    if (this.expected.SIGSTOP) this.expect("SIGSTOP", -1);
  }

  /** A signal that is still on its way ends whatever call comes next, so that had better be one that does nothing. */
  private async takeInStrays(gdb: Commands): Promise<void> {
    while (this.expected.SIGSTOP) {
      const outcome = await evaluate(gdb, "(int)getpid()", "c").catch(keepRefusal);
      if (typeof outcome === "string") this.expected.SIGSTOP = 0;
      else if (wasInterrupted(outcome)) this.expect("SIGSTOP", -1);
      else return;
    }
  }

  private sendStop(): boolean {
    const pid = this.pid();
    if (!pid) return false;
    this.expect("SIGSTOP");
    this.target.site.signal(pid, "SIGSTOP");
    return true;
  }

  private signalDebugger(): void {
    if (!this.target.live) return;
    this.expect("SIGINT");
    this.target.site.signal("debugger", "SIGINT");
  }

  private askDebugger(): void {
    this.expect("SIGINT");
    this.target.scheduler.list(interrupt).catch(ignoreUserError);
  }

  private expect(signal: string, change = 1): void {
    this.expected[signal] = (this.expected[signal] ?? 0) + change;
  }
}
