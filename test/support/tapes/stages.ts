/** Where a scenario is played: on a GPU, which makes its tape, or from that tape. */
import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { DebugSession } from "../debugSession";
import { startOnGpu } from "../gpuProcesses";
import { compile, startProgram, temporaryFolder } from "../programs";

export const tapeOf = (name) => resolve("test/fixtures/tapes", `${name}.jsonl.gz`);

async function play(t, scenario, program, standIn, env, start, onOpened?) {
  const { source, args = [], config = {}, breakpoints = {}, attaches, check } = scenario;
  const common = { launchHook: false, program, debuggerPath: resolve("test/support/tapes", standIn), ...config };
  const session = await DebugSession.launch(
    t,
    attaches ? { ...common, processId: (await start(t, program, args)).pid } : { ...common, args },
    { [source]: [], ...breakpoints },
    {
      request: attaches ? "attach" : "launch",
      env: { ...env, TAPE_ROOT: resolve("."), TAPE_PROGRAM: program },
      onOpened,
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
  await play(t, scenario, compile(scenario.source), "record.mjs", { TAPE }, startOnGpu, onOpened);
  if (!process.env.LANEWISE_TEST_RECORD) return;
  mkdirSync(dirname(tapeOf(name)), { recursive: true });
  writeFileSync(tapeOf(name), gzipSync(readFileSync(TAPE), { level: 9 }));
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
