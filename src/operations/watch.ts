import * as z from "zod";
import { storeErrors } from "../errors/stores";
import { UserError } from "../errors/userError";
import { expressionText } from "../protocol/limits";
import { subscripted } from "../protocol/stores";
import type { BreakpointSpec } from "../session/breakpoints/list";
import { elementAt } from "../session/memory/array";
import { watchTargetOf } from "../session/stores/watchTarget";
import { arraySchema } from "./array";
import { operation } from "./operation";

const GROUP = "cuda watch";

const expressionOf = ({ target }: BreakpointSpec): string => (target.kind === "device" ? target.expression : "");

/** Data breakpoints on device memory that are not in the client's list, since an extension cannot add to that. */
export const watch = operation({
  name: "watch",
  schema: z.object({
    expression: expressionText.optional(),
    /** In place of `expression`. */
    element: z.object({ array: arraySchema, at: z.array(z.number().int().nonnegative()) }).optional(),
    condition: expressionText.optional(),
    remove: z.boolean().default(false),
  }),
  needs: "session",
  async run(call, { element, condition, remove, ...named }) {
    const expression = element ? subscripted(element.array.expression, element.at) : named.expression;
    const { breakpoints: list } = call.session.wishes;
    const replace = async (specs: BreakpointSpec[]): Promise<void> => {
      list.replace(GROUP, specs);
      await call.session.syncBreakpoints();
    };
    const before = list.membersOf(GROUP).map(({ spec }) => spec);
    const others = before.filter((spec) => expression !== undefined && expressionOf(spec) !== expression);
    if (remove && expression !== undefined && others.length === before.length) throw storeErrors.notWatched(expression);
    if (remove) await replace(others);
    else if (expression !== undefined) {
      call.session.requireLive();
      const context = await call.context();
      const target = await watchTargetOf(
        context,
        element ? await elementAt(context, element.array, element.at) : expression,
      );
      if (!("kind" in target)) throw storeErrors.onHost(expression);
      await replace([...others, { target: { ...target, expression }, condition }]);
      const status = list.membersOf(GROUP).at(-1)?.status;
      if (status?.state === "failed") await replace(before).then(() => Promise.reject(new UserError(status.message)));
    }
    return list.membersOf(GROUP).map(({ spec, status }) => ({
      ...{ expression: expressionOf(spec), condition: spec.condition },
      message: status.state === "bound" ? undefined : status.message,
    }));
  },
  respond: (watches) => ({ watches }),
  command: {
    form: "watch [EXPRESSION [if CONDITION] | remove [EXPRESSION]]",
    purpose: "stop where device memory changes",
    pattern: /^(remove(?:\s+|$))?(.+?)?(?:\s+if\s+(.+))?$/,
    parse: ([remove, expression, condition]) => ({ expression, condition, remove: remove !== undefined }),
    print: (watches) =>
      watches
        .map(
          ({ expression, condition, message }) =>
            `Watching ${expression}${condition ? ` if ${condition}` : ""}${message ? `: ${message}` : ""}`,
        )
        .join("\n") || '"cuda watch" watches nothing.',
  },
});
