import { setTimeout as sleep } from "node:timers/promises";
import { describeBarrier, describeFault } from "../../diagnose/summary";
import { ignoreUserError } from "../../errors/userError";
import type { Halt } from "../../gdb/halt";
import type { Diagnosis } from "../../protocol/diagnosis";
import type { SessionClient, StopReport } from "../client";
import { ownerOf } from "../execution/motions";
import type { Owner } from "../scheduler";
import { framesUnderDriver, isInEndingCall, userFrameLevel } from "../stack";
import type { Stop } from "../stop";
import { ApiMessages, probingLibrary } from "./apiErrors";
import { readFault } from "./fault";
import { readBarriers } from "./hang";
import { FAULT_WITHOUT_PLACE, findFaultedWarp, tellsOfFault } from "./lateFault";

/** A pause waits this long for its explanation. A later one goes to the console alone. */
const HANG_PATIENCE_MS = 1500;

export async function diagnose(stop: Stop, { fault }: Pick<StopReport, "fault">): Promise<Diagnosis> {
  if (fault) return { fault, barriers: [], summary: describeFault(fault) };
  const barriers = await stop.once("barriers", () => readBarriers(stop));
  return { barriers, summary: barriers.map(describeBarrier).join("\n") };
}

export const EXITED_AFTER_FAULT =
  "The program exited with code 0, but a kernel had faulted. Whatever it read from the GPU after that is not to be trusted.\n";

/** For Run Without Debugging. `mustEnd`: resumed, the kernel would pass its trap and succeed. */
export function crashWithoutDebugging({ signal, focus }: Halt): { how: string; mustEnd?: true } | undefined {
  if (focus && signal?.name === "SIGTRAP") return { how: "A kernel trapped, so the program was ended.", mustEnd: true };
  return signal?.name.startsWith("CUDA_EXCEPTION") ? { how: `A kernel faulted: ${signal.meaning}.` } : undefined;
}

/** Explains the stops that are not a breakpoint's or a step's. */
export class FaultJudge {
  readonly apiMessages = new ApiMessages();
  hasSeenFault = false;
  private readonly probers = new Set<string>();

  constructor(
    private readonly client: SessionClient,
    private readonly programOutput: () => Promise<string>,
  ) {}

  /** Gives nothing for a signal that is not worth a stop. */
  async signal(stop: Stop, halt: Halt): Promise<StopReport | undefined> {
    const { name = "", meaning = "" } = halt.signal ?? {};
    const owner = ownerOf(halt);
    if (name === "SIGINT") return this.pause(stop, halt);
    // cuda-gdb stops at any failed call, a harmless one too, when it finds that the GPU has faulted meanwhile.
    const exception = await this.gpuException(stop, halt);
    if (exception) return exception;
    if (name !== "CUDA API ERROR")
      return { reason: "exception", owner, exceptionName: name, description: meaning, text: `${name}: ${meaning}` };
    if (tellsOfFault(meaning) && !this.hasSeenFault) return this.lateFault(stop, owner, meaning);
    if (stop.target.passesApiErrors || this.apiMessages.isHarmless(meaning)) return undefined;
    return (await this.isProbe(stop, owner, meaning)) ? undefined : this.apiError(stop, owner, meaning);
  }

  async pause(stop: Stop, halt: Halt): Promise<StopReport> {
    const explaining = diagnose(stop, {}).then(({ summary }) => {
      if (summary) this.client.print("console", `${summary}\n`);
      return summary || undefined;
    }, ignoreUserError);
    const text = await Promise.race([explaining, sleep(HANG_PATIENCE_MS, undefined, { ref: false })]);
    return { reason: "pause", owner: ownerOf(halt), text, description: text && "Paused: threads wait at a barrier" };
  }

  async dump(stop: Stop, halt: Halt): Promise<StopReport> {
    const report = (await this.gpuException(stop, { ...halt, signal: undefined })) ?? (await this.pause(stop, halt));
    return { ...report, description: report.description ?? "GPU dump" };
  }

  private async apiError(stop: Stop, owner: Owner, meaning: string, advice?: string): Promise<StopReport> {
    const exceptionName = /returned (\w+)/.exec(meaning)?.[1] ?? "CUDA API ERROR";
    const text = [this.apiMessages.describe(meaning), advice].filter(Boolean).join("\n");
    const topFrame = await userFrameLevel(stop, owner);
    return this.announced({ reason: "exception", owner, exceptionName, description: "CUDA API error", text, topFrame });
  }

  private async lateFault(stop: Stop, owner: Owner, meaning: string): Promise<StopReport> {
    const missed = await findFaultedWarp(stop).catch(ignoreUserError);
    const report = missed && (await this.gpuException(stop, missed).catch(ignoreUserError));
    this.hasSeenFault = true;
    return report ?? this.apiError(stop, owner, meaning, FAULT_WITHOUT_PLACE);
  }

  private async isProbe(stop: Stop, owner: Owner, meaning: string): Promise<boolean> {
    const library = probingLibrary(meaning, await framesUnderDriver(stop, owner));
    if (!library) return false;
    const failure = this.apiMessages.describe(meaning);
    if (!this.probers.has(library))
      this.client.print(
        "console",
        `${library} tries CUDA calls that may fail, and those do not stop. The first: ${failure}\n`,
      );
    this.probers.add(library);
    return true;
  }

  private async gpuException(stop: Stop, halt: Halt): Promise<StopReport | undefined> {
    const fault = await readFault(stop, halt, await this.programOutput());
    if (!fault) return undefined;
    this.hasSeenFault = true;
    const owner = ownerOf(halt);
    const isInLibrary = !halt.focus || isInEndingCall(halt.frame);
    const topFrame = isInLibrary ? await userFrameLevel(stop, owner) : undefined;
    const text = describeFault(fault);
    return this.announced({
      reason: "exception",
      owner,
      exceptionName: fault.name,
      description: fault.name,
      text,
      fault,
      topFrame,
    });
  }

  private announced(report: StopReport): StopReport {
    this.client.print("console", `${report.text}\n`);
    return report;
  }
}
