import assert from "node:assert/strict";
import { DapClient } from "../support/dapClient";
import { PROGRAMS } from "../support/programs";
import { readOneByOne, threadOf, type Job, type Side } from "./side";
import { memoryOf } from "./usage";

DapClient.checksProtocol = false;
const PATIENCE_MS = 600_000;
const GRACE_MS = 3000;

export interface AdapterChoice {
  command: string[];
  /** More launch attributes, as JSON in which `${program}` and `${dump}` stand for those paths. */
  launch: string;
  /** What the adapter's console wants before a debugger command. */
  consolePrefix: string;
  /** Whether it answers Lanewise's `cuda/…` requests. */
  isLanewise: boolean;
}

/** Any DAP adapter on standard input and output. Without Lanewise's requests it gets the nearest standard ones. */
export class DebugAdapter implements Side {
  readonly column = "adapter";
  readonly startedAt = performance.now();
  readonly client: DapClient;
  threadId;
  frameId;
  private job: Job = {};
  private launched;

  constructor(private readonly choice: AdapterChoice) {
    const [executable, ...args] = choice.command;
    this.client = new DapClient({}, args, executable);
    this.client.patienceMs = PATIENCE_MS;
  }

  /** Fails when the adapter ends, where the client would wait out its patience. */
  private whileAlive<Result>(work: Promise<Result>): Promise<Result> {
    const ended = this.client.exited.then(() => assert.fail(`The adapter ended. ${this.client.stderr}`));
    return Promise.race([work, ended]);
  }

  request(command, args = {}) {
    return this.whileAlive(this.client.request(command, args));
  }

  /** Sends a request that lets the program go, and waits for its stop. Gives the time until the response. */
  async runBy(command, args = {}) {
    // The client searches all that it has kept.
    this.client.messages.length = 0;
    const halted = this.client.take("stop", ({ event }) => event === "stopped" || event === "terminated");
    const asked = performance.now();
    const answered = this.request(command, args).then(() => performance.now() - asked);
    const [{ event, body }, waited] = await this.whileAlive(Promise.all([halted, answered, this.launched]));
    assert.equal(event, "stopped", "The program ended.");
    this.threadId = body.threadId;
    return waited;
  }

  async load(job: Job) {
    const { dump, program, args, line, condition } = (this.job = job);
    const client = { adapterID: "lanewise", pathFormat: "path", linesStartAt1: true, columnsStartAt1: true };
    await this.request("initialize", { ...client, supportsMemoryReferences: true, supportsInvalidatedEvent: true });
    const own = dump ? { coreFile: dump, sourceFileMap: { "/src": PROGRAMS } } : { program, args };
    const more = JSON.parse(this.choice.launch, (_, value) =>
      typeof value === "string" ? value.replace(/\$\{(program|dump)\}/g, (_, name) => job[name] ?? "") : value,
    );
    // Some adapters answer only after `configurationDone`, and some send `initialized` only after `launch`.
    this.launched = this.request("launch", { ...own, ...job.config, ...more });
    const initialized = this.client.event("initialized");
    await Promise.race([initialized, this.launched.then(() => initialized)]);
    if (line) await this.setBreakpoints([{ line, condition }]);
  }

  async setBreakpoints(breakpoints) {
    return (await this.request("setBreakpoints", { source: { path: this.job.source }, breakpoints })).breakpoints;
  }

  async runToStop() {
    await this.runBy("configurationDone");
  }

  async stack(levels = 20) {
    const { stackFrames } = await this.request("stackTrace", { threadId: this.threadId, startFrame: 0, levels });
    this.frameId = stackFrames[0].id;
    return stackFrames;
  }

  async threadsAndStack() {
    await this.request("threads");
    await this.stack(1);
  }

  async restOfStack() {
    await this.request("stackTrace", { threadId: this.threadId, startFrame: 1, levels: 19 });
  }

  async locals() {
    const { scopes } = await this.request("scopes", { frameId: this.frameId });
    const { variablesReference } = scopes.find(({ name }) => /^local/i.test(name)) ?? scopes[0];
    return (await this.request("variables", { variablesReference })).variables.map(({ name }) => name);
  }

  watch(expression) {
    return this.request("evaluate", { expression, frameId: this.frameId, context: "watch" });
  }

  async evaluate(expression) {
    return (await this.watch(expression)).result;
  }

  async focus(tid) {
    const expression = `${this.choice.consolePrefix}cuda ${threadOf(tid)}`;
    if (this.choice.isLanewise) await this.request("cuda/focus", { focus: threadOf(tid) });
    else await this.request("evaluate", { expression, frameId: this.frameId, context: "repl" });
    this.frameId = (await this.stack()).find(({ name }) => name.includes("tiles")).id;
  }

  async across(expression, threads) {
    if (this.choice.isLanewise) {
      const scope = threads === 32 ? "warp" : "block";
      const { values } = await this.request("cuda/across", { expression, frameId: this.frameId, scope });
      return values.map(({ value }) => value);
    }
    return readOneByOne(this, expression, threads);
  }

  async locations() {
    assert.ok(this.choice.isLanewise, "DAP has no request for it.");
    return (await this.request("cuda/locations")).locations.reduce((sum, { threads }) => sum + threads, 0);
  }

  async floats(expression, count) {
    const { data } = this.choice.isLanewise
      ? await this.request("cuda/array", { expression, frameId: this.frameId, shape: [count] })
      : await this.request("readMemory", { ...(await this.placeOf(expression)), count: count * 4 });
    return Buffer.from(data, "base64");
  }

  private async placeOf(pointer) {
    const { memoryReference, result } = await this.watch(pointer);
    return { memoryReference: memoryReference ?? /0x[\da-f]+/.exec(result)?.[0] };
  }

  async removeBreakpoints() {
    await this.setBreakpoints([]);
  }

  refreshViews() {
    const { frameId, client } = this;
    void client.send("evaluate", { expression: "tid", frameId, context: "watch" });
    if (!this.choice.isLanewise) return;
    void client.send("cuda/array", { expression: "in", frameId, shape: [1024, 1024] });
    if (!this.job.source?.endsWith(".cu")) return;
    for (const command of ["cuda/locations", "cuda/kernels"]) void client.send(command, {});
    for (const scope of ["warp", "block"]) void client.send("cuda/across", { expression: "tid", frameId, scope });
  }

  step() {
    return this.runBy("next", { threadId: this.threadId });
  }

  peakMemory() {
    return memoryOf(this.client.process.pid, "VmHWM");
  }

  async close() {
    const { process, exited } = this.client;
    const deadline = setTimeout(() => process.kill("SIGKILL"), GRACE_MS);
    await this.request("disconnect", { terminateDebuggee: true }).catch(() => {});
    process.stdin.end();
    await exited.catch(() => {});
    clearTimeout(deadline);
  }
}
