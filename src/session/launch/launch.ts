import { SourceOutlines } from "../../diagnose/sourceOutlines";
import { hookErrors } from "../../errors/copies";
import { launchErrors } from "../../errors/launch";
import { changeFolder } from "../../gdb/control";
import type { Gdb } from "../../gdb/gdb";
import { placeHookForChildren, placeHookHere } from "../../host/hookFiles";
import { programEnvironment, type LaunchPlan } from "../../host/launchPlan";
import { Pipes } from "../../host/pipes";
import { Pty } from "../../host/pty";
import { driverForJax, isPython } from "../../host/python";
import type { Scratch } from "../../host/scratch";
import { Calls } from "../calls";
import { ChildProcesses } from "../children/childProcesses";
import { ParentLine } from "../children/parentLine";
import type { SessionClient } from "../client";
import { DeferredSymbols } from "../deferredSymbols";
import { Hook } from "../hook/hook";
import { Scheduler } from "../scheduler";
import type { Target } from "../stop";
import { forgetKnowledge } from "../values/knowledge";
import { rehearse } from "../values/rehearsal";
import { applySettings, loadSymbols, prepareProgram, runCommands } from "./configure";
import { startFarDebugger, type FarSide } from "./farDebugger";
import { loadDump, type Dump } from "./loadDump";
import { ProgramTerminal } from "./programTerminal";
import type { Resources } from "./resources";
import { connectToServer, loadConfiguredImage } from "./server";
import { startDebugger } from "./startDebugger";
import { type StartedDebugger } from "./resources";
import { prepareWindowsProgram, warnOfFreeze } from "./windows";

export interface Launched {
  target: Target;
  dump?: Dump;
  /** Tells again of the process, threads and libraries that a server had when it was connected. */
  repeatNews?: () => void;
}

function hasCommands({ config }: LaunchPlan): boolean {
  return [config.initCommands, config.setupCommands, config.preRunCommands].some(({ length }) => length > 0);
}

/** Frameworks bring the large libraries. A user's own commands may count on any symbol. */
function defersSymbols(plan: LaunchPlan): boolean {
  const { program = "", config, pipe, server, dump } = plan;
  return isPython(program) && !config.attach && !pipe && !server && !dump && !hasCommands(plan);
}

/** The debugger takes any file of the right name in its own folder for a missing source, so a dump's gets an empty one. */
function debuggerFolder(plan: LaunchPlan, scratch: Scratch): string {
  return plan.dump && !hasCommands(plan) ? scratch.path(".") : plan.cwd;
}

async function prepareOwnProgram(
  gdb: Gdb,
  plan: LaunchPlan,
  program: string,
  far: FarSide | undefined,
  hook: string | undefined,
  client: SessionClient,
  resources: Resources,
): Promise<void> {
  const device = far?.terminal ?? (client.streams ? new Pipes(resources.scratch, client.streams) : new Pty());
  const terminal = (resources.terminal = new ProgramTerminal(device, client));
  const inherited = far ? { SHELL: far.shell } : plan.debuggerEnv;
  if (hook && !far && plan.config.childProcesses)
    resources.children = new ChildProcesses(placeHookForChildren(resources.scratch), plan, client, () =>
      terminal.lastOutput(),
    );
  const preloads = [hook, !far && (await driverForJax(program, programEnvironment(plan)))].filter(Boolean).join(":");
  await Promise.all([
    prepareProgram(gdb, plan, program, device, inherited, preloads),
    terminal.open(plan, resources.scratch, resources.signal, resources.keptRelay),
    far && gdb.cli(`set cwd ${far.cwd}`),
  ]);
}

/** Gives the hook's path on the program's machine, or throws why it has none. */
async function placeHook(
  plan: LaunchPlan,
  knowsCuda: Promise<boolean>,
  far: FarSide | undefined,
  resources: Resources,
): Promise<string> {
  const { config, program, dump, server } = plan;
  const inChild =
    config.attach?.parent && (await (resources.parent = new ParentLine(config.attach.parent)).claim(config.attach.pid));
  if (inChild) return inChild;
  if (config.attach || dump || server || !program) throw hookErrors.notLaunched();
  if (!config.launchHook || config.noDebug) throw hookErrors.turnedOff();
  const path = await (far?.hook ?? placeHookHere(program, resources.scratch));
  if (!(await knowsCuda)) throw hookErrors.notCuda();
  return path;
}

/** Starts the debugger and loads the program or dump. Nothing runs yet. */
export async function launch(plan: LaunchPlan, client: SessionClient, resources: Resources): Promise<Launched> {
  const { config, pipe, server } = plan;
  resources.ownership = config.attach ? "attached" : server ? "served" : "launched";
  const warned = warnOfFreeze(plan, client);
  const started: StartedDebugger & { far?: FarSide } = pipe
    ? await startFarDebugger(plan, pipe, client, resources)
    : await startDebugger(plan, debuggerFolder(plan, resources.scratch), client, resources);
  const { gdb, site, far } = resources.adopt(started);
  if (plan.dump) void rehearse(gdb, site);
  else gdb.once("running", () => void rehearse(gdb, site));
  const asking = gdb.hasCommand("cuda-info-kernels");
  // While the debugger is still starting.
  const placing = placeHook(plan, asking, far, resources).catch((error: unknown) => error as Error);
  const [knowsCuda, place] = await Promise.all([asking, placing, applySettings(gdb, config)]);
  if (plan.dump && !knowsCuda) throw launchErrors.dumpWontOpen(plan.dump, "this debugger is not cuda-gdb.");
  const dump = plan.dump ? await loadDump(gdb, plan, plan.dump, far?.dump, resources, client) : undefined;
  const hook = new Hook({ news: gdb, site }, place, !!config.attach && typeof place === "string");
  resources.beforeDetach = (gdb) => hook.enter(gdb, "dismissed");
  const target: Target = {
    ...{ scheduler: new Scheduler(gdb), news: gdb, calls: new Calls(hook), paths: gdb.paths },
    ...{ site, sources: new SourceOutlines(), knowsCuda, hook },
    symbols: new DeferredSymbols(gdb, () => forgetKnowledge(gdb)),
    ...{ live: !dump, hasHost: dump?.hasHost ?? true, usesCuda: !!dump, breaksOnLaunch: false },
    programInWsl: config.wsl && far?.program && !server ? gdb.paths.toNear(far.program) : undefined,
  };
  const { program } = far ?? plan;
  const repeatNews = server && gdb.recordNews();
  if (server) await connectToServer(started, plan, program, client, resources);
  else if (program && config.attach) await loadSymbols(gdb, program);
  else if (program && !far && process.platform === "win32") {
    await prepareWindowsProgram(gdb, plan, program, client, resources);
  } else if (program)
    await prepareOwnProgram(gdb, plan, program, far, typeof place === "string" ? place : undefined, client, resources);
  if (defersSymbols(plan)) await target.symbols.begin(gdb);
  await runCommands(started, "initCommands", config.initCommands, client);
  await runCommands(started, "setupCommands", config.setupCommands, client);
  if (server) await loadConfiguredImage(started, plan);
  // Mapped sources are all missing on a far machine, so the same holds there.
  if (far && (dump || Object.keys(config.sourceFileMap).length > 0)) await changeFolder(gdb, site.scratchPath("."));
  await warned;
  return { target, dump, repeatNews };
}
