import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { sanitizerErrors } from "../errors/sanitizer";
import { isRunning, processesUnder, signalProcess } from "./processTree";
import type { Environment } from "./toolkit";
import { endWindowsProcessTree } from "./windows/system";

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export function describeEnding({ code, signal }: Ending): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

const POLL_MS = 20;
/** The driver takes a moment to free the GPU of a killed process. */
const DEATH_LIMIT_MS = 5000;
/** A child that left the tree can hold the pipes open for ever. */
const LAST_OUTPUT_MS = 200;

/** A command and everything that it starts. */
export class ProcessRun {
  /** Settles when none of the processes is left. */
  readonly ended: Promise<Ending>;
  private group: number | undefined;
  /** One that left the group cannot be found again once its parent has died, and may take longer to die. */
  private readonly killed = new Set<number>();

  constructor(
    [file = "", ...args]: string[],
    cwd: string,
    env: Environment,
    { print, input }: { print: (text: string) => void; input?: Readable },
  ) {
    const child = spawn(file, args, { cwd, env, detached: process.platform !== "win32", windowsHide: true });
    this.group = child.pid;
    // The program need not read its input.
    child.stdin.on("error", () => undefined);
    if (input) input.pipe(child.stdin);
    else child.stdin.end();
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", print);
    const closed = new Promise((resolve) => child.on("close", resolve));
    this.ended = new Promise<Ending>((resolve, reject) => {
      child.on("error", (error) => reject(sanitizerErrors.wontStart(file, error.message)));
      child.on("exit", (code, signal) => resolve({ code, signal }));
    }).then(async (ending) => {
      // Windows may give the id to another process at once.
      if (process.platform === "win32") this.group = undefined;
      const deadline = Date.now() + DEATH_LIMIT_MS;
      while ((this.kill() > 0 || [...this.killed].some(isRunning)) && Date.now() < deadline) await sleep(POLL_MS);
      this.group = undefined;
      await Promise.race([closed, sleep(LAST_OUTPUT_MS)]);
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      return ending;
    });
  }

  /** Waits for the end, which any of the signals brings about at once. */
  endedOrKilledBy(...signals: (AbortSignal | undefined)[]): Promise<Ending> {
    for (const signal of signals) signal?.addEventListener("abort", () => this.kill());
    return this.ended;
  }

  /** Kills the processes, but for those whose name matches `spared`, and counts them. Windows spares none. */
  kill(spared?: RegExp): number {
    if (this.group && process.platform === "win32") {
      endWindowsProcessTree(this.group);
      return 1;
    }
    const doomed = this.group ? processesUnder(this.group).filter(({ name }) => !spared?.test(name)) : [];
    for (const { pid } of doomed) {
      signalProcess(pid, "SIGKILL");
      this.killed.add(pid);
    }
    return doomed.length;
  }
}
