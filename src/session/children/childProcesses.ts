/** Gets each child process that launches a kernel a session of its own. hook/child.c and parentLine.ts call here. */
import { createServer, type Server, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { childNotes } from "../../errors/children";
import { messageOf } from "../../errors/userError";
import type { LaunchPlan } from "../../host/launchPlan";
import { rankIn } from "../../host/processes";
import { lineageBelow, nameOfProcess, signalProcess } from "../../host/processTree";
import { PARENT_ATTRIBUTE } from "../../protocol/launch";
import type { SessionClient } from "../client";

/** For the client to start a session, and for that to call. */
const CLAIM_LIMIT_MS = 60_000;

const INHERITED = [
  ...(["debuggerPath", "miDebuggerPath", "miDebuggerArgs", "environment", "initCommands", "setupCommands"] as const),
  ...(["sourceFileMap", "sysroot", "additionalSOLibSearchPath", "compileCommands", "compileCommand"] as const),
  ...(["breakOnLaunch", "gpuStepping", "onAPIError", "debugCopies", "ignoredStores", "verboseLogging"] as const),
];

interface Waiting {
  /** Closing it lets the child go on. */
  line: Socket;
  hook: string;
  timer: NodeJS.Timeout;
}

export class ChildProcesses {
  /** Those that have launched a kernel. */
  readonly seen = new Set<number>();
  private readonly waiting = new Map<number, Waiting>();
  private readonly lines = new Set<Socket>();
  private readonly server: Server;

  constructor(
    private readonly path: string,
    private readonly plan: LaunchPlan,
    private readonly client: SessionClient,
    private readonly programOutput: () => Promise<string>,
  ) {
    this.server = createServer((line) => this.onCall(line)).listen(path);
    this.server.on("error", (error) => this.note(`Child processes run undebugged: ${error.message}`));
  }

  /** A launcher such as torchrun takes its workers and their helpers out of its process group, and cannot end them when it is killed. */
  endThoseOf(program: number): void {
    // All are found first, since the end of a shared parent orphans the rest.
    const all = new Set([...this.seen].flatMap((pid) => lineageBelow(program, pid)));
    for (const pid of all) signalProcess(pid, "SIGKILL");
  }

  close(): void {
    this.server.close();
    for (const line of this.lines) line.destroy();
  }

  private note(text: string): void {
    this.client.print("console", `${text}\n`);
  }

  private onCall(line: Socket): void {
    this.lines.add(line.on("close", () => this.lines.delete(line)));
    const reply = (answer: string): void => void line.write(`${JSON.stringify(answer)}\n`);
    createInterface({ input: line })
      .on("error", () => undefined)
      .on("line", (text) => {
        const [word, pid, hook = "", ...variables] = text.split(" ");
        if (word === "child") this.onChild(Number(pid), line, hook, rankIn(variables));
        if (word === "claim") reply(this.onClaim(Number(pid), line));
        if (word === "output") void this.programOutput().then(reply);
      });
  }

  private onChild(pid: number, line: Socket, hook: string, rank: number | undefined): void {
    const { config, cwd } = this.plan;
    const { startDebugging } = this.client;
    const name = `${rank === undefined ? nameOfProcess(pid) : `Rank ${rank}`} (process ${pid})`;
    const letGo = (why: string): void => {
      if (!line.destroyed) this.note(why);
      line.destroy();
    };
    this.seen.add(pid);
    if (Array.isArray(config.childProcesses) && !config.childProcesses.includes(rank ?? -1))
      return letGo(childNotes.notPicked(name));
    if (!startDebugging) return letGo(childNotes.noSessions(name, pid));
    const timer = setTimeout(() => letGo(childNotes.failed(name, pid, "its session did not start")), CLAIM_LIMIT_MS);
    this.waiting.set(pid, { line, hook, timer });
    line.on("close", () => {
      clearTimeout(timer);
      this.waiting.delete(pid);
    });
    startDebugging({
      ...Object.fromEntries(INHERITED.map((attribute) => [attribute, config[attribute]])),
      ...{ name, processId: pid, cwd, logFile: config.logFile && `${config.logFile}.${pid}` },
      [PARENT_ATTRIBUTE]: this.path,
    }).catch((error: unknown) => letGo(childNotes.failed(name, pid, messageOf(error) || "the client refused")));
  }

  /** Gives the hook's path, or nothing for a child that has gone on. It waits no longer than its session lives. */
  private onClaim(pid: number, session: Socket): string {
    const child = this.waiting.get(pid);
    this.waiting.delete(pid);
    clearTimeout(child?.timer);
    session.on("close", () => child?.line.destroy());
    return child?.hook ?? "";
  }
}
