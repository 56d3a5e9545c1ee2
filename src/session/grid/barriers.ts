/**
 * Which threads wait at a block barrier. Only drivers from CUDA 13.1 on report it, and not of every thread, so it is
 * also read from the code: a thread waits when it stands at a barrier that another thread of its block has not reached.
 */
import { ignoreRefusal } from "../../errors/debugging";
import { isHeldAtBlockBarrier } from "../../gdb/barriers";
import type { Kernel, ThreadRun } from "../../gdb/cuda";
import type { Instruction } from "../../gdb/disassembly";
import { fromLinear, sameDim, toLinear, volume, type Dim3, type GpuThread } from "../../protocol/coordinates";
import { instructionsOf } from "../memory/disassembly";
import { readIn, type Stop } from "../stop";
import { groupBy } from "./groupBy";
import { kernelsAt } from "./residency";

const BARRIER = /^BAR\.(SYNC|RED)/;
const WARP_GATHER = /^WARPSYNC/;
/** A deferred barrier lets a warp run on through arithmetic, and holds it at the first of these. */
const MEMORY_OR_BRANCH = /^(@\S+ +)?(U?LD(?!C)|ST|ATOM|RED|MEMBAR|TEX|SU|BRA|BRX|BSYNC|CALL|RET|EXIT|JMP|BAR|WARPSYNC)/;
const BARRIER_IN_SOURCE = /sync|barrier|\bbar\b|arrive|\basm\b/i;
const LINES_AFTER_BARRIER = 3;

interface BarrierStand {
  barrier: Instruction;
  /** The thread has executed the barrier, and nothing tells whether that has opened since. */
  mayBePast: boolean;
  functionEnd: bigint;
}

function standIn(code: Instruction[], address: bigint): BarrierStand | undefined {
  const at = code.findIndex((instruction) => instruction.address === address);
  const bounds = { functionEnd: code.at(-1)?.address ?? 0n };
  const text = code[at]?.text ?? "";
  const ahead = code[WARP_GATHER.test(text) ? at + 1 : at];
  if (ahead && BARRIER.test(ahead.text)) return { barrier: ahead, mayBePast: false, ...bounds };
  const previous = code.findLastIndex((instruction, index) => index < at && MEMORY_OR_BRANCH.test(instruction.text));
  const barrier = code[previous];
  const isHeldHere = previous === at - 1 || (barrier?.text.includes("DEFER") && MEMORY_OR_BRANCH.test(text));
  return barrier && BARRIER.test(barrier.text) && isHeldHere ? { barrier, mayBePast: true, ...bounds } : undefined;
}

/** For a thread that is known to be held. */
function standAfter(code: Instruction[], address: bigint): BarrierStand | undefined {
  const barrier = code.findLast((instruction) => instruction.address <= address && BARRIER.test(instruction.text));
  return barrier && { barrier, mayBePast: false, functionEnd: code.at(-1)?.address ?? 0n };
}

/** How near the source puts a thread to a barrier. The disassembler takes half a second, so it is not asked in vain. */
function nearness(stop: Stop, run: ThreadRun, neighbours: ThreadRun[]): "far" | "justAfter" | "mayWait" {
  const { line = 0, path, address } = run;
  const source = stop.target.sources.of(path);
  const code = source.codeUpTo(line, 1);
  if (code === "" || BARRIER_IN_SOURCE.test(code)) return "mayWait";
  if (!BARRIER_IN_SOURCE.test(source.codeUpTo(line, LINES_AFTER_BARRIER))) return "far";
  const isFurtherOn = (other: ThreadRun): boolean =>
    other.address >= address &&
    other.path === path &&
    (other.line ?? 0) >= line &&
    !source.leavesFunction(line, other.line ?? 0);
  return neighbours.every(isFurtherOn) ? "justAfter" : "mayWait";
}

async function standOf(
  stop: Stop,
  device: number,
  run: ThreadRun,
  neighbours: ThreadRun[],
): Promise<BarrierStand | undefined> {
  const near = nearness(stop, run, neighbours);
  if (near === "far") return undefined;
  const owner: GpuThread = { device, kernel: run.kernel, block: run.block, thread: run.thread };
  const place = `${device} ${run.address}`;
  const ask = (): Promise<boolean> =>
    stop.once(`held ${place} ${run.kernel} ${run.block.join()}`, () =>
      readIn({ stop, owner, frame: 0 }, isHeldAtBlockBarrier),
    );
  // Each block has a barrier of its own, but where the first gets no answer, thousands more are not asked.
  const isHeld = (await stop.once(`tells ${place}`, ask)) && (await ask());
  if (!isHeld && near === "justAfter") return undefined;
  return stop.once(`barrier ${place} ${isHeld}`, async () => {
    const code = (await instructionsOf(stop, owner, run.address).catch(ignoreRefusal)) ?? [];
    const stand = standIn(code, run.address);
    return isHeld ? (stand ? { ...stand, mayBePast: false } : standAfter(code, run.address)) : stand;
  });
}

/** The part of a run that lies in one block: `count` threads from the `first` in the block's order. */
export interface Share {
  run: ThreadRun;
  block: Dim3;
  first: number;
  count: number;
}

/** A run's threads in its first and last block. The blocks between are whole, so nothing in them waits. */
export function sharesOf(run: ThreadRun, blockDim: Dim3): Share[] {
  const first = toLinear(run.thread, blockDim);
  if (sameDim(run.block, run.lastBlock)) return [{ run, block: run.block, first, count: run.count }];
  return [
    { run, block: run.block, first, count: volume(blockDim) - first },
    { run, block: run.lastBlock, first: 0, count: toLinear(run.lastThread, blockDim) + 1 },
  ];
}

/** One barrier in one block. */
export interface Wait {
  kernel: number;
  barrier: Instruction;
  waiting: Share[];
  stragglers: Share[];
}

async function waitsInBlock(stop: Stop, { kernel, device, blockDim }: Kernel, shares: Share[]): Promise<Wait[]> {
  // A run may begin in an earlier block.
  const inBlock = ({ run, block, first }: Share): ThreadRun => ({ ...run, block, thread: fromLinear(first, blockDim) });
  const places = [...new Map(shares.map((share) => [share.run.address, inBlock(share)])).values()];
  const stands = new Map<bigint, BarrierStand>();
  for (const run of places.length > 1 ? places : []) {
    const stand = await standOf(stop, device, run, places);
    if (stand) stands.set(run.address, stand);
  }
  const barriers = new Map([...stands.values()].map((stand) => [stand.barrier.address, stand]));
  return [...barriers.values()].flatMap(({ barrier, functionEnd }) => {
    const isHere = ({ run }: Share): boolean => stands.get(run.address)?.barrier.address === barrier.address;
    const waiting = shares.filter(isHere);
    // While one thread is held at the barrier or is yet to execute it, no other can be past it.
    const isClosed = waiting.some(({ run }) => !stands.get(run.address)?.mayBePast);
    const isLate = ({ run }: Share): boolean => isClosed || run.address < barrier.address || run.address > functionEnd;
    const stragglers = shares.filter((share) => !isHere(share) && isLate(share));
    return stragglers.length > 0 ? [{ kernel, barrier, waiting, stragglers }] : [];
  });
}

export async function findWaits(stop: Stop, runs: ThreadRun[]): Promise<Wait[]> {
  const waits: Wait[] = [];
  for (const kernel of await kernelsAt(stop)) {
    const all = runs.flatMap((run) => (run.kernel === kernel.kernel ? sharesOf(run, kernel.blockDim) : []));
    for (const shares of groupBy(all, ({ block }) => block.join()))
      waits.push(...(await waitsInBlock(stop, kernel, shares)));
  }
  return waits;
}
