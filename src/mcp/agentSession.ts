/** What an agent is debugging: one job at a time, and the process of it that stopped last. */
import { unattendedErrors } from "../errors/unattended";
import { withTimeLimit } from "../host/patience";
import { describeStop, stopAsText } from "../operations/describeStop";
import type { Debuggee } from "../unattended/debuggee";
import { Job, type Breakpoints, type BreakpointStates, type Member } from "../unattended/job";

const KEPT_CHARACTERS = 2000;

/** The end of a text that may grow without bound. */
class Tail {
  private text = "";
  private dropped = 0;

  add(more: string): void {
    const whole = this.text + more;
    this.text = whole.slice(-KEPT_CHARACTERS);
    this.dropped += whole.length - this.text.length;
  }

  take(heading: string, without?: string): string | undefined {
    const text = (without ? this.text.replace(without, "") : this.text).trim();
    const cut = this.dropped > 0 ? ` (${this.dropped} earlier characters are left out)` : "";
    [this.text, this.dropped] = ["", 0];
    return text ? `${heading}${cut}:\n${text}` : undefined;
  }
}

export class AgentSession {
  private job: Job | undefined;
  private member: Member | undefined;
  private output = new Tail();
  private notes = new Tail();

  constructor(readonly debuggerPath: string | undefined) {}

  private get liveJob(): Job {
    if (!this.job) throw unattendedErrors.noSession();
    if (this.job.ending) throw unattendedErrors.ended();
    return this.job;
  }

  private get current(): Member {
    const { live, main } = this.liveJob;
    return this.member && live.has(this.member) ? this.member : main;
  }

  /** Stopped or running. */
  get debuggee(): Debuggee {
    return this.current.debuggee;
  }

  get stopped(): Debuggee {
    const { debuggee } = this;
    if (!debuggee.session.execution.current) throw unattendedErrors.running();
    return debuggee;
  }

  /** Ends the one before it. */
  async start(config: Record<string, unknown>, breakpoints: Breakpoints): Promise<BreakpointStates> {
    await this.end();
    const job = (this.job = new Job({
      print: (category, text) => (category === "stdout" ? this.output : this.notes).add(text),
    }));
    return job.start({ debuggerPath: this.debuggerPath, ...config }, breakpoints).catch((error: unknown) => {
      if (this.job === job) this.job = undefined;
      throw error;
    });
  }

  setBreakpoints(breakpoints: Breakpoints): Promise<BreakpointStates> {
    return this.liveJob.setBreakpoints(breakpoints, this.current);
  }

  type(line: string): void {
    this.liveJob.main.debuggee.session.typeToProgram(line);
  }

  /** Tells of the next stop or the end, with what has been printed since the last answer. */
  async wait(seconds: number, cancel: AbortSignal): Promise<string> {
    const { job } = this;
    if (!job) throw unattendedErrors.noSession();
    const standing = !job.ending && this.debuggee.session.execution.current ? this.current : undefined;
    const patience = withTimeLimit(cancel, standing ? 0 : seconds * 1000);
    const member = (await job.nextStop(patience)) ?? standing;
    this.member = member ?? this.member;
    const stop = await member?.debuggee.ask(describeStop, {});
    const state = stop
      ? `Stopped${member?.name ? ` in ${member.name}` : ""}: ${stopAsText(stop)}`
      : job.ending
        ? job.ending.exitCode === undefined
          ? "The session has failed."
          : `The program exited with code ${job.ending.exitCode}.`
        : `Still running after ${seconds} s. Call "run" with "wait" to go on waiting, or with "pause" to see where it is.`;
    return [state, this.output.take("Program output"), this.notes.take("Notes", stop?.text)]
      .filter(Boolean)
      .join("\n\n");
  }

  async end(): Promise<void> {
    const { job } = this;
    this.job = this.member = undefined;
    await job?.close();
    this.output = new Tail();
    this.notes = new Tail();
  }
}
