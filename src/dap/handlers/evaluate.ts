import type { DebugProtocol } from "@vscode/debugprotocol";
import { debuggingErrors } from "../../errors/debugging";
import { complete } from "../../operations/completions";
import { runCudaCommand } from "../../operations/console";
import { expressionText } from "../../protocol/limits";
import { withLaunchNumbers } from "../../session/hook/launchNumbers";
import { isGpu } from "../../session/scheduler";
import { inspect } from "../../session/values/inspector";
import { parse } from "../../session/values/syntax/parser";
import { assigns } from "../../session/values/syntax/tree";
import type { Adapter } from "../adapter";
import type { Handlers } from "../handler";
import type { Request } from "../request";
import { radixOf, toVariable } from "./variables";

/** `cuda` is a command unless an operator follows it. cuda-gdb's own `cuda` is served by ours, which checks it. */
const CUDA_COMMAND = /^(?:-exec\s+|`\s*)?cuda(?:\s+([a-z][^]*)|$)/;
const DEBUGGER_COMMAND = /^(?:-exec\s+|`|(?=info\s+cuda\b))([^]*)$/;
const MI_COMMAND = /^-mi\s+-?([^]*)$/;

const plain = (result: string): object => ({ result, variablesReference: 0 });

function requireWithinLimits(expression: string): void {
  const [issue] = expressionText.safeParse(expression).error?.issues ?? [];
  if (issue) throw debuggingErrors.expressionTooLarge(issue.message);
}

async function runDebuggerCommand(request: Request, command: string): Promise<object> {
  const [{ session }, context] = [request, await request.context()];
  // Nothing else can stop the program while the debugger is busy with this.
  request.answerFirst();
  const { output, selected } = await session.runCommand(context, command, request.cancelled);
  if (context.stop.isOver) return plain(output.trimEnd());
  if (isGpu(selected)) await session.focus.change(() => Promise.resolve(selected));
  if (selected !== undefined) request.focusMoved(selected, true);
  else request.valuesChanged();
  return plain(output.trimEnd());
}

/** Gives nothing when the text is an expression. */
async function runConsoleCommand(request: Request, text: string): Promise<object | undefined> {
  const cuda = CUDA_COMMAND.exec(text);
  if (cuda) {
    requireWithinLimits(text);
    return plain(await runCudaCommand(request, cuda[1] ?? ""));
  }
  const mi = MI_COMMAND.exec(text)?.[1];
  const command = mi === undefined ? DEBUGGER_COMMAND.exec(text)?.[1] : `-${mi}`;
  return command === undefined ? undefined : runDebuggerCommand(request, command);
}

async function evaluateExpression(
  adapter: Adapter,
  request: Request,
  args: DebugProtocol.EvaluateArguments,
): Promise<object> {
  requireWithinLimits(args.expression);
  const [typed, isHover] = [args.expression.trim(), args.context === "hover"];
  if (typed === "" && args.context === "repl") return plain("");
  if (typed === "") throw debuggingErrors.emptyExpression();
  if (!isHover && assigns(parse(typed).tree)) adapter.session.requireLive();
  const context = await adapter.contextOf(args.frameId);
  if (isHover && context.borrowedFrom) throw debuggingErrors.variablesGone(context.borrowedFrom);
  const expression = await withLaunchNumbers(typed, context.stop, context.owner);
  const manner = { radix: radixOf(args.format), mayChange: !isHover, cancel: request.cancelled };
  if (args.context === "clipboard")
    return plain(await inspect(context, (language) => language.copy(expression), manner));
  const [variable, hasChanged] = await inspect(
    context,
    async (language) => [await language.evaluate(expression), language.hasChangedProgram] as const,
    manner,
  );
  if (args.context === "repl" && hasChanged && !context.stop.isOver) request.valuesChanged();
  const { value, type, addressSpace, variablesReference, indexedVariables, namedVariables, memoryReference } =
    toVariable(adapter, context, variable);
  return { result: value, type, addressSpace, variablesReference, indexedVariables, namedVariables, memoryReference };
}

export const evaluateHandlers: Handlers = {
  evaluate: {
    requires: ["expression"],
    async run(adapter, args: DebugProtocol.EvaluateArguments, request) {
      if (args.context !== "repl" && args.context !== undefined) return evaluateExpression(adapter, request, args);
      const { session } = adapter;
      const commanded = await runConsoleCommand(request, args.expression.trim());
      if (commanded) return commanded;
      const isInput = args.context === "repl" && session.execution.isRunning && session.typeToProgram(args.expression);
      return isInput ? plain("") : evaluateExpression(adapter, request, args);
    },
  },
  completions: {
    requires: ["text"],
    async run(adapter, { text, column, line, frameId }: DebugProtocol.CompletionsArguments) {
      const row = text.split("\n")[line === undefined ? 0 : line - adapter.lineOffset - 1] ?? "";
      const before = row.slice(0, column === undefined ? undefined : column - adapter.firstColumn);
      const { typed, words } = await complete(await adapter.frameOf(frameId), before);
      return { targets: words.map((label) => ({ label, length: typed.length })) };
    },
  },
};
