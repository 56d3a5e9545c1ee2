import * as z from "zod";
import { listBlockWarps } from "../session/grid/listing";
import { dim3, index } from "./arguments";
import { operation } from "./operation";
import { warpsTable } from "./tables";

export const warps = operation({
  name: "warps",
  schema: z.object({ kernel: index, block: dim3 }),
  needs: "stop",
  run: ({ stop }, { kernel, block }) => listBlockWarps(stop, kernel, block),
  respond: (warps) => ({ warps }),
  command: {
    form: "warps",
    purpose: "the warps of the focused block",
    parse: (_, { session }) => session.focus.require(),
    print: warpsTable,
  },
});
