import type { DebugProtocol } from "@vscode/debugprotocol";
import { debuggingErrors } from "../../errors/debugging";
import { messageOf, UserError } from "../../errors/userError";
import { fileGroup, type BreakpointSpec, type DeviceTarget } from "../../session/breakpoints/list";
import { parseKernelFilter } from "../../input/kernelFilter";
import { asRange, watchTargetOf } from "../../session/stores/watchTarget";
import type { HostWatchable } from "../../session/values/language";
import type { Adapter } from "../adapter";
import { parseMemoryReference, toBreakpoint } from "../convert";
import type { Handlers } from "../handler";
import { childNamed } from "./variables";

type Options = Pick<BreakpointSpec, "condition" | "hitCondition" | "logMessage">;

async function replace<Given extends Options>(
  adapter: Adapter,
  group: string,
  given: Given[] | undefined,
  targetOf: (breakpoint: Given) => BreakpointSpec["target"],
): Promise<{ breakpoints: DebugProtocol.Breakpoint[] }> {
  const specs = (given ?? []).map((each) => ({
    target: targetOf(each),
    condition: each.condition?.trim() || undefined,
    hitCondition: each.hitCondition,
    logMessage: each.logMessage,
  }));
  const breakpoints = adapter.breakpoints.replace(group, specs);
  await (await adapter.lifecycle.settled())?.syncBreakpoints();
  return {
    breakpoints: breakpoints.map((breakpoint) => toBreakpoint(adapter.breakpoints.announce(breakpoint), adapter)),
  };
}

/** Its parts go into a debugger command, so only those that we gave out are taken. */
function watchableOf(adapter: Adapter, dataId: string): HostWatchable | DeviceTarget {
  const watchable = adapter.watchables.get(dataId);
  if (!watchable) throw debuggingErrors.badDataId();
  return watchable;
}

/** With `asAddress` the name may be one of our memory references, whose space follows from the address. */
function rangeOf(name: string, { asAddress, bytes }: DebugProtocol.DataBreakpointInfoArguments): string {
  if (!asAddress && bytes === undefined) return name;
  const start = asAddress ? name.replace(/@global$/, "") : `&(${name})`;
  return `*(unsigned char*)${/^\w+$/.test(start) ? start : `(${start})`}@${bytes ?? 1}`;
}

async function describeWatch(adapter: Adapter, args: DebugProtocol.DataBreakpointInfoArguments): Promise<object> {
  adapter.session.requireLive();
  const container = args.variablesReference ? adapter.containers.get(args.variablesReference) : undefined;
  const context = container?.context ?? (await adapter.contextOf(args.frameId));
  const named = container ? (await childNamed(container, args.name))?.expression : args.name;
  if (named === undefined) throw debuggingErrors.notAssignable(args.name);
  const expression = rangeOf(named, args);
  const found = await watchTargetOf(context, expression);
  const watchable = "kind" in found && args.asAddress ? asRange(found) : found;
  const isOnDevice = "kind" in watchable;
  const dataId = JSON.stringify(
    isOnDevice ? [expression, `${watchable.address}`, watchable.size, watchable.run] : watchable,
  );
  // A client that asks again must get the breakpoint that it has, with its hits.
  if (!adapter.watchables.has(dataId)) adapter.watchables.set(dataId, watchable);
  return {
    dataId,
    description: isOnDevice ? watchable.expression : expression,
    accessTypes: isOnDevice ? ["write"] : ["write", "read", "readWrite"],
    canPersist: false,
  };
}

function problemWith(kernelFilter: string): string | undefined {
  try {
    return void parseKernelFilter(kernelFilter);
  } catch (error) {
    return messageOf(error);
  }
}

export const breakpointHandlers: Handlers = {
  setBreakpoints: {
    requires: ["source"],
    run(adapter, { source, breakpoints, lines }: DebugProtocol.SetBreakpointsArguments) {
      const path = source.path ?? source.name ?? "";
      const given: DebugProtocol.SourceBreakpoint[] | undefined = breakpoints ?? lines?.map((line) => ({ line }));
      return replace(adapter, fileGroup(path), given, ({ line }) => ({
        kind: "line",
        path,
        line: line - adapter.lineOffset,
      }));
    },
  },
  setFunctionBreakpoints: {
    run: (adapter, args: DebugProtocol.SetFunctionBreakpointsArguments) =>
      replace(adapter, "functions", args.breakpoints, ({ name }) => ({ kind: "function", name })),
  },
  setInstructionBreakpoints: {
    run: (adapter, args: DebugProtocol.SetInstructionBreakpointsArguments) =>
      replace(adapter, "instructions", args.breakpoints, ({ instructionReference, offset }) => ({
        kind: "instruction",
        address: parseMemoryReference(instructionReference, offset).address,
      })),
  },
  setDataBreakpoints: {
    run: (adapter, args: DebugProtocol.SetDataBreakpointsArguments) =>
      replace(adapter, "data", args.breakpoints, ({ dataId, accessType }) => ({
        kind: "data",
        ...watchableOf(adapter, dataId),
        access: accessType ?? "write",
      })),
  },
  dataBreakpointInfo: {
    requires: ["name"],
    run: (adapter, args: DebugProtocol.DataBreakpointInfoArguments) =>
      describeWatch(adapter, args).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        return { dataId: null, description: error.message };
      }),
  },
  setExceptionBreakpoints: {
    async run(
      { filters: chosen, lifecycle },
      { filters = [], filterOptions = [] }: Partial<DebugProtocol.SetExceptionBreakpointsArguments>,
    ) {
      const options = [...filters.map((filterId) => ({ filterId, condition: "" })), ...filterOptions];
      const problems = options.map(({ condition = "" }) => problemWith(condition));
      // A filter whose condition cannot be read stops in every kernel, which hides nothing.
      chosen.choose(
        new Map(options.map(({ filterId, condition = "" }, at) => [filterId, problems[at] ? "" : condition])),
      );
      await (await lifecycle.settled())?.syncFilters();
      return { breakpoints: problems.map((message) => ({ verified: !message, message })) };
    },
  },
};
