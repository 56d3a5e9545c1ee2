import { perform } from "../../operations/perform";
import { OPERATIONS } from "../../operations/table";
import type { Handler, Handlers } from "../handler";

export const customHandlers: Handlers = Object.fromEntries(
  OPERATIONS.filter((operation) => "respond" in operation).map((operation): [string, Handler] => {
    const command = `cuda/${operation.name}`;
    const run: Handler["run"] = async ({ lineOffset }, args: { line?: unknown }, request) => {
      const given = typeof args.line === "number" ? { ...args, line: args.line - lineOffset } : args;
      return operation.respond?.(await perform(operation, request, given, command));
    };
    return [command, { run }];
  }),
);
