import type * as z from "zod";
import { debuggingErrors } from "../errors/debugging";
import { describeIssues } from "../protocol/attributes";
import { requireState, type Call, type Operation } from "./operation";

/** The one way in: checks the arguments and the run state. `asked` is the operation's name in the caller's words. */
export async function perform<Schema extends z.ZodType, Result>(
  operation: Operation<Schema, Result>,
  call: Call,
  given: unknown,
  asked = operation.name,
): Promise<Result> {
  const parsed = operation.schema.safeParse(given);
  if (!parsed.success) throw debuggingErrors.badArguments(asked, describeIssues(parsed.error));
  requireState(call.session, operation.needs);
  return operation.run(call, parsed.data);
}
