/**
 * Finds the traps that cuda-gdb would pass. It names one cause for a halt, so a warp that traps while another reaches a
 * breakpoint is resumed without a word. The kernel then succeeds where it should fail.
 */
import type { Kernel } from "../../gdb/cuda";
import type { Halt } from "../../gdb/halt";
import type { Trap } from "../../host/cubin/traps";
import type { GpuThread } from "../../protocol/coordinates";
import { moduleFileOf } from "../execution/gpuModules";
import { steppedWarpOf, type Move } from "../execution/motions";
import { allWarpsOf, kernelOf, kernelsAt, locate, residentBlocks, threadsOf, warpsOf } from "../grid/residency";
import { sameOwner, type Owner } from "../scheduler";
import { frameOf } from "../stack";
import type { Stop } from "../stop";
import { isBreakpoint, isCaughtBy, trapBeside, trapOf, trapsAround } from "./traps";

const SIGTRAP = { name: "SIGTRAP", meaning: "Trace/breakpoint trap" };
const LAUNCHES_KEPT = 256;

const keyOf = ({ kernel }: GpuThread, { address }: Trap): string => `${kernel} ${address}`;

export class TrapSearch {
  /** By kernel id. */
  private readonly traps = new Map<number, Trap[]>();
  /** A real launch ends at its first trap, so each is worth one stop, however many warps run into it. */
  private readonly told = new Set<string>();
  /** Kernels without a trap, by name, and by name and module. */
  private readonly trapless = new Set<string>();
  /** Set if the last move was a step of one warp. */
  private stepper: Owner | undefined;

  /** `isBlind`: nothing is to be found, as when the code has traps of our own. */
  constructor(private readonly isBlind: () => boolean) {}

  /** Whether the halt is for a trap at which its launch has stopped before. */
  async isRepeat(stop: Stop, { signal, focus }: Halt): Promise<boolean> {
    const trap = focus && signal?.name === SIGTRAP.name ? await trapOf(stop, focus, true) : undefined;
    if (!focus || !trap || trap.isStackCheck) return false;
    const wasTold = this.told.has(keyOf(focus, trap));
    this.told.add(keyOf(focus, trap));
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
    if (!this.traps.has(kernel.kernel) && this.trapless.has(kernel.name)) return undefined;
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
    this.told.add(keyOf(thread, trap));
    const [focus, frame] = await Promise.all([locate(stop, thread), frameOf({ stop, owner: thread, frame: 0 })]);
    return { reason: "signal-received", signal: SIGTRAP, focus, frame };
  }

  private async untoldIn(stop: Stop, thread: GpuThread): Promise<Trap[]> {
    const traps = this.traps.get(thread.kernel) ?? (await this.learn(stop, thread));
    return traps.filter((trap) => !this.told.has(keyOf(thread, trap)));
  }

  /** A stack check is left out: the debugger reports it as an exception. */
  private async learn(stop: Stop, thread: GpuThread): Promise<Trap[]> {
    const [{ name }, file] = await Promise.all([kernelOf(stop, thread), moduleFileOf(stop, thread)]);
    const all = this.trapless.has(`${name} ${file}`) ? [] : await trapsAround(stop, thread);
    const traps = all.filter(({ isStackCheck }) => !isStackCheck);
    if (traps.length === 0) this.trapless.add(name).add(`${name} ${file}`);
    this.traps.set(thread.kernel, traps);
    for (const old of [...this.traps.keys()].slice(0, -LAUNCHES_KEPT)) this.traps.delete(old);
    return traps;
  }
}

async function anyThreadOf(stop: Stop, kernel: Kernel): Promise<GpuThread | undefined> {
  const [block] = await residentBlocks(stop, kernel);
  const [warp] = block ? await warpsOf(stop, kernel, block) : [];
  return warp && threadsOf(warp, kernel, warp.activeMask)[0];
}
