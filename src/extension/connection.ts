import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { editorErrors } from "../errors/editor";
import { focusErrors } from "../errors/focus";
import { DEBUG_TYPE, WHEN } from "../manifest/ids";
import type { CustomRequests } from "../operations/table";
import { DEBUGGER_EVENT, STATE_EVENT, type DebuggerEvent, type StateEvent } from "../protocol/events";
import type { Focus } from "../protocol/messages";
import { FrameSelection } from "./focus/frameSelection";
import { SelectedFrame } from "./selectedFrame";
import { setContext } from "./workbench";

export async function ask<Command extends keyof CustomRequests>(
  session: vscode.DebugSession,
  command: Command,
  args: CustomRequests[Command]["args"],
): Promise<CustomRequests[Command]["body"]> {
  return (await session.customRequest(command, args)) as CustomRequests[Command]["body"];
}

/** A stopped program as of one state event. Its replies may be drawn only while it is `Connection.stop`. */
export class Stop {
  constructor(
    readonly session: vscode.DebugSession,
    readonly state: StateEvent,
    /** Shared by the stops that differ only in focus, in which every thread holds the same values. */
    readonly moment: symbol,
  ) {}

  ask<Command extends keyof CustomRequests>(
    command: Command,
    args: CustomRequests[Command]["args"],
  ): Promise<CustomRequests[Command]["body"]> {
    return ask(this.session, command, args);
  }
}

export type GpuStop = Stop & { state: { focus: Focus } };

/** Follows the state events of the active Lanewise session. */
export class Connection implements vscode.Disposable {
  private readonly stops = new Map<string, Stop>();
  private readonly debuggers = new WeakMap<vscode.DebugSession, DebuggerEvent>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly selectedFrame = new SelectedFrame();
  readonly frameSelection = new FrameSelection(this.selectedFrame);
  /** Moves of the focus follow one another, since each starts from the frame that the last one has selected. */
  private moving: Promise<unknown> = Promise.resolve();
  private readonly subscriptions = [
    this.changed,
    this.frameSelection,
    this.selectedFrame,
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      if (session.type !== DEBUG_TYPE) return;
      if (event === STATE_EVENT) this.receive(session, body as StateEvent);
      if (event !== DEBUGGER_EVENT) return;
      this.debuggers.set(session, body as DebuggerEvent);
      this.announce();
    }),
    vscode.debug.onDidChangeActiveDebugSession(() => this.announce()),
    vscode.debug.onDidTerminateDebugSession(({ id }) => {
      if (this.stops.delete(id)) this.announce();
    }),
  ];

  readonly onDidChange = this.changed.event;
  readonly onDidChangeFrame = vscode.debug.onDidChangeActiveStackItem;

  get session(): vscode.DebugSession | undefined {
    const session = vscode.debug.activeDebugSession;
    return session?.type === DEBUG_TYPE ? session : undefined;
  }

  /** False without a session, and with a debugger such as stock gdb. Its name decides until it has answered. */
  get knowsCuda(): boolean {
    const { session } = this;
    if (!session) return false;
    const { miDebuggerPath, debuggerPath } = session.configuration;
    return this.debuggers.get(session)?.knowsCuda ?? String(miDebuggerPath || debuggerPath || "cuda").includes("cuda");
  }

  get stop(): Stop | undefined {
    return this.session && this.stops.get(this.session.id);
  }

  /** The stop, when a kernel is on the GPU. */
  get gpuStop(): GpuStop | undefined {
    return this.stop?.state.focus && (this.stop as GpuStop);
  }

  /** The frame selected in the Call Stack. A selection from before the last stop or focus change does not count. */
  get frame(): DebugProtocol.StackFrame | undefined {
    return this.session && this.selectedFrame.in(this.session);
  }

  /** Why there is no GPU stop, for a view to show in place of its contents. */
  get absence(): string {
    if (!this.session) return editorErrors.notStopped().message;
    return this.stop ? focusErrors.noKernel().message : "Running…";
  }

  requireStop(): Stop {
    if (!this.stop) throw editorErrors.notStopped();
    return this.stop;
  }

  requireGpuStop(): GpuStop {
    if (!this.gpuStop) throw this.stop ? focusErrors.noKernel() : editorErrors.notStopped();
    return this.gpuStop;
  }

  /** A caller's frame that the user has selected stays selected. With `view`, the keyboard stays there. */
  moveFocus(where: Pick<CustomRequests["cuda/focus"]["args"], "focus" | "move">, view?: string): Promise<void> {
    const moved = this.moving.then(() => {
      const [stop, frameId] = [this.requireGpuStop(), this.frame?.id];
      const move = (preserveFocus: boolean): Promise<unknown> =>
        stop.ask("cuda/focus", { ...where, frameId, reveal: true, preserveFocus });
      return this.frameSelection.after(stop.session, move, view);
    });
    this.moving = moved.catch(() => undefined);
    return moved;
  }

  /** Settles once no move of the focus is under way, so that `frame` is the one to read in. */
  async settled(): Promise<void> {
    await this.moving;
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private receive(session: vscode.DebugSession, state: StateEvent): void {
    const before = this.stops.get(session.id);
    if (state.cause === "resume") {
      this.stops.delete(session.id);
    } else {
      this.stops.set(
        session.id,
        new Stop(session, state, before && state.cause === "focus" ? before.moment : Symbol()),
      );
    }
    if (session.id === this.session?.id) this.announce();
  }

  private announce(): void {
    setContext(WHEN.debugging, this.session !== undefined);
    setContext(WHEN.knowsCuda, this.knowsCuda);
    const { request, coreFile, target }: Record<string, unknown> = this.session?.configuration ?? {};
    setContext(WHEN.launched, this.knowsCuda && request === "launch" && !coreFile && !target);
    setContext(WHEN.onGpu, this.gpuStop !== undefined);
    setContext(WHEN.canRun, this.knowsCuda && this.stop?.state.live === true);
    this.changed.fire();
  }
}
