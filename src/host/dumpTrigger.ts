/** Has the driver dump a process that was started with CUDA_ENABLE_USER_TRIGGERED_COREDUMP. */
import { closeSync, constants, existsSync, openSync, readdirSync, readlinkSync } from "node:fs";
import { statSync, writeSync, type Stats } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { jobErrors } from "../errors/jobs";
import { messageOf } from "../errors/userError";
import { unpackDump } from "./dumpFile";
import { inspectDump } from "./dumpLayout";
import { environmentOf, isRunning } from "./processTree";
import { Scratch } from "./scratch";

const POLL_MS = 200;
const PATIENCE_MS = 60_000;
/** The driver reads through a buffer, and may not notice less. */
const TRIGGER = Buffer.alloc(4096, "1");

/** The files that a name of the driver's can stand for. */
class NamePattern {
  readonly folder: string;
  private readonly name: RegExp;

  /** The default names differ between drivers, but for their first word and the id. */
  constructor(given: string | undefined, firstWord: string, pid: number, cwd: string) {
    const path = resolve(cwd, (given || firstWord).replaceAll("%p", `${pid}`).replaceAll("%h", hostname()));
    const name = basename(path)
      .replace(/[^\w%]/g, "\\$&")
      .replaceAll("%t", "\\d+");
    this.folder = dirname(path);
    this.name = new RegExp(`^${name}${given ? "" : `(.*\\D)?${pid}`}(\\.nvcudmp)?(\\.gz)?$`);
  }

  files(): { path: string; stats: Stats }[] {
    return (existsSync(this.folder) ? readdirSync(this.folder) : []).flatMap((name) => {
      const path = join(this.folder, name);
      const stats = this.name.test(name) ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return stats ? { path, stats } : [];
    });
  }
}

async function isWhole(path: string, signal: AbortSignal): Promise<boolean> {
  const scratch = new Scratch();
  try {
    return (await inspectDump(await unpackDump(path, scratch, signal))).problem === undefined;
  } catch {
    return false;
  } finally {
    scratch.remove();
  }
}

export class DumpTrigger {
  /** The driver aborts the process after the dump, unless it was told not to. */
  readonly endsProcess: boolean;
  private readonly dumps: NamePattern;
  private readonly pipe: string;
  private readonly flags: string;

  /** Checks all that it can, and changes nothing. */
  constructor(readonly pid: number) {
    if (!isRunning(pid)) throw jobErrors.noProcess(pid);
    let variable: ReturnType<typeof environmentOf>, cwd: string;
    try {
      variable = environmentOf(pid);
      cwd = readlinkSync(`/proc/${pid}/cwd`);
    } catch (error) {
      throw jobErrors.notYours(pid, messageOf(error));
    }
    const [file, pipeName] = [variable("CUDA_COREDUMP_FILE"), variable("CUDA_COREDUMP_PIPE")];
    const pipes = new NamePattern(pipeName, "corepipe", pid, cwd);
    const [pipe] = pipes
      .files()
      .filter(({ stats }) => stats.isFIFO())
      .sort((a, b) => b.stats.ctimeMs - a.stats.ctimeMs);
    // A program can also set the variable for itself, which /proc does not show.
    if (!pipe && variable("CUDA_ENABLE_USER_TRIGGERED_COREDUMP") !== "1") throw jobErrors.notPrepared(pid);
    if (!pipe) throw jobErrors.noPipe(pid, pipes.folder);
    if (file?.startsWith("|")) throw jobErrors.dumpIsPiped(pid, pipe.path);
    this.pipe = pipe.path;
    this.dumps = new NamePattern(file, "core", pid, cwd);
    this.flags = variable("CUDA_COREDUMP_GENERATION_FLAGS") ?? "";
    this.endsProcess = !this.flags.includes("skip_abort");
  }

  /** The request is made at once, so that the ranks of a job are dumped together. Gives the path. */
  async take(signal: AbortSignal, patienceMs = PATIENCE_MS): Promise<string> {
    const { pid, dumps, flags } = this;
    const stateOf = ({ path, stats }: { path: string; stats: Stats }): string =>
      `${path} ${stats.size} ${stats.mtimeMs}`;
    const before = new Set(dumps.files().map(stateOf));
    let changedAt = Date.now();
    this.request();
    for (let [last, checked] = ["", ""]; ; await sleep(POLL_MS, undefined, { signal })) {
      const wasAlive = isRunning(pid);
      const written = dumps.files().filter((each) => each.stats.isFile() && !before.has(stateOf(each)));
      const state = written.map(stateOf).join();
      if (state !== checked && (state === last || !wasAlive)) {
        checked = state;
        for (const { path } of written) if (await isWhole(path, signal)) return path;
      }
      if (state !== last) [last, changedAt] = [state, Date.now()];
      if (!wasAlive) throw jobErrors.endedWithoutDump(pid, dumps.folder, flags);
      if (Date.now() - changedAt > patienceMs)
        throw written.length > 0
          ? jobErrors.dumpStalled(pid, dumps.folder, flags)
          : jobErrors.noDump(pid, dumps.folder);
    }
  }

  private request(): void {
    try {
      const pipe = openSync(this.pipe, constants.O_WRONLY | constants.O_NONBLOCK);
      writeSync(pipe, TRIGGER);
      closeSync(pipe);
    } catch (error) {
      throw jobErrors.pipeRefuses(this.pid, this.pipe, messageOf(error));
    }
  }
}
