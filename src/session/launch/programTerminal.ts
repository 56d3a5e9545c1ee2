import { basename } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { Cancelled, debuggingErrors } from "../../errors/debugging";
import { launchErrors } from "../../errors/launch";
import { messageOf } from "../../errors/userError";
import type { LaunchPlan } from "../../host/launchPlan";
import { withTimeLimit } from "../../host/patience";
import type { Scratch } from "../../host/scratch";
import type { Terminal } from "../../host/terminal";
import { CAN_RELAY, Relay, socketPathIn } from "../../host/terminalRelay";
import type { SessionClient } from "../client";

const RELAY_START_LIMIT_MS = 60_000;
/** A terminal drops the rest of a longer line. */
const MAX_LINE_BYTES = 4095;
const REMEMBERED_CHUNKS = 16;

/** Where the program reads and writes: a terminal of the editor, or the debug console. Never the MI stream. */
export class ProgramTerminal {
  /** The editor's terminal is to serve the next run too. */
  keepsRelay = false;
  relay: Relay | undefined;
  private heldBack = "";
  private readonly lastChunks: Buffer[] = [];

  constructor(
    private readonly device: Terminal,
    private readonly client: SessionClient,
  ) {}

  /** The end of what the program has printed, where a failed device assert leaves its text. */
  async lastOutput(): Promise<string> {
    await this.catchUp();
    this.device.drain();
    return Buffer.concat(this.lastChunks).toString();
  }

  get usesDebugConsole(): boolean {
    return !this.relay;
  }

  async open(
    { config, cwd, program = "" }: LaunchPlan,
    scratch: Scratch,
    signal: AbortSignal,
    kept?: Relay,
  ): Promise<void> {
    const { runInTerminal } = this.client;
    this.device.output.on("data", (chunk: Buffer) => {
      if (this.lastChunks.push(chunk) > REMEMBERED_CHUNKS) this.lastChunks.shift();
    });
    if (this.device.passesOutputOn) return;
    if (!runInTerminal || config.console === "internalConsole" || !this.device.isInteractive || !CAN_RELAY)
      return this.printToConsole();
    const kind = config.console === "externalTerminal" ? "external" : "integrated";
    const start = (command: string[]): Promise<void> => runInTerminal(kind, basename(program), cwd, command);
    try {
      const patience = withTimeLimit(signal, RELAY_START_LIMIT_MS);
      this.relay = kept?.isOpen ? kept : await Relay.start(socketPathIn(scratch), start, patience);
      this.relay.serve(this.device);
    } catch (error) {
      throw signal.aborted ? new Cancelled() : launchErrors.noTerminal(messageOf(error));
    }
  }

  onOutput(listener: (text: string) => void): void {
    this.device.output.on("data", (chunk: Buffer) => listener(chunk.toString("latin1")));
  }

  type(text: string): void {
    if (text.split("\n").some((line) => Buffer.byteLength(line) > MAX_LINE_BYTES))
      throw debuggingErrors.inputTooLong(MAX_LINE_BYTES);
    this.device.write(Buffer.from(text));
  }

  catchUp(hasExited = false): Promise<void> | undefined {
    return this.device.catchUp?.(hasExited);
  }

  /** So that output comes before the stop or exit that follows it. */
  flush(): void {
    this.device.drain();
    if (this.heldBack) this.client.print("stdout", this.heldBack);
    this.heldBack = "";
  }

  /** As a shell would, since the user may be looking at the terminal alone. */
  tell(text: string): void {
    this.flush();
    this.relay?.write(`\r\n${text.replaceAll("\n", "\r\n")}\r\n`);
  }

  close(): void {
    this.flush();
    this.device.close();
    if (!this.keepsRelay) this.relay?.end();
  }

  /** The terminal turns each newline into CR LF; this undoes that, also when a read ends between the two. */
  private printToConsole(): void {
    const decoder = new StringDecoder();
    this.device.output.on("data", (chunk: Buffer) => {
      const text = this.heldBack + decoder.write(chunk);
      this.heldBack = text.endsWith("\r") ? "\r" : "";
      const ready = text.slice(0, text.length - this.heldBack.length).replaceAll("\r\n", "\n");
      if (ready) this.client.print("stdout", ready);
      this.keepPace();
    });
  }

  /** As in any terminal, the program waits for a slow reader. Otherwise its output would queue up ahead of a stop. */
  private keepPace(): void {
    const { output } = this.device;
    const backlog = this.client.backlog?.();
    if (!backlog || output.isPaused()) return;
    output.pause();
    void backlog.then(() => output.resume());
  }
}
