/** The desks of the loaded copies that check their stores. host/copies/stores/desk.ts describes one. */
import { ignoreRefusal } from "../../errors/debugging";
import type { Kernel } from "../../gdb/cuda";
import { writeBytes } from "../../gdb/memory";
import type { Site } from "../../host/copies/stores/checks";
import {
  ADDRESS_BITS,
  deskOffset,
  MUTED_FOR_GOOD,
  TAG_THREAD_BITS,
  type DeskField,
} from "../../host/copies/stores/desk";
import type { Draft } from "../../host/copies/unit";
import { sameDim, type Dim3, type GpuThread } from "../../protocol/coordinates";
import { MAX_WATCHES } from "../../protocol/stores";
import { kernelsAt, residentBlocks } from "../grid/residency";
import { bytesOfWords, WORD } from "../hook/layout";
import { STATE_MAGIC } from "../probes/gateCode";
import type { Stop } from "../stop";
import { readDevice } from "./watchTarget";

interface Desk {
  state: bigint;
  draft: Draft;
  /** The watches that it has been given. */
  written: string;
}

export interface Stretch {
  start: bigint;
  end: bigint;
}

/** What a trapped warp has found. */
export interface Trapped {
  thread: GpuThread;
  site: Site;
  draft: Draft;
  address: bigint;
  before: Buffer;
  after: Buffer;
  /** The last value of the site's kind that the thread has loaded. It is `unknown` where another has taken its slot. */
  load: { site?: Site; address: bigint } | "none" | "unknown";
  /** Lets the warp go. Its site is then silent for as long as this says. */
  release(silence?: "for this launch" | "for good"): Promise<void>;
}

const dimOf = (word: bigint): Dim3 => [
  Number(word & 0xffffffffn),
  Number((word >> 32n) & 0xffffn),
  Number(word >> 48n),
];

/** Grid ids repeat between GPUs. */
async function firstHolding(stop: Stop, kernels: Kernel[], block: Dim3): Promise<Kernel | undefined> {
  for (const kernel of kernels.slice(0, -1))
    if ((await residentBlocks(stop, kernel)).some((each) => sameDim(each, block))) return kernel;
  return kernels.at(-1);
}

export class Desks {
  private readonly desks: Desk[] = [];

  add(state: bigint, draft: Draft): void {
    if (draft.sites) this.desks.push({ state, draft, written: "" });
  }

  forgetAll(): void {
    this.desks.length = 0;
  }

  async setWatches(stop: Stop, watches: Stretch[]): Promise<void> {
    const bounds = watches.flatMap(({ start, end }) => [start, end]);
    const sorted = bounds.toSorted((a, b) => Number(a - b));
    const words = [
      sorted[0] ?? 0n,
      sorted.at(-1) ?? 0n,
      ...bounds,
      ...Array<bigint>(2 * MAX_WATCHES - bounds.length).fill(0n),
    ];
    for (const desk of this.desks.filter(({ written }) => written !== bounds.join())) {
      desk.written = bounds.join();
      if (await this.read(stop, desk)) await this.write(stop, desk, deskOffset("hull"), words);
    }
  }

  get areInUse(): boolean {
    return this.desks.length > 0;
  }

  /** The debugger need not have named its warp. */
  async trappedAt(stop: Stop): Promise<Trapped | undefined> {
    for (const desk of this.desks.toReversed()) {
      const bytes = await this.read(stop, desk);
      const word = (field: DeskField): bigint => bytes?.readBigUInt64LE(deskOffset(field)) ?? 0n;
      if (!bytes || !word("holder") || word("holder") !== word("filledBy")) continue;
      const [block, thread] = [dimOf(word("block")), dimOf(word("thread"))];
      const sameGrid = (await kernelsAt(stop)).filter(({ grid }) => BigInt(grid) === word("grid"));
      const kernel = await firstHolding(stop, sameGrid, block);
      const [{ draft }, index] = [desk, Number(word("site"))];
      const site = draft.sites?.[index];
      if (!site || !kernel) continue;
      const value = (field: DeskField): Buffer => bytes.subarray(deskOffset(field), deskOffset(field) + site.size);
      const gridOf = (tag: bigint): bigint => tag >> BigInt(TAG_THREAD_BITS);
      const loaded = {
        site: draft.sites?.[Number(word("load") >> BigInt(ADDRESS_BITS))],
        address: BigInt.asUintN(ADDRESS_BITS, word("load")),
      };
      return {
        thread: { device: kernel.device, kernel: kernel.kernel, block, thread },
        ...{ site, draft, address: word("address"), before: value("before"), after: value("after") },
        load:
          word("loadTag") === word("tag")
            ? loaded
            : word("loadTag") && gridOf(word("loadTag")) === gridOf(word("tag"))
              ? "unknown"
              : "none",
        release: async (silence) => {
          const mute = silence === "for good" ? MUTED_FOR_GOOD : word("grid") + 1n;
          if (silence) await this.write(stop, desk, deskOffset("mutes") + WORD * index, [mute]);
          await this.write(stop, desk, deskOffset("holder"), [0n]);
        },
      };
    }
    return undefined;
  }

  /** A place that was ignored may stop again. */
  async unmute(stop: Stop): Promise<void> {
    for (const desk of this.desks) {
      const silent = Array<bigint>(desk.draft.sites?.length ?? 0).fill(0n);
      if (await this.read(stop, desk)) await this.write(stop, desk, deskOffset("mutes"), silent);
    }
  }

  /** Nothing once its context has gone, when the memory may be the program's. */
  private async read(stop: Stop, { state }: Desk): Promise<Buffer | undefined> {
    const bytes = await readDevice(stop, state, deskOffset("mutes")).catch(ignoreRefusal);
    return bytes?.readBigUInt64LE(0) === STATE_MAGIC ? bytes : undefined;
  }

  private write(stop: Stop, { state }: Desk, offset: number, words: bigint[]): Promise<void> {
    return stop.read((gdb) => writeBytes(gdb, "global", state + BigInt(offset), bytesOfWords(words)));
  }
}
