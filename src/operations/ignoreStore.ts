import { basename } from "node:path";
import * as z from "zod";
import { ignoredStoresSchema } from "../protocol/launch";
import { operation } from "./operation";

export const ignoreStore = operation({
  name: "ignoreStore",
  schema: z.object({ here: z.boolean().default(false), ignored: ignoredStoresSchema.optional() }),
  needs: "session",
  run({ session }, { here, ignored }) {
    const { nonFinite } = session.probes.stores;
    if (ignored) nonFinite.setIgnored(ignored);
    if (here) nonFinite.ignoreCurrent();
    return nonFinite.ignored;
  },
  respond: (ignored) => ({ ignored }),
  command: {
    form: "ignore [here|none]",
    purpose: "the places where a NaN or an infinity is meant",
    pattern: /^(here|none)?$/,
    parse: ([word]) => ({ here: word === "here", ignored: word === "none" ? [] : undefined }),
    print: (ignored) =>
      ignored
        .map(({ kind, kernel, path, code }) => `${kind} in ${kernel}${path ? `, ${basename(path)}: ${code}` : ""}`)
        .join("\n") || "No place is ignored.",
  },
});
