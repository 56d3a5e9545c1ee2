import { EventEmitter } from "node:events";
import type { Readable, Writable } from "node:stream";
import { DebuggerRefusal, ignoreRefusal, keepRefusal } from "../errors/debugging";
import { MiConnection, type MiReply } from "../mi/connection";
import { quote } from "../mi/quote";
import { numberOf, textOf, tupleOf, type MiTuple } from "../mi/records";
import type { PathMap } from "../protocol/pathMap";
import { parseBreakpoint, type GdbBreakpoint } from "./breakpoints";
import { isChatter } from "./chatter";
import type { Controls } from "./commands";
import { DRIVER_LOG_RECORD, driverLogLine } from "./driverLog";
import { parseHalt, type Halt } from "./halt";
import { reword } from "./wording";

/** Any process that speaks MI, however it is reached. */
export interface Transport {
  stdin: Writable;
  stdout: Readable;
}

interface GdbEvents {
  halted: [halt: Halt];
  /** A command has resumed the program; `running` follows once its threads really run. */
  resumed: [];
  running: [];
  resumeFailed: [message: string];
  closed: [reason: Error];
  processStarted: [pid: number];
  processExited: [];
  /** It has failed to reach the process. If that was killed, it may never say more. */
  processLost: [];
  threadStarted: [id: number];
  threadExited: [id: number];
  libraryLoaded: [path: string];
  libraryUnloaded: [path: string];
  breakpointChanged: [breakpoint: GdbBreakpoint];
  breakpointDeleted: [number: number];
  /** A line worth showing to the user. */
  message: [line: string];
  traffic: [direction: "sent" | "received", line: string];
}

/** Its cause follows on the next line. */
const CONDITION_ERROR = /^Error in testing .*condition.*:$|failed to validate condition at location.*:$/;
const CONDITION_UNPARSED = /^Error in re-setting breakpoint \d+: No symbol /;
const PROCESS_LOST = /^(?:&|\d*\^error,msg=)"(?:[^"]*: No such process|Cannot find user-level thread for LWP)/;
const SERVER_LOST = /^(?:&|\d*\^error,msg=)"(Remote (?:connection closed|communication error)[^"\\]*)/;

/** The debugger, for those that may listen to it but not command it. */
export interface News extends Pick<EventEmitter<GdbEvents>, "on" | "once" | "off"> {
  readonly lostServer: string | undefined;
}

/** The debugger, as commands and typed events. */
export class Gdb extends EventEmitter<GdbEvents> implements Controls {
  private readonly connection: MiConnection;
  private partialMessage = "";
  /** The debugger's words for a broken connection to a server, which no record of its own reports. */
  lostServer: string | undefined;
  hasLostProcess = false;
  /** Set once it has been given conditions that are not the user's own. */
  hidesConditionErrors = false;
  private hidesNextLine = false;

  constructor(
    transport: Transport,
    readonly paths: PathMap,
  ) {
    super();
    this.connection = new MiConnection(transport.stdin, transport.stdout);
    this.connection.on("async", (name, fields) => this.announce(name, fields));
    this.connection.on("text", (text) => this.relay(text));
    this.connection.on("resumed", () => this.emit("resumed"));
    this.connection.on("lateError", (message) => this.emit("resumeFailed", message));
    this.connection.on("traffic", (direction, line) => {
      this.lostServer ??= SERVER_LOST.exec(line)?.[1];
      this.emit("traffic", direction, line);
      if (!PROCESS_LOST.test(line)) return;
      this.hasLostProcess = true;
      this.emit("processLost");
    });
  }

  send(command: string, ...parameters: string[]): Promise<MiReply> {
    return this.connection.send([command, ...parameters.map(quote)].join(" ")).catch((error: unknown) => {
      const { message, log } = keepRefusal(error);
      // In a member function of __half, C++ fails to look up any word as a member first. C has no members to try.
      if (message.includes("`this' is not an aggregate") && !command.includes("--language"))
        return this.send(command.replace(/^\S+/, "$& --language c"), ...parameters);
      throw new DebuggerRefusal(reword(message), log);
    });
  }

  async mi(command: string, ...parameters: string[]): Promise<MiTuple> {
    return (await this.send(command, ...parameters)).fields;
  }

  async cli(command: string): Promise<string> {
    return (await this.send("-interpreter-exec console", command)).output;
  }

  sendWithoutReply(command: string): void {
    this.connection.sendWithoutReply(command);
  }

  async trySet(setting: string): Promise<void> {
    await this.cli(`set ${setting}`).catch(ignoreRefusal);
  }

  async hasCommand(name: string): Promise<boolean> {
    const reply = await this.mi("-info-gdb-mi-command", name).catch(ignoreRefusal);
    return tupleOf(reply?.command)?.exists === "true";
  }

  /** For listeners that come later: the function returned announces again the process, threads and libraries until then. */
  recordNews(): () => void {
    const news: [name: string, fields: MiTuple][] = [];
    const record = (name: string, fields: MiTuple): void => {
      if (/^(thread-(group-started|created|exited)|library-loaded)$/.test(name)) news.push([name, fields]);
    };
    this.connection.on("async", record);
    return () => {
      this.connection.off("async", record);
      for (const [name, fields] of news) this.announce(name, fields);
    };
  }

  /** Passes on the lines of `text` that say more than the events do. */
  private relay(text: string): void {
    const lines = (this.partialMessage + text).split("\n");
    this.partialMessage = lines.pop() ?? "";
    for (const line of lines) {
      const isHidden = this.hidesNextLine || (this.hidesConditionErrors && CONDITION_UNPARSED.test(line));
      this.hidesNextLine = this.hidesConditionErrors && CONDITION_ERROR.test(line);
      if (!isHidden && !this.hidesNextLine && !isChatter(line)) this.emit("message", `${line}\n`);
    }
  }

  close(reason: Error): void {
    this.connection.close(reason);
    this.emit("closed", reason);
  }

  get lastWords(): string {
    return this.connection.lastWords;
  }

  /** A session cannot go on from a halt whose place is unknown. */
  private announceHalt(fields: MiTuple): void {
    let halt: Halt;
    try {
      halt = parseHalt(fields, this.paths);
    } catch (error) {
      return this.close(error as Error);
    }
    this.emit("halted", halt);
  }

  private announce(name: string, fields: MiTuple): void {
    const id = numberOf(fields.id) ?? 0;
    if (name === "stopped") this.announceHalt(fields);
    else if (name === "running") this.emit("running");
    else if (name === "thread-group-started") this.emit("processStarted", numberOf(fields.pid) ?? 0);
    else if (name === "thread-group-exited") this.emit("processExited");
    else if (name === "thread-created") this.emit("threadStarted", id);
    else if (name === "thread-exited") this.emit("threadExited", id);
    else if (name === "library-loaded") this.emit("libraryLoaded", textOf(fields.id) ?? "");
    else if (name === "library-unloaded") this.emit("libraryUnloaded", textOf(fields.id) ?? "");
    else if (name === DRIVER_LOG_RECORD) this.emit("message", `${driverLogLine(fields)}\n`);
    else if (name === "breakpoint-modified")
      this.emit("breakpointChanged", parseBreakpoint(tupleOf(fields.bkpt) ?? {}, this.paths));
    else if (name === "breakpoint-deleted") this.emit("breakpointDeleted", id);
  }
}
