/** What a run is heading for besides breakpoints: the start of one launch, or the capture of one. */
import { basename } from "node:path";
import { captureErrors } from "../../errors/copies";
import { messageOf, UserError } from "../../errors/userError";
import { setBreakOnLaunch } from "../../gdb/control";
import { CAPTURED_EVENT, type CaptureRequest, type CaptureResult, type CaptureSummary } from "../../protocol/launches";
import type { Progress, SessionClient } from "../client";
import type { Window } from "../hook/hook";
import { kernelName } from "../hook/records";
import type { LaunchRecord } from "../hook/records";
import type { Stop } from "../stop";
import { Capture } from "./capture";
import type { Answer } from "./dialogue";
import { captureGate } from "./gates";
import type { LiveGate } from "./liveGates";
import { fromLaunch } from "./schedule";

function describeCapture({ expression, launch, kernel, reached, unreadable, statistics }: CaptureSummary): string {
  const { min, max, nans, infinities } = statistics;
  const facts = [
    `${reached} threads`,
    min !== undefined && `minimum ${min}, maximum ${max}`,
    nans > 0 && `${nans} NaN`,
    infinities > 0 && `${infinities} infinite`,
    unreadable > 0 && `${unreadable} more could not read it`,
  ];
  return `${expression} in launch ${launch} (${kernel}): ${facts.filter(Boolean).join(", ")}.`;
}

export class Goals {
  captured: CaptureResult | undefined;
  /** Set when a capture has ended, until the stop that says so. */
  outcome: string | undefined;
  private capture: Capture | undefined;
  private progress: Progress | undefined;
  private catchesLaunch = false;

  constructor(
    private readonly client: SessionClient,
    private stopAtLaunch: number | undefined,
    private readonly pause: () => void,
  ) {}

  /** What kernel breakpoints are off for, since they would stop long before. */
  get heading(): string | undefined {
    if (this.capture) return "the capture";
    return this.stopAtLaunch && !this.catchesLaunch ? `launch ${this.stopAtLaunch}` : undefined;
  }

  get wishedCapture(): CaptureRequest | undefined {
    return this.capture?.request;
  }

  get dueCapture(): CaptureRequest | undefined {
    return this.capture?.isDue ? this.capture.request : undefined;
  }

  get windows(): Window[] {
    const { capture, stopAtLaunch } = this;
    const captured = capture?.launch === undefined ? capture?.request.launch : undefined;
    return [
      ...(stopAtLaunch ? [fromLaunch(stopAtLaunch + Number(this.catchesLaunch))] : []),
      ...(captured ? [fromLaunch(captured + Number(capture?.isDue))] : []),
    ];
  }

  startCapture(request: CaptureRequest, launches: number): void {
    const { expression, launch } = request;
    if (!captureGate(expression, { ...request, slot: 0 })) throw captureErrors.notANumber(expression);
    if (launch !== undefined && launch <= launches) throw captureErrors.launchIsPast(launch, launches);
    this.endCapture();
    this.capture = new Capture(request);
    this.progress = this.client.progress(`Capturing ${expression}`, true);
    this.progress.signal.addEventListener("abort", () => {
      this.endCapture();
      this.pause();
    });
  }

  async onHeld(stop: Stop, launch: number): Promise<void> {
    const { capture, stopAtLaunch } = this;
    if (stopAtLaunch && launch >= stopAtLaunch) {
      this.catchesLaunch = launch === stopAtLaunch;
      if (!this.catchesLaunch) this.stopAtLaunch = undefined;
      await stop.read((gdb) => setBreakOnLaunch(gdb, this.catchesLaunch || stop.target.breaksOnLaunch));
    }
    const wanted = capture?.launch === undefined ? capture?.request.launch : undefined;
    if (capture && launch === wanted) capture.isDue = true;
    if (wanted && launch > wanted) this.fail(captureErrors.notInLaunch(wanted));
  }

  /** For a launch of a copy that has the capture's gate. */
  async onSwapping(stop: Stop, record: LaunchRecord, gate: LiveGate): Promise<Answer> {
    const { capture } = this;
    const wanted = capture?.launch ?? capture?.request.launch ?? record.launch;
    if (!capture || wanted !== record.launch) return { order: "go" };
    const kernel = await kernelName(stop, record);
    return capture.begin(stop, record, gate, kernel).catch((error: unknown) => {
      this.fail(error);
      return { order: "go" };
    });
  }

  async onFinished(stop: Stop, launch: number, status: bigint): Promise<Answer> {
    if (this.capture?.launch !== launch) return { order: "go" };
    const result = await this.capture.finish(stop, status).catch((error: unknown) => this.fail(error));
    if (!result) return { order: "go" };
    this.captured = result;
    const summary = { ...result, data: undefined, states: undefined };
    this.endCapture();
    return {
      order: "unshare",
      onDone: () => {
        this.outcome = describeCapture(result);
        this.client.print("console", `${this.outcome}\n`);
        this.client.notify(CAPTURED_EVENT, summary);
      },
    };
  }

  /** Ends the capture, with a stop that says why. */
  fail(error: unknown): undefined {
    if (!(error instanceof UserError)) throw error;
    if (!this.capture) return;
    this.outcome = messageOf(error);
    this.client.print("important", `${this.outcome}\n`);
    this.endCapture();
  }

  /** A second run says for itself that its launch never came. */
  onExit(isSecondRun: boolean): void {
    const { stopAtLaunch, capture } = this;
    if (stopAtLaunch && !this.catchesLaunch && !isSecondRun)
      this.client.print("important", `The program ended before launch ${stopAtLaunch}.\n`);
    if (capture) {
      const { expression, path, line, launch } = capture.request;
      const missing = launch ? `launch ${launch} did not come, or does not reach` : "no later launch reached";
      this.client.print("important", `${expression} was not captured: ${missing} ${basename(path)}:${line}.\n`);
    }
    this.endCapture();
  }

  endCapture(): void {
    this.capture?.close();
    this.progress?.end();
    this.capture = undefined;
  }
}
