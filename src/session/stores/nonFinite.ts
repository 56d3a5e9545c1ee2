/** The exception filters `nan` and `inf`. Each place stops once in a run, since what follows a NaN is more of them. */
import { basename } from "node:path";
import { storeErrors } from "../../errors/stores";
import { ignoreUserError } from "../../errors/userError";
import type { Frame } from "../../gdb/frames";
import { splitName } from "../../host/copies/names";
import type { Kernel } from "../../host/copies/unit";
import { parseKernelFilter } from "../../input/kernelFilter";
import {
  FORMAT_BITS,
  FORMAT_NAMES,
  IGNORED_EVENT,
  NON_FINITE,
  nonFiniteKind,
  nonFiniteName,
} from "../../protocol/stores";
import type { FloatFormat, IgnoredStore, NonFinite } from "../../protocol/stores";
import type { SessionClient } from "../client";
import type { ExceptionFilters } from "../faults/filters";
import type { Context } from "../stop";
import { bitsOfBytes } from "../values/scalars";
import { nameAddress } from "./addressNames";
import type { Trapped } from "./desks";

const SOURCES = new Map(
  Object.entries({
    shared: "shared memory",
    const: "constant memory",
    param: "the kernel's arguments",
    lane: "another lane",
  }),
);

const keyOf = ({ kind, kernel, path, code }: IgnoredStore): string => JSON.stringify([kind, kernel, path, code]);

async function describeOrigin(
  { load, site }: Trapped,
  kernel: Kernel | undefined,
  writer: Context,
  what: string,
): Promise<string> {
  if (load === "unknown")
    return `Other threads of this launch have loaded ${what}, and whether this one did is not known.`;
  if (load === "none" && kernel?.hasUnseenLoads !== false)
    return "Whether the thread made it or had loaded it is not known, since not all of this kernel's loads can be followed.";
  if (load === "none") return "The thread made it: it had loaded none.";
  const size = FORMAT_BITS[site.finite?.format ?? "float"] / 8;
  const isNamed = load.site?.size === size;
  const source =
    SOURCES.get(load.site?.space ?? "") ?? (isNamed ? await nameAddress(writer, load.address, size) : "memory");
  const place = load.site?.path ? ` at ${basename(load.site.path)}:${load.site.line}` : "";
  return `The thread had loaded ${what} from ${source}${place}.`;
}

export class NonFiniteStops {
  /** The place of the stop that is shown, if it is one of these. */
  current: IgnoredStore | undefined;
  /** An ignored place has been taken off the list, and the GPU has yet to hear. */
  hasUnignored = false;
  private readonly shown = new Set<string>();
  private readonly passed = new Set<string>();

  constructor(
    private readonly filters: ExceptionFilters,
    configured: IgnoredStore[] | undefined,
    private readonly client: SessionClient,
  ) {
    filters.ignoredStores ??= configured ?? [];
  }

  get ignored(): IgnoredStore[] {
    return this.filters.ignoredStores ?? [];
  }

  get kinds(): NonFinite[] {
    return NON_FINITE.filter((kind) => this.filters.conditionOf(kind) !== undefined);
  }

  /** `kernel` is mangled. */
  isSought(kind: NonFinite, kernel: string): boolean {
    const condition = this.filters.conditionOf(kind);
    return condition !== undefined && parseKernelFilter(condition)(splitName(kernel).name);
  }

  ignoreCurrent(): void {
    const { current } = this;
    if (!current) throw storeErrors.nothingToIgnore();
    this.setIgnored([...this.ignored.filter((each) => keyOf(each) !== keyOf(current)), current]);
  }

  setIgnored(ignored: IgnoredStore[]): void {
    this.hasUnignored ||= this.ignored.some((old) => !ignored.some((each) => keyOf(each) === keyOf(old)));
    this.filters.ignoredStores = ignored;
    this.client.notify(IGNORED_EVENT, { ignored });
  }

  onProcessEnded(): void {
    this.shown.clear();
  }

  /** What the thread has stored where, and how it came by it. Nothing for a place that is not to stop. */
  async judge(
    trapped: Trapped,
    { kind, format }: { kind: NonFinite; format: FloatFormat },
    { writer, frame, kernel, name }: { writer: Context; frame: Frame; kernel: Kernel | undefined; name: string },
  ): Promise<{ stored: string; origin: string } | undefined> {
    const { path, line } = frame;
    const code =
      line && (writer.stop.target.sources.of(path).codeUpTo(line, 1).trim().replace(/\s+/g, " ") || `line ${line}`);
    const place: IgnoredStore = { kind, kernel: name, ...(code && { path, code }) };
    const key = `${keyOf(place)} ${line}`;
    if (!this.isSought(kind, name) || this.shown.has(key)) return undefined;
    const size = FORMAT_BITS[format] / 8;
    const numbers = Array.from({ length: trapped.after.length / size }, (_, at) =>
      bitsOfBytes(trapped.after.subarray(at * size, (at + 1) * size)),
    );
    const index = numbers.findIndex((bits) => nonFiniteKind(format, bits) === kind);
    const what = nonFiniteName(format, numbers[index] ?? 0n);
    if (this.ignored.some((each) => keyOf(each) === keyOf(place))) {
      if (this.passed.size < this.passed.add(key).size)
        this.client.print(
          "console",
          `${name} stores ${what}${path ? ` at ${basename(path)}:${line}` : ""}, a place that is ignored.\n`,
        );
      return undefined;
    }
    this.shown.add(key);
    this.current = place;
    const { isTile } = trapped.site;
    const destination = await nameAddress(writer, trapped.address + BigInt(isTile ? 0 : index * size), size).catch(
      ignoreUserError,
    );
    return {
      stored: `stored ${what} (${FORMAT_NAMES[format]}) to ${isTile ? "the tile at " : ""}${destination}`,
      origin: await describeOrigin(trapped, kernel, writer, kind === "nan" ? "a NaN" : "an infinity"),
    };
  }
}
