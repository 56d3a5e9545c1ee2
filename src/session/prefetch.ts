import { setTimeout as sleep } from "node:timers/promises";
import { ignoreRefusal } from "../errors/debugging";
import { ignoreUserError } from "../errors/userError";
import { disassembleRange } from "../gdb/disassembly";
import type { Frame } from "../gdb/frames";
import type { Halt } from "../gdb/halt";
import type { GpuStepping } from "../protocol/launch";
import type { StopReport } from "./client";
import type { GpuModules } from "./execution/gpuModules";
import { wouldRun } from "./execution/gpuStep";
import { GPU_INSTRUCTION_BYTES } from "./memory/disassembly";
import { isGpu } from "./scheduler";
import { readIn, type Context, type Stop } from "./stop";

/** VS Code asks for variables 400 ms after it has the stack, which may be late. By now a client shows none. */
const VARIABLES_DUE_MS = 2000;
const QUIET_MS = 80;
/** Past this, the wait would cost someone who only wants to look, or to continue, more than it saves. */
const TOO_SLOW_MS = 3000;

/**
 * The first GPU step in a function waits half a second for cuda-gdb's disassembler. This runs it while the user looks.
 * Nothing can interrupt it, so it waits until the client has had its variables and has gone quiet.
 */
export class Prefetch {
  private readonly disassembled = new Set<string>();
  private lastFunction: string | undefined;
  private isTooSlow = false;
  private begin = (): void => undefined;

  constructor(private readonly modules: GpuModules) {}

  /** A step that the debugger has made itself has run the disassembler. */
  onHalted({ reason, focus }: Halt): void {
    if (reason === "end-stepping-range" && focus && this.lastFunction) this.disassembled.add(this.lastFunction);
  }

  onStopped(stop: Stop, { reason, owner, topFrame = 0 }: StopReport, halt: Halt, stepping: GpuStepping): void {
    const { focus, frame } = halt;
    const name = (this.lastFunction = focus && frame && `${focus.device} ${frame.path} ${frame.function}`);
    this.begin = (): void => undefined;
    if (!name || !frame || this.disassembled.has(name)) return;
    if (!stop.target.live || !isGpu(owner) || reason === "exception" || this.isTooSlow) return;
    const work = (): Promise<void> =>
      this.prepare({ stop, owner, frame: topFrame }, frame, name, stepping).catch(ignoreUserError);
    this.begin = () => void stop.once("prefetch", work);
    setTimeout(this.begin, VARIABLES_DUE_MS).unref();
  }

  onVariablesShown(): void {
    this.begin();
  }

  private async prepare(context: Context, { address }: Frame, name: string, stepping: GpuStepping): Promise<void> {
    const { stop } = context;
    const { scheduler } = stop.target;
    // Variables that were read ahead have reached the client without a job.
    await sleep(QUIET_MS);
    while (!stop.isOver && scheduler.idleMs < QUIET_MS) await sleep(QUIET_MS - scheduler.idleMs);
    // A step that runs needs no disassembler, and must not wait for one.
    if (stepping === "auto" && (await wouldRun(context, this.modules))) return;
    await readIn(context, async (gdb) => {
      this.disassembled.add(name);
      const start = performance.now();
      // One instruction makes the debugger read the whole function, and keep it.
      await disassembleRange(gdb, address, address + GPU_INSTRUCTION_BYTES).catch(ignoreRefusal);
      this.isTooSlow = performance.now() - start > TOO_SLOW_MS;
    });
  }
}
