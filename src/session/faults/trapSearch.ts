/**
 * Finds the traps that cuda-gdb would pass. It names one cause for a halt, so a warp that traps while another reaches a
 * breakpoint is resumed without a word, and so is one that steps. The kernel then succeeds where it should fail.
 */
import type { Kernel } from "../../gdb/cuda";
import type { Halt } from "../../gdb/halt";
import type { Trap } from "../../host/cubin/traps";
import type { GpuThread } from "../../protocol/coordinates";
import { moduleFileOf } from "../execution/gpuModules";
import { steppedWarpOf, type Move } from "../execution/motions";
import { allWarpsOf, anyThreadOf, kernelOf, kernelsAt, locate, threadsOf } from "../grid/residency";
import { sameOwner, type Owner } from "../scheduler";
import { frameOf } from "../stack";
import type { Stop } from "../stop";
import { haltOf, isBreakpoint, isCaughtBy, trapBeside, trapOf, trapsAround } from "./traps";

const SIGTRAP = { name: "SIGTRAP", meaning: "Trace/breakpoint trap" };
const LAUNCHES_KEPT = 256;

interface Launch {
  traps: Trap[];
  /** Addresses. A real launch ends at its first trap, so each is worth one stop, however many warps run into it. */
  told: Set<bigint>;
}

export class TrapSearch {
  /** By kernel id. */
  private readonly launches = new Map<number, Launch>();
  /** Kernels without a trap, by name, and by name and module. */
  private readonly trapless = new Set<string>();
  /** Set if the last move was a step of one warp. */
  private stepper: Owner | undefined;

  /** `isBlind`: nothing is to be found, as when the code has traps of our own. */
  constructor(private readonly isBlind: () => boolean) {}

  /** Where a step of the thread must halt. A trap that has had a breakpoint on itself is never reported again. */
  readonly ahead = async (stop: Stop, thread: GpuThread): Promise<bigint[]> =>
    this.isBlind() ? [] : (await this.untoldIn(stop, thread)).map(haltOf);

  /** Whether the halt is for a trap at which its launch has stopped before. */
  async isRepeat(stop: Stop, { signal, focus }: Halt): Promise<boolean> {
    const trap = focus && signal?.name === SIGTRAP.name ? await trapOf(stop, focus, true) : undefined;
    if (!focus || !trap || trap.isStackCheck) return false;
    const { told } = await this.launchOf(stop, focus);
    const wasTold = told.has(trap.address);
    told.add(trap.address);
    return wasTold && !(await isBreakpoint(stop, trap));
  }

  /** The halt that the debugger should have reported. Call it before every move. */
  async missed(stop: Stop, { focus, frame }: Halt, move: Move): Promise<Halt | undefined> {
    if (this.isBlind()) return undefined;
    const stepper = steppedWarpOf(move);
    // A step that ends its warp lets the others run, and halts in one of them.
    const staysInWarp = stepper && focus && sameOwner(focus, this.stepper);
    this.stepper = undefined;
    // It is selected already, so its module is known without a focus switch.
    if (stepper) await this.untoldIn(stop, stepper);
    const found = focus && frame && (await this.check(stop, focus, frame.address));
    if (found) return found;
    for (const kernel of staysInWarp ? [] : await kernelsAt(stop)) {
      const halt = await this.search(stop, kernel, focus);
      if (halt) return halt;
    }
    this.stepper = stepper;
    return undefined;
  }

  private async search(stop: Stop, kernel: Kernel, focus: GpuThread | undefined): Promise<Halt | undefined> {
    // To learn the module of every launch would slow each halt of the host.
    if (!this.launches.has(kernel.kernel) && this.trapless.has(kernel.name)) return undefined;
    const member = focus?.kernel === kernel.kernel ? focus : await anyThreadOf(stop, kernel);
    if (!member || (await this.untoldIn(stop, member)).length === 0) return undefined;
    for (const warp of await allWarpsOf(stop, kernel)) {
      const [thread] = threadsOf(warp, kernel, warp.activeMask);
      const halt = thread && (await this.check(stop, thread, warp.address));
      if (halt) return halt;
    }
    return undefined;
  }

  private async check(stop: Stop, thread: GpuThread, address: bigint): Promise<Halt | undefined> {
    const trap = trapBeside(await this.untoldIn(stop, thread), address);
    if (!trap || !(await isCaughtBy(trap, stop, thread, address))) return undefined;
    (await this.launchOf(stop, thread)).told.add(trap.address);
    const [focus, frame] = await Promise.all([locate(stop, thread), frameOf({ stop, owner: thread, frame: 0 })]);
    return { reason: "signal-received", signal: SIGTRAP, focus, frame };
  }

  private async untoldIn(stop: Stop, thread: GpuThread): Promise<Trap[]> {
    const { traps, told } = await this.launchOf(stop, thread);
    return traps.filter(({ address }) => !told.has(address));
  }

  /** A stack check is left out: the debugger reports it as an exception. */
  private async launchOf(stop: Stop, thread: GpuThread): Promise<Launch> {
    const known = this.launches.get(thread.kernel);
    if (known) return known;
    const [{ name }, file] = await Promise.all([kernelOf(stop, thread), moduleFileOf(stop, thread)]);
    const all = this.trapless.has(`${name} ${file}`) ? [] : await trapsAround(stop, thread);
    const traps = all.filter(({ isStackCheck }) => !isStackCheck);
    if (traps.length === 0) this.trapless.add(name).add(`${name} ${file}`);
    const launch = { traps, told: new Set<bigint>() };
    this.launches.set(thread.kernel, launch);
    for (const old of [...this.launches.keys()].slice(0, -LAUNCHES_KEPT)) this.launches.delete(old);
    return launch;
  }
}
