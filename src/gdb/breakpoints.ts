import { DebuggerRefusal, keepRefusal } from "../errors/debugging";
import { quote } from "../mi/quote";
import { numberOf, textOf, tupleOf, tuplesOf, type MiTuple } from "../mi/records";
import { formatAddress } from "../protocol/hex";
import type { PathMap } from "../protocol/pathMap";
import type { Controls } from "./commands";
import { matchRecordedPath, selectFrame, selectHostThread } from "./control";
import { addressOf, pathOf, stackDepth } from "./frames";

export type CodeTarget =
  | { kind: "line"; path: string; line: number }
  | { kind: "function"; name: string }
  | { kind: "instruction"; address: bigint };

export interface DataTarget {
  kind: "data";
  /** A pointer type, and the address in hex. */
  pointerType: string;
  address: string;
  /** See `insertWatchpoint`. */
  tiedTo?: { thread: number; callers: number; variable: string };
  access: "read" | "write" | "readWrite";
}

export interface GdbLocation {
  address: bigint;
  /** cuda-gdb disables a kernel's host stub, and any location where the condition makes no sense. */
  state: "enabled" | "disabled" | "badCondition";
  path?: string;
  line?: number;
}

export interface GdbBreakpoint {
  number: number;
  isCode: boolean;
  isEnabled: boolean;
  hits: number;
  condition?: string;
  locations: GdbLocation[];
}

export function parseBreakpoint(fields: MiTuple, paths: PathMap): GdbBreakpoint {
  const locations = (fields.locations ? tuplesOf(fields.locations) : [fields]).flatMap((location): GdbLocation[] => {
    const address = addressOf(location.addr);
    const flag = textOf(location.enabled) ?? "y";
    const state = flag === "y" ? "enabled" : flag.startsWith("N") ? "badCondition" : "disabled";
    const place = { path: pathOf(location.fullname ?? location.file, paths), line: numberOf(location.line) };
    return address === undefined ? [] : [{ address, state, ...place }];
  });
  return {
    number: numberOf(fields.number) ?? 0,
    isCode: fields.type === "breakpoint",
    isEnabled: fields.enabled !== "n",
    hits: numberOf(fields.times) ?? 0,
    condition: textOf(fields.cond),
    locations,
  };
}

function locationOptions(target: CodeTarget): string {
  if (target.kind === "line") return `--source ${quote(target.path)} --line ${target.line}`;
  return target.kind === "function" ? `--function ${quote(target.name)}` : `*${formatAddress(target.address)}`;
}

async function insert(gdb: Controls, options: string): Promise<GdbBreakpoint> {
  const reply = await gdb.send(`-break-insert -f ${options}`);
  const created = tupleOf(reply.fields.bkpt);
  if (!created) throw new DebuggerRefusal(reply.log.trim() || "The debugger created no breakpoint.");
  return parseBreakpoint(created, gdb.paths);
}

export interface Inserted {
  breakpoint: GdbBreakpoint;
  /** Why the condition made no sense in the code that is loaded now. */
  conditionProblem?: string;
}

/**
 * A condition takes one of two routes. Given at insertion it is lost with the whole breakpoint when a kernel's host
 * stub is there; added afterwards it never stops a breakpoint that is still pending.
 */
export async function insertBreakpoint(gdb: Controls, wanted: CodeTarget, condition?: string): Promise<Inserted> {
  const target = wanted.kind === "line" ? { ...wanted, path: gdb.paths.toFar(wanted.path) } : wanted;
  if (target.kind === "line") await matchRecordedPath(gdb, target.path);
  const breakpoint = await insert(gdb, locationOptions(target));
  if (!condition) return { breakpoint };
  if (breakpoint.locations.length === 0) {
    await deleteBreakpoint(gdb, breakpoint.number);
    return { breakpoint: await insert(gdb, `-c ${quote(condition)} ${locationOptions(target)}`) };
  }
  const refusal = await setCondition(gdb, breakpoint.number, condition).then(() => undefined, keepRefusal);
  if (refusal)
    await addConditionOrDelete(gdb, breakpoint.number, `-break-condition --force ${breakpoint.number}`, condition);
  const [updated] = await listBreakpoints(gdb, breakpoint.number);
  return { breakpoint: updated ?? breakpoint, conditionProblem: refusal?.message };
}

/** An empty condition removes it. */
export async function setCondition(gdb: Controls, number: number, condition: string): Promise<void> {
  await gdb.mi(`-break-condition ${number}`, ...(condition ? [condition] : []));
}

/** A breakpoint whose condition is refused must not stay behind and stop every time. */
async function addConditionOrDelete(gdb: Controls, number: number, command: string, condition: string): Promise<void> {
  try {
    await gdb.mi(command, condition);
  } catch (error) {
    await deleteBreakpoint(gdb, number);
    throw error;
  }
}

const WATCH_OPTIONS = { write: "", read: " -r", readWrite: " -a" };

/**
 * A watchpoint that belongs to no frame hangs cuda-gdb when a GPU module loads. In a CUDA program it is therefore tied
 * to a frame, by mentioning one of that frame's variables to no effect.
 */
export async function insertWatchpoint(gdb: Controls, target: DataTarget, condition?: string): Promise<Inserted> {
  const { pointerType, address, tiedTo, access } = target;
  if (tiedTo) {
    await selectHostThread(gdb, tiedTo.thread);
    await selectFrame(gdb, (await stackDepth(gdb)) - 1 - tiedTo.callers);
  }
  const expression = `*(${pointerType})(${address}${tiedTo ? ` + 0 * sizeof(${tiedTo.variable})` : ""})`;
  const reply = await gdb.mi(`-break-watch${WATCH_OPTIONS[access]}`, expression);
  const number = numberOf(tupleOf(Object.values(reply)[0])?.number) ?? 0;
  if (condition) await addConditionOrDelete(gdb, number, `-break-condition ${number}`, condition);
  return { breakpoint: { number, isCode: false, isEnabled: true, hits: 0, locations: [] } };
}

export async function deleteBreakpoint(gdb: Controls, number: number): Promise<void> {
  await gdb.mi(`-break-delete ${number}`);
}

export async function listBreakpoints(gdb: Controls, number?: number): Promise<GdbBreakpoint[]> {
  const reply = await gdb.mi(number === undefined ? "-break-list" : `-break-info ${number}`);
  return tuplesOf(tupleOf(reply.BreakpointTable)?.body).map((row) => parseBreakpoint(row, gdb.paths));
}
