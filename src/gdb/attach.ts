import { ignoreRefusal } from "../errors/debugging";
import type { Controls } from "./commands";

interface Files {
  scratchPath(name: string): string;
  write(path: string, text: string): Promise<void>;
}

/**
 * These resume the process after the command has ended, and then print a token that was never set, which can crash them.
 * A script keeps the command going. From 13.1 on it goes on by itself, and the CLI's `attach` crashes instead.
 */
const RESUMES_LATE = /cuda-gdb (12\.\d+|13\.0)\b[^]*GNU gdb 14\./;

/** Sent without a token, since there is not always a reply. A halt says that it is done. */
export async function beginAttach(gdb: Controls, pid: number, files: Files): Promise<void> {
  const banner = await gdb.cli("show version").catch(ignoreRefusal);
  if (!RESUMES_LATE.test(banner ?? "")) return gdb.sendWithoutReply(`-target-attach ${pid}`);
  const script = files.scratchPath(`attach${pid}`);
  await files.write(script, `attach ${pid}\n`);
  gdb.sendWithoutReply(`-interpreter-exec console "source ${script}"`);
}
