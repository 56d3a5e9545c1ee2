/** The threads of one row of Where Is Everyone. */
import { formatDim, fromLinear, volume, type Dim3 } from "../../protocol/coordinates";
import type { Place, ThreadSpan } from "../../protocol/messages";
import type { Stop } from "../stop";
import { crowdsOf } from "./crowds";
import { runsInBlock, threadGroups } from "./locations";
import { kernelById, residentBlocks } from "./residency";

const MOST_SPANS = 100;

interface Stretch {
  first: number;
  count: number;
}

function joined(stretches: Stretch[]): Stretch[] {
  const whole: Stretch[] = [];
  for (const { first, count } of stretches.toSorted((a, b) => a.first - b.first)) {
    const last = whole.at(-1);
    if (last && last.first + last.count === first) last.count += count;
    else whole.push({ first, count });
  }
  return whole;
}

/** The first ones in grid order. */
export async function spansAt(
  stop: Stop,
  { kernel: id, path, line }: Place & { kernel: number },
): Promise<ThreadSpan[]> {
  const kernel = await kernelById(stop, id);
  const isHere = (place: Place | undefined): boolean => !!place && place.path === path && place.line === line;
  const shares = new Map<string, Stretch[]>();
  let left = 0;
  for (const { location, shares: own } of await crowdsOf(stop, await threadGroups(stop))) {
    if (location.kernel !== id) continue;
    if (isHere(location)) left = location.threads;
    for (const share of own)
      shares.set(formatDim(share.block), [
        ...(shares.get(formatDim(share.block)) ?? []),
        ...(isHere(location) ? [share] : []),
      ]);
  }
  // A block in the middle of a run has no share, and all of it stands at one place.
  const stretchesOf = async (block: Dim3): Promise<Stretch[]> =>
    shares.get(formatDim(block)) ??
    (isHere((await runsInBlock(stop, { kernel: id, block }))[0]) ? [{ first: 0, count: volume(kernel.blockDim) }] : []);
  const spans: ThreadSpan[] = [];
  for (const block of await residentBlocks(stop, kernel)) {
    if (left <= 0 || spans.length >= MOST_SPANS) break;
    for (const { first, count } of joined(await stretchesOf(block))) {
      spans.push({
        block,
        count,
        first: fromLinear(first, kernel.blockDim),
        last: fromLinear(first + count - 1, kernel.blockDim),
      });
      left -= count;
    }
  }
  return spans.slice(0, MOST_SPANS);
}
