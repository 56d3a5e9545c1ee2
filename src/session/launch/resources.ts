import { setTimeout as sleep } from "node:timers/promises";
import { debuggingErrors } from "../../errors/debugging";
import { remoteErrors } from "../../errors/remote";
import type { UserError } from "../../errors/userError";
import type { Gdb } from "../../gdb/gdb";
import type { ToolProcess } from "../../host/debuggerProcess";
import { Janitor } from "../../host/janitor";
import { hasPendingSignal, statusOf } from "../../host/processStatus";
import { Link, type Pipe } from "../../host/remote/link";
import { Scratch } from "../../host/scratch";
import type { Site } from "../../host/site";
import type { Relay } from "../../host/terminalRelay";
import type { ChildProcesses } from "../children/childProcesses";
import type { ParentLine } from "../children/parentLine";
import type { SessionClient } from "../client";
import { detachFrom, haltIfRunning } from "./attach";
import type { ProgramTerminal } from "./programTerminal";

const EXIT_GRACE_MS = 1500;
const LET_GO_LIMIT_MS = 10_000;
/** The debugger notices a broken connection a little before the link's end tells why. */
const SERVER_ENDING_MS = 1000;

export interface StartedDebugger {
  gdb: Gdb;
  process: ToolProcess;
  site: Site;
}

/** Everything that a session holds outside this process, so that one call releases it in any state. */
export class Resources {
  private readonly janitor = new Janitor();
  readonly scratch = new Scratch((scratch) => this.janitor.note({ scratch }));
  terminal: ProgramTerminal | undefined;
  children: ChildProcesses | undefined;
  parent: ParentLine | undefined;
  /** Runs in a halted process that is about to be left running. */
  beforeDetach: ((gdb: Gdb) => Promise<void>) | undefined;
  /** A served program's id is one on the server's machine, where no signal of ours reaches. */
  ownership: "launched" | "attached" | "served" = "launched";
  /** Set when the user wants a process that we attached to ended, instead of left running. */
  endsAttached = false;
  private debugger: StartedDebugger | undefined;
  /** To the debugger's machine, or to a server that we started. */
  private link: Link | undefined;
  /** The program, while it lives. */
  private pid: number | undefined;
  /** The same, also after it has ended. */
  private group: number | undefined;
  private lettingGo: Promise<unknown> | undefined;
  private readonly aborter = new AbortController();

  /** `keptRelay` is the editor's terminal, from the run before a restart. */
  constructor(readonly keptRelay?: Relay) {}

  /** Keeps the editor's terminal from being released. */
  handOverRelay(): Relay | undefined {
    if (this.terminal) this.terminal.keepsRelay = true;
    return this.terminal?.relay;
  }

  /** Aborted on release, which ends a launch that is still waiting for something. */
  get signal(): AbortSignal {
    return this.aborter.signal;
  }

  async openLink(pipe: Pipe, client: SessionClient): Promise<Link> {
    this.signal.throwIfAborted();
    const link = (this.link = new Link(pipe));
    await link.open((text) => client.print("console", text));
    return link;
  }

  /** For a debugger on this machine, as soon as it is spawned. */
  watchDebugger(pid: number, debuggerTemp: string): void {
    const graceMs = this.ownership === "launched" ? EXIT_GRACE_MS : LET_GO_LIMIT_MS;
    this.janitor.note({ debugger: pid, debuggerTemp, graceMs });
  }

  /** Once the debugger ends, its commands fail with the reason. */
  adopt<Started extends StartedDebugger>(started: Started): Started {
    const { gdb, process, site } = (this.debugger = started);
    void process.ended.then((how) => {
      const isLost = process instanceof Link && process.isLost;
      if (isLost) gdb.close(remoteErrors.linkLost(process.name, how, process.stderr));
      else gdb.close(debuggingErrors.debuggerDied(how, (gdb.lastWords + process.stderr).trim()));
    });
    const notePid = (pid?: number): void => {
      this.pid = pid;
      this.group = pid ?? this.group;
      if (this.ownership === "attached" && site.isLocal && !this.signal.aborted) this.janitor.note({ attached: pid });
      if (this.ownership !== "launched") return;
      site.noteProgram(pid, () => (this.pid = this.group = undefined));
      if (site.isLocal && !this.signal.aborted) this.janitor.note({ program: this.pid });
    };
    gdb.on("processStarted", notePid).on("processExited", notePid);
    return started;
  }

  /** Calls back when the server that we started fails, which the debugger may not notice until its next command. */
  onServerFailure(listener: (error: UserError) => void): void {
    void this.serverLink?.ended.then(async () => {
      const failure = await this.serverFailure();
      if (failure) listener(failure);
    });
  }

  async serverFailure(): Promise<UserError | undefined> {
    const link = this.serverLink;
    const how = link && (await Promise.race([link.ended, sleep(SERVER_ENDING_MS, undefined, { ref: false })]));
    if (!link || !how) return undefined;
    if (link.isLost) return remoteErrors.linkLost(link.name, how, link.stderr);
    return how === "exit code 0" ? undefined : remoteErrors.serverEnded(how, link.stderr);
  }

  /** The program, if our signals reach it. */
  get reachablePid(): number | undefined {
    const isOnWindows = process.platform === "win32" && this.debugger?.site.isLocal;
    return this.ownership === "served" || isOnWindows ? undefined : this.pid;
  }

  /** The end of what the program has printed, as far as it is known. */
  async lastOutput(): Promise<string> {
    return (await (this.terminal ?? this.parent)?.lastOutput()) ?? "";
  }

  /** For a terminal that cannot send the signal itself. */
  pressCtrlC(): void {
    const process = this.ownership === "served" ? "debugger" : this.pid;
    if (process) this.debugger?.site.signal(process, "SIGINT");
  }

  /** Whether SIGKILL has reached the program. It stays pending until the debugger has collected the process. */
  async programWasKilled(): Promise<boolean> {
    const [{ pid }, site] = [this, this.debugger?.site];
    return !!pid && !!site && this.ownership !== "served" && hasPendingSignal(site, pid, "SIGKILL");
  }

  /** Whether the process is no more, whatever the debugger says of it. */
  async programHasVanished(): Promise<boolean> {
    const [pid, site] = [this.reachablePid, this.debugger?.site];
    return !!pid && !!site && !(await statusOf(site, pid, "State"));
  }

  /** May be called again, for what a launch acquired while it was being given up. */
  async release(): Promise<void> {
    this.aborter.abort();
    const { gdb, process, site } = this.debugger ?? {};
    if (this.debugger) {
      const giveUp = sleep(LET_GO_LIMIT_MS, undefined, { ref: false });
      this.lettingGo ??= Promise.race([this.letGo(this.debugger).catch(() => undefined), giveUp]);
    }
    await this.lettingGo;
    const { pid } = this;
    if (pid) this.children?.endThoseOf(pid);
    // The debugger ends only what it has launched; from any other process it detaches.
    if (pid && this.ownership === "attached" && this.endsAttached) site?.signal(pid, "SIGKILL");
    gdb?.mi("-gdb-exit").catch(() => undefined);
    await process?.stop(EXIT_GRACE_MS);
    await this.link?.stop();
    if (site && this.ownership === "launched") await this.endGroup(site, this.pid ?? pid);
    this.pid = this.group = this.debugger = this.link = undefined;
    this.children?.close();
    this.parent?.close();
    this.terminal?.close();
    if (this.terminal?.relay !== this.keptRelay) this.keptRelay?.end();
    this.scratch.remove();
    await this.janitor.finish();
  }

  /** A program that we launched leads its own process group, so its children go with it. `pid`: it lived until now. */
  private async endGroup(site: Site, pid: number | undefined): Promise<void> {
    const { group } = this;
    if (pid) for (const id of [-pid, pid]) site.signal(id, "SIGKILL");
    // A leader that lives on was detached from, or is another process with that id.
    else if (group && site.isLocal && !(await statusOf(site, group, "State"))) site.signal(-group, "SIGKILL");
  }

  private async letGo({ gdb, site }: StartedDebugger): Promise<void> {
    if (!this.pid) return;
    // A server takes no order to end its program while that runs.
    if (this.ownership === "served") return haltIfRunning(gdb);
    if (this.ownership !== "attached" || this.endsAttached) return;
    // The debugger may take a dead process for a running one, which never halts.
    if (gdb.hasLostProcess && ((await this.programWasKilled()) || (await this.programHasVanished()))) return;
    await detachFrom(gdb, site, this.reachablePid, this.beforeDetach);
  }

  private get serverLink(): Link | undefined {
    return this.link === this.debugger?.process ? undefined : this.link;
  }
}
