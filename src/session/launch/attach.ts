import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { launchErrors } from "../../errors/launch";
import { ignoreUserError, messageOf, type UserError } from "../../errors/userError";
import { beginAttach } from "../../gdb/attach";
import { detach, interrupt, resume } from "../../gdb/control";
import { onDriverReport, type DriverReport } from "../../gdb/driverReports";
import { listHostThreads } from "../../gdb/frames";
import type { Gdb } from "../../gdb/gdb";
import { hasPendingSignal, statusOf } from "../../host/processStatus";
import type { Site } from "../../host/site";

const FORBIDDEN = /not permitted|Permission denied/i;

/** Waits for the halt that `cause` leads to; it returns false when none is to come. */
async function untilHalted(gdb: Gdb, cause: () => Promise<boolean | void> | void): Promise<void> {
  let settle: (failure?: Error) => void = () => undefined;
  const halted = new Promise<void>(
    (resolve, reject) => (settle = (failure) => (failure ? reject(failure) : resolve())),
  );
  const onHalt = (): void => settle();
  const onRefusal = (message: string): void => settle(new DebuggerRefusal(message));
  gdb.on("halted", onHalt).on("resumeFailed", onRefusal).on("closed", settle);
  try {
    await Promise.all([halted, Promise.resolve(cause()).then((haltComes) => haltComes === false && settle())]);
  } finally {
    gdb.off("halted", onHalt).off("resumeFailed", onRefusal).off("closed", settle);
  }
}

async function isRunning(gdb: Gdb): Promise<boolean> {
  const listing = await listHostThreads(gdb).catch(keepRefusal);
  // Through a server, cuda-gdb 12.1 lists no threads of a running program.
  if (listing instanceof DebuggerRefusal) return listing.message.includes("target is running");
  return listing.threads.some(({ running }) => running);
}

function refusalByDriver(pid: number, report: DriverReport): UserError | undefined {
  if (!("said" in report) || report.kind === "pythonError" || report.kind === "unknownCodeFormat") return undefined;
  return (report.kind === "noResources" ? launchErrors.attachLacksResources : launchErrors.attachFailedOnGpu)(
    pid,
    report.said,
  );
}

/** It is tried first and diagnosed afterwards, since no setting tells for sure whether it will be allowed. */
export async function attachTo(gdb: Gdb, site: Site, pid: number): Promise<void> {
  const tracer = Number(await statusOf(site, pid, "TracerPid"));
  const attach = async (): Promise<undefined> => {
    await untilHalted(gdb, () => beginAttach(gdb, pid, site));
    // cuda-gdb lets the process run once more, to start its GPU side.
    await untilHalted(gdb, () => isRunning(gdb));
  };
  const explain = (error: unknown): UserError => {
    if (tracer) return launchErrors.alreadyDebugged(pid, tracer);
    const reason = messageOf(error).replace(/^.*Error in sourced command file:\n/, "");
    return (FORBIDDEN.test(reason) ? launchErrors.attachForbidden : launchErrors.attachFailed)(pid, reason);
  };
  // When only the GPU side fails, cuda-gdb says so in passing, and then halts as if all were well, or never.
  let stopListening = (): void => undefined;
  const refused = new Promise<UserError>((resolve) => {
    stopListening = onDriverReport(gdb, (report) => {
      const refusal = refusalByDriver(pid, report);
      if (refusal) resolve(refusal);
    });
  });
  const failure = await Promise.race([refused, attach().catch(explain)]).finally(stopListening);
  if (failure) throw failure;
}

export function haltIfRunning(gdb: Gdb, halt = (): Promise<void> | void => interrupt(gdb)): Promise<void> {
  return untilHalted(gdb, async () => (await isRunning(gdb)) && halt());
}

/** `pid` is absent where no signal of ours reaches the process. */
export async function detachFrom(
  gdb: Gdb,
  site: Site,
  pid: number | undefined,
  lastJob?: (gdb: Gdb) => Promise<void>,
): Promise<void> {
  await haltIfRunning(gdb, pid ? () => site.signal(pid, "SIGSTOP") : undefined);
  await lastJob?.(gdb).catch(ignoreUserError);
  // A pause that lost its race against a breakpoint is still on its way, and would stop or end the process.
  for (const signal of ["SIGSTOP", "SIGINT"] as const)
    while (pid && (await hasPendingSignal(site, pid, signal))) await untilHalted(gdb, () => resume(gdb, "continue"));
  await detach(gdb);
}
