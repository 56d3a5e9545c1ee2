/**
 * Data breakpoints on device memory. A checked copy traps at the store, and the hook compares the bytes after every
 * launch and copy. Each keeps the bytes that the user last heard of, so that a change is told once.
 */
import { DebuggerRefusal, ignoreRefusal } from "../../errors/debugging";
import { storeErrors } from "../../errors/stores";
import { UserError } from "../../errors/userError";
import { MAX_WATCHED_BYTES, MAX_WATCHES, STORE_EVENT, type StoreEvent } from "../../protocol/stores";
import { parseHitCondition } from "../breakpoints/hitCondition";
import type { Breakpoint, BreakpointList, DeviceTarget } from "../breakpoints/list";
import type { SessionClient, StopReport } from "../client";
import type { HookState, Window } from "../hook/hook";
import { fromLaunch } from "../probes/schedule";
import type { Owner } from "../scheduler";
import { userFrameLevel } from "../stack";
import type { Context, Stop, Target } from "../stop";
import { changesIn, describeChanges, firstOf } from "./changes";
import type { Coverage } from "./coverage";
import type { Desks, Trapped } from "./desks";
import { armingAt, blame, type Arming } from "./suspects";
import { holdsAfter } from "./watchCondition";
import { addressOf, readDevice } from "./watchTarget";

/** A condition is tried for each number that has changed. With more than these, the program stops. */
const MOST_TESTED = 64;

interface Watch {
  readonly breakpoint: Breakpoint;
  readonly target: DeviceTarget;
  hits: number;
  hasEnded: boolean;
  armed?: Arming & { id: number; address: bigint; bytes: Buffer };
}

interface Hit {
  watch: Watch;
  text: string;
}

export class DeviceWatches {
  private watches: Watch[] = [];
  /** The ids that the hook has. */
  private written = "";
  private ids = 0;
  private lastShown: Stop | undefined;

  constructor(
    private readonly target: Target,
    private readonly list: BreakpointList,
    private readonly client: SessionClient,
    private readonly parts: { desks: Desks; coverage: Coverage; restOf(breakpoint: Breakpoint): string | undefined },
  ) {}

  get isWished(): boolean {
    return this.watches.some(({ hasEnded }) => !hasEnded);
  }

  get isDue(): boolean {
    return this.watches.some((watch) => !watch.hasEnded && !this.parts.restOf(watch.breakpoint));
  }

  /** One from an earlier run begins at the launch where it began then. */
  get windows(): Window[] {
    const waiting = this.watches.filter((watch) => this.awaitsLaunch(watch)).map(({ target }) => target.since);
    return waiting.length > 0 ? [fromLaunch(Math.min(...waiting))] : [];
  }

  /** Follows the user's list. Returns whether the hook has to be told. */
  sync(): boolean {
    const before = this.watches;
    this.watches = [];
    for (const breakpoint of this.list.all) {
      const { target } = breakpoint.spec;
      if (target.kind !== "device") continue;
      const known = before.find((each) => each.breakpoint === breakpoint);
      // An edited condition must not lose a change that is on its way.
      const armed = before.find((each) => each.breakpoint.id === breakpoint.id)?.armed;
      const watch = known ?? { breakpoint, target, hits: 0, hasEnded: false, armed };
      if (!known) this.admit(watch);
      this.watches.push(watch);
    }
    return before.length !== this.watches.length || before.some((watch) => !this.watches.includes(watch));
  }

  onStopped(stop: Stop): void {
    this.lastShown = stop;
  }

  onProcessEnded(): void {
    [this.watches, this.written] = [[], ""];
  }

  /** Before the program goes on. */
  async prepare(stop: Stop): Promise<void> {
    this.sync();
    const mayBeEdited = (this.lastShown?.changes ?? 0) > 0;
    this.lastShown = undefined;
    for (const watch of this.watches.filter(({ hasEnded }) => !hasEnded)) {
      const rest = this.parts.restOf(watch.breakpoint);
      if (watch.armed && mayBeEdited && !rest) await this.takeEdits(stop, watch);
      if (!watch.armed) await this.arm(stop, watch).catch((error: unknown) => this.end(watch, error));
      if (rest) {
        watch.armed = undefined;
        this.list.setStatus(watch.breakpoint, { state: "pending", message: rest });
      }
    }
    const entries = this.watches.flatMap(({ armed, target }) =>
      armed ? { id: BigInt(armed.id), start: armed.address, size: BigInt(target.size) } : [],
    );
    const ids = entries.map(({ id }) => id).join();
    if (ids !== this.written && (await this.target.hook.setWatches(stop, entries))) this.written = ids;
    await this.parts.desks.setWatches(
      stop,
      entries.map(({ start, size }) => ({ start, end: start + size })),
    );
  }

  /** `writer` is the trapped thread, in the user's frame. */
  async onTrap({ address, before, after }: Trapped, writer: Context): Promise<Hit[]> {
    const hits: Hit[] = [];
    for (const watch of this.watches) {
      const { armed, target } = watch;
      const at = Number(address - (armed?.address ?? 0n));
      if (!armed || at >= target.size || at + after.length <= 0) continue;
      const patched = (bytes: Buffer): Buffer => {
        const whole = Buffer.from(armed.bytes);
        bytes.copy(whole, Math.max(at, 0), Math.max(-at, 0));
        return whole;
      };
      const old = patched(before);
      // Work without checks got there first, and its change would otherwise go untold.
      this.tellAside(watch, old, "before this store");
      Object.assign(armed, { id: ++this.ids, bytes: patched(after) });
      const text = await this.judge(watch, old, armed.bytes, writer);
      if (text) hits.push({ watch, text });
    }
    return hits;
  }

  /** The hook has found a difference, or that the memory is gone. */
  async onLook(stop: Stop, state: HookState, owner: Owner): Promise<StopReport | undefined> {
    const watch = this.watches.find(({ armed }) => armed?.id === Number(state.result));
    if (!watch?.armed) return undefined;
    const { armed, target, breakpoint } = watch;
    if (state.event === "freed") return this.onFreed(watch);
    const [old, verdict] = [armed.bytes, await blame(stop, state, armed, this.parts.coverage)];
    const bytes = await this.target.hook.read(stop, state.seenBytes, target.size);
    if (!verdict) this.tellAside(watch, bytes, "by a copy from before its breakpoint was set");
    Object.assign(armed, { bytes, hasBeenCompared: true });
    if (!verdict || old.equals(bytes)) return undefined;
    const topFrame = await userFrameLevel(stop, owner);
    const what = await this.judge(watch, old, armed.bytes, { stop, owner, frame: topFrame ?? 0 });
    if (!what) return undefined;
    const text = `${what} ${verdict.text}`;
    this.client.print("console", `${text}\n`);
    this.client.notify(STORE_EVENT, {
      kind: "change",
      text,
      launch: verdict.launch,
      rerun: verdict.wasQueued ? "restart" : undefined,
    } satisfies StoreEvent);
    return { reason: "data breakpoint", owner, topFrame, breakpointIds: [breakpoint.id], description: what, text };
  }

  private onFreed(watch: Watch): undefined {
    const wasUnseen = watch.armed?.unfinished.length && !watch.armed.hasBeenCompared;
    this.end(watch, storeErrors.freed(watch.target.expression));
    if (wasUnseen)
      this.client.print(
        "important",
        "The launches that were under way when it was set could not be checked. Restart to check them.\n",
      );
  }

  private awaitsLaunch({ target, armed, hasEnded, breakpoint }: Watch): boolean {
    return !armed && !hasEnded && target.run !== this.target.hook.run && !this.parts.restOf(breakpoint);
  }

  private admit(watch: Watch): void {
    const { breakpoint, target } = watch;
    const others = this.watches.filter(({ hasEnded }) => !hasEnded);
    const bytes = others.reduce((sum, each) => sum + each.target.size, target.size);
    try {
      if (this.target.hook.whyAbsent) throw storeErrors.noHook(this.target.hook.whyAbsent);
      if (target.access !== "write") throw storeErrors.onlyWrites();
      if (others.length === MAX_WATCHES) throw storeErrors.tooMany();
      if (bytes > MAX_WATCHED_BYTES) throw storeErrors.tooLarge(bytes);
      parseHitCondition(breakpoint.spec.hitCondition);
      const message = `Waiting: it begins at launch ${target.since}, as in the run that it was set in.`;
      this.list.setStatus(breakpoint, this.awaitsLaunch(watch) ? { state: "pending", message } : { state: "bound" });
    } catch (error) {
      this.end(watch, error, true);
    }
  }

  private async arm(stop: Stop, watch: Watch): Promise<void> {
    const { target, breakpoint } = watch;
    if (this.parts.restOf(breakpoint)) return;
    if (this.awaitsLaunch(watch) && ((await this.target.hook.state(stop))?.launches ?? 0) < target.since) return;
    const address = await addressOf(stop, target);
    const bytes = await readDevice(stop, address, target.size).catch(ignoreRefusal);
    if (!bytes) throw storeErrors.freed(target.expression);
    watch.armed = { ...(await armingAt(stop)), id: ++this.ids, address, bytes };
    this.list.setStatus(breakpoint, { state: "bound" });
  }

  /** What the user has assigned is no reason to stop. It cannot be told from what a running kernel has stored. */
  private async takeEdits(stop: Stop, watch: Watch): Promise<void> {
    const { armed, target } = watch;
    const bytes = armed && (await readDevice(stop, armed.address, target.size).catch(ignoreRefusal));
    if (!armed || !bytes || bytes.equals(armed.bytes)) return;
    this.tellAside(watch, bytes, "at or before the last stop");
    Object.assign(armed, { id: ++this.ids, bytes });
  }

  private tellAside({ armed, target }: Watch, now: Buffer, when: string): void {
    if (!armed || armed.bytes.equals(now)) return;
    const changes = firstOf(changesIn(target.expression, target.type(), armed.bytes, now), MOST_TESTED);
    this.client.print("console", `${describeChanges(changes)} ${when}.\n`);
  }

  /** What has changed, if that is to stop the program. */
  private async judge(watch: Watch, before: Buffer, after: Buffer, writer: Context): Promise<string | undefined> {
    const { target, breakpoint } = watch;
    const { condition, hitCondition } = breakpoint.spec;
    const changes = firstOf(changesIn(target.expression, target.type(), before, after), MOST_TESTED + 1);
    let passing = changes;
    if (condition && changes.length > MOST_TESTED)
      this.client.print(
        "console",
        `"${condition}" was not tried, since more than ${MOST_TESTED} values changed at once.\n`,
      );
    else if (condition) {
      const outcomes = [];
      for (const change of changes) outcomes.push(await holdsAfter(change, condition, target, writer));
      const failure = outcomes.find((outcome) => outcome instanceof DebuggerRefusal);
      // Running on would hide the mistake.
      if (failure) this.client.print("console", `The breakpoint condition "${condition}" failed: ${failure.message}\n`);
      else passing = outcomes.flatMap((holds, index) => (holds && changes[index]) || []);
    }
    return passing.length > 0 && parseHitCondition(hitCondition)(++watch.hits) ? describeChanges(passing) : undefined;
  }

  private end(watch: Watch, error: unknown, isQuiet = false): void {
    if (!(error instanceof UserError)) throw error;
    [watch.hasEnded, watch.armed] = [true, undefined];
    this.list.setStatus(watch.breakpoint, { state: "failed", message: error.message });
    if (!isQuiet) this.client.print("important", `${error.message}\n`);
  }
}
