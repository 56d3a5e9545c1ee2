import * as z from "zod";
import { operation } from "./operation";

export const debugCopies = operation({
  name: "debugCopies",
  schema: z.object({ enabled: z.boolean().optional() }),
  needs: "session",
  async run({ session: { probes } }, { enabled = probes.debugCopies }) {
    if (!enabled) probes.notes.debugCopies.clear();
    probes.debugCopies = enabled;
    await probes.sync();
    return { enabled, kernels: [...probes.notes.debugCopies] };
  },
  respond: (result) => result,
  command: {
    form: "copies [on|off]",
    purpose: "whether an optimised kernel may run as a copy",
    pattern: /^(on|off)?$/,
    parse: ([word]) => ({ enabled: word === undefined ? undefined : word === "on" }),
    print: ({ enabled }) =>
      enabled
        ? "on: an optimised kernel with a breakpoint runs as a -G copy."
        : "off: from the next launch on, optimised kernels run as they were built.",
  },
});
