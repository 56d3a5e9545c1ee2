/** A program and those of its children that launch kernels, each in a session, with their stops in one queue. */
import { EventEmitter, once } from "node:events";
import type * as z from "zod";
import type { Streams } from "../host/pipes";
import { parseAttachConfig, parseLaunchConfig } from "../input/launch";
import { setBreakpoints } from "../operations/setBreakpoints";
import type { LaunchConfig } from "../protocol/launch";
import type { SessionClient } from "../session/client";
import { Debuggee } from "./debuggee";

export type Breakpoints = z.input<typeof setBreakpoints.schema>;
export type BreakpointStates = Awaited<ReturnType<typeof setBreakpoints.run>>;

export interface Member {
  debuggee: Debuggee;
  /** A child's. */
  name?: string;
}

export interface JobListener {
  print: SessionClient["print"];
  streams?: Streams;
}

export class Job {
  /** The program's. `exitCode` is absent if the session failed or was ended. */
  ending: { exitCode?: number } | undefined;
  readonly main: Member = { debuggee: new Debuggee() };
  private readonly members = new Set([this.main]);
  private readonly stopped: Member[] = [];
  private readonly news = new EventEmitter();
  private breakpoints: Breakpoints = { breakpoints: [] };
  /** Those whose sessions have started. */
  readonly live = new Set<Member>();

  constructor(private readonly listener: JobListener) {}

  async start(config: Record<string, unknown>, breakpoints: Breakpoints): Promise<BreakpointStates> {
    this.breakpoints = breakpoints;
    return this.begin(this.main, parseLaunchConfig(config).config);
  }

  /** In every process, also the ones to come. Gives their states in `member`. */
  async setBreakpoints(breakpoints: Breakpoints, member = this.main): Promise<BreakpointStates> {
    const states = await member.debuggee.ask(setBreakpoints, breakpoints);
    this.breakpoints = breakpoints;
    for (const other of this.live) if (other !== member) await other.debuggee.ask(setBreakpoints, breakpoints);
    return states;
  }

  /** The process that has stopped. Nothing once the program has ended, or `until` is aborted. */
  async nextStop(until: AbortSignal): Promise<Member | undefined> {
    while (this.stopped.length === 0 && !this.ending && !until.aborted)
      await once(this.news, "news", { signal: until }).catch(() => undefined);
    const member = this.stopped.shift();
    return !member || member.debuggee.session.execution.current ? member : this.nextStop(until);
  }

  /** The program first, which takes its children with it. */
  async close(): Promise<void> {
    await this.main.debuggee.close();
    await Promise.all([...this.members].map(({ debuggee }) => debuggee.close()));
  }

  private async begin(member: Member, config: LaunchConfig): Promise<BreakpointStates> {
    const { debuggee, name } = member;
    const { print, streams } = this.listener;
    this.members.add(member);
    try {
      await debuggee.load(config, {
        streams,
        print: (category, text) => print(category, name ? `${name}: ${text}` : text),
        stopped: () => void this.news.emit("news", this.stopped.push(member)),
        ended: (exitCode) => this.onEnded(member, exitCode),
        startDebugging: async (child) =>
          void (await this.begin(
            { debuggee: new Debuggee(), name: String(child.name) },
            parseAttachConfig(child).config,
          )),
      });
      const states = await debuggee.ask(setBreakpoints, this.breakpoints);
      this.live.add(member);
      await debuggee.session.start();
      return states;
    } catch (error) {
      this.live.delete(member);
      await debuggee.close();
      throw error;
    }
  }

  private onEnded(member: Member, exitCode: number | undefined): void {
    this.live.delete(member);
    if (member === this.main) this.ending = { exitCode };
    else void member.debuggee.close();
    this.news.emit("news");
  }
}
