import { EventEmitter } from "node:events";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import type { Readable, Writable } from "node:stream";
import { remoteErrors } from "../../errors/remote";
import { DebuggerProcess, type ToolProcess } from "../debuggerProcess";
import type { Environment } from "../toolkit";
import { MessageSplitter } from "./messageSplitter";
import { CONTROL, MAKE_FOLDER, pathWord, serveTool } from "./scripts";

/** A local command that ends up running `sh` on some machine, with its three streams kept apart. */
export interface Pipe {
  program: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** The far shell gives a tool this long to leave by itself, and needs a moment more to tidy up. */
const FAR_GRACE_MS = 2500;
const PIPE_GRACE_MS = 2000;
/** A pipe's complaint comes just before its end; anything earlier on that stream is the program's. */
const LAST_WORDS_MS = 500;

/**
 * One connection to a shell on another machine. It first answers questions, then runs one tool on its stdin and stdout.
 * The program's output and the shell's messages come on stderr. A second connection might reach another node, or ask
 * for a password again, so none is made.
 */
export class Link extends EventEmitter<{ message: [message: string] }> implements ToolProcess {
  readonly name: string;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly output: Readable;
  readonly ended: Promise<string>;
  /** What the tool wrote to its stderr, once it has ended; or the pipe's own complaint. */
  stderr = "";
  /** The pipe has ended with no word from the tool. */
  isLost = false;
  /** The private folder there. */
  folder = "";
  private readonly mark = Buffer.from(crypto.getRandomValues(new Uint8Array(8))).toString("hex");
  private readonly process: DebuggerProcess;
  private questions = 0;
  private lastOutput = { text: "", time: 0 };

  constructor({ program, args, cwd, env }: Pipe) {
    super();
    this.name = basename(program);
    this.process = new DebuggerProcess(program, args, cwd, env);
    ({ stdin: this.stdin, stdout: this.stdout } = this.process);
    this.stdin.on("error", () => undefined);
    const splitter = new MessageSplitter(Buffer.from(`\x1e${this.mark}`), (message) => this.emit("message", message));
    this.output = this.process.errors.pipe(splitter).on("data", (chunk: Buffer) => this.remember(chunk));
    this.ended = this.toolEnding();
  }

  /** Waits for the shell, past any banner. Until then, what the pipe says goes to `onWaiting`. */
  async open(onWaiting: (text: string) => void): Promise<void> {
    const relay = (chunk: Buffer): void => onWaiting(chunk.toString().replaceAll("\r\n", "\n"));
    this.output.on("data", relay);
    try {
      this.stdin.write(`mark=${this.mark}; exec 8>&2; [ -t 0 ]; plain=$?\n`);
      if (!(await this.ask("[ $plain != 0 ]")).succeeded)
        throw remoteErrors.notPlain(this.name, "gives its command a terminal");
      this.folder = await this.require("Making a temporary folder", MAKE_FOLDER);
    } finally {
      this.output.off("data", relay);
    }
  }

  /** Runs a script in the shell, one at a time. Its variables and folder stay for the next. */
  async ask(script: string): Promise<{ succeeded: boolean; text: string }> {
    return this.converse((answer) => `{ ${script}\n} </dev/null 2>&1; ${answer}`);
  }

  /** What the script printed; nothing when it failed. */
  async find(script: string): Promise<string | undefined> {
    const { succeeded, text } = await this.ask(script);
    return succeeded ? text : undefined;
  }

  async require(what: string, script: string): Promise<string> {
    const { succeeded, text } = await this.ask(script);
    if (!succeeded) throw remoteErrors.failed(what, this.name, text);
    return text;
  }

  /** Copies an executable. An older file of that name is replaced only by a whole new one. */
  async upload(from: string, to: string): Promise<void> {
    const what = `Uploading ${to}`;
    const { size } = await stat(from);
    await this.require(
      what,
      `to=${pathWord(to)}; mkdir -p "\${to%/*}/" && [ ! -d "$to" ] && part=$(mktemp "$to.XXXXXX")`,
    );
    // Every byte is read even when the disk is full, or the shell would run the rest.
    const receive = `head -c ${size} | { cat >"$part"; cat >/dev/null; }`;
    const keep = `[ $(wc -c <"$part") = ${size} ] && chmod 755 "$part" && mv -f "$part" "$to" || ! rm -f "$part"`;
    await this.converse(
      (answer) => `{ ${answer}; ${receive}; ${keep}; kept=$?; ${this.answerTo(this.questions + 1, "$kept")}; } 2>&1`,
    );
    const file = createReadStream(from, { end: Math.max(size - 1, 0) });
    file.on("error", () => void this.stop()).pipe(this.stdin, { end: false });
    const { succeeded, text } = await this.nextAnswer(++this.questions).finally(() => file.destroy());
    if (!succeeded) throw remoteErrors.failed(what, this.name, text);
  }

  /** From here on, stdin and stdout are the tool's. */
  async serve(command: string, passInput: string): Promise<void> {
    await this.converse((answer) => `{ ${answer}; ${serveTool(command, passInput)}\n}`);
  }

  /** Has the shell run one line, in order with the debugger's commands, also while the debugger is busy. */
  control(line: string): void {
    this.stdin.write(`${CONTROL}${line}\n`);
  }

  async stop(): Promise<void> {
    const { process } = this;
    // Unread output would keep the pipe from closing.
    this.stdout.resume();
    // Killed outright, srun would leave its job running or queued.
    const patience = this.folder ? FAR_GRACE_MS : 0;
    const asking = setTimeout(() => process.askToEnd(), patience);
    await process.stop(patience + PIPE_GRACE_MS);
    clearTimeout(asking);
  }

  private answerTo(question: number, status = "$?"): string {
    return `printf '\\n%s %s %s\\n' "$mark" ${question} ${status}`;
  }

  /** A shell may read ahead, so each script is one command, and nothing follows it until it has answered. */
  private converse(script: (answer: string) => string): Promise<{ succeeded: boolean; text: string }> {
    const question = ++this.questions;
    this.stdin.write(`${script(this.answerTo(question))}\n`);
    return this.nextAnswer(question);
  }

  private nextAnswer(question: number): Promise<{ succeeded: boolean; text: string }> {
    const ending = new RegExp(`([^]?)${this.mark} (\\d+) (\\d+)\\r*\\n`);
    let heard = "";
    return new Promise((resolve, reject) => {
      const listen = (chunk: Buffer): void => {
        const match = ending.exec((heard += chunk.toString("latin1")));
        if (!match) return;
        this.stdout.off("data", listen).pause();
        this.stdout.unshift(Buffer.from(heard.slice(match.index + match[0].length), "latin1"));
        const text = Buffer.from(heard.slice(0, match.index), "latin1").toString().replaceAll("\r\n", "\n").trim();
        if (match[1] !== "\n") reject(remoteErrors.notPlain(this.name, "puts a label before each line"));
        else if (Number(match[2]) !== question)
          reject(remoteErrors.notPlain(this.name, "runs its command more than once"));
        else resolve({ succeeded: match[3] === "0", text });
      };
      this.stdout.on("data", listen).resume();
      void this.process.ended.then((how) => {
        const said = `${this.process.stderr}${Buffer.from(heard, "latin1").toString().replaceAll("\0", "")}`.trim();
        reject((this.folder ? remoteErrors.linkLost : remoteErrors.noShell)(this.name, how, said.slice(-2000)));
      });
    });
  }

  private remember(chunk: Buffer): void {
    this.lastOutput = { text: chunk.subarray(-300).toString(), time: performance.now() };
  }

  private async toolEnding(): Promise<string> {
    const told = new Promise<string[]>((resolve) => {
      this.on("message", (message) => message.startsWith("ended ") && resolve(message.split(" ").slice(1)));
    });
    const ending = await Promise.race([told, this.process.ended]);
    if (typeof ending !== "string") {
      this.stderr = ending.slice(1).join(" ").replaceAll("\t", "\n");
      return `exit code ${ending[0]}`;
    }
    this.isLost = true;
    const { text, time } = this.lastOutput;
    if (performance.now() - time < LAST_WORDS_MS) this.stderr = text.trim().split("\n").at(-1) ?? "";
    return ending;
  }
}
