/** `lanewise run`: a program runs to its end unattended, and its stops are reported. */
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { ignoreUserError, keepUserError, messageOf } from "../../errors/userError";
import { withTimeLimit } from "../../host/patience";
import { describeStop } from "../../operations/describeStop";
import { pause, resume } from "../../operations/motions";
import { saveDump } from "../../operations/saveDump";
import { Job, type Member } from "../../unattended/job";
import { parseOptions, USAGE, type RunOptions } from "./options";
import { Report, type ReportedStop } from "./report";

const STATUS = { clean: 0, programFailed: 1, usage: 2, gpuFinding: 3, ownFailure: 4 };
/** Slurm kills a job 30 seconds after it has asked it to end. */
const LAST_LOOK_MS = { interrupted: 15_000, timeout: 120_000 };
/** Beyond `--max-stops`. A program may fault again and again. */
const MOST_EXTRA_STOPS = 10;

class Run {
  private readonly report: Report;
  private readonly job: Job;
  private readonly interrupted = new AbortController();
  private hasFinding = false;

  constructor(private readonly options: RunOptions) {
    const { stdin: input, stdout, stderr: errors } = process;
    this.report = new Report(options.json);
    this.job = new Job({
      streams: { input, errors, output: options.json ? errors : stdout },
      print: (_, text) => this.report.note(text),
    });
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => this.interrupted.abort(signal));
    // A reader that has gone, such as `head`, is no reason to leave processes behind.
    for (const stream of [stdout, errors]) stream.on("error", () => this.interrupted.abort("SIGPIPE"));
  }

  async toEnd(): Promise<number> {
    const { job, report, options, interrupted } = this;
    const until = withTimeLimit(interrupted.signal, options.timeoutMs);
    const giveUp = new Promise((resolve) => until.addEventListener("abort", resolve)).then(() =>
      sleep(LAST_LOOK_MS[interrupted.signal.aborted ? "interrupted" : "timeout"], undefined, { ref: false }),
    );
    try {
      await Promise.race([
        this.follow(until),
        giveUp.then(() => report.note("The program did not stop in time to be looked at.")),
      ]);
    } catch (error) {
      report.error = messageOf(error);
    }
    const { ending } = job;
    await job.close();
    if (ending && ending.exitCode === undefined && !until.aborted)
      report.error ??= "The debugger failed before the program's end.";
    const status = this.statusOf(ending?.exitCode);
    report.end(ending?.exitCode, status);
    return status;
  }

  private statusOf(exitCode: number | undefined): number {
    const { aborted, reason } = this.interrupted.signal as { aborted: boolean; reason: NodeJS.Signals };
    if (aborted) return 128 + constants.signals[reason];
    if (this.hasFinding) return STATUS.gpuFinding;
    return this.report.error ? STATUS.ownFailure : exitCode === 0 ? STATUS.clean : STATUS.programFailed;
  }

  private async follow(until: AbortSignal): Promise<void> {
    const { job, report, options } = this;
    const [program, ...args] = options.command;
    const config = { program, args, cwd: process.cwd(), debuggerPath: options.debuggerPath };
    const states = await job.start(config, { breakpoints: options.breakpoints, filters: options.nan ? ["nan"] : [] });
    for (const each of states) if (each.state === "failed") report.note(`${each.breakpoint}: ${each.message}`);
    for (let member; !until.aborted && (member = await job.nextStop(until));) {
      await this.look(member);
      if (report.stops.length === options.maxStops && (options.nan || options.breakpoints.length > 0)) {
        report.note(
          `That was stop ${options.maxStops}, so --break and --nan are off from here on. --max-stops allows more.`,
        );
        await job.setBreakpoints({ breakpoints: [] }, member);
      }
      if (!until.aborted) await member.debuggee.ask(resume, {}).catch(ignoreUserError);
    }
    // A clean status would say that the kernels were watched.
    report.error = job.main.debuggee.session.obstacle;
    if (!job.ending) await this.lookAtAll(this.interrupted.signal.aborted ? "interrupted" : "timeout");
  }

  /** A launcher that only waits for its workers has nothing to tell. */
  private async lookAtAll(reason: "interrupted" | "timeout"): Promise<void> {
    const { live, main } = this.job;
    const members = [...live].filter(
      (member) => member !== main || live.size === 1 || member.debuggee.session.target.hook.hasStarted,
    );
    for (const { debuggee } of members) await debuggee.ask(pause, {});
    for (const member of members) {
      while (live.has(member) && !member.debuggee.session.execution.current) await sleep(10);
      await this.look(member, reason);
    }
  }

  private async look({ debuggee, name }: Member, reason?: "interrupted" | "timeout"): Promise<void> {
    const { report, options } = this;
    // The process may have been killed meanwhile, as a launcher does when another rank has failed.
    const found = await debuggee.ask(describeStop, { print: options.print }).catch(ignoreUserError);
    if (!found) return;
    const stop: ReportedStop = { ...found, reason: reason ?? found.reason, process: name };
    const isFinding = !!stop.fault || (!!stop.kernel && (stop.reason === "exception" || stop.reason === "timeout"));
    this.hasFinding ||= isFinding;
    if (report.stops.length < options.maxStops + MOST_EXTRA_STOPS || reason) report.add(stop);
    if (!options.dump || report.dump || !stop.kernel || !(stop.fault ?? reason)) return;
    const saved = await debuggee.ask(saveDump, { path: options.dump }).catch(keepUserError);
    if (saved instanceof Error) report.note(saved.message);
    else report.dump = saved.path;
  }
}

export async function runUnattended(args: string[]): Promise<number> {
  let options: RunOptions | undefined;
  try {
    options = parseOptions(args);
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return STATUS.usage;
  }
  if (!options) console.log(USAGE);
  return options ? new Run(options).toEnd().finally(() => process.stdin.destroy()) : STATUS.clean;
}
