import * as z from "zod";
import { spansAt } from "../session/grid/spans";
import { index } from "./arguments";
import { operation } from "./operation";

/** The threads of one row of `cuda/locations`. */
export const threadsAt = operation({
  name: "threadsAt",
  schema: z.object({ kernel: index, path: z.string().optional(), line: index.optional() }),
  needs: "stop",
  run: ({ stop }, place) => spansAt(stop, place),
  respond: (spans) => ({ spans }),
});
