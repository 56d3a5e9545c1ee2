import type { DebugProtocol } from "@vscode/debugprotocol";
import { debuggingErrors } from "../errors/debugging";
import { ignoreUserError } from "../errors/userError";
import { runsHere } from "../host/launchPlan";
import type { Reveal } from "../operations/operation";
import { FOCUS_THREAD_ID } from "../protocol/coordinates";
import { STATE_EVENT, type StateEvent } from "../protocol/events";
import { withoutLinks } from "../protocol/plainText";
import { BreakpointList, type DeviceTarget } from "../session/breakpoints/list";
import type { Progress, SessionClient, StopReport } from "../session/client";
import { ExceptionFilters } from "../session/faults/filters";
import { describeFocus } from "../session/focus";
import { kernelsForLabels } from "../session/grid/residency";
import { isGpu, type Owner } from "../session/scheduler";
import type { Session } from "../session/session";
import type { Context, Stop } from "../session/stop";
import type { HostWatchable } from "../session/values/language";
import type { Children, Variable } from "../session/values/variable";
import type { Connection } from "./connection";
import { toBreakpoint } from "./convert";
import { Handles } from "./handles";
import { KeptFrame, type Row } from "./keptFrame";
import { Lifecycle } from "./lifecycle";
import { ProgressReports } from "./progress";
import { Sources } from "./sources";
import { ThreadIds } from "./threadIds";
import { Trace } from "./trace";

export interface FrameHandle extends Context, Row {
  /** Set when the row's variables are another place's, and names that place. */
  borrowedFrom?: string;
  /** Set when the row's name is shortened. */
  fullName?: string;
  /** The row is of the host's stack at the launch, and has no variables. The context is the kernel's. */
  isOfLaunch?: boolean;
}

/** Something with children, in the context that it was read in. */
export interface Container {
  context: Context;
  read: Children;
  isIndexed: boolean;
  /** The children that the client has seen, by name. */
  listed: Map<string, Variable>;
}

/** What the handlers share, and the session's voice towards the client. */
export class Adapter implements SessionClient {
  readonly breakpoints = new BreakpointList();
  readonly filters = new ExceptionFilters();
  readonly frames = new Handles<FrameHandle>("frame");
  readonly containers = new Handles<Container>("variable");
  /** By their `dataId`. */
  readonly watchables = new Map<string, HostWatchable | DeviceTarget>();
  /** By their `seq`. */
  readonly unanswered = new Map<number, { cancel(): void }>();
  readonly threadIds = new ThreadIds();
  readonly keptFrame = new KeptFrame();
  readonly sources = new Sources(() => this.lifecycle.current?.plan);
  readonly progressReports: ProgressReports;
  readonly lifecycle: Lifecycle;
  runInTerminal: SessionClient["runInTerminal"];
  startDebugging: SessionClient["startDebugging"];
  client: DebugProtocol.InitializeRequestArguments = { adapterID: "lanewise" };
  private readonly tracer = new Trace((text) => this.print("console", text));
  private announcedOwner: Owner | undefined;
  /** The client would not select the thread again at an invalidation. */
  private wasQuiet = false;
  private hasEnded = false;

  constructor(readonly connection: Connection) {
    this.progressReports = new ProgressReports(connection);
    this.lifecycle = new Lifecycle(this, this, (plan) => {
      this.hasEnded = false;
      this.tracer.configure(plan);
    });
    connection.onTraffic = (direction, message) => this.tracer.write("dap", direction, message);
    for (const [change, reason] of [
      ["changed", "changed"],
      ["added", "new"],
      ["removed", "removed"],
    ] as const) {
      this.breakpoints.on(change, (breakpoint) =>
        connection.event("breakpoint", { reason, breakpoint: toBreakpoint(breakpoint, this) }),
      );
    }
  }

  get session(): Session {
    return this.lifecycle.session;
  }

  get stop(): Stop {
    return this.session.execution.requireStopped().stop;
  }

  /** Added to our lines and columns, which count from 1. */
  get lineOffset(): number {
    return this.client.linesStartAt1 === false ? -1 : 0;
  }

  get firstColumn(): number {
    return this.client.columnsStartAt1 === false ? 0 : 1;
  }

  /** Handles start at 1; clients that send 0 mean no frame. */
  async frameOf(frameId: number | undefined): Promise<FrameHandle> {
    this.session.execution.requireStopped();
    return frameId ? this.frames.get(frameId) : this.session.defaultContext();
  }

  /** For reading or writing the frame's variables. */
  async contextOf(frameId: number | undefined): Promise<FrameHandle> {
    const frame = await this.frameOf(frameId);
    if (frame.isOfLaunch) throw debuggingErrors.hostMovedOn();
    return frame;
  }

  selectionChanged(owner: Owner, reveal: Reveal): void {
    const { report } = this.session.execution.requireStopped();
    this.session.looksAt(owner);
    const canInvalidate = this.client.supportsInvalidatedEvent === true;
    // Invalidation takes a client back to the thread of the last stop event, and only a new one can name another.
    const isEnough =
      canInvalidate && isGpu(owner) && isGpu(this.announcedOwner) && !this.keptFrame.isSet && !this.wasQuiet;
    if (reveal === "quietly" || (reveal && !isEnough)) {
      this.sendStopped({ ...report, owner, breakpointIds: undefined }, reveal === "quietly");
    } else if (canInvalidate) this.connection.event("invalidated", { areas: ["threads", "stacks", "variables"] });
    this.sendState("focus");
  }

  valuesChanged(): void {
    if (this.client.supportsInvalidatedEvent) this.connection.event("invalidated", { areas: ["variables"] });
    this.sendState("edit");
  }

  stopped(report: StopReport): void {
    this.forgetStop();
    this.sendStopped(report);
    this.sendState("stop");
  }

  resumed(clientKnows: boolean): void {
    this.forgetStop();
    if (!clientKnows) this.connection.event("continued", { threadId: 1, allThreadsContinued: true });
    this.connection.event(STATE_EVENT, { cause: "resume", live: true } satisfies StateEvent);
  }

  started(pid: number): void {
    const { program: name = "", config } = this.session.plan;
    const startMethod = config.attach ? "attach" : "launch";
    this.connection.event("process", {
      name,
      systemProcessId: pid,
      isLocalProcess: runsHere(this.session.plan),
      startMethod,
    });
  }

  hostThreadChanged(threadId: number, reason: "started" | "exited"): void {
    this.connection.event("thread", { threadId, reason });
  }

  ended(exitCode?: number): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.forgetStop();
    if (exitCode !== undefined) {
      this.print("console", `The program exited with code ${exitCode}.\n`);
      this.connection.event("exited", { exitCode });
    }
    this.connection.event("terminated");
    void this.lifecycle.shutDown();
  }

  print(category: "stdout" | "console" | "important", output: string): void {
    // Editors show what is important as a notification.
    this.connection.event("output", { category, output: category === "important" ? withoutLinks(output) : output });
  }

  backlog(): Promise<void> | undefined {
    return this.connection.backlog();
  }

  notify(event: string, body: object): void {
    this.connection.event(event, body);
  }

  trace(direction: "sent" | "received", line: string): void {
    this.tracer.write("mi", direction, line);
  }

  progress(title: string, cancellable = false): Progress {
    return this.progressReports.begin(title, cancellable);
  }

  private forgetStop(): void {
    this.frames.clear();
    this.containers.clear();
    this.threadIds.clear();
    this.keptFrame.follow(undefined);
  }

  private sendStopped(
    { reason, owner, description, text, breakpointIds: hitBreakpointIds }: StopReport,
    isQuiet = false,
  ): void {
    [this.announcedOwner, this.wasQuiet] = [owner, isQuiet];
    // For these reasons VS Code selects the top frame, played down or not.
    const losesFrame = this.keptFrame.isSet && /^(step|(function )?breakpoint)$/.test(reason);
    // And for this one it opens the exception box, which takes the keyboard.
    const hidesReason = losesFrame || (isQuiet && reason === "exception");
    const threadId = ThreadIds.ofStopped(owner);
    this.connection.event("stopped", {
      reason: hidesReason ? "focus" : reason,
      description: description ?? (hidesReason ? `Paused on ${reason}` : undefined),
      preserveFocusHint: isQuiet || undefined,
      text,
      threadId,
      allThreadsStopped: true,
      hitBreakpointIds,
    });
  }

  private sendState(cause: StateEvent["cause"]): void {
    const { session, stop } = this;
    const send = async (): Promise<void> => {
      const thread = await session.focus.get();
      const focus = thread && { threadId: FOCUS_THREAD_ID, ...(await describeFocus(stop, thread)) };
      const kernels = thread && (await kernelsForLabels(stop)).length;
      if (!stop.isOver)
        this.connection.event(STATE_EVENT, { cause, focus, kernels, live: session.target.live } satisfies StateEvent);
    };
    send().catch(ignoreUserError);
  }
}
