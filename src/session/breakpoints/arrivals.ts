import type { Kernel, Warp } from "../../gdb/cuda";
import { STEP_MARK, type Halt } from "../../gdb/halt";
import { sameThread, toLinear, volume, type GpuThread } from "../../protocol/coordinates";
import { allWarpsOf, kernelById, kernelsAt, residentBlocks, threadsOf, warpHolding, warpsOf } from "../grid/residency";
import type { Stop } from "../stop";
import type { Binding } from "./binding";

/** Up to this many blocks are cheaper to list one by one than the whole kernel is. */
const FEW_BLOCKS = 16;

const placeKey = (kernel: number, address: bigint): string => `${kernel} ${address}`;

function passingThreads({ filter }: Binding, kernel: Kernel, warp: Warp): GpuThread[] {
  const coordinates = { ...kernel, blockIdx: warp.block };
  if (filter?.(coordinates) === false) return [];
  const active = threadsOf(warp, kernel, warp.activeMask);
  return active.filter(({ thread }) => filter?.({ ...coordinates, threadIdx: thread }) ?? true);
}

/** Finds the GPU threads that stand at a breakpoint, and remembers which places have been dealt with. */
export class Arrivals {
  /**
   * Warps stay where they are through steps, so a place is judged only once until the GPU runs again: at a halt for
   * every breakpoint, and in a sweep for one at a time.
   */
  private readonly judged = new Set<string>();
  /** The breakpoints whose threads a pause has left untested. */
  private readonly postponed = new Set<Binding>();
  private readonly misplaced = new WeakSet<Halt>();

  /** Narrows the threads that a sweep finds at a breakpoint. */
  admit = (_stop: Stop, _binding: Binding, threads: GpuThread[]): Promise<GpuThread[]> => Promise.resolve(threads);

  /** `onSearched`: a filter has looked through a kernel's blocks this far. */
  constructor(private readonly onSearched: (blocks: number, total: number) => void) {}

  /** A step's own breakpoint halts the GPU before anyone has asked the user's at that place. */
  markJudged(halt: Halt): void {
    const { reason, focus, frame } = halt;
    if (!focus || !frame || reason === STEP_MARK || this.misplaced.has(halt)) return;
    this.judged.add(placeKey(focus.kernel, frame.address));
  }

  /** The halt names a thread at some other breakpoint than the one that was hit, and says nothing of that place. */
  markMisplaced(halt: Halt): void {
    this.misplaced.add(halt);
  }

  onGpuRuns(): void {
    this.judged.clear();
    this.postponed.clear();
  }

  /** The next sweep gets all of the breakpoint's threads again. */
  postpone(binding: Binding): void {
    this.postponed.add(binding);
  }

  isPostponed(binding: Binding): boolean {
    return this.postponed.has(binding);
  }

  /** The threads at the place of a GPU halt, the one that cuda-gdb named first. */
  async atHalt(stop: Stop, binding: Binding, { focus, frame }: Halt, onlyFocusedWarp: boolean): Promise<GpuThread[]> {
    if (!focus) return [];
    const kernel = await kernelById(stop, focus.kernel);
    const warps = onlyFocusedWarp
      ? [warpHolding(focus.thread, kernel, await warpsOf(stop, kernel, focus.block))]
      : await this.candidateWarps(stop, binding, kernel);
    const threads = warps.flatMap((warp) =>
      warp && warp.address === frame?.address ? passingThreads(binding, kernel, warp) : [],
    );
    const others = threads.filter((thread) => !sameThread(thread, focus));
    return others.length < threads.length ? [focus, ...others] : others;
  }

  /** The threads at a breakpoint's places where it is not judged yet, which it then is. */
  async unjudged(stop: Stop, binding: Binding): Promise<GpuThread[]> {
    const found: GpuThread[] = [];
    const places: string[] = [];
    const isAllOpen = this.postponed.delete(binding);
    for (const kernel of await kernelsAt(stop)) {
      const keysOf = (address: bigint): [string, string] => {
        const place = placeKey(kernel.kernel, address);
        return [place, `${place} ${binding.number}`];
      };
      const open = [...binding.deviceAddresses].filter(
        (address) => isAllOpen || !keysOf(address).some((key) => this.judged.has(key)),
      );
      const candidates = open.length > 0 ? await this.candidateWarps(stop, binding, kernel) : [];
      const warps = candidates.filter(({ address }) => open.includes(address));
      for (const { address } of warps) places.push(keysOf(address)[1]);
      const threads = warps.flatMap((warp) => passingThreads(binding, kernel, warp));
      for (const thread of await this.admit(stop, binding, threads)) found.push(thread);
    }
    for (const place of places) this.judged.add(place);
    return found;
  }

  /** Whether a grid stands at the breakpoint with blocks that have yet to start. */
  async holdsBackBlocks(stop: Stop, { deviceAddresses }: Binding): Promise<boolean> {
    for (const kernel of deviceAddresses.size > 0 ? await kernelsAt(stop) : []) {
      const resident = await residentBlocks(stop, kernel);
      const [first, last] = [resident[0], resident.at(-1)];
      if (!first || !last || toLinear(last, kernel.gridDim) + 1 === volume(kernel.gridDim)) continue;
      if ((await warpsOf(stop, kernel, first)).some(({ address }) => deviceAddresses.has(address))) return true;
    }
    return false;
  }

  private async candidateWarps(stop: Stop, { filter }: Binding, kernel: Kernel): Promise<Warp[]> {
    const resident = await residentBlocks(stop, kernel);
    const last = resident.at(-1);
    if (filter && last) this.onSearched(toLinear(last, kernel.gridDim) + 1, volume(kernel.gridDim));
    const blocks = resident.filter((blockIdx) => filter?.({ ...kernel, blockIdx }) ?? true);
    if (blocks.length <= FEW_BLOCKS)
      return (await Promise.all(blocks.map((block) => warpsOf(stop, kernel, block)))).flat();
    return allWarpsOf(stop, kernel);
  }
}
