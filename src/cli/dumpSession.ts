/** Runs an operation on a dump, with no editor. */
import { IdleDump } from "../errors/launch";
import { UserError } from "../errors/userError";
import { planLaunch } from "../host/launchPlan";
import { parseLaunchConfig } from "../input/launch";
import type { Call, Operation } from "../operations/operation";
import { perform } from "../operations/perform";
import { BreakpointList } from "../session/breakpoints/list";
import type { SessionClient } from "../session/client";
import { ExceptionFilters } from "../session/faults/filters";
import { launch } from "../session/launch/launch";
import { Resources } from "../session/launch/resources";
import { Session } from "../session/session";

const ignore = (): void => undefined;
const NO_EDITOR: SessionClient = {
  ...{ stopped: ignore, resumed: ignore, started: ignore, hostThreadChanged: ignore, ended: ignore },
  ...{ print: ignore, notify: ignore, trace: ignore },
  progress: () => ({ signal: new AbortController().signal, update: ignore, end: ignore }),
};

function callOf(session: Session): Call {
  const context: Call["context"] = () => session.defaultContext();
  return {
    ...{ session, stop: session.execution.requireStopped().stop, namesFrame: false, context, gpuContext: context },
    ...{ progress: (title) => NO_EDITOR.progress(title), focusMoved: ignore, answerFirst: ignore },
  };
}

export class DumpReader {
  private readonly open = new Set<Resources>();
  private isClosed = false;

  constructor(
    private readonly operation: Operation,
    private readonly debuggerPath: string,
  ) {}

  async read(coreFile: string): Promise<{ result: unknown; writtenAt?: number }> {
    // The process is about to end.
    if (this.isClosed) await new Promise(ignore);
    const resources = new Resources();
    this.open.add(resources);
    try {
      const plan = planLaunch(parseLaunchConfig({ coreFile, debuggerPath: this.debuggerPath }).config);
      const wishes = { breakpoints: new BreakpointList(), filters: new ExceptionFilters() };
      const launched = await launch(plan, NO_EDITOR, resources);
      if (!launched.dump?.halt.focus) throw new IdleDump(coreFile, launched.dump?.writtenAt);
      const session = new Session(plan, launched, resources, wishes, NO_EDITOR);
      await session.start();
      return { result: await perform(this.operation, callOf(session), {}), writtenAt: launched.dump.writtenAt };
    } catch (error) {
      if (error instanceof UserError) error.message = error.message.replace('"coreFile" names', "The command names");
      throw error;
    } finally {
      await resources.release();
      this.open.delete(resources);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.open].map((resources) => resources.release()));
  }
}
