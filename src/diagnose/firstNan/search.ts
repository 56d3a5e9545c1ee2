/** Find First NaN: one run of the program with every kernel patched, ended at the first certain finding. */
import { writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "shlex";
import { finderErrors } from "../../errors/stores";
import { ignoreUserError } from "../../errors/userError";
import { Workshop } from "../../host/copies/workshop";
import { placeHookHere } from "../../host/hookFiles";
import { programEnvironment, toolEnvironment, type LaunchPlan } from "../../host/launchPlan";
import { describeEnding, ProcessRun, type Ending } from "../../host/processRun";
import { programCommand, type RunControls } from "../../host/programRun";
import { Scratch } from "../../host/scratch";
import { mapSourcePath } from "../../host/sourceMap";
import { parseKernelFilter } from "../../input/kernelFilter";
import { NON_FINITE, type NonFinite } from "../../protocol/stores";
import { buildFinder } from "./build";
import { Judge, type NanFinding } from "./finding";
import { parseRecord } from "./records";

export interface Sought {
  kinds: NonFinite[];
  /** As the condition of the exception filters. */
  kernels?: string;
}

export interface Search {
  /** In their order. Only the last can be certain. */
  findings: NanFinding[];
  /** Why they may not be all that there is to find. */
  caveats: string[];
}

const POLL_MS = 20;
const MOST_UNCERTAIN = 5;

/** The lines of a file that grows until `ended` settles. */
async function* follow(path: string, ended: Promise<unknown>): AsyncGenerator<string[]> {
  const file = await open(path);
  let [isOver, rest] = [false, ""];
  const over = ended.then(
    () => (isOver = true),
    () => (isOver = true),
  );
  try {
    for (let wasOver = false; !wasOver; await Promise.race([over, sleep(POLL_MS)])) {
      wasOver = isOver;
      const lines = (rest + (await file.readFile("latin1"))).split("\n");
      rest = lines.pop() ?? "";
      yield lines;
    }
  } finally {
    await file.close();
  }
}

async function readFindings(
  records: string,
  run: ProcessRun,
  judge: Judge,
  isWanted: (finding: NanFinding) => boolean,
): Promise<Search & { hasStarted: boolean }> {
  const [findings, caveats]: [NanFinding[], Set<string>] = [[], new Set<string>()];
  let hasStarted = false;
  for await (const lines of follow(records, run.ended)) {
    const parsed = lines.map(parseRecord);
    for (const record of parsed) {
      hasStarted ||= record.kind === "started";
      if (record.kind === "failure")
        caveats.add(`Some kernels may have run unchecked, since this failed: ${record.text}.`);
      if (record.kind === "full") caveats.add("So many stores looked like a finding that later ones were not noted.");
    }
    const sightings = parsed.flatMap((record) => (record.kind === "sighting" ? record.sighting : []));
    while (sightings.length > 0) {
      const judged = await Promise.all(
        sightings.splice(0, 4 * availableParallelism()).map((each) => judge.judge(each)),
      );
      for (const finding of judged.flatMap((each) => (each && isWanted(each) ? each : []))) {
        const isNew = !findings.some(({ signature }) => signature === finding.signature);
        if (finding.isCertain) return { findings: [...findings, finding], caveats: [...caveats], hasStarted };
        if (isNew && findings.length < MOST_UNCERTAIN) findings.push(finding);
      }
    }
  }
  return { findings, caveats: [...caveats], hasStarted };
}

function caveatOfEnding(ending: Ending, hasStarted: boolean, wasCancelled: boolean): string | undefined {
  if (wasCancelled) return "The run was cancelled.";
  if (!hasStarted) return `The program ${describeEnding(ending)} without using the GPU.`;
  return ending.code === 0 ? undefined : `The program ${describeEnding(ending)}, so it may not have run to its end.`;
}

export async function findFirstNan(
  plan: LaunchPlan,
  { kinds, kernels = "" }: Sought,
  controls: RunControls,
): Promise<Search> {
  if (process.platform !== "linux") throw finderErrors.notOnLinux();
  const [passes, scratch, { cancel, abandon }] = [parseKernelFilter(kernels), new Scratch(), controls];
  const workshop = new Workshop(toolEnvironment(plan), (name) => scratch.path(name));
  let run: ProcessRun | undefined;
  const stop = (): void => void [workshop.close(), run?.kill()];
  cancel.addEventListener("abort", stop);
  abandon?.addEventListener("abort", () => [stop(), scratch.remove()]);
  try {
    const [folder, records, env] = [scratch.path(""), scratch.path("records"), programEnvironment(plan)];
    workshop.tool("nvdisasm");
    const library = await buildFinder(workshop, folder);
    const hook = await placeHookHere(plan.program ?? "", scratch).catch(ignoreUserError);
    cancel.throwIfAborted();
    writeFileSync(records, "");
    const mask = kinds.reduce((bits, kind) => bits | (1 << NON_FINITE.indexOf(kind)), 0);
    const own = { CUDA_INJECTION64_PATH: library, LANEWISE_FINDER_FOLDER: folder, LANEWISE_FINDER_KINDS: `${mask}` };
    // The hook numbers the launches as it does under the debugger. The shell would take it out of the environment.
    const preload = hook ? [`export LD_PRELOAD=${quote(env.LD_PRELOAD ? `${env.LD_PRELOAD}:${hook}` : hook)}`] : [];
    run = new ProcessRun(programCommand(plan, controls.terminal, preload), plan.cwd, { ...env, ...own }, controls);
    const isWanted = ({ kernel, operation }: NanFinding): boolean => passes(kernel, operation ?? kernel);
    const { findings, caveats, hasStarted } = await readFindings(records, run, new Judge(folder, workshop), isWanted);
    run.kill();
    const ending = await run.ended;
    const last = findings.at(-1)?.isCertain ? undefined : caveatOfEnding(ending, hasStarted, cancel.aborted);
    const located = (path: string): string => resolve(plan.cwd, mapSourcePath(path, plan.config.sourceFileMap));
    return {
      findings: findings.map((each) => ({ ...each, path: each.path && located(each.path) })),
      caveats: last ? [...caveats, last] : caveats,
    };
  } catch (error) {
    cancel.throwIfAborted();
    throw error;
  } finally {
    stop();
    scratch.remove();
  }
}

/** What a search has come to, as sentences. */
export function describeSearch({ findings, caveats }: Search, { kinds }: Sought): string[] {
  const none = `No kernel stored ${kinds.map((kind) => (kind === "nan" ? "a NaN" : "an infinity")).join(" or ")}. Atomics, bulk stores and copies are not checked.`;
  return [...(findings.length > 0 ? findings.map(({ text }) => text) : [none]), ...caveats];
}
