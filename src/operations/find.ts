import * as z from "zod";
import { expressionText, MAX_MATCHES } from "../protocol/limits";
import { withProgress } from "../session/client";
import { findThreads } from "../session/grid/find";
import { operation } from "./operation";
import { findReport } from "./tables";

export const find = operation({
  name: "find",
  schema: z.object({ predicate: expressionText, limit: z.number().int().min(1).max(MAX_MATCHES).default(100) }),
  needs: "stop",
  run: (call, search) =>
    withProgress(call, `Finding ${search.predicate}`, async (progress) =>
      findThreads(await call.gpuContext(), { ...search, matchFrame: call.namesFrame }, progress),
    ),
  respond: (result) => result,
  command: {
    form: "find PREDICATE",
    purpose: "the resident threads in which it holds",
    pattern: /^(.+)$/,
    parse: ([predicate = ""]) => ({ predicate }),
    print: findReport,
  },
});
