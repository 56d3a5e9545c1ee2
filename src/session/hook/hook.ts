/** Reads and writes the launch hook's memory. All of it needs a halted program. */
import { hookErrors } from "../../errors/copies";
import { readHostBytes, writeHostBytes } from "../../gdb/memory";
import { staticAddressOf } from "../../gdb/symbols";
import type { Stop, Target } from "../stop";
import {
  ASKS,
  bytesOfWords,
  EVENTS,
  fieldsOf,
  HOOK,
  offsetOf,
  ORDERS,
  TEXT_AT,
  UNIT,
  VERSION,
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

export type HookUnit = Fields<typeof UNIT> & { address: bigint };

const PAGE_BYTES = 4096n;

export class Hook {
  /** It has been seen to count a launch. */
  hasStarted = false;
  private address: bigint | undefined;
  private isLoaded = false;
  private readonly texts = new Map<bigint, string>();

  /** `place` is the hook's path on the program's machine, or why it has none. */
  constructor(
    private readonly target: Pick<Target, "news" | "site">,
    private place: string | Error,
  ) {
    const { news } = target;
    if (this.whyAbsent) return;
    news.on("libraryLoaded", (path) => {
      this.isLoaded ||= path === this.place;
      if (/\/libcuda\.so/.test(path) && !this.isLoaded && !this.whyAbsent) this.place = hookErrors.notLoaded();
    });
    news.on("libraryUnloaded", (path) => {
      if (path !== this.place) return;
      [this.isLoaded, this.hasStarted, this.address] = [false, false, undefined];
      this.texts.clear();
    });
  }

  get whyAbsent(): string | undefined {
    return typeof this.place === "string" ? undefined : this.place.message;
  }

  /** What the hook does at the first launch, for which no halt is needed. */
  async leaveWish({ asks, windows, holdsCopies }: Policy): Promise<void> {
    const wish = asks === "all" || windows.length > 0 || holdsCopies ? "h" : asks === "optimised" ? "o" : "";
    if (typeof this.place === "string") await this.target.site.write(`${this.place}.wish`, wish);
  }

  /** Nothing until the first launch or fork. */
  async state(stop: Stop): Promise<HookState | undefined> {
    if (!this.isLoaded || !stop.target.usesCuda) return undefined;
    this.address ??= await stop.list((gdb) => staticAddressOf(gdb, "lanewise_hook"));
    if (this.address === undefined) return undefined;
    const fields = fieldsOf(HOOK, await this.read(stop, this.address, WORD * HOOK.length));
    if (fields.version !== BigInt(VERSION) || (!fields.started && !fields.event)) return undefined;
    this.hasStarted = fields.started !== 0n;
    const [launches, subject] = [Number(fields.launches), Number(fields.subject)];
    return { ...fields, launches, subject, event: EVENTS[Number(fields.event)] ?? "none" };
  }

  read(stop: Stop, address: bigint, count: number): Promise<Buffer> {
    return stop.list((gdb) => readHostBytes(gdb, address, count, this.target.site));
  }

  /** The hook never frees or changes a string. */
  async text(stop: Stop, address: bigint): Promise<string> {
    let bytes = Buffer.alloc(0);
    while (!this.texts.has(address)) {
      const at = address + BigInt(bytes.length);
      bytes = Buffer.concat([bytes, await this.read(stop, at, Math.min(512, Number(PAGE_BYTES - (at % PAGE_BYTES))))]);
      if (bytes.includes(0)) this.texts.set(address, bytes.toString("utf8", 0, bytes.indexOf(0)));
    }
    return this.texts.get(address) ?? "";
  }

  async unitAt(stop: Stop, address: bigint): Promise<HookUnit> {
    return { address, ...fieldsOf(UNIT, await this.read(stop, address, WORD * UNIT.length)) };
  }

  async units(stop: Stop): Promise<HookUnit[]> {
    const units: HookUnit[] = [];
    for (let next = (await this.state(stop))?.units; next; next = units.at(-1)?.next)
      units.push(await this.unitAt(stop, next));
    return units;
  }

  async setPolicy(stop: Stop, { generation, asks, credit, holdsCopies, windows }: Policy): Promise<void> {
    const bounds = windows.flatMap((window) => WINDOW.map((name) => window[name]));
    const words = [generation, ASKS.indexOf(asks), credit, Number(holdsCopies), windows.length, ...bounds];
    await this.write(stop, offsetOf(HOOK, "generation"), bytesOfWords(words));
  }

  /** The hook asks about the unit again when the policy has another generation. */
  async markPlanned(stop: Stop, { address }: HookUnit, generation: number): Promise<void> {
    await stop.read((gdb) => writeHostBytes(gdb, address + offsetOf(UNIT, "generation"), bytesOfWords([generation])));
  }

  async order(stop: Stop, order: Order, text?: string): Promise<void> {
    if (text !== undefined) await this.write(stop, BigInt(TEXT_AT), Buffer.from(`${text}\0`));
    await this.write(stop, offsetOf(HOOK, "order"), bytesOfWords([ORDERS.indexOf(order)]));
  }

  private write(stop: Stop, offset: bigint, bytes: Buffer): Promise<void> {
    return stop.read((gdb) => writeHostBytes(gdb, (this.address ?? 0n) + offset, bytes));
  }
}
