import { DebuggerRefusal } from "../../errors/debugging";
import type { Kernel, Warp } from "../../gdb/cuda";
import { asPlace, type PlaceText } from "../../input/place";
import { sameDim, type GpuThread } from "../../protocol/coordinates";
import type { FindResult } from "../../protocol/messages";
import { coordinateFilter, type Coordinates } from "../breakpoints/coordinateFilter";
import type { Context, Stop } from "../stop";
import { threadGroups } from "./locations";
import { testOfPlace } from "./places";
import { kernelsAt, residentBlocks, threadsOf, warpsOf } from "./residency";
import { Elsewhere, frameReadIn, probeFor, sample } from "./sample";

export interface Search {
  /** An expression, or a place. */
  predicate: string;
  /** Read each thread in its frame of the context's function, not in its innermost frame that knows the names. */
  matchFrame: boolean;
  limit: number;
  signal: AbortSignal;
  /** After each warp. */
  onProgress(soFar: FindResult): void;
}

type Verdict = boolean | DebuggerRefusal;

interface Test {
  frame?: string;
  /** Gives what judges each of a warp's threads. */
  inKernel(kernel: Kernel): Promise<(warp: Warp, threads: GpuThread[]) => Promise<Verdict[]>>;
}

function placeTest(stop: Stop, place: PlaceText): Test {
  return {
    async inKernel(kernel) {
      const test = await testOfPlace(stop, place, kernel);
      return async (warp, threads) => {
        const fitting = (await test?.(warp)) ?? [];
        return threads.map(({ thread }) => fitting.some((each) => sameDim(each.thread, thread)));
      };
    },
  };
}

async function expressionTest(context: Context, { predicate, matchFrame }: Search, onRead: () => void): Promise<Test> {
  const found = await probeFor(context, predicate);
  const probe = { ...found, anyFrame: found.anyFrame || !matchFrame };
  const filter = coordinateFilter(predicate);
  const judge = async (sizes: Pick<Coordinates, "blockDim" | "gridDim">, threads: GpuThread[]): Promise<Verdict[]> => {
    const candidates = threads.filter(
      ({ block, thread }) => filter?.({ ...sizes, blockIdx: block, threadIdx: thread }) ?? true,
    );
    const read =
      candidates.length > 0
        ? await sample(context.stop, probe, candidates, (language) => language.holds(predicate))
        : [];
    if (read.some((verdict) => typeof verdict === "boolean")) onRead();
    return threads.map((thread) => read[candidates.indexOf(thread)] ?? false);
  };
  return {
    frame: frameReadIn(probe),
    inKernel(kernel) {
      const sizes = kernel.isGridSizeUnknown ? { blockDim: kernel.blockDim } : kernel;
      return Promise.resolve((_, threads) => judge(sizes, threads));
    },
  };
}

/** Searches the resident threads of every kernel, in grid order. */
export async function findThreads(context: Context, search: Search): Promise<FindResult> {
  const { stop } = context;
  let [firstError, anyRead] = ["", false];
  const place = asPlace(search.predicate);
  const test = place ? placeTest(stop, place) : await expressionTest(context, search, () => (anyRead = true));
  const resident = (await threadGroups(stop)).reduce((sum, { threads }) => sum + threads, 0);
  const result: FindResult = {
    matches: [],
    searched: 0,
    unreadable: 0,
    resident,
    ended: "complete",
    frame: test.frame,
  };
  for (const kernel of await kernelsAt(stop)) {
    const judge = await test.inKernel(kernel);
    for (const block of await residentBlocks(stop, kernel)) {
      for (const warp of await warpsOf(stop, kernel, block)) {
        if (search.signal.aborted) return { ...result, ended: "cancelled" };
        const threads = threadsOf(warp, kernel);
        const verdicts = await judge(warp, threads);
        for (const [index, thread] of threads.entries()) {
          const verdict = verdicts[index];
          // What follows is not counted as searched, so that the count of matches is true of those that are.
          if (verdict === true && result.matches.length === search.limit) return { ...result, ended: "limit" };
          result.searched++;
          if (verdict === true) result.matches.push(thread);
          if (!(verdict instanceof DebuggerRefusal)) continue;
          result.unreadable++;
          if (!(verdict instanceof Elsewhere)) firstError ||= verdict.message;
        }
        if (firstError.includes("syntax error")) throw new DebuggerRefusal(firstError);
        search.onProgress(result);
      }
    }
  }
  // "No match" would be a false answer to a predicate that no thread could evaluate.
  if (!anyRead && firstError) throw new DebuggerRefusal(firstError);
  return result;
}
