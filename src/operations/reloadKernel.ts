import * as z from "zod";
import { frameOf } from "../session/stack";
import { operation } from "./operation";

export const reloadKernel = operation({
  name: "reloadKernel",
  schema: z.object({ path: z.string().min(1) }),
  needs: "session",
  run: (call, { path }) => call.session.probes.reload(path, call),
  respond: (result) => result,
  command: {
    form: "reload [FILE]",
    purpose: "compile the file again, for the launches to come",
    pattern: /^(.+)?$/,
    parse: async ([path], call) => ({ path: path ?? (await frameOf(await call.context())).path ?? "" }),
    print: ({ message }) => message,
  },
});
