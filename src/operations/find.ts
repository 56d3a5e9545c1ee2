import * as z from "zod";
import { FOUND_EVENT, type FoundEvent } from "../protocol/events";
import { expressionText, MAX_MATCHES } from "../protocol/limits";
import type { FindResult } from "../protocol/messages";
import { withProgress } from "../session/client";
import { findThreads } from "../session/grid/find";
import type { Session } from "../session/session";
import { operation } from "./operation";
import { findReport } from "./tables";

const NEWS_EVERY_MS = 200;

const followed = new WeakMap<Session, AbortController>();

/** A search with an `id` tells its matches as they come, and ends the one before it. */
function follow(session: Session, id: number): { signal: AbortSignal; tell(soFar: FindResult): void } {
  const replaced = new AbortController();
  followed.get(session)?.abort();
  followed.set(session, replaced);
  let toldAt = performance.now();
  const tell = (soFar: FindResult): void => {
    if (performance.now() < toldAt + NEWS_EVERY_MS) return;
    toldAt = performance.now();
    session.client.notify(FOUND_EVENT, { ...soFar, id } satisfies FoundEvent);
  };
  return { signal: replaced.signal, tell };
}

export const find = operation({
  name: "find",
  schema: z.object({
    predicate: expressionText,
    limit: z.number().int().min(1).max(MAX_MATCHES).default(100),
    id: z.number().optional(),
  }),
  needs: "stop",
  run: (call, { id, ...search }) =>
    withProgress(call, `Finding ${search.predicate}`, async (progress) => {
      const follower = id === undefined ? undefined : follow(call.session, id);
      return findThreads(await call.gpuContext(), {
        ...{ ...search, matchFrame: call.namesFrame },
        signal: follower ? AbortSignal.any([progress.signal, follower.signal]) : progress.signal,
        onProgress(soFar) {
          const { searched, resident, matches } = soFar;
          progress.update(`${searched} of ${resident} threads, ${matches.length} found`, searched / resident);
          follower?.tell(soFar);
        },
      });
    }),
  respond: (result) => result,
  command: {
    form: "find PREDICATE|PLACE",
    purpose: "the resident threads in which it holds, or that are there",
    pattern: /^(.+)$/,
    parse: ([predicate = ""]) => ({ predicate }),
    print: findReport,
  },
});
