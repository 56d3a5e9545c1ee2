import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { readOneByOne, threadOf, type Job, type Side } from "./side";

/** cuda-gdb with as little between it and the clock as possible: replies are matched, but not parsed. */
export class BareDebugger implements Side {
  readonly column = "bare";
  readonly startedAt = performance.now();
  private process = spawn("cuda-gdb", ["--quiet", "--interpreter=mi3"], { stdio: ["pipe", "pipe", "ignore"] });
  private closed = once(this.process, "close");
  private waiting;
  private dump?: string;
  private resumedAt = 0;

  constructor(private readonly scratch: string) {
    createInterface({ input: this.process.stdout }).on("line", (line) => {
      if (line === "^running") this.resumedAt = performance.now();
      if (line.startsWith("^error")) this.waiting?.fail(new Error(line));
      else if (line.startsWith(this.waiting?.until)) this.waiting.done(line);
    });
    this.process.stdin.on("error", () => {});
    void this.closed.then(() => this.waiting?.fail(new Error("cuda-gdb ended.")));
  }

  /** One command at a time, as an MI client that checks each focus switch must. */
  private send(command, until = "^"): Promise<string> {
    this.process.stdin.write(`${command}\n`);
    return new Promise((done, fail) => (this.waiting = { until, done, fail }));
  }

  private async run(command) {
    assert.doesNotMatch(await this.send(command, "*stopped"), /reason="exited/);
  }

  async load({ dump, program, args = [], source, line, condition }: Job) {
    await this.send("-gdb-set mi-async on");
    await this.send("-gdb-set max-value-size unlimited");
    if ((this.dump = dump)) return;
    await this.send(`-file-exec-and-symbols ${JSON.stringify(program)}`);
    await this.send(`-exec-arguments ${args.join(" ")} >/dev/null`);
    if (line) await this.send(`-break-insert -f ${JSON.stringify(`${source}:${line}`)}`);
    if (condition) await this.send(`-break-condition --force 1 ${condition}`);
  }

  async runToStop() {
    await (this.dump ? this.send(`-target-select cudacore ${this.dump}`) : this.run("-exec-run"));
  }

  async runToEnd() {
    assert.match(await this.send("-exec-run", "*stopped"), /reason="exited/);
  }

  async threadsAndStack() {
    await this.send("-thread-info");
    await this.send("-stack-list-frames 0 0");
  }

  async restOfStack() {
    await this.send("-stack-list-frames");
  }

  async locals() {
    return (await this.send("-stack-list-variables --all-values")).match(/(?<=\{name=")\w+/g) ?? [];
  }

  async evaluate(expression) {
    return /value="(.*)"/.exec(await this.send(`-data-evaluate-expression ${expression}`))![1];
  }

  async focus(tid) {
    const reply = await this.send(`-cuda-focus-switch ${threadOf(tid)}`);
    if (reply.includes('func="scale"')) await this.send("-stack-select-frame 1");
  }

  async across(expression, threads) {
    return readOneByOne(this, expression, threads);
  }

  async locations() {
    const counts = (await this.send("-cuda-info-threads")).match(/(?<=,count=")\d+/g) ?? [];
    return counts.reduce((sum, count) => sum + Number(count), 0);
  }

  async floats(pointer, count) {
    const file = join(this.scratch, "floats");
    await this.send(`-interpreter-exec console "dump binary value ${file} *${pointer}@${count}"`);
    const bytes = readFileSync(file);
    rmSync(file);
    return bytes;
  }

  async removeBreakpoints() {
    await this.send("-break-delete");
  }

  refreshViews() {}

  async step() {
    const asked = performance.now();
    await this.run("-exec-next");
    return this.resumedAt - asked;
  }

  peakMemory() {
    return undefined;
  }

  kill() {
    this.process.kill("SIGKILL");
  }

  async close() {
    this.process.stdin.end("-gdb-exit\n");
    await this.closed;
  }
}
