/** Each party is killed in each state. Every request is answered, the cause is shown, and nothing is left. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { dumpText } from "../support/awkwardDump";
import { BLOWS } from "../support/blows";
import { DebugSession } from "../support/debugSession";
import { Leftovers } from "../support/leftovers";
import { assertRunsFree, compile, startProgram, temporaryFolder, until, writeScript } from "../support/programs";

const program = compile("lingering.cpp");
const coreFile = join(temporaryFolder({ after }), "tiles.nvcudmp");
writeFileSync(coreFile, dumpText("tiles"), "latin1");

/** A session on its way to a state, with the requests that are still open when the blow comes. */
class Scene {
  open = [];
  attached;
  session;
  leftovers;

  constructor(
    readonly t,
    readonly kind,
    readonly sparesDebugger,
  ) {}

  async begin(config = {}) {
    if (this.kind === "attach") {
      const child = startProgram(this.t, program, []);
      await once(child.stdout, "data");
      this.attached = child.pid;
      child.on("exit", (_, signal) => signal === "SIGKILL" || this.t.diagnostic(`The process got ${signal}.`));
    }
    const leftovers = (this.leftovers = new Leftovers(this.t));
    const client = { supportsRunInTerminalRequest: true };
    const session = (this.session = await DebugSession.open(this.t, { env: leftovers.env, client }));
    session.onReverseRequest = ({ arguments: { args } }) => {
      spawn(args[0], args.slice(1), { env: { ...process.env, ...leftovers.env } }).stdout.resume();
      return { success: true, body: {} };
    };
    const target = { launch: { program, args: ["child"] }, attach: { processId: this.attached }, dump: { coreFile } };
    this.open = [session.send(this.attached ? "attach" : "launch", { ...target[this.kind], ...config })];
  }

  /** Has the debugger wait, in a command of the request that `ask` sends. */
  async keepDebuggerBusy(ask) {
    const reached = join(temporaryFolder(this.t), "reached");
    await ask(`shell touch ${reached}; sleep 600`);
    await until(() => existsSync(reached));
    assert.ok(existsSync(reached));
  }
}

const STATES = {
  launching: (scene) => scene.keepDebuggerBusy((command) => scene.begin({ initCommands: [command] })),
  async configured(scene) {
    await scene.begin();
    const { success, message } = await scene.open.pop();
    assert.ok(success, message);
  },
  async running(scene) {
    await STATES.configured(scene);
    // If it stays behind in an attached process, it ends that. Only a debugger that is killed cannot help it.
    const trap = { breakpoints: [{ name: "usleep", condition: "0" }] };
    if (scene.attached && scene.sparesDebugger) await scene.session.request("setFunctionBreakpoints", trap);
    await scene.session.request("configurationDone");
    // Until then its child may not have begun.
    if (!scene.attached) await until(() => scene.leftovers.processes.filter(isProgram).length === 2, 100);
  },
  async stopped(scene) {
    await (scene.kind === "dump" ? STATES.configured : STATES.running)(scene);
    await scene.session.request(scene.kind === "dump" ? "configurationDone" : "pause", { threadId: 1 });
    await scene.session.stopped();
  },
  async stepping(scene) {
    await STATES.stopped(scene);
    await scene.session.setBreakpoints("lingering.cpp", ["loop"]);
    await scene.session.go("continue");
    await scene.session.setBreakpoints("lingering.cpp", []);
    // The function never returns.
    await scene.session.request("stepOut", { threadId: 1 });
  },
  async "run from the console"(scene) {
    await STATES.stopped(scene);
    await scene.session.type("-exec continue");
    await scene.session.event("continued");
  },
  async reading(scene) {
    await STATES.stopped(scene);
    const { session } = scene;
    const frameId = (await session.top()).id;
    const [command, args] =
      scene.kind === "dump"
        ? ["cuda/find", { predicate: Array(200).fill("p.id < 0").join(" || ") }]
        : ["readMemory", { memoryReference: (await session.watch("&large")).memoryReference, count: 2 ** 26 }];
    const queued = ["evaluate", { expression: "1", frameId, context: "watch" }];
    scene.open = [session.send(command, args), session.send(command, args), session.send(...queued)];
    await scene.open[2];
  },
  async "busy with a command"(scene) {
    await STATES.stopped(scene);
    const { session } = scene;
    await scene.keepDebuggerBusy((command) => {
      scene.open = [session.send("evaluate", { expression: `-exec ${command}`, context: "repl" })];
    });
    scene.open.push(session.send("stackTrace", { threadId: session.stop.threadId }));
  },
};

const isProgram = ({ command }) => command.startsWith(program);

const KINDS = {
  // First, since an attached process's busy debugger is waited for the longest.
  attach: Object.keys(STATES).reverse(),
  launch: Object.keys(STATES),
  dump: ["launching", "configured", "stopped", "reading", "busy with a command"],
};
const WITH_PROGRAM = ["running", "stopped", "stepping", "run from the console", "reading"];

// Much of the time is spent waiting for a debugger that does not leave.
describe("endings", { concurrency: 6 }, () => {
  for (const [kind, states] of Object.entries(KINDS)) {
    for (const state of states) {
      for (const [blow, strike] of Object.entries(BLOWS)) {
        const hitsProgram = blow === "the program is killed";
        if (hitsProgram && (kind === "dump" || !WITH_PROGRAM.includes(state))) continue;
        test(`${kind}, ${state}: ${blow}`, async (t) => {
          const scene = new Scene(t, kind, blow !== "the debugger is killed");
          await STATES[state](scene);
          await strike(scene, state);
          await scene.leftovers.assertNone();
          if (scene.attached && !hitsProgram) await assertRunsFree(scene.attached);
        });
      }
    }
  }
});

test("what the wrapper, the driver and the disassembler leave goes too, and nobody else's files", async (t) => {
  const leftovers = new Leftovers(t);
  const stemOf = (pid) => `tmpxft_${pid.toString(16).padStart(8, "0")}_00000000`;
  const [ofLiving, ofNvcc] = [stemOf(process.pid), stemOf(2 ** 23)];
  const foreign = [ofLiving, `${ofLiving}-0`, ofNvcc, `${ofNvcc}-2`];
  const script = `cd "$TMPDIR" && mkdir -p $$/session1 cuda-dbg/1 && : >$$/session1/NvDebugAgent && : >$$/notes
sh -c 'mkdir cuda-dbg/$$'
sh -c 'stem=$(printf tmpxft_%08x_00000000 $$); touch $stem $stem-0 ${foreign.join(" ")}; exec sleep 600' <&- >&- 2>&- &
exec cuda-gdb "$@"`;
  const debuggerPath = writeScript(join(temporaryFolder(t), "wrapper"), script);
  const session = await DebugSession.launch(t, { program, debuggerPath }, {}, { env: leftovers.env });
  const { pid } = leftovers.processes.find(({ command }) => command.includes("--interpreter"));
  await until(() => leftovers.files.includes(foreign.at(-1)));
  await session.request("disconnect");
  assert.deepEqual(leftovers.files.sort(), [`${pid}`, `${pid}/notes`, "cuda-dbg/1", ...foreign]);
});
