/** Runs an operation on a dump, with no editor. */
import { IdleDump } from "../errors/launch";
import { UserError } from "../errors/userError";
import { parseLaunchConfig } from "../input/launch";
import type { Operation } from "../operations/operation";
import { Debuggee } from "../unattended/debuggee";

export class DumpReader {
  private readonly open = new Set<Debuggee>();
  private isClosed = false;

  constructor(
    private readonly operation: Operation,
    private readonly debuggerPath: string,
  ) {}

  async read(coreFile: string): Promise<{ result: unknown; writtenAt?: number }> {
    // The process is about to end.
    if (this.isClosed) await new Promise(() => undefined);
    const debuggee = new Debuggee();
    this.open.add(debuggee);
    try {
      const { dump } = await debuggee.load(parseLaunchConfig({ coreFile, debuggerPath: this.debuggerPath }).config);
      if (!dump?.halt.focus) throw new IdleDump(coreFile, dump?.writtenAt);
      await debuggee.session.start();
      return { result: await debuggee.ask(this.operation, {}), writtenAt: dump.writtenAt };
    } catch (error) {
      if (error instanceof UserError) error.message = error.message.replace('"coreFile" names', "The command names");
      throw error;
    } finally {
      await debuggee.close();
      this.open.delete(debuggee);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.open].map((debuggee) => debuggee.close()));
  }
}
