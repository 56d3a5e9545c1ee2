import * as z from "zod";
import { operation } from "./operation";

const modes = z.enum(["auto", "frozen"]).optional();
const MEANINGS = {
  auto: "auto: other warps run while a step gets through a long line.",
  frozen: "frozen: other warps stay where they are, and a step over a long line is slow.",
};

export const stepping = operation({
  name: "stepping",
  schema: z.object({ mode: modes }),
  needs: "session",
  run: ({ session }, { mode }) => (session.gpuStepping = mode ?? session.gpuStepping),
  command: {
    form: "stepping [auto|frozen]",
    purpose: "whether other warps may run during a step",
    pattern: /^(auto|frozen)?$/,
    parse: ([mode]) => ({ mode: modes.parse(mode) }),
    print: (mode) => MEANINGS[mode],
  },
});
