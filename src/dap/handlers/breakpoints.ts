import type { DebugProtocol } from "@vscode/debugprotocol";
import { debuggingErrors } from "../../errors/debugging";
import { UserError } from "../../errors/userError";
import { fileGroup, type BreakpointSpec } from "../../session/breakpoints/list";
import { inspect } from "../../session/values/inspector";
import type { Watchable } from "../../session/values/language";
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
function watchableOf(adapter: Adapter, dataId: string): Watchable {
  const watchable = adapter.watchables.get(dataId);
  if (!watchable) throw debuggingErrors.badDataId();
  return watchable;
}

async function describeWatch(adapter: Adapter, args: DebugProtocol.DataBreakpointInfoArguments): Promise<object> {
  adapter.session.requireLive();
  const container = args.variablesReference ? adapter.containers.get(args.variablesReference) : undefined;
  const context = container?.context ?? (await adapter.contextOf(args.frameId));
  const expression = container ? (await childNamed(container, args.name))?.expression : args.name;
  if (expression === undefined) throw debuggingErrors.notAssignable(args.name);
  const watchable = await inspect(context, (language) => language.watchable(expression));
  const dataId = JSON.stringify(watchable);
  adapter.watchables.set(dataId, watchable);
  return { dataId, description: expression, accessTypes: ["write", "read", "readWrite"], canPersist: false };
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
      const names = [...filters, ...filterOptions.map(({ filterId }) => filterId)];
      chosen.choose(names);
      await (await lifecycle.settled())?.syncFilters();
      return { breakpoints: names.map(() => ({ verified: true })) };
    },
  },
};
