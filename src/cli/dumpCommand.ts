/** The command line of an operation on dumps. */
import { parseArgs } from "node:util";
import { launchErrors } from "../errors/launch";
import { messageOf, UserError } from "../errors/userError";
import { dumpsAmong, isFolder } from "../host/dumpFolders";
import { findTool, toolkitFolders } from "../host/toolkit";
import type { Operation } from "../operations/operation";
import { triage } from "../operations/triage";
import { withoutControls } from "../protocol/plainText";
import { DumpReader } from "./dumpSession";
import { describeJob, triageJob } from "./manyDumps";

const EXIT = { printed: 0, unreadableDump: 1, usage: 2, noDebugger: 3 };

export const operandsOf = ({ name }: Operation): string => (name === triage.name ? "DUMP|FOLDER…" : "DUMP");

function parse(args: string[], takesMany: boolean): { paths: string[]; json: boolean; named?: string } {
  const options = { json: { type: "boolean" }, debugger: { type: "string" } } as const;
  const { values, positionals: paths } = parseArgs({ args, options, allowPositionals: true });
  if (paths.length === 0 || (paths.length > 1 && !takesMany)) throw new UserError("Name a dump.");
  return { paths, json: values.json ?? false, named: values.debugger };
}

function fail(code: number, message: string): number {
  console.error(message);
  return code;
}

function showProgress(count: number, total: number): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${count < total ? `Read ${count} of ${total} dumps` : ""}`);
}

export async function runOnDump(operation: Operation, args: string[]): Promise<number> {
  const takesMany = operation.name === triage.name;
  let request: ReturnType<typeof parse>;
  try {
    request = parse(args, takesMany);
  } catch (error) {
    const form = `${operation.name} [--json] [--debugger CUDA_GDB] ${operandsOf(operation)}`;
    return fail(EXIT.usage, `${messageOf(error)}\nUsage: lanewise ${form}`);
  }
  const { paths, json, named } = request;
  // From Windows, it is looked for in WSL.
  const debuggerPath = named ?? (process.platform === "win32" ? "" : findTool("cuda-gdb", process.env));
  if (debuggerPath === undefined)
    return fail(EXIT.noDebugger, launchErrors.noDebugger("cuda-gdb", toolkitFolders(process.env)).message);
  const reader = new DumpReader(operation, debuggerPath);
  const leave = (): void => void reader.close().then(() => process.exit(EXIT.unreadableDump));
  process.once("SIGINT", leave).once("SIGTERM", leave);
  const print = (result: unknown, asText: () => string): void =>
    console.log(json ? JSON.stringify(result, undefined, 2) : withoutControls(asText()));
  try {
    if (takesMany && (paths.length > 1 || paths.some(isFolder))) {
      const dumps = dumpsAmong(paths);
      const job = await triageJob(dumps, reader, (count) => showProgress(count, dumps.length));
      print(job, () => describeJob(job));
      return job.groups.length > 0 ? EXIT.printed : EXIT.unreadableDump;
    }
    const { result } = await reader.read(paths[0] ?? "");
    print(result, () => operation.forDumps?.print(result) ?? "");
    return EXIT.printed;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return fail(EXIT.unreadableDump, withoutControls(error.message));
  }
}
