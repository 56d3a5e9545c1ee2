/** The program's memory as one thread sees it. Generic addresses are resolved here and nowhere else. */
import { ignoreRefusal } from "../../errors/debugging";
import type { Commands } from "../../gdb/commands";
import { MAX_VALUE_BYTES, readBytes, writeBytes } from "../../gdb/memory";
import type { AddressSpace } from "../../protocol/messages";
import { isGpu } from "../scheduler";
import type { Context } from "../stop";
import { isDeviceAddress, spaceOfGeneric, WINDOW_BYTES } from "./deviceMemory";
import type { Address } from "./value";

const REMEMBERED_SPANS = 32;

interface Span extends Address {
  end: bigint;
  /** Nothing if not all of it could be read. */
  bytes: Promise<Buffer | undefined>;
}

/** It lives for one job, which has the thread selected. */
export class Memory {
  private spans: Span[] = [];

  constructor(
    private readonly gdb: Commands,
    private readonly context: Pick<Context, "stop" | "owner">,
  ) {}

  /** The space that an address is really in, and its address there. */
  async locate(place: Address): Promise<Address> {
    const [{ stop, owner }, { space, address }] = [this.context, place];
    if (space !== "generic") return place;
    if (!isGpu(owner)) return { space: (await isDeviceAddress(this.gdb, stop, address)) ? "global" : "host", address };
    const found = await spaceOfGeneric(this.gdb, stop, address);
    return { space: found, address: found === "global" ? address : address % WINDOW_BYTES };
  }

  async read(place: Address, count: number): Promise<Buffer> {
    if (count === 0) return Buffer.alloc(0);
    const span = this.spanHolding(place, count);
    const start = Number(place.address - (span?.address ?? 0n));
    return (await span?.bytes)?.subarray(start, start + count) ?? this.fetch(place, count);
  }

  /** Reads at once what is about to be asked for in pieces. */
  prefetch(place: Address, count: number): void {
    if (count === 0 || this.spanHolding(place, count)) return;
    const bytes = this.fetch(place, count).catch(ignoreRefusal);
    // Whoever needs the bytes gets the error.
    bytes.catch(() => undefined);
    const span = { space: place.space, address: place.address, end: place.address + BigInt(count), bytes };
    this.spans = [span, ...this.spans.slice(0, REMEMBERED_SPANS)];
  }

  async write(place: Address, bytes: Buffer): Promise<void> {
    const { space, address } = await this.locate(place);
    this.forget();
    // cuda-gdb refuses to write constant memory, which also has a global address.
    await writeBytes(this.gdb, space === "constant" ? "global" : space, address, bytes);
  }

  /** Call it when anything may have changed the program's memory. */
  forget(): void {
    this.spans = [];
  }

  private spanHolding({ space, address }: Address, count: number): Span | undefined {
    const end = address + BigInt(count);
    return this.spans.find((span) => span.space === space && span.address <= address && end <= span.end);
  }

  private async fetch(place: Address, count: number): Promise<Buffer> {
    const { space } = await this.locate(place);
    // A window may be that of another block in the cluster, which only a generic read reaches.
    const through: AddressSpace = space === "global" || space === "host" ? space : place.space;
    const parts: Buffer[] = [];
    for (let done = 0; done < count; done += MAX_VALUE_BYTES) {
      const [address, length] = [place.address + BigInt(done), Math.min(count - done, MAX_VALUE_BYTES)];
      parts.push(await readBytes(this.gdb, through, address, length, this.context.stop.target.site));
    }
    return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
  }
}
