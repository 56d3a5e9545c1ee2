import { DebuggerRefusal } from "../../errors/debugging";
import { focusErrors } from "../../errors/focus";
import { formatDim, fromLinear, volume, WARP_SIZE, warpIndex, type GpuThread } from "../../protocol/coordinates";
import type { AcrossResult, LaneValue } from "../../protocol/messages";
import { isGpu } from "../scheduler";
import type { Context, Stop } from "../stop";
import { kernelById, laneState, warpsOf } from "./residency";
import { frameReadIn, probeFor, sample } from "./sample";

const REMEMBERED_EXPRESSIONS = 64;

interface Readings {
  stop: Stop;
  now: Map<string, LaneValue>;
  before?: Map<string, LaneValue>;
}

const identityOf = ({ value, digest }: LaneValue): string | undefined => digest ?? value;

/** What each expression held at the last stop where it was read. */
export class ValueHistory {
  private readonly readings = new Map<string, Readings>();

  markChanges(stop: Stop, key: string, values: LaneValue[]): void {
    const last = this.readings.get(key);
    const readings = last?.stop === stop ? last : { stop, now: new Map<string, LaneValue>(), before: last?.now };
    this.readings.delete(key);
    this.readings.set(key, readings);
    const [oldest = ""] = this.readings.keys();
    if (this.readings.size > REMEMBERED_EXPRESSIONS) this.readings.delete(oldest);
    for (const lane of values) {
      if (lane.value === undefined) continue;
      const previous = readings.before?.get(formatDim(lane.thread));
      if (previous && identityOf(previous) !== identityOf(lane)) lane.previous = previous.value;
      readings.now.set(formatDim(lane.thread), lane);
    }
  }
}

/** Integers are read exactly, since 64-bit ones do not fit a double. */
function numericValue(text: string): number | bigint | undefined {
  const integer = /^(-?\d+|0x[\da-f]+|0b[01]+)( '.*')?$/.exec(text)?.[1];
  if (integer) return BigInt(integer);
  if (/^-?inf$/.test(text)) return text === "inf" ? Infinity : -Infinity;
  return /^-?[\d.]+(e[-+]\d+)?$/.test(text) ? Number(text) : undefined;
}

function describeSpread(lanes: LaneValue[]): string {
  const texts = lanes.map(({ value = "" }) => value);
  const distinct = new Set(lanes.map(identityOf)).size;
  if (lanes.some(({ digest }) => digest === null)) return "too large to compare";
  if (distinct === 1) return `uniform ${texts[0]}`;
  const nans = texts.filter((text) => /^-?nan/.test(text)).length;
  const numbers = texts.flatMap((text) => {
    const value = numericValue(text);
    return value === undefined ? [] : [{ text, value }];
  });
  const [first] = numbers;
  if (!first || numbers.length + nans < texts.length) return `${distinct} different values`;
  const counts = numbers.every(
    ({ value }, index) => typeof value === "bigint" && value - BigInt(index) === first.value,
  );
  if (counts && nans === 0) return `${first.text}..${texts.at(-1)}`;
  numbers.sort((a, b) => (a.value < b.value ? -1 : Number(a.value > b.value)));
  return `min ${numbers[0]?.text}, max ${numbers.at(-1)?.text}${nans > 0 ? `, ${nans} NaN` : ""}`;
}

export function summarize(values: LaneValue[]): string {
  const read = values.filter(({ value }) => value !== undefined);
  if (read.length === 0) return "no thread has a value";
  return describeSpread(read) + (read.length < values.length ? ` in ${read.length} of ${values.length} threads` : "");
}

export async function readAcross(
  context: Context,
  expression: string,
  scope: "warp" | "block",
  history: ValueHistory,
): Promise<AcrossResult> {
  const { stop, owner } = context;
  if (!isGpu(owner)) throw focusErrors.noGpuThread();
  const [probe, kernel] = await Promise.all([probeFor(context, expression), kernelById(stop, owner.kernel)]);
  const { block } = owner;
  const warps = await warpsOf(stop, kernel, block);
  const first = scope === "warp" ? warpIndex(owner.thread, kernel) * WARP_SIZE : 0;
  const end = Math.min(scope === "warp" ? first + WARP_SIZE : Infinity, volume(kernel.blockDim));
  const values: LaneValue[] = [];
  for (let start = first; start < end; start += WARP_SIZE) {
    const lanes = Array.from({ length: Math.min(WARP_SIZE, end - start) }, (_, lane): LaneValue => {
      const thread = fromLinear(start + lane, kernel.blockDim);
      const state = laneState(thread, kernel, warps);
      return state === "exited" ? { thread, state, error: "exited" } : { thread, state };
    });
    const live = lanes.filter(({ state }) => state !== "exited");
    const threads = live.map(({ thread }): GpuThread => ({
      device: kernel.device,
      kernel: kernel.kernel,
      block,
      thread,
    }));
    const outcomes = await sample(stop, probe, threads, (language) => language.read(expression));
    for (const [index, lane] of live.entries()) {
      const outcome = outcomes[index];
      Object.assign(
        lane,
        outcome instanceof DebuggerRefusal
          ? { error: outcome.message }
          : { value: outcome?.text, digest: outcome?.digest },
      );
    }
    values.push(...lanes);
  }
  history.markChanges(stop, [kernel.kernel, formatDim(block), probe.model.function, expression].join("\n"), values);
  const read = { values, summary: summarize(values), frame: frameReadIn(probe) };
  return { kernel: kernel.kernel, block, blockDim: kernel.blockDim, ...read };
}
