/** Where a scenario is played: on a GPU, which makes its tape, or from that tape. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { join as shellWords } from "shlex";
import { DebugSession } from "../debugSession";
import { startOnGpu } from "../gpuProcesses";
import { compile, PROGRAMS, removeFolder, startProgram, temporaryFolder } from "../programs";

export const tapeOf = (name) => resolve("test/fixtures/tapes", `${name}.jsonl.gz`);

/** The hook's memory has the program's path and its GPU code, in which no name can be replaced. */
const NEUTRAL_FOLDER = "/tmp/tape";

/** With PTX alone, so that any later toolkit can make the copy again. */
function buildNeutrally(t, source) {
  const [folder, program] = [NEUTRAL_FOLDER, join(NEUTRAL_FOLDER, parse(source).name)];
  mkdirSync(folder);
  t.after(() => removeFolder(folder));
  copyFileSync(join(PROGRAMS, source), join(folder, source));
  execFileSync("nvcc", ["-g", "-G", "-arch=compute_90", source, "-o", program], { cwd: folder });
  return program;
}

async function play(t, scenario, program, standIn, env, start, onOpened?) {
  const { source, args = [], config = {}, breakpoints = {}, attaches, check } = scenario;
  const hooked = scenario.usesHook ? { sourceFileMap: { [NEUTRAL_FOLDER]: PROGRAMS } } : { launchHook: false };
  const common = { ...hooked, program, debuggerPath: resolve("test/support/tapes", standIn), ...config };
  const session = await DebugSession.launch(
    t,
    attaches ? { ...common, processId: (await start(t, program, args)).pid } : { ...common, args },
    { [source]: [], ...breakpoints },
    {
      request: attaches ? "attach" : "launch",
      env: { ...env, TAPE_ROOT: resolve("."), TAPE_PROGRAM: program },
      onOpened,
      filters: scenario.filters,
    },
  );
  await check(session);
  await session.close();
}

/** The tape is kept only when `npm run test:record` asks for that, and the scenario has passed. */
export async function playLive(t, name, scenario) {
  const TAPE = join(temporaryFolder(t), "tape");
  const noteOutput = ({ event, body }) =>
    event === "output" &&
    body.category === "stdout" &&
    appendFileSync(TAPE, `${JSON.stringify({ printed: body.output.replaceAll(resolve("."), "${root}") })}\n`);
  const onOpened = (session) => session.on("message", noteOutput);
  const program = scenario.usesHook ? buildNeutrally(t, scenario.source) : compile(scenario.source);
  await play(t, scenario, program, "record.mjs", { TAPE }, startOnGpu, onOpened);
  if (!process.env.LANEWISE_TEST_RECORD) return;
  mkdirSync(dirname(tapeOf(name)), { recursive: true });
  writeFileSync(tapeOf(name), gzipSync(readFileSync(TAPE), { level: 9 }));
}

/** A launch configuration that plays a scenario's tape to an editor. Its debugger is written to `folder`. `root` has the sources. */
export function configurationOnTape(folder, name, { source, args = [] }: any, root = resolve(".")) {
  const [program, debuggerPath] = [compile(source, ["-arch=sm_90"]), join(folder, `${name}-tape`)];
  const env = { TAPE: tapeOf(name), TAPE_FOLDER: folder, TAPE_ROOT: root, TAPE_PROGRAM: program };
  const words = [...Object.entries(env).map((pair) => pair.join("=")), resolve("test/support/tapes/play.mjs")];
  writeFileSync(debuggerPath, `#!/bin/sh\nexec env ${shellWords(words)} "$@"\n`, { mode: 0o755 });
  const sourceFileMap = { [NEUTRAL_FOLDER]: join(root, relative(".", PROGRAMS)) };
  return {
    type: "lanewise",
    request: "launch",
    name,
    program,
    args,
    debuggerPath,
    sourceFileMap,
    console: "internalConsole",
  };
}

export async function playFromTape(t, name, scenario) {
  const folder = temporaryFolder(t);
  const read = (file) => (existsSync(join(folder, file)) ? readFileSync(join(folder, file), "utf8") : "");
  const env = { TAPE: tapeOf(name), TAPE_FOLDER: folder };
  const program = compile(scenario.source, ["-arch=sm_90"]);
  await play(t, scenario, program, "play.mjs", env, () => startProgram(t, "sleep", ["600"])).catch((error) => {
    const stale = `${read("differences")}${read("unrecorded").replace(/^(?=.)/gm, "Not on the tape: ")}`;
    throw stale ? new Error(`${stale}If that is meant, run "npm run test:record" on a GPU.`, { cause: error }) : error;
  });
  assert.equal(read("differences"), "");
}
