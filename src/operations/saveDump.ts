import { resolve } from "node:path";
import * as z from "zod";
import { withProgress } from "../session/client";
import { saveDump as save } from "../session/faults/dumps";
import { operation } from "./operation";

export const saveDump = operation({
  name: "saveDump",
  schema: z.object({ path: z.string().min(1), overwrite: z.boolean().default(false) }),
  needs: "live stop",
  async run(call, { path: given, overwrite }) {
    const path = resolve(call.session.plan.cwd, given);
    return { path, bytes: await withProgress(call, "Saving the dump", () => save(call.stop, path, overwrite), false) };
  },
  respond: (result) => result,
  command: {
    form: "save FILE.nvcudmp",
    purpose: "save a GPU dump, to a file that does not exist yet",
    pattern: /^(.+)$/,
    parse: ([path = ""]) => ({ path }),
    print: ({ path, bytes }) => `Saved ${path}, ${bytes} bytes`,
  },
});
