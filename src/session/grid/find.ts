import { DebuggerRefusal } from "../../errors/debugging";
import type { FindResult } from "../../protocol/messages";
import { coordinateFilter } from "../breakpoints/coordinateFilter";
import type { Progress } from "../client";
import type { Context } from "../stop";
import { kernelsAt, residentBlocks, threadsOf, warpsOf } from "./residency";
import { Elsewhere, probeFor, sample } from "./sample";
import { threadGroups } from "./locations";

export interface Search {
  predicate: string;
  /** Read each thread in its frame of the context's function, not in its innermost frame that knows the names. */
  matchFrame: boolean;
  limit: number;
}

/** Searches the resident threads of every kernel, in grid order. */
export async function findThreads(context: Context, search: Search, progress: Progress): Promise<FindResult> {
  const { stop } = context;
  const probe = await probeFor(context, search.predicate);
  const wanted = { ...probe, anyFrame: !search.matchFrame };
  const filter = coordinateFilter(search.predicate);
  const resident = (await threadGroups(stop)).reduce((sum, { threads }) => sum + threads, 0);
  const result: FindResult = { matches: [], searched: 0, unreadable: 0, resident, ended: "complete" };
  let [firstError, anyRead] = ["", false];
  for (const kernel of await kernelsAt(stop)) {
    for (const blockIdx of await residentBlocks(stop, kernel)) {
      for (const warp of await warpsOf(stop, kernel, blockIdx)) {
        if (progress.signal.aborted) return { ...result, ended: "cancelled" };
        const live = threadsOf(warp, kernel);
        const candidates = live.filter(({ thread }) => filter?.({ ...kernel, blockIdx, threadIdx: thread }) ?? true);
        const outcomes =
          candidates.length > 0
            ? await sample(stop, wanted, candidates, (language) => language.holds(search.predicate))
            : [];
        const errors = outcomes.filter((outcome) => outcome instanceof DebuggerRefusal);
        firstError ||= errors.find((error) => !(error instanceof Elsewhere))?.message ?? "";
        anyRead ||= errors.length < outcomes.length;
        if (firstError.includes("syntax error")) throw new DebuggerRefusal(firstError);
        result.searched += live.length;
        result.unreadable += errors.length;
        result.matches.push(...candidates.filter((_, index) => outcomes[index] === true));
        if (result.matches.length > search.limit) {
          return { ...result, matches: result.matches.slice(0, search.limit), ended: "limit" };
        }
        progress.update(
          `${result.searched} of ${resident} threads, ${result.matches.length} found`,
          result.searched / resident,
        );
      }
    }
  }
  // "No match" would be a false answer to a predicate that no thread could evaluate.
  if (!anyRead && firstError) throw new DebuggerRefusal(firstError);
  return result;
}
