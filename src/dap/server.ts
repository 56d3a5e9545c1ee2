import type { DebugProtocol } from "@vscode/debugprotocol";
import { debuggingErrors } from "../errors/debugging";
import { RELAY_FLAG, runTerminalRelay } from "../host/terminalRelay";
import { requireState } from "../operations/operation";
import { Adapter } from "./adapter";
import { checkedArguments } from "./arguments";
import { Connection } from "./connection";
import { breakpointHandlers } from "./handlers/breakpoints";
import { customHandlers } from "./handlers/custom";
import { evaluateHandlers } from "./handlers/evaluate";
import { executionHandlers } from "./handlers/execution";
import { lifecycleHandlers } from "./handlers/lifecycle";
import { memoryHandlers } from "./handlers/memory";
import { sourceHandlers } from "./handlers/source";
import { stackHandlers } from "./handlers/stack";
import { variableHandlers } from "./handlers/variables";
import { Request } from "./request";

const HANDLERS = new Map(
  Object.entries({
    ...{ ...lifecycleHandlers, ...breakpointHandlers, ...executionHandlers, ...stackHandlers },
    ...{ ...variableHandlers, ...evaluateHandlers, ...memoryHandlers, ...customHandlers, ...sourceHandlers },
  }),
);

async function dispatch(
  adapter: Adapter,
  { command, seq, arguments: given }: DebugProtocol.Request,
  answerFirst: () => void,
): Promise<object | void> {
  const handler = HANDLERS.get(command);
  if (!handler) throw debuggingErrors.unknownRequest(command);
  const args: { frameId?: number } = checkedArguments(command, given, handler.requires);
  if (handler.needs) requireState(adapter.session, handler.needs);
  if (handler.precedesEvents) answerFirst();
  const request = new Request(adapter, seq, args.frameId, answerFirst, command === "evaluate");
  adapter.unanswered.set(seq, request);
  try {
    return await adapter.progressReports.explainingDelay(async () => handler.run(adapter, args as never, request));
  } finally {
    adapter.unanswered.delete(seq);
  }
}

/** Serves DAP on standard input and output, or acts as the terminal relay that it starts. */
export function serve(argv: string[]): void {
  if (argv[0] === RELAY_FLAG) return runTerminalRelay(argv[1] ?? "");
  const connection = new Connection();
  const adapter = new Adapter(connection);
  const leave = (code: number): void => void adapter.lifecycle.shutDown().finally(() => process.exit(code));
  connection.onRequest = (request, answerFirst) => dispatch(adapter, request, answerFirst);
  connection.on("answered", (command) => command === "disconnect" && void connection.flush().then(() => leave(0)));
  // A client that has gone is no error.
  connection.on("error", ({ body }: DebugProtocol.Event) => /^outStream/.test(String(body)) || console.error(body));
  process.stdin.on("end", () => leave(0));
  process.stdout.on("error", () => leave(0));
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => leave(0));
  process.on("uncaughtException", (error) => {
    adapter.print("important", `Lanewise failed: ${error.stack}\nPlease report it.\n`);
    adapter.ended();
    leave(1);
  });
  connection.start(process.stdin, process.stdout);
}
