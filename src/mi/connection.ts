import { EventEmitter } from "node:events";
import type { Readable, Writable } from "node:stream";
import { DebuggerRefusal, debuggingErrors } from "../errors/debugging";
import { LineSplitter, MAX_RECORD_BYTES } from "./lines";
import { parseRecord, textOf, type MiRecord, type MiTuple } from "./records";
import { UnwoundCalls } from "./unwoundCalls";

export interface MiReply {
  name: string;
  fields: MiTuple;
  /** What the debugger printed while it ran the command, and its warnings. */
  output: string;
  log: string;
}

interface Pending {
  token: number;
  output: string;
  log: string;
  printed: number;
  resolve(reply: MiReply): void;
  reject(error: Error): void;
}

interface ConnectionEvents {
  async: [name: string, fields: MiTuple];
  /** Text that no command asked for. */
  text: [text: string];
  /** A command was answered with `^running`. Comes before the command's promise settles and before any stop. */
  resumed: [];
  /** An error for a command that was already answered with `^running`. */
  lateError: [message: string];
  traffic: [direction: "sent" | "received", line: string];
}

/** Whole records, whose strings may quote anything. */
const UNTOKENED_RECORD = /^([~&@]"|[*=+^][a-z][\w-]*,)/;

/** One MI conversation. Commands may be sent without waiting: the debugger answers them in order. */
export class MiConnection extends EventEmitter<ConnectionEvents> {
  private readonly pending: Pending[] = [];
  private readonly unwoundCalls = new UnwoundCalls();
  private nextToken = 1;
  private closedBy: Error | undefined;
  private recentLog = "";

  constructor(
    private readonly input: Writable,
    output: Readable,
  ) {
    super();
    const lines = new LineSplitter(
      (line) => this.receive(line),
      (head) => this.dropRecord(head),
    );
    output.on("data", (chunk: Buffer) => lines.push(chunk.toString("latin1")));
    // A write to a dead debugger is reported through close(), with the cause.
    input.on("error", () => undefined);
  }

  send(command: string): Promise<MiReply> {
    if (this.closedBy) return Promise.reject(this.closedBy);
    if (/[\r\n]/.test(command)) return Promise.reject(new DebuggerRefusal("An MI command must be one line."));
    const token = this.nextToken++;
    this.emit("traffic", "sent", `${token}${command}`);
    // Commands sent in one tick leave in one write.
    if (!this.input.writableCorked) {
      this.input.cork();
      process.nextTick(() => this.input.uncork());
    }
    this.input.write(`${token}${command}\n`);
    return new Promise((resolve, reject) =>
      this.pending.push({ token, output: "", log: "", printed: 0, resolve, reject }),
    );
  }

  /** For a command whose reply may never come. An error in it is reported as `lateError`. */
  sendWithoutReply(command: string): void {
    this.emit("traffic", "sent", command);
    this.input.write(`${command}\n`);
  }

  /** Fails every unanswered and later command. */
  close(reason: Error): void {
    this.closedBy ??= reason;
    for (const command of this.pending.splice(0)) command.reject(reason);
  }

  /** The debugger's latest warnings, which hold the cause when it dies. */
  get lastWords(): string {
    return this.recentLog;
  }

  private receive(line: string): void {
    const replyAt = this.startOfReply(line);
    if (replyAt > 0) this.receive(line.slice(0, replyAt));
    const own = line.slice(replyAt);
    const record = parseRecord(own);
    if (!record) return;
    this.emit("traffic", "received", own);
    for (const each of this.unwoundCalls.pass(record, this.pending.length > 0)) this.dispatch(each);
  }

  /** A shell command or a wrapper script that prints no final newline leaves its text in front of the next reply. */
  private startOfReply(line: string): number {
    const token = this.pending[0]?.token;
    if (token === undefined || line.startsWith(`${token}^`) || UNTOKENED_RECORD.test(line)) return 0;
    if (!line.includes(`${token}^`)) return 0;
    const found = new RegExp(`${token}\\^(done|error|running|connected|exit)(,|$)`).exec(line);
    // Inside another command's reply, it would be a program's string.
    return found && !/^\d+\^[a-z]+,/.test(line.slice(0, found.index)) ? found.index : 0;
  }

  private dropRecord(head: string): void {
    const token = /^(\d+)\^/.exec(head)?.[1];
    const command = token === undefined ? this.pending[0] : this.take(Number(token));
    const error = debuggingErrors.replyTooLarge(MAX_RECORD_BYTES);
    if (command) command.reject(error);
    else this.emit("text", `${error.message}\n`);
  }

  private take(token: number | undefined): Pending | undefined {
    const position = this.pending.findIndex((command) => command.token === token);
    return position < 0 ? undefined : this.pending.splice(position, 1)[0];
  }

  /** A command that prints too much fails at once, but stays pending, so that the rest is not taken for the next one's. */
  private collect(command: Pending, stream: "output" | "log", text: string): void {
    command.printed += text.length;
    if (command.printed <= MAX_RECORD_BYTES) command[stream] += text;
    else if (command.printed - text.length <= MAX_RECORD_BYTES) {
      command.output = command.log = "";
      command.reject(debuggingErrors.replyTooLarge(MAX_RECORD_BYTES));
    }
  }

  private dispatch(record: MiRecord): void {
    if (!("text" in record)) {
      if (record.kind === "async") this.emit("async", record.name, record.fields);
      else this.settle(record.token, record.name, record.fields);
      return;
    }
    const isLog = record.kind === "log";
    if (isLog || record.kind === "stray" || record.text.includes("internal-error")) {
      this.recentLog = (this.recentLog + record.text).slice(-2000);
    }
    const running = this.pending[0];
    if (running) this.collect(running, isLog ? "log" : "output", record.text);
    else this.emit("text", record.text);
  }

  private settle(token: number | undefined, name: string, fields: MiTuple): void {
    if (name === "running") this.emit("resumed");
    const command = this.take(token);
    const message = textOf(fields.msg) ?? "The debugger refused the command.";
    if (!command) {
      if (name === "error") this.emit("lateError", `${this.recentLog.slice(-500)}${message}`);
      return;
    }
    this.recentLog = "";
    if (name === "error") command.reject(new DebuggerRefusal(message, command.log));
    else if (fields.malformed) command.reject(new DebuggerRefusal("The debugger's reply was not valid MI."));
    else command.resolve({ name, fields, output: command.output, log: command.log });
  }
}
