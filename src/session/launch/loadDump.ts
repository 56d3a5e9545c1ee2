import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { resolve } from "node:path";
import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { IdleDump, launchErrors } from "../../errors/launch";
import { messageOf, UserError } from "../../errors/userError";
import { loadProgram, openDump } from "../../gdb/control";
import type { Gdb } from "../../gdb/gdb";
import type { Halt } from "../../gdb/halt";
import { unpackDump, type DumpFiles } from "../../host/dumpFile";
import { inspectDump } from "../../host/dumpLayout";
import type { LaunchPlan } from "../../host/launchPlan";
import type { SessionClient } from "../client";
import type { Resources } from "./resources";

export interface Dump {
  halt: Halt;
  /** The kinds of memory that it holds none of. */
  lacks: string[];
  writtenAt?: number;
  hasHost: boolean;
}

async function stageDump(
  { hostCore, config, cwd }: LaunchPlan,
  path: string,
  { scratch, signal }: Resources,
): Promise<DumpFiles> {
  const dump = await unpackDump(path, scratch, signal);
  const layout = await inspectDump(dump);
  if (layout.problem !== undefined) throw new DebuggerRefusal(layout.problem);
  if (!hostCore) return { dump, ...layout };
  const [core, program] = [scratch.path("host.core"), config.program && resolve(cwd, config.program)];
  await symlink(hostCore, core);
  return {
    dump,
    ...layout,
    host: { name: hostCore, core, program: program && existsSync(program) ? program : undefined },
  };
}

/** Gives nothing when the host core does not open, which costs only the host's side. */
async function openWithHost(gdb: Gdb, { dump, host }: DumpFiles, client: SessionClient): Promise<Halt | undefined> {
  if (!host) return undefined;
  const { name, core, program } = host;
  try {
    if (program) await loadProgram(gdb, program);
    const halt = await openDump(gdb, dump, core);
    client.print("console", `Host threads are from ${name}.${program ? "" : ' Set "program" if they lack symbols.'}\n`);
    return halt;
  } catch (error) {
    client.print(
      "console",
      `The host core ${name} did not open, so only the GPU is shown: ${keepRefusal(error).message}\n`,
    );
    return undefined;
  }
}

/** `staged` is given for a dump on another machine. */
export async function loadDump(
  gdb: Gdb,
  plan: LaunchPlan,
  path: string,
  staged: DumpFiles | undefined,
  resources: Resources,
  client: SessionClient,
): Promise<Dump> {
  const explain = (error: unknown): never => {
    const isExplained = error instanceof UserError && !(error instanceof DebuggerRefusal);
    throw isExplained ? error : launchErrors.dumpWontOpen(path, messageOf(error));
  };
  const files = staged ?? (await stageDump(plan, path, resources).catch(explain));
  try {
    const withHost = await openWithHost(gdb, files, client);
    const halt = withHost ?? (await openDump(gdb, gdb.paths.toFar(files.dump)));
    if (!halt.focus && !withHost) throw new IdleDump(path, files.writtenAt);
    return { halt, lacks: files.lacks, writtenAt: files.writtenAt, hasHost: withHost !== undefined };
  } catch (error) {
    if (error instanceof IdleDump) throw error;
    const reason = messageOf(error);
    throw reason.includes("unknown ABI version")
      ? launchErrors.dumpTooNew(path)
      : launchErrors.dumpWontOpen(path, reason);
  }
}
