/** Stops on a store. It tells the probes which checks are wanted, and turns a trap into a stop. */
import type { CudaFocus } from "../../gdb/cuda";
import { isInlinedIn } from "../../gdb/frames";
import { splitName } from "../../host/copies/names";
import { formatThread, warpIndex, type GpuThread } from "../../protocol/coordinates";
import type { LaunchConfig } from "../../protocol/launch";
import { STORE_EVENT, type StoreEvent } from "../../protocol/stores";
import type { Breakpoint, BreakpointList } from "../breakpoints/list";
import type { SessionClient, StopReport } from "../client";
import type { ExceptionFilters } from "../faults/filters";
import { kernelById } from "../grid/residency";
import { launchOfKernel } from "../hook/launchNumbers";
import type { WishedChecks } from "../probes/choice";
import { isUserCode, readStack } from "../stack";
import type { Stop, Target } from "../stop";
import { isToolkitSource } from "../toolkitSource";
import { Coverage } from "./coverage";
import { Desks, type Trapped } from "./desks";
import { DeviceWatches } from "./deviceWatches";
import { NonFiniteStops } from "./nonFinite";

const EXCEPTION_NAMES = { nan: "NaN stored", inf: "Infinity stored" };
const NO_LINE = "The kernel has no line information: build it with -lineinfo, or give its compile command.";

async function warpKey(stop: Stop, { kernel, block, thread }: GpuThread): Promise<string> {
  return [kernel, block, warpIndex(thread, await kernelById(stop, kernel))].join();
}

export class StoreStops {
  readonly desks = new Desks();
  readonly coverage: Coverage;
  readonly watches: DeviceWatches;
  readonly nonFinite: NonFiniteStops;
  /** The warps that were let go before the debugger had reported their trap, which it may still do. */
  private readonly released = new Set<string>();
  private hasToldOfNoHook = false;
  private filtersKey = "";

  constructor(
    private readonly target: Target,
    private readonly config: LaunchConfig,
    list: BreakpointList,
    private readonly filters: ExceptionFilters,
    private readonly client: SessionClient,
    restOf: (breakpoint: Breakpoint) => string | undefined,
  ) {
    const nonFinite = (this.nonFinite = new NonFiniteStops(filters, config.ignoredStores, client));
    this.coverage = new Coverage(client, (kernel) =>
      nonFinite.kinds.some((kind) => !config.noDebug && (kernel === undefined || nonFinite.isSought(kind, kernel))),
    );
    this.watches = new DeviceWatches(target, list, client, { desks: this.desks, coverage: this.coverage, restOf });
  }

  /** `later` includes the data breakpoints that wait for a launch. */
  checks(when: "now" | "later"): WishedChecks | undefined {
    const { nonFinite, filters } = this;
    const [watches, { kinds }] = [when === "now" ? this.watches.isDue : this.watches.isWished, nonFinite];
    if (this.config.noDebug || (!watches && kinds.length === 0)) return undefined;
    const key = JSON.stringify([watches, kinds, kinds.map((kind) => filters.conditionOf(kind))]);
    return {
      watches,
      kinds,
      key,
      isToolkit: (path) => isToolkitSource(this.target.paths, path),
      includes: (kernel) => watches || kinds.some((kind) => nonFinite.isSought(kind, kernel)),
    };
  }

  /** For any change of what the user wants. Returns whether the program must halt to take it. */
  sync(): boolean {
    const { whyAbsent } = this.target.hook;
    if (whyAbsent && this.target.live && this.nonFinite.kinds.length > 0 && !this.hasToldOfNoHook) {
      this.client.print(
        "important",
        `NaNs and infinities are not looked for. There is no launch hook, because ${whyAbsent}.\n`,
      );
      this.hasToldOfNoHook = true;
    }
    this.coverage.tell();
    return this.watches.sync();
  }

  /** Before the program goes on. */
  async prepare(stop: Stop): Promise<void> {
    const { nonFinite, filters } = this;
    const key = JSON.stringify(nonFinite.kinds.map((kind) => [kind, filters.conditionOf(kind)]));
    // A site that was silenced under other filters may be wanted again.
    if (nonFinite.hasUnignored || key !== this.filtersKey) await this.desks.unmute(stop);
    [nonFinite.hasUnignored, this.filtersKey] = [false, key];
    await this.watches.prepare(stop);
  }

  onStopped(stop: Stop, { exceptionName }: StopReport): void {
    this.watches.onStopped(stop);
    if (!Object.values(EXCEPTION_NAMES).includes(exceptionName ?? "")) this.nonFinite.current = undefined;
  }

  onProcessEnded(): void {
    this.desks.forgetAll();
    this.released.clear();
    this.watches.onProcessEnded();
    this.nonFinite.onProcessEnded();
  }

  /**
   * For a SIGTRAP. Nothing if no check has a finding, and none has made this trap. Otherwise the stop that is called
   * for, if any.
   */
  async onTrap(stop: Stop, focus: CudaFocus | undefined): Promise<{ report?: StopReport } | undefined> {
    if (!this.desks.areInUse) return undefined;
    const named = focus && (await warpKey(stop, focus));
    const trapped = await this.desks.trappedAt(stop);
    const wasReleased = named !== undefined && this.released.delete(named);
    if (!trapped) return wasReleased ? {} : undefined;
    const key = await warpKey(stop, trapped.thread);
    if (key !== named) this.released.add(key);
    return { report: await this.judge(stop, trapped) };
  }

  /** Before the program goes on. A step takes a warp over its trap without a word. */
  async sweep(stop: Stop): Promise<StopReport | undefined> {
    return (await this.onTrap(stop, undefined))?.report;
  }

  private async judge(stop: Stop, trapped: Trapped): Promise<StopReport | undefined> {
    const { thread: owner, site, draft } = trapped;
    const [running, { frames }] = await Promise.all([kernelById(stop, owner.kernel), readStack(stop, owner)]);
    const frame = frames.find((each) => isUserCode(stop, owner, each)) ?? frames[0] ?? { level: 0, address: 0n };
    const writer = { stop, owner, frame: frame.level };
    const users = draft.kernels.filter(({ functions }) => functions.has(site.owner));
    const named = users.filter(({ original }) =>
      new RegExp(`(?<!\\w)${splitName(original).name}(?!\\w)`).test(running.name),
    );
    const kernel = named.find(({ hasUnseenLoads }) => hasUnseenLoads) ?? named[0] ?? users[0];
    const name = splitName(kernel?.original ?? running.name).name;
    const hits = site.finite ? [] : await this.watches.onTrap(trapped, writer);
    const found = site.finite && (await this.nonFinite.judge(trapped, site.finite, { writer, frame, kernel, name }));
    // A function that is called from several places has one site for them all.
    const isOnePlace =
      users.length === 1 && frames.slice(0, frame.level).every((each, at) => isInlinedIn(each, frames[at + 1]));
    await trapped.release(site.finite && (isOnePlace ? "for good" : "for this launch"));
    if (!found && hits.length === 0) return undefined;
    const { launch } = (await launchOfKernel(stop, running)) ?? {};
    const who = `${formatThread(owner)} of ${launch ? `launch ${launch} (${name})` : name}`;
    const changed = hits.map((hit) => hit.text).join("; ");
    const story = found ? `${who.replace(/^b/, "B")} ${found.stored}. ${found.origin}` : `${changed} by ${who}.`;
    const text = frame.line ? story : `${story} ${NO_LINE}`;
    const rerun =
      !draft.isDebug && frame.path && frame.line
        ? { path: frame.path, line: frame.line, block: owner.block, thread: owner.thread }
        : undefined;
    this.client.print("console", `${text}\n`);
    this.client.notify(STORE_EVENT, { kind: site.finite?.kind ?? "change", text, launch, rerun } satisfies StoreEvent);
    const report = { owner, text, topFrame: frame.level };
    const breakpointIds = hits.map(({ watch }) => watch.breakpoint.id);
    if (!site.finite) return { ...report, reason: "data breakpoint", description: changed, breakpointIds };
    const exceptionName = EXCEPTION_NAMES[site.finite.kind];
    return { ...report, reason: "exception", exceptionName, description: exceptionName };
  }
}
