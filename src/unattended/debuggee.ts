/** One session that no editor drives. Operations are all that is asked of it. */
import type * as z from "zod";
import { unattendedErrors } from "../errors/unattended";
import { planLaunch } from "../host/launchPlan";
import type { Call, Operation } from "../operations/operation";
import { perform } from "../operations/perform";
import type { LaunchConfig } from "../protocol/launch";
import { BreakpointList } from "../session/breakpoints/list";
import type { Progress, SessionClient } from "../session/client";
import { ExceptionFilters } from "../session/faults/filters";
import { launch, type Launched } from "../session/launch/launch";
import { Resources } from "../session/launch/resources";
import { Session } from "../session/session";
import { readStack } from "../session/stack";
import type { Context } from "../session/stop";

const ignore = (): void => undefined;
const progressUntil = (signal = new AbortController().signal): Progress => ({ signal, update: ignore, end: ignore });

const SILENT: SessionClient = {
  ...{ stopped: ignore, resumed: ignore, started: ignore, hostThreadChanged: ignore, ended: ignore },
  ...{ print: ignore, notify: ignore, trace: ignore, progress: () => progressUntil() },
};

export interface Asking {
  /** By default, the innermost that the user would see. */
  frame?: number;
  cancel?: AbortSignal;
}

export class Debuggee {
  private readonly resources = new Resources();
  private loaded: Session | undefined;

  get session(): Session {
    if (!this.loaded) throw unattendedErrors.noSession();
    return this.loaded;
  }

  /** Nothing runs until `session.start`. */
  async load(config: LaunchConfig, listener: Partial<SessionClient> = {}): Promise<Launched> {
    const [plan, client] = [planLaunch(config), { ...SILENT, ...listener }];
    const launched = await launch(plan, client, this.resources);
    const wishes = { breakpoints: new BreakpointList(), filters: new ExceptionFilters() };
    this.resources.signal.throwIfAborted();
    this.loaded = new Session(plan, launched, this.resources, wishes, client);
    return launched;
  }

  ask<Schema extends z.ZodType, Result>(
    operation: Operation<Schema, Result>,
    args: z.input<Schema>,
    asking: Asking = {},
  ): Promise<Result> {
    return perform(operation, this.callOf(asking), args);
  }

  /** A launched program ends, and one that was attached to runs on. */
  close(): Promise<void> {
    this.loaded?.abandon();
    return this.resources.release();
  }

  private callOf({ frame, cancel }: Asking): Call {
    const { session } = this;
    const inFrame = async (innermost: Context): Promise<Context> => {
      if (frame === undefined) return innermost;
      const { depth } = await readStack(innermost.stop, innermost.owner, frame, 1);
      if (frame >= depth) throw unattendedErrors.noSuchFrame(frame, depth);
      return { ...innermost, frame };
    };
    return {
      ...{ session, namesFrame: frame !== undefined, answerFirst: ignore },
      get stop() {
        return session.execution.requireStopped().stop;
      },
      context: async () => inFrame(await session.defaultContext()),
      async gpuContext() {
        return inFrame({ stop: this.stop, owner: await session.focus.require(), frame: 0 });
      },
      progress: () => progressUntil(cancel),
      focusMoved: (owner) => session.looksAt(owner),
    };
  }
}
