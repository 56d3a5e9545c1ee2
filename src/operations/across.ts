import * as z from "zod";
import { expressionText } from "../protocol/limits";
import { readAcross } from "../session/grid/across";
import { operation } from "./operation";
import { acrossTable } from "./tables";

export const across = operation({
  name: "across",
  schema: z.object({ expression: expressionText, scope: z.enum(["warp", "block"]).default("warp") }),
  needs: "stop",
  run: async (call, { expression, scope }) =>
    readAcross(await call.gpuContext(), expression, scope, call.session.history),
  respond: (result) => result,
  command: {
    form: "across [block] EXPRESSION",
    purpose: "its value in every thread of the warp or block",
    pattern: /^(?:(warp|block)\s+(?=[\w(]))?(.+)$/,
    parse: ([scope, expression = ""]) => ({ expression, scope: scope === "block" ? scope : "warp" }) as const,
    print: acrossTable,
  },
});
