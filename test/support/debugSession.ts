import assert from "node:assert/strict";
import { resolve } from "node:path";
import { DapClient } from "./dapClient";
import { lineOf, PROGRAMS } from "./programs";

const CLIENT = { adapterID: "lanewise", supportsInvalidatedEvent: true, supportsProgressReporting: true };

/** A trace for each test, for machines where a failure cannot be tried again at once. */
function traceOf(t) {
  const folder = process.env.LANEWISE_TEST_TRACES;
  return folder ? { logFile: resolve(folder, `${t.name.replace(/\W+/g, "-").slice(0, 100)}.log`) } : {};
}

/** A debug session in the steps that a person takes. It is closed when its test ends. */
export class DebugSession extends DapClient {
  /** The body of the latest stopped event that a test has waited for. */
  stop;

  static async open(t, { env = {}, client = {}, command = undefined } = {}) {
    const session = new DebugSession(env, command);
    t.after(() => session.close());
    await session.request("initialize", { ...CLIENT, ...client });
    await session.event("initialized");
    return session;
  }

  /** `breakpoints` maps a source to tags or to DAP breakpoints with a `tag`. */
  static async launch(t, config, breakpoints = {}, options: any = {}) {
    const session = await DebugSession.open(t, options);
    options.onOpened?.(session);
    await session.request(options.request ?? "launch", { ...traceOf(t), ...config });
    for (const [source, list] of Object.entries(breakpoints)) await session.setBreakpoints(source, list);
    if (options.filters) await session.setFilters(options.filters);
    await session.request("configurationDone");
    return session;
  }

  static async launchAndStop(t, config, breakpoints = {}, options = {}) {
    const session = await DebugSession.launch(t, config, breakpoints, options);
    await session.stopped();
    return session;
  }

  /** The message of a launch that must fail. */
  static async refusedLaunch(t, config, options = {}) {
    return (await DebugSession.open(t, options)).refusal("launch", config);
  }

  static async attach(t, config, breakpoints = {}) {
    return DebugSession.launch(t, config, breakpoints, { request: "attach" });
  }

  static openDump(t, name, config = {}, options = {}) {
    const coreFile = resolve(`test/fixtures/dumps/${name}.nvcudmp.xz`);
    return DebugSession.launchAndStop(t, { coreFile, sourceFileMap: { "/src": PROGRAMS }, ...config }, {}, options);
  }

  async close() {
    this.process.stdin.end();
    await this.exited;
    assert.equal(this.stderr, "");
  }

  async setBreakpoints(source, list) {
    const path = resolve(PROGRAMS, source);
    const breakpoints = list
      .map((each) => (typeof each === "string" ? { tag: each } : each))
      .map(({ tag, ...rest }) => (tag ? { line: lineOf(source, tag), ...rest } : rest));
    return (await this.request("setBreakpoints", { source: { path }, breakpoints })).breakpoints;
  }

  /** `filters` maps a name to its condition. */
  setFilters(filters) {
    const filterOptions = Object.entries(filters).map(([filterId, condition]) => ({ filterId, condition }));
    return this.request("setExceptionBreakpoints", { filters: [], filterOptions });
  }

  /** Fails at once, not after a time-out, when the program ends instead. */
  async stopped() {
    const { event, body } = await this.take("stop", ({ event }) => event === "stopped" || event === "terminated");
    assert.equal(
      event,
      "stopped",
      `The program ended:\n${this.output()}${this.output("console")}${this.output("important")}`,
    );
    return (this.stop = body);
  }

  /** Sends continue, a step or pause, and returns the top frame at the stop that follows. */
  async go(command, args = {}) {
    await this.request(command, { threadId: this.stop?.threadId ?? 1, ...args });
    await this.stopped();
    return this.top();
  }

  /** Runs on to the end, and returns the exit code. */
  async finish(resume = true) {
    if (resume) await this.request("continue", { threadId: this.stop.threadId });
    const { event, body } = await this.take("exit", ({ event }) => event === "stopped" || event === "exited");
    assert.equal(event, "exited", `Stopped instead: ${JSON.stringify(body)}`);
    await this.event("terminated");
    return body.exitCode;
  }

  /** Runs past the source's breakpoints to a clean exit, and returns all that the program printed. */
  async outputAtEnd(source) {
    await this.setBreakpoints(source, []);
    assert.equal(await this.finish(), 0);
    return this.output();
  }

  async threads() {
    return (await this.request("threads")).threads;
  }

  /** The thread's own, without those of its launch. */
  async frames(threadId = this.stop.threadId) {
    return ownFrames((await this.request("stackTrace", { threadId })).stackFrames);
  }

  /** The heading comes first. */
  async launchFrames() {
    const { stackFrames } = await this.request("stackTrace", { threadId: this.stop.threadId });
    return stackFrames.slice(ownFrames(stackFrames).length);
  }

  async top() {
    return (await this.frames())[0];
  }

  /** Children by name. */
  async children({ variablesReference }, args = {}) {
    const { variables } = await this.request("variables", { variablesReference, ...args });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  async scope(name, frame?) {
    const { scopes } = await this.request("scopes", { frameId: (frame ?? (await this.top())).id });
    return scopes.find((scope) => scope.name === name);
  }

  async locals(frame?, args = {}) {
    return this.children(await this.scope("Locals", frame), args);
  }

  async watch(expression, frame?, args = {}) {
    return this.request("evaluate", {
      expression,
      frameId: (frame ?? (await this.top())).id,
      context: "watch",
      ...args,
    });
  }

  async value(expression, frame?) {
    return (await this.watch(expression, frame)).result;
  }

  async type(text, frame?) {
    return (await this.request("evaluate", { expression: text, frameId: frame?.id, context: "repl" })).result;
  }

  focus(focus?) {
    return this.request("cuda/focus", { focus });
  }

  async bytes(memoryReference, count, offset = 0) {
    return Buffer.from((await this.request("readMemory", { memoryReference, count, offset })).data, "base64");
  }
}

export function ownFrames(frames) {
  const heading = frames.findIndex(({ presentationHint }) => presentationHint === "label");
  return heading < 0 ? frames : frames.slice(0, heading);
}

export function valuesOf(variables) {
  return Object.fromEntries(Object.entries<any>(variables).map(([name, { value }]) => [name, value]));
}

export function assertIncludes(actual, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);
}
