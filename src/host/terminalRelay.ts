/**
 * Joins the program's pty to a terminal of the editor. The editor's terminal already controls a shell, so the program
 * cannot have it; a relay runs there instead and carries bytes over a socket in a private folder.
 */
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Scratch } from "./scratch";
import type { Terminal } from "./terminal";

export const RELAY_FLAG = "--terminal-relay";

/** To Windows an editor's own executable is no console program, so a shell would neither wait for it nor give it keys. */
export const CAN_RELAY = process.platform !== "win32" || !process.versions.electron;

export function socketPathIn(scratch: Scratch): string {
  return process.platform === "win32" ? `\\\\.\\pipe\\lanewise-${crypto.randomUUID()}` : scratch.path("terminal");
}

/** One JSON line from the relay. The other direction is raw output. */
interface RelayMessage {
  input?: string;
  size?: [columns: number, rows: number];
}

/** The adapter's end. It can serve one run after another, so that a restart keeps its terminal. */
export class Relay {
  private terminal: Terminal | undefined;
  private size: RelayMessage["size"];

  private constructor(private readonly socket: Socket) {
    // Closing the terminal must not block the program, so its output is dropped from then on.
    socket.on("close", () => this.terminal?.output.resume());
    createInterface({ input: socket })
      .on("error", () => undefined)
      .on("line", (line) => {
        const { input, size } = JSON.parse(line) as RelayMessage;
        if (input) this.terminal?.write(Buffer.from(input, "base64"));
        if (size) this.terminal?.resize(...(this.size = size));
      });
  }

  /** `startRelay` gets the arguments to run in the terminal. */
  static async start(
    socketPath: string,
    startRelay: (command: string[]) => Promise<void>,
    signal: AbortSignal,
  ): Promise<Relay> {
    const server = createServer().listen(socketPath);
    try {
      const [[socket]] = (await Promise.all([
        once(server, "connection", { signal }),
        startRelay([process.execPath, __filename, RELAY_FLAG, socketPath]),
      ])) as [[Socket], void];
      return new Relay(socket);
    } finally {
      server.close();
    }
  }

  get isOpen(): boolean {
    return this.socket.writable;
  }

  serve(terminal: Terminal): void {
    this.terminal?.output.unpipe(this.socket);
    this.terminal = terminal;
    if (this.size) terminal.resize(...this.size);
    terminal.output.pipe(this.socket, { end: false });
  }

  write(text: string): void {
    if (this.isOpen) this.socket.write(text);
  }

  end(): void {
    this.socket.end();
  }
}

/** The terminal's end. */
export function runTerminalRelay(socketPath: string): void {
  const { stdin, stdout } = process;
  const socket = connect(socketPath);
  const send = (message: RelayMessage): boolean => socket.write(`${JSON.stringify(message)}\n`);
  const sendSize = (): void => {
    if (stdout.columns > 0) send({ size: [stdout.columns, stdout.rows] });
  };
  // Echo, line editing and Ctrl+C are the business of the program's own terminal.
  if (stdin.isTTY) stdin.setRawMode(true);
  stdin.on("data", (keys: Buffer) => send({ input: keys.toString("base64") }));
  stdout.on("resize", sendSize);
  sendSize();
  socket.pipe(stdout, { end: false });
  socket.on("error", (error) => console.error(`Lanewise lost the program's terminal: ${error.message}`));
  socket.on("close", () => stdout.write("", () => process.exit()));
}
