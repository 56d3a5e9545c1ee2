import * as z from "zod";
import { keepUserError } from "../errors/userError";
import { expressionText } from "../protocol/limits";
import { withLaunchNumbers } from "../session/hook/launchNumbers";
import type { Context } from "../session/stop";
import { inspect } from "../session/values/inspector";
import { operation } from "./operation";

/** Each expression's value, or in angle brackets why it has none. Nothing is assigned or called. */
export async function valuesIn(context: Context, expressions: string[]): Promise<Record<string, string>> {
  const read = async (typed: string): Promise<string> => {
    const expression = await withLaunchNumbers(typed, context.stop, context.owner);
    return (await inspect(context, (language) => language.evaluate(expression))).text;
  };
  const texts = expressions.map((each) => read(each).catch((error: unknown) => `<${keepUserError(error).message}>`));
  return Object.fromEntries((await Promise.all(texts)).map((text, index) => [expressions[index] ?? "", text]));
}

/** DAP has a request of its own for this. */
export const evaluate = operation({
  name: "evaluate",
  schema: z.object({ expressions: z.array(expressionText).min(1) }),
  needs: "stop",
  run: async (call, { expressions }) => valuesIn(await call.context(), expressions),
});
