/** The sessions that bare cuda-gdb and the adapter each go through. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Results } from "./results";
import type { Job, Side } from "./side";

export type Session = (results: Results, side: Side, job: Job) => Promise<void>;

/** Short of the barrier in tiles.cu. */
const LATER_STEPS = 8;
/** VS Code's Variables view waits this long after a stop. */
const VARIABLES_DELAY_MS = 400;

/** About how long all views take to read `tiles 4096`. */
const VIEWS_READ_MS = 350;
const stepsTaken = { bare: 0, adapter: 0 };

export async function look(side: Side) {
  await side.threadsAndStack();
  return side.locals();
}

const hasLocals = (names: string[]) => assert.ok(names.includes("tid") || names.includes("v"), "Locals are missing.");

async function start(results: Results, side: Side, job: Job) {
  await side.load(job);
  await side.runToStop();
  results.add("Start to first stop", side, performance.now() - side.startedAt);
}

async function startAndLook(results: Results, side: Side, job: Job) {
  await start(results, side, job);
  await results.time("Threads, stack and locals, first stop", side, () => look(side), hasLocals);
  await results.time("The rest of the stack, first stop", side, () => side.restOfStack());
}

export const reads: Session = async (results, side, job) => {
  await startAndLook(results, side, job);
  const count = Number(await side.evaluate("gridDim.x")) * 256;
  const read = <Result>(measure: string, work: () => Promise<Result>, check: (result: Result) => void) =>
    results.attempt(measure, side, async () => {
      await side.focus(0);
      await results.time(measure, side, work, check);
    });
  const countUp = (values: string[], length) =>
    assert.equal(values.join(), Array.from({ length }, (_, tid) => tid).join(), "The values are wrong.");
  for (const threads of [32, 256] as const) {
    await read(
      `One value over a ${threads === 32 ? "warp" : "block"}`,
      () => side.across("tid", threads),
      (values) => countUp(values, threads),
    );
  }
  await read(
    "Locations of all threads",
    () => side.locations(),
    (threads) => assert.ok(threads > 0 && threads <= count),
  );
  await read(
    `${count >= 1 << 18 ? `${count / (1 << 18)} MiB` : `${count / 256} KiB`} of device memory`,
    () => side.floats("in", count),
    (bytes) => assert.equal(bytes.readFloatLE((count - 1) * 4), count - 1, "The values are wrong."),
  );
  results.add("Peak memory of the adapter", side, side.peakMemory(), "MB");
};

export const quickSteps: Session = async (results, side, job) => {
  await startAndLook(results, side, job);
  await side.removeBreakpoints();
  await results.time("First step, at once", side, () => side.step());
  for (let count = 0; count < LATER_STEPS; count++) {
    await results.time("Threads, stack and locals, after a step", side, () => look(side), hasLocals);
    await results.time("Later steps", side, () => side.step());
  }
};

/** The step comes while work done ahead of time is under way. */
export const earlyStep: Session = async (results, side, job) => {
  await startAndLook(results, side, job);
  await side.removeBreakpoints();
  await sleep(200);
  await results.time("First step, after 0.2 s", side, () => side.step());
};

export const stepsInEditor: Session = async (results, side, job) => {
  await start(results, side, job);
  const second = sleep(1000);
  await side.threadsAndStack();
  await sleep(VARIABLES_DELAY_MS);
  await results.time("First locals, asked for after 0.4 s", side, () => side.locals(), hasLocals);
  await side.removeBreakpoints();
  await second;
  await results.time("First step, after a second's look", side, () => side.step());
  const waits: number[] = [];
  for (let count = 0; count < LATER_STEPS; count++) {
    await look(side);
    side.refreshViews();
    // Each step, in each round, meets the views' reads at another point.
    await sleep((37 * stepsTaken[side.column]++) % VIEWS_READ_MS);
    await results.time("Later steps, with every view reading", side, async () => waits.push(await side.step()));
  }
  results.add("Longest wait for one of those to start", side, Math.max(...waits));
};

export const farThread: Session = async (results, side, job) => {
  await side.load({ ...job, condition: "blockIdx.x == 3000 && threadIdx.x == 5 && threadIdx.y == 2" });
  const before = performance.now();
  await side.runToStop();
  const elapsed = performance.now() - before;
  await side.threadsAndStack();
  assert.equal(await side.evaluate("gid"), String(3000 * 256 + 37));
  results.add("From run to block 3000, by a condition", side, elapsed);
};
