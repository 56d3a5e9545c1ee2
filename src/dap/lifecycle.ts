import { Cancelled, debuggingErrors } from "../errors/debugging";
import { parseLaunchConfig, type ParsedConfig } from "../input/launch";
import { withProgress, type SessionClient } from "../session/client";
import { launch } from "../session/launch/launch";
import { planLaunch, type LaunchPlan } from "../host/launchPlan";
import { Resources } from "../session/launch/resources";
import { Session, type Wishes } from "../session/session";

/** Launch or attach, restart and shutdown. Clients differ in the order of `launch` and `configurationDone`; either works. */
export class Lifecycle {
  current: Session | undefined;
  private resources = new Resources();
  private launchArguments: Record<string, unknown> | undefined;
  private parse: (args: Record<string, unknown>) => ParsedConfig = parseLaunchConfig;
  private launching: Promise<void> | undefined;
  private starting: Promise<void> | undefined;
  private restarting: Promise<void> = Promise.resolve();
  /** How often the client has ended the session. A restart from before that does not start it again. */
  private endings = 0;
  private configured = false;

  constructor(
    private readonly client: SessionClient,
    private readonly wishes: Wishes,
    private readonly onPlanned: (plan: LaunchPlan) => void,
  ) {}

  get session(): Session {
    if (!this.current) throw debuggingErrors.notStarted();
    return this.current;
  }

  /** The session once a launch under way has finished; nothing if there is none, or it failed. */
  async settled(): Promise<Session | undefined> {
    await this.launching?.catch(() => undefined);
    return this.current;
  }

  async launch(args: Record<string, unknown>, parse = this.parse): Promise<void> {
    if (this.launching) throw debuggingErrors.alreadyLaunched();
    this.launchArguments = args;
    this.parse = parse;
    await (this.launching = this.prepare(args));
    if (this.configured) await this.start();
  }

  async configurationDone(): Promise<void> {
    this.configured = true;
    // A launch under way starts the program itself, and reports a failure once.
    if (this.current) await this.start();
  }

  /** One that comes during another waits for it. */
  restart(args?: Record<string, unknown>): Promise<void> {
    const { endings } = this;
    const restarted = this.restarting.then(() => this.relaunch(args ?? this.launchArguments, endings));
    this.restarting = restarted.catch(() => undefined);
    return restarted;
  }

  /** A launched program ends with its session, and an attached one only if `endsAttached`. */
  shutDown(endsAttached = false): Promise<void> {
    this.endings++;
    this.resources.endsAttached ||= endsAttached;
    return this.release();
  }

  private async relaunch(args: Record<string, unknown> | undefined, endings: number): Promise<void> {
    if (!args) throw debuggingErrors.notStarted();
    const relay = this.resources.handOverRelay();
    await this.release();
    if (this.endings !== endings) {
      relay?.end();
      throw new Cancelled();
    }
    for (const { id } of this.current?.hostThreads.known ?? []) this.client.hostThreadChanged(id, "exited");
    const { breakpoints } = this.wishes;
    // Their addresses belonged to the old process. Those on device memory find theirs again.
    for (const each of breakpoints.all) if (each.spec.target.kind === "data") breakpoints.drop(each);
    this.current = this.launching = this.starting = undefined;
    this.resources = new Resources(relay);
    this.client.resumed(false);
    await this.launch(args).catch((error: unknown) => {
      this.client.ended();
      throw error;
    });
  }

  private async release(): Promise<void> {
    this.current?.abandon();
    await this.resources.release();
    await this.settled();
  }

  private async prepare(args: Record<string, unknown>): Promise<void> {
    const { client, resources } = this;
    try {
      const { config, warnings } = this.parse(args);
      for (const warning of warnings) client.print("console", `${warning}\n`);
      const plan = planLaunch(config);
      this.onPlanned(plan);
      const title = plan.pipe || plan.server ? "Connecting" : plan.dump ? "Opening the dump" : "Loading symbols";
      const launched = await withProgress(client, title, () => launch(plan, client, resources), false);
      resources.signal.throwIfAborted();
      this.current = new Session(plan, launched, resources, this.wishes, client);
    } catch (error) {
      const givenUp = resources.signal.aborted;
      await resources.release();
      throw givenUp ? new Cancelled() : error;
    }
  }

  private start(): Promise<void> {
    return (this.starting ??= this.session.start().catch(async (error: unknown) => {
      await this.release();
      this.client.ended();
      throw error;
    }));
  }
}
