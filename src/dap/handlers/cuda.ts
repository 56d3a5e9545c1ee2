import { resolve } from "node:path";
import { debuggingErrors } from "../../errors/debugging";
import { describeIssues } from "../../protocol/attributes";
import { type GpuThread } from "../../protocol/coordinates";
import { parseFocus } from "../../input/focus";
import { customArguments, type CustomArguments, type CustomCommand, type CustomResults } from "../../protocol/messages";
import { withProgress } from "../../session/client";
import { mapSource, saveDump } from "../../session/faults/dumps";
import { diagnose } from "../../session/faults/judge";
import { readAcross } from "../../session/grid/across";
import { findThreads } from "../../session/grid/find";
import { listBlockWarps, listGpu, listWarpLanes } from "../../session/grid/listing";
import { readLocations } from "../../session/grid/locations";
import { kernelById, residentBlocks } from "../../session/grid/residency";
import { moveFocus, resolveFocus } from "../../session/grid/resolveFocus";
import { readArray } from "../../session/memory/array";
import { runToThread } from "../../session/runToThread";
import type { Context } from "../../session/stop";
import type { Adapter } from "../adapter";
import type { Handler, Handlers } from "../handler";

type CustomHandlers = {
  [Command in CustomCommand]: (
    adapter: Adapter,
    args: CustomArguments<Command>,
    requestId: number,
  ) => Promise<CustomResults[Command]>;
};

async function gpuContext(adapter: Adapter, frameId: number | undefined): Promise<Context> {
  return frameId
    ? adapter.contextOf(frameId)
    : { stop: adapter.stop, owner: await adapter.session.focus.require(), frame: 0 };
}

const handlers: CustomHandlers = {
  async "cuda/focus"(adapter, { focus, move, dryRun, reveal }) {
    const { session, stop } = adapter;
    const spec = focus === undefined ? undefined : parseFocus(focus);
    const choose = async (current: GpuThread): Promise<GpuThread> => {
      const named = spec ? await resolveFocus(stop, spec, current) : current;
      return move ? moveFocus(stop, move, named) : named;
    };
    const changes = !dryRun && (spec !== undefined || move !== undefined);
    const thread = await (changes ? session.focus.change(choose) : session.focus.require().then(choose));
    const described = await adapter.describeFocus(stop, thread);
    if (changes) adapter.selectionChanged(thread, reveal === true);
    return described;
  },
  "cuda/kernels": ({ stop }) => listGpu(stop),
  "cuda/blocks": async ({ stop }, { kernel }) => ({
    blocks: await residentBlocks(stop, await kernelById(stop, kernel)),
  }),
  "cuda/warps": async ({ stop }, { kernel, block }) => ({ warps: await listBlockWarps(stop, kernel, block) }),
  "cuda/lanes": async ({ stop }, { kernel, block, index }) => ({
    lanes: await listWarpLanes(stop, kernel, block, index),
  }),
  "cuda/locations": async ({ stop }) => ({ locations: await readLocations(stop) }),
  "cuda/across": async (adapter, { expression, frameId, scope }) =>
    readAcross(await gpuContext(adapter, frameId), expression, scope, adapter.session.history),
  async "cuda/find"(adapter, { predicate, frameId, limit }, requestId) {
    const progress = adapter.progressReports.begin(`Finding ${predicate}`, true, requestId);
    try {
      return await findThreads(
        await gpuContext(adapter, frameId),
        { predicate, limit, matchFrame: !!frameId },
        progress,
      );
    } finally {
      progress.end();
    }
  },
  async "cuda/array"(adapter, { frameId, ...request }) {
    const { bytes, ...array } = await readArray(await adapter.contextOf(frameId), request);
    return { ...array, data: bytes.toString("base64") };
  },
  async "cuda/runToThread"(adapter, { path, line, focus }) {
    const { session } = adapter;
    const there = await runToThread(session, path, line - adapter.lineOffset, focus);
    if (there) adapter.selectionChanged(await session.focus.change(() => Promise.resolve(there)), true);
    return {};
  },
  "cuda/diagnosis": ({ session, stop }) => diagnose(stop, session.execution.requireStopped().report),
  async "cuda/saveDump"({ session, stop }, { path: given, overwrite }) {
    session.requireLive();
    const path = resolve(session.plan.cwd, given);
    return {
      path,
      bytes: await withProgress(session.client, "Saving the dump", () => saveDump(stop, path, overwrite), false),
    };
  },
  async "cuda/mapSource"({ session, stop }, { recorded, local }) {
    await mapSource(stop, recorded, local);
    await session.dumpView?.show();
    return {};
  },
};

function validated<Command extends CustomCommand>(command: Command): Handler {
  return {
    precedesEvents: ["cuda/focus", "cuda/runToThread", "cuda/mapSource"].includes(command),
    run(adapter, args, requestId) {
      const parsed = customArguments[command].safeParse(args);
      if (!parsed.success) throw debuggingErrors.badArguments(command, describeIssues(parsed.error));
      return handlers[command](adapter, parsed.data as CustomArguments<Command>, requestId);
    },
  };
}

export const cudaHandlers: Handlers = Object.fromEntries(
  (Object.keys(handlers) as CustomCommand[]).map((command) => [command, validated(command)]),
);
