/**
 * Joins the program's pty to a terminal of the editor. The editor's terminal already controls a shell, so the program
 * cannot have it; a relay runs there instead and carries bytes over a socket in a private folder.
 */
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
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
  pid?: number;
}

export interface Relay {
  write(text: string): void;
  /** Settles once the terminal is free. An editor opens another for the next run if this one is still busy. */
  end(): Promise<void>;
}

const [LEAVING_POLLS, POLL_MS] = [50, 10];

/** The adapter's end. `startRelay` gets the arguments to run in the terminal. */
export async function connectTerminal(
  terminal: Terminal,
  socketPath: string,
  startRelay: (command: string[]) => Promise<void>,
  signal: AbortSignal,
): Promise<Relay> {
  const server = createServer().listen(socketPath);
  let relay: number | undefined;
  try {
    const [[socket]] = (await Promise.all([
      once(server, "connection", { signal }),
      startRelay([process.execPath, __filename, RELAY_FLAG, socketPath]),
    ])) as [[Socket], void];
    // Closing the terminal must not block the program, so its output is dropped from then on.
    socket.on("close", () => terminal.output.resume());
    terminal.output.pipe(socket, { end: false });
    createInterface({ input: socket })
      .on("error", () => undefined)
      .on("line", (line) => {
        const { input, size, pid } = JSON.parse(line) as RelayMessage;
        relay ??= pid;
        if (input) terminal.write(Buffer.from(input, "base64"));
        if (size) terminal.resize(...size);
      });
    return {
      write: (text) => void socket.write(text),
      async end() {
        socket.end();
        for (let left = LEAVING_POLLS; left > 0 && relay && existsSync(`/proc/${relay}`); left--) await sleep(POLL_MS);
      },
    };
  } finally {
    server.close();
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
  send({ pid: process.pid });
  socket.pipe(stdout, { end: false });
  socket.on("error", (error) => console.error(`Lanewise lost the program's terminal: ${error.message}`));
  socket.on("close", () => stdout.write("", () => process.exit()));
}
