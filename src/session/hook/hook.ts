/** Reads and writes the launch hook's memory. All of it needs a halted program. */
import { randomUUID } from "node:crypto";
import { hookErrors } from "../../errors/copies";
import { ignoreUserError } from "../../errors/userError";
import type { Commands } from "../../gdb/commands";
import type { News } from "../../gdb/gdb";
import { readHostBytes, writeHostBytes } from "../../gdb/memory";
import { staticAddressOf } from "../../gdb/symbols";
import type { Site } from "../../host/site";
import type { Job } from "../scheduler";
import {
  ASKS,
  bytesOfWords,
  EVENTS,
  fieldsOf,
  HOOK,
  offsetOf,
  ORDERS,
  RANGE,
  STAGES,
  TAIL,
  TAIL_AT,
  TEXT_AT,
  UNIT,
  VERSION,
  WATCH,
  WATCHES_AT,
  WINDOW,
  WORD,
} from "./layout";
import type { Fields, HookEvent, Order } from "./layout";

export type Window = Record<(typeof WINDOW)[number], number>;

/** When the hook is to halt the program. */
export interface Policy {
  generation: number;
  asks: (typeof ASKS)[number];
  credit: number;
  holdsCopies: boolean;
  windows: Window[];
}

export interface HookState extends Omit<Fields<typeof HOOK>, "event" | "launches" | "subject"> {
  event: HookEvent;
  launches: number;
  subject: number;
}

export type Allocation = Fields<typeof RANGE>;
export type HookUnit = Fields<typeof UNIT> & { address: bigint };

/** What the hook needs of a `Stop`. */
interface Halted {
  readonly target: { usesCuda: boolean };
  read<Result>(job: Job<Result>): Promise<Result>;
  list<Result>(job: Job<Result>): Promise<Result>;
}

const SYMBOL = "lanewise_hook";
const PAGE_BYTES = 4096n;
const MOST_FACTS = 10_000;

export class Hook {
  /** It has been seen to count a launch. */
  hasStarted = false;
  /** A grid stays in its launch, so only its first stop costs anything. */
  readonly launchesOfGrids = new Map<string, { launch: number; kernelLaunch: number }>();
  /** Tells this process from any other, in which an address means something else. */
  run = randomUUID();
  private address: bigint | undefined;
  private isLoaded = false;
  private stage: (typeof STAGES)[number] = "unclaimed";
  private readonly texts = new Map<bigint, string>();
  private readonly facts = new Map<string, unknown>();

  /** `place` is the hook's path on the program's machine, or why it has none. */
  constructor(
    private readonly target: { news: News; site: Site },
    private place: string | Error,
    /** The program is a child process, which waits at its first launch. */
    private readonly isInChild = false,
  ) {
    const { news } = target;
    if (this.whyAbsent) return;
    news.on("libraryLoaded", (path) => {
      this.isLoaded ||= path === this.place;
      if (/\/libcuda\.so/.test(path) && !this.isLoaded && !this.whyAbsent) this.place = hookErrors.notLoaded();
    });
    news.on("libraryUnloaded", (path) => path === this.place && this.forget());
    news.on("processExited", () => this.forget());
  }

  private forget(): void {
    [this.isLoaded, this.hasStarted, this.address] = [false, false, undefined];
    this.run = randomUUID();
    this.texts.clear();
    this.facts.clear();
    this.launchesOfGrids.clear();
  }

  get whyAbsent(): string | undefined {
    return typeof this.place === "string" ? undefined : this.place.message;
  }

  get awaitsWelcome(): boolean {
    return this.isInChild && this.stage === "unclaimed";
  }

  /** What the hook does at the first launch, for which no halt is needed. */
  async leaveWish({ asks, windows, holdsCopies }: Policy): Promise<void> {
    const wish = asks === "all" || windows.length > 0 || holdsCopies ? "h" : asks === "optimised" ? "o" : "";
    if (typeof this.place === "string" && !this.isInChild) await this.target.site.write(`${this.place}.wish`, wish);
  }

  private async fields(stop: Halted): Promise<Fields<typeof HOOK> | undefined> {
    if (!this.isLoaded || !stop.target.usesCuda) return undefined;
    this.address ??= await stop.list((gdb) => staticAddressOf(gdb, SYMBOL));
    if (this.address === undefined) return undefined;
    const fields = fieldsOf(HOOK, await this.read(stop, this.address, WORD * HOOK.length));
    return fields.version === BigInt(VERSION) ? fields : undefined;
  }

  /** For what stays true while the process lives. */
  async remember<Fact>(key: string, find: () => Promise<Fact>): Promise<Fact> {
    if (this.facts.has(key)) return this.facts.get(key) as Fact;
    const fact = await find();
    if (this.facts.size >= MOST_FACTS) this.facts.clear();
    this.facts.set(key, fact);
    return fact;
  }

  /** Only once it has started. */
  tail(stop: Halted): Promise<Fields<typeof TAIL>> {
    const read = (): Promise<Buffer> => this.read(stop, (this.address ?? 0n) + BigInt(TAIL_AT), WORD * TAIL.length);
    return this.remember("tail", async () => fieldsOf(TAIL, await read()));
  }

  async allocations(stop: Halted): Promise<Allocation[]> {
    const { ranges = 0n, rangeCount = 0n } = (await this.fields(stop)) ?? {};
    const size = WORD * RANGE.length;
    const bytes = rangeCount ? await this.read(stop, ranges, Number(rangeCount) * size) : Buffer.alloc(0);
    return Array.from({ length: Number(rangeCount) }, (_, index) => fieldsOf(RANGE, bytes.subarray(index * size)));
  }

  async allocationHolding(stop: Halted, address: bigint): Promise<Allocation | undefined> {
    return (await this.allocations(stop)).find(({ start, end }) => start <= address && address < end);
  }

  /** False where the hook is not there to take them. */
  async setWatches(stop: Halted, watches: Fields<typeof WATCH>[]): Promise<boolean> {
    if (!(await this.fields(stop))) return false;
    const words = watches.flatMap((watch) => WATCH.map((name) => watch[name]));
    await this.write(stop, BigInt(WATCHES_AT), bytesOfWords([watches.length, ...words]));
    return true;
  }

  /** Nothing until the first launch or event. */
  async state(stop: Halted): Promise<HookState | undefined> {
    const fields = await this.fields(stop);
    if (!fields || (!fields.started && !fields.event)) return undefined;
    this.hasStarted = fields.started !== 0n;
    const [launches, subject] = [Number(fields.launches), Number(fields.subject)];
    return { ...fields, launches, subject, event: EVENTS[Number(fields.event)] ?? "none" };
  }

  /** Lets a waiting child go on, or has it run its own code again. `gdb` is a job's. */
  async enter(gdb: Commands, stage: (typeof STAGES)[number]): Promise<void> {
    if (!this.isInChild) return;
    this.stage = stage;
    this.address ??= await staticAddressOf(gdb, SYMBOL);
    if (this.address === undefined) throw hookErrors.notFound();
    await writeHostBytes(
      gdb,
      this.address + BigInt(TAIL_AT) + offsetOf(TAIL, "stage"),
      bytesOfWords([STAGES.indexOf(stage)]),
    );
  }

  /** For a job that calls a function of the program. `gdb` is that job's. */
  async whileMuted<Result>(gdb: Commands, call: () => Promise<Result>): Promise<Result> {
    const address = this.isLoaded ? (this.address ??= await staticAddressOf(gdb, SYMBOL)) : undefined;
    if (address === undefined) return call();
    const mute = (isMuted: number): Promise<void> =>
      writeHostBytes(gdb, address + offsetOf(HOOK, "isMuted"), bytesOfWords([isMuted])).catch(ignoreUserError);
    await mute(1);
    return call().finally(() => mute(0));
  }

  read(stop: Halted, address: bigint, count: number): Promise<Buffer> {
    return stop.list((gdb) => readHostBytes(gdb, address, count, this.target.site));
  }

  /** The hook never frees or changes a string. */
  async text(stop: Halted, address: bigint): Promise<string> {
    let bytes = Buffer.alloc(0);
    while (!this.texts.has(address)) {
      const at = address + BigInt(bytes.length);
      bytes = Buffer.concat([bytes, await this.read(stop, at, Math.min(512, Number(PAGE_BYTES - (at % PAGE_BYTES))))]);
      if (bytes.includes(0)) this.texts.set(address, bytes.toString("utf8", 0, bytes.indexOf(0)));
    }
    return this.texts.get(address) ?? "";
  }

  async unitAt(stop: Halted, address: bigint): Promise<HookUnit> {
    return { address, ...fieldsOf(UNIT, await this.read(stop, address, WORD * UNIT.length)) };
  }

  async units(stop: Halted): Promise<HookUnit[]> {
    const units: HookUnit[] = [];
    for (let next = (await this.state(stop))?.units; next; next = units.at(-1)?.next)
      units.push(await this.unitAt(stop, next));
    return units;
  }

  async setPolicy(stop: Halted, { generation, asks, credit, holdsCopies, windows }: Policy): Promise<void> {
    const bounds = windows.flatMap((window) => WINDOW.map((name) => window[name]));
    const words = [generation, ASKS.indexOf(asks), credit, Number(holdsCopies), windows.length, ...bounds];
    await this.write(stop, offsetOf(HOOK, "generation"), bytesOfWords(words));
  }

  /** The hook asks about the unit again when the policy has another generation. */
  async markPlanned(stop: Halted, { address }: HookUnit, generation: number): Promise<void> {
    await stop.read((gdb) => writeHostBytes(gdb, address + offsetOf(UNIT, "generation"), bytesOfWords([generation])));
  }

  async order(stop: Halted, order: Order, text?: string): Promise<void> {
    if (text !== undefined) await this.write(stop, BigInt(TEXT_AT), Buffer.from(`${text}\0`));
    await this.write(stop, offsetOf(HOOK, "order"), bytesOfWords([ORDERS.indexOf(order)]));
  }

  private write(stop: Halted, offset: bigint, bytes: Buffer): Promise<void> {
    return stop.read((gdb) => writeHostBytes(gdb, (this.address ?? 0n) + offset, bytes));
  }
}
