/** The `cuda …` commands of the debug console. */
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { NOTHING_WRONG } from "../../diagnose/summary";
import { debuggingErrors } from "../../errors/debugging";
import { gridErrors } from "../../errors/grid";
import { messageOf } from "../../errors/userError";
import { warpIndex, type GpuThread } from "../../protocol/coordinates";
import { parseFocus } from "../../input/focus";
import { ELEMENT_TYPES } from "../../protocol/elements";
import { formatAddress } from "../../protocol/hex";
import { encodeNpy } from "../../protocol/npy";
import { withProgress } from "../client";
import { saveDump } from "../faults/dumps";
import { diagnose } from "../faults/judge";
import { describeFocus } from "../focus";
import { readAcross } from "../grid/across";
import { findThreads } from "../grid/find";
import { listBlockWarps, listGpu, listWarpLanes } from "../grid/listing";
import { readLocations } from "../grid/locations";
import { kernelById } from "../grid/residency";
import { resolveFocus } from "../grid/resolveFocus";
import { readArray } from "../memory/array";
import { readMemory } from "../memory/bytes";
import { instructionWindow } from "../memory/disassembly";
import { runToThread } from "../runToThread";
import type { Session } from "../session";
import { frameOf } from "../stack";
import type { Context } from "../stop";
import { inspect } from "../values/inspector";
import * as tables from "./tables";

export interface ConsoleResult {
  text: string;
  focusMoved?: boolean;
}

interface Command {
  form: string;
  purpose: string;
  /** What follows the command's name; its groups are the arguments. */
  pattern: RegExp;
  run(session: Session, context: Context, ...args: (string | undefined)[]): Promise<string | ConsoleResult>;
}

const NOTHING = /^$/;
const FIND_LIMIT = 100;
const STEPPING = {
  auto: "auto: other warps run while a step gets through a long line.",
  frozen: "frozen: other warps stay where they are, and a step over a long line is slow.",
};

async function moveFocusTo(
  session: Session,
  { stop }: Context,
  choose: (current: GpuThread) => Promise<GpuThread>,
): Promise<ConsoleResult> {
  return { text: tables.focusLine(await describeFocus(stop, await session.focus.change(choose))), focusMoved: true };
}

export const COMMANDS: Record<string, Command> = {
  across: {
    form: "across [block] EXPRESSION",
    purpose: "its value in every thread of the warp or block",
    pattern: /^(?:(warp|block)\s+(?=[\w(]))?(.+)$/,
    run: async (session, context, scope, expression = "") =>
      tables.acrossTable(await readAcross(context, expression, scope === "block" ? scope : "warp", session.history)),
  },
  find: {
    form: "find PREDICATE",
    purpose: "the resident threads in which it holds",
    pattern: /^(.+)$/,
    run: (session, context, predicate = "") =>
      withProgress(session.client, `Finding ${predicate}`, async (progress) =>
        tables.findReport(await findThreads(context, { predicate, matchFrame: false, limit: FIND_LIMIT }, progress)),
      ),
  },
  where: {
    form: "where",
    purpose: "all resident threads, by source line",
    pattern: NOTHING,
    run: async (_, { stop }) => tables.locationsTable(await readLocations(stop)),
  },
  gpu: {
    form: "gpu",
    purpose: "devices and kernels",
    pattern: NOTHING,
    run: async (_, { stop }) => tables.gpuReport(await listGpu(stop)),
  },
  warps: {
    form: "warps",
    purpose: "the warps of the focused block",
    pattern: NOTHING,
    async run(session, { stop }) {
      const { kernel, block } = await session.focus.require();
      return tables.warpsTable(await listBlockWarps(stop, kernel, block));
    },
  },
  lanes: {
    form: "lanes",
    purpose: "the lanes of the focused warp",
    pattern: NOTHING,
    async run(session, { stop }) {
      const { kernel, block, thread } = await session.focus.require();
      return tables.lanesTable(
        await listWarpLanes(stop, kernel, block, warpIndex(thread, await kernelById(stop, kernel))),
      );
    },
  },
  array: {
    form: "array EXPRESSION [shape N, N] [pitch BYTES] [as TYPE] [save FILE.npy]",
    purpose: "statistics and the first elements",
    pattern: /^(.+?)(?: shape (.+?))?(?: pitch (.+?))?(?: as (\w+))?(?: save (.+))?$/,
    async run(session, context, expression = "", shape, pitch, type, file) {
      const elementType = ELEMENT_TYPES.find((known) => known === type);
      if (type && !elementType) throw gridErrors.needsElementType(type);
      const { bytes, ...array } = await readArray(context, {
        expression,
        shape: shape?.split(",", 3),
        pitch,
        elementType,
      });
      if (!file) return tables.arrayReport(array, bytes);
      const path = resolve(session.plan.cwd, file);
      await writeFile(path, encodeNpy(bytes, array.elementType, array.shape), { flag: "wx" }).catch(
        (error: unknown) => {
          throw gridErrors.cannotSave(path, messageOf(error));
        },
      );
      return `Saved ${path}`;
    },
  },
  memory: {
    form: "memory POINTER [BYTES]",
    purpose: "bytes in hex, from the pointer's own address space",
    pattern: /^(.+?)(?:(?<=[\w)\]])\s+(\d{1,4}))?$/,
    async run(_, context, pointer = "", count = "64") {
      const place = await inspect(context, (language) => language.placeOf(pointer));
      const { bytes, refusal } = await readMemory(
        { ...place, stop: context.stop, through: context.owner },
        Number(count),
      );
      return [tables.hexDump(place.address, bytes), refusal].filter(Boolean).join("\n");
    },
  },
  sass: {
    form: "sass",
    purpose: "the instructions around this frame's",
    pattern: NOTHING,
    async run(_, context) {
      const { address } = await frameOf(context);
      const rows = (await instructionWindow(context.stop, context.owner, address, -8, 24)).filter(({ text }) => text);
      return rows
        .map((row) => `${row.address === address ? "=>" : "  "} ${formatAddress(row.address)}  ${row.text}`)
        .join("\n");
    },
  },
  why: {
    form: "why",
    purpose: "explain the fault, or who waits at a barrier for whom",
    pattern: NOTHING,
    run: async ({ execution }, { stop }) =>
      (await diagnose(stop, execution.requireStopped().report)).summary || NOTHING_WRONG,
  },
  straggler: {
    form: "straggler",
    purpose: "focus a thread that a barrier waits for",
    pattern: NOTHING,
    async run(session, context) {
      const straggler = (await diagnose(context.stop, {})).barriers[0]?.stragglers[0]?.examples[0];
      if (!straggler) throw debuggingErrors.noStraggler();
      return moveFocusTo(session, context, () => Promise.resolve(straggler));
    },
  },
  save: {
    form: "save FILE.nvcudmp",
    purpose: "save a GPU dump, to a file that does not exist yet",
    pattern: /^(.+)$/,
    async run(session, { stop }, file = "") {
      session.requireLive();
      const path = resolve(session.plan.cwd, file);
      return `Saved ${path}, ${await saveDump(stop, path, false)} bytes`;
    },
  },
  stepping: {
    form: "stepping [auto|frozen]",
    purpose: "whether other warps may run during a step",
    pattern: /^(auto|frozen)?$/,
    run(session, _, mode) {
      if (mode === "auto" || mode === "frozen") session.gpuStepping = mode;
      return Promise.resolve(STEPPING[session.gpuStepping]);
    },
  },
  runto: {
    form: "runto [FILE:]LINE block B thread T",
    purpose: "run until that thread reaches the line",
    pattern: /^(?:(.+):)?(\d+)\s+(.+)$/,
    async run(session, context, file, line, focus = "") {
      const there = await runToThread(session, file ?? (await frameOf(context)).path ?? "", Number(line), focus);
      return there ? moveFocusTo(session, context, () => Promise.resolve(there)) : "";
    },
  },
};

function help(): string {
  const rows = Object.values(COMMANDS).map(({ form, purpose }) => `cuda ${form}: ${purpose}`);
  return [
    "cuda [kernel K] [block B] [thread T], or cuda [sm S] [warp W] [lane L]: show or change the focus",
    ...rows,
    "-exec COMMAND, -mi COMMAND: run a cuda-gdb command",
  ].join("\n");
}

/** `text` is what follows "cuda". */
export async function runCudaCommand(session: Session, context: Context, text: string): Promise<ConsoleResult> {
  const [, name = "", rest = ""] = /^(\w*)\s*(.*)$/.exec(text.trim().replace(/\s+/g, " ")) ?? [];
  if (name === "help") return { text: help() };
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (command) {
    const match = command.pattern.exec(rest);
    if (!match) throw gridErrors.usage(`cuda ${command.form}`);
    const result = await command.run(session, context, ...match.slice(1));
    return typeof result === "string" ? { text: result } : result;
  }
  // As in cuda-gdb, names without numbers ask for the focus.
  if (/^(\s*(device|kernel|grid|block|thread|sm|warp|lane))*\s*$/.test(text)) {
    return { text: tables.focusLine(await describeFocus(context.stop, await session.focus.require())) };
  }
  const spec = parseFocus(text);
  return moveFocusTo(session, context, (current) => resolveFocus(context.stop, spec, current));
}
