import type { DebugProtocol } from "@vscode/debugprotocol";
import { parseAttachConfig } from "../../input/launch";
import type { FilterName } from "../../session/faults/filters";
import type { Adapter } from "../adapter";
import type { Handlers } from "../handler";

const KERNEL_FILTER = {
  supportsCondition: true,
  conditionDescription: "Kernels, such as softmax, attention_*, !make_mask",
};

const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsRestartRequest: true,
  supportsTerminateRequest: true,
  supportsCancelRequest: true,
  supportsFunctionBreakpoints: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsDataBreakpoints: true,
  supportsDataBreakpointBytes: true,
  supportsExceptionFilterOptions: true,
  supportsInstructionBreakpoints: true,
  supportsSteppingGranularity: true,
  supportsDelayedStackTraceLoading: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsSetVariable: true,
  supportsSetExpression: true,
  supportsValueFormattingOptions: true,
  supportsCompletionsRequest: true,
  completionTriggerCharacters: [".", ">"],
  supportsReadMemoryRequest: true,
  supportsWriteMemoryRequest: true,
  supportsDisassembleRequest: true,
  supportsExceptionInfoRequest: true,
  exceptionBreakpointFilters: [
    { filter: "apiErrors", label: "CUDA API Errors", description: "Stop at the call when a CUDA API call fails" },
    { filter: "kernelLaunches", label: "Kernel Launches", description: "Stop at the start of every kernel" },
    { filter: "nan", label: "NaN Stored", description: "Stop where a kernel first stores a NaN", ...KERNEL_FILTER },
    {
      filter: "inf",
      label: "Infinity Stored",
      description: "Stop where a kernel first stores an infinity",
      ...KERNEL_FILTER,
    },
  ] satisfies (DebugProtocol.ExceptionBreakpointsFilter & { filter: FilterName })[],
};

function terminalOf({ connection }: Adapter): Adapter["runInTerminal"] {
  // An editor's own executable acts as Node only with this variable.
  const env = process.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : undefined;
  return (kind, title, cwd, args) => connection.request("runInTerminal", { kind, title, cwd, args, env });
}

export const lifecycleHandlers: Handlers = {
  initialize: {
    precedesEvents: true,
    run(adapter, args: DebugProtocol.InitializeRequestArguments) {
      adapter.client = args;
      adapter.progressReports.clientShowsThem = args.supportsProgressReporting === true;
      adapter.runInTerminal = args.supportsRunInTerminalRequest ? terminalOf(adapter) : undefined;
      adapter.startDebugging = args.supportsStartDebuggingRequest
        ? (configuration) => adapter.connection.request("startDebugging", { request: "attach", configuration })
        : undefined;
      adapter.connection.event("initialized");
      return CAPABILITIES;
    },
  },
  launch: { precedesEvents: true, run: ({ lifecycle }, args: Record<string, unknown>) => lifecycle.launch(args) },
  attach: {
    precedesEvents: true,
    run: ({ lifecycle }, args: Record<string, unknown>) => lifecycle.launch(args, parseAttachConfig),
  },
  configurationDone: { precedesEvents: true, run: ({ lifecycle }) => lifecycle.configurationDone() },
  restart: {
    precedesEvents: true,
    run: ({ lifecycle }, args: { arguments?: Record<string, unknown> }) => lifecycle.restart(args.arguments),
  },
  terminate: {
    precedesEvents: true,
    async run(adapter) {
      await adapter.lifecycle.shutDown(true);
      adapter.ended();
    },
  },
  disconnect: {
    run: ({ lifecycle }, args: DebugProtocol.DisconnectArguments) => lifecycle.shutDown(args.terminateDebuggee),
  },
  cancel: {
    run({ progressReports, unanswered }, { progressId, requestId }: DebugProtocol.CancelArguments) {
      progressReports.cancel(progressId, requestId);
      if (requestId !== undefined) unanswered.get(requestId)?.cancel();
    },
  },
};
