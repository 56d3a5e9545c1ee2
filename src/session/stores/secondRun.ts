/** `stopAtStore`: goes to the store that Find First NaN saw, and says so if this run does not repeat it. */
import { ignoreRefusal } from "../../errors/debugging";
import { moduleFileOfFrame } from "../../gdb/frames";
import { splitName } from "../../host/copies/names";
import { readSections } from "../../host/cubin/sections";
import { formatDim, formatThread, type GpuThread } from "../../protocol/coordinates";
import { FORMAT_BITS, FORMAT_NAMES, infinityBits, type FoundStore } from "../../protocol/stores";
import type { BreakpointController } from "../breakpoints/controller";
import { threadCondition } from "../breakpoints/threadCondition";
import type { SessionClient, StopReport } from "../client";
import { kernelById, residentBlocks } from "../grid/residency";
import { kernelName } from "../hook/records";
import { launchOfKernel } from "../hook/launchNumbers";
import { recentLaunches } from "../hook/records";
import { isGpu } from "../scheduler";
import { frameOf } from "../stack";
import { readIn, type Stop } from "../stop";
import { inspect } from "../values/inspector";

const CAUSES = "Random numbers without a seed, atomics and timing can each make two runs differ.";

/** A double's upper word is enough, since the GPU's own NaNs have a bit set there. */
function valueCondition({ register, isHigh, format, kind }: FoundStore): string {
  const bits = Math.min(32, FORMAT_BITS[format]);
  const infinity = infinityBits(format) >> BigInt(FORMAT_BITS[format] - bits);
  const magnitude = `((unsigned)$R${register} >> ${isHigh ? "0x10" : 0} & 0x${(2 ** (bits - 1) - 1).toString(16)})`;
  return `${magnitude} ${kind === "nan" ? ">" : "=="} 0x${infinity.toString(16)}`;
}

export class SecondRun {
  private phase: "waiting" | "approaching" | "aimed" | "over" = "waiting";
  private address = 0n;

  constructor(
    private readonly store: FoundStore,
    private readonly breakpoints: BreakpointController,
    private readonly client: SessionClient,
  ) {}

  /** Until then no kernel may run as a copy, whose instructions lie elsewhere. */
  get isOver(): boolean {
    return this.phase === "over";
  }

  /** The host waits for that launch. */
  awaits(launch: number): boolean {
    return !this.isOver && launch === this.store.launch;
  }

  /** For a stop at a breakpoint or a kernel's start. Gives the one to show, if any. */
  async admit(stop: Stop, report: StopReport): Promise<StopReport | undefined> {
    const { owner, reason, breakpointIds } = report;
    if (this.isOver || !isGpu(owner)) return report;
    if (reason === "entry") {
      if (this.phase === "waiting") await this.aim(stop, owner);
      return undefined;
    }
    if (reason !== "instruction breakpoint" || breakpointIds) return report;
    if (this.phase === "approaching") return void this.aimAtStore();
    const { kind, format, launch } = this.store;
    const reached = (await launchOfKernel(stop, await kernelById(stop, owner.kernel)))?.launch ?? launch;
    if (reached !== launch)
      return {
        reason: "pause",
        owner,
        description: "Not repeated",
        text: this.giveUp(`the thread comes here in launch ${reached}`),
      };
    this.phase = "over";
    // A condition that fails also stops, and has said why.
    const holds = await inspect({ stop, owner, frame: 0 }, (language) =>
      language.holds(valueCondition(this.store)),
    ).catch(ignoreRefusal);
    if (!holds) return report;
    const text = `In launch ${launch}, ${formatThread(owner)} is about to store ${this.what} (${FORMAT_NAMES[format]}), as in the first run.`;
    this.client.print("console", `${text}\n`);
    const exceptionName = kind === "nan" ? "NaN" : "Infinity";
    return { reason: "exception", owner, exceptionName, description: exceptionName, text };
  }

  /** Gives the text of a stop, if that was the launch and the store has not come. */
  async onFinished(stop: Stop, launch: number): Promise<string | undefined> {
    if (!this.awaits(launch)) return undefined;
    const record = (await recentLaunches(stop)).find((each) => each.launch === launch);
    const other =
      record && this.phase === "waiting"
        ? `launch ${launch} was ${await kernelName(stop, record)}, with other code`
        : undefined;
    this.breakpoints.forgetOneRun();
    return this.giveUp(other);
  }

  onExit(): void {
    if (this.isOver) return;
    this.breakpoints.forgetOneRun();
    this.giveUp(
      this.phase === "waiting" ? `it ended without running that kernel as launch ${this.store.launch}` : undefined,
    );
  }

  private get what(): string {
    return this.store.kind === "nan" ? "a NaN" : "an infinity";
  }

  private giveUp(instead: string | undefined): string {
    const { launch, kernel } = this.store;
    const missed = `${formatThread(this.store)} of launch ${launch} (${splitName(kernel).name}) did not store ${this.what} there`;
    const text = `This run did not repeat the first: ${instead ?? missed}. ${CAUSES}`;
    this.phase = "over";
    this.client.print("important", `${text}\n`);
    return text;
  }

  /** A graph has several kernels, so one that is not the wanted one is only passed. */
  private async aim(stop: Stop, owner: GpuThread): Promise<void> {
    const { store } = this;
    const file = await readIn({ stop, owner, frame: 0 }, moduleFileOfFrame);
    const sections = file === undefined ? [] : readSections(await stop.target.site.read(file));
    const [kernel, own] = [store.kernel, store.function].map((wanted) =>
      sections.find(({ name }) => name === `.text.${wanted}`),
    );
    const { address: at } = await frameOf({ stop, owner, frame: 0 });
    if (!kernel || at < kernel.address || at >= kernel.address + BigInt(kernel.bytes.length)) return;
    if (own?.bytes.toString("hex", store.offset, store.offset + store.code.length / 2) !== store.code) return;
    this.address = own.address + BigInt(store.offset);
    const resident = await residentBlocks(stop, await kernelById(stop, owner.kernel));
    if (resident.some((block) => formatDim(block) === formatDim(store.block))) return this.aimAtStore();
    // Blocks that start while cuda-gdb steps others over their last instruction meet no breakpoint.
    this.phase = "approaching";
    this.breakpoints.keepUntilHit({ target: { kind: "instruction", address: at }, condition: this.isOwnThread });
  }

  private get isOwnThread(): string {
    return threadCondition(formatThread(this.store)).condition;
  }

  private aimAtStore(): void {
    this.phase = "aimed";
    const condition = `${this.isOwnThread} && ${valueCondition(this.store)}`;
    this.breakpoints.keepUntilHit({ target: { kind: "instruction", address: this.address }, condition });
  }
}
