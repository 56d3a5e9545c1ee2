/** The hook's record of recent launches, and which of them the GPU has finished. */
import { ignoreRefusal } from "../../errors/debugging";
import { functionName } from "../../gdb/functionNames";
import type { Dim3 } from "../../protocol/coordinates";
import type { Stop } from "../stop";
import type { Hook } from "./hook";
import { CALLERS, fieldsOf, RECORD, RECORD_BYTES, RECORDS, wordsAt } from "./layout";

export interface LaunchRecord {
  launch: number;
  /** 0 where the kernel is not known, as in a graph. */
  kernelLaunch: number;
  /** Where the hook has the mangled name. 0 for a graph. */
  name: bigint;
  grid: Dim3;
  block: Dim3;
  stream: bigint;
  context: bigint;
  /** 0 where it was not noted. */
  firstArgument: bigint;
  /** `unfinished` may be running or queued. */
  progress: "finished" | "unfinished" | "failed" | "unknown";
  callers: bigint[];
}

const MARK_BYTES = 4;

/** The marks of one context lie in one array. */
function marksAt(finished: bigint, launch: number): bigint {
  return finished - BigInt(MARK_BYTES * (launch % RECORDS));
}

async function read(stop: Stop, hook: Hook, records: bigint, first: number, last: number): Promise<LaunchRecord[]> {
  const [start, count] = [first % RECORDS, last - first + 1];
  const stretches =
    start + count > RECORDS
      ? [
          [start, RECORDS - start],
          [0, start + count - RECORDS],
        ]
      : [[start, count]];
  const parts = stretches.map(([from = 0, length = 0]) =>
    hook.read(stop, records + BigInt(from * RECORD_BYTES), length * RECORD_BYTES),
  );
  const bytes = Buffer.concat(await Promise.all(parts));
  const all = Array.from({ length: count }, (_, index) => {
    const own = bytes.subarray(index * RECORD_BYTES);
    return { own, fields: fieldsOf(RECORD, own), launch: first + index };
  }).filter(({ fields, launch }) => fields.launch === BigInt(launch));
  const arrays = new Set(
    all.flatMap(({ fields, launch }) => (fields.finished ? marksAt(fields.finished, launch) : [])),
  );
  const marks = new Map<bigint, Buffer | undefined>();
  const markBytes = MARK_BYTES * Math.min(RECORDS, last + 1);
  for (const at of arrays) marks.set(at, await hook.read(stop, at, markBytes).catch(ignoreRefusal));
  return all.map(({ own, fields, launch }): LaunchRecord => {
    const mark = marks.get(marksAt(fields.finished, launch))?.readUInt32LE(MARK_BYTES * (launch % RECORDS));
    const { name, stream, context, firstArgument } = fields;
    return {
      ...{ launch, kernelLaunch: Number(fields.kernelLaunch), name, stream, context, firstArgument },
      grid: [Number(fields.gridX), Number(fields.gridY), Number(fields.gridZ)],
      block: [Number(fields.blockX), Number(fields.blockY), Number(fields.blockZ)],
      progress: fields.failed
        ? "failed"
        : mark === undefined
          ? "unknown"
          : mark === launch % 2 ** 32
            ? "finished"
            : "unfinished",
      get callers() {
        return wordsAt(own, RECORD.length, CALLERS);
      },
    };
  });
}

/** Oldest first. None before the first launch. */
export function recentLaunches(stop: Stop, most = RECORDS): Promise<LaunchRecord[]> {
  const { hook } = stop.target;
  return stop.once(`launches ${most}`, async () => {
    const state = await hook.state(stop);
    if (!state?.launches) return [];
    return read(stop, hook, state.records, Math.max(1, state.launches - most + 1), state.launches);
  });
}

/** The first unfinished launch of each stream: no other can be on the GPU. */
export function streamHeads(records: LaunchRecord[]): LaunchRecord[] {
  const heads = new Map<string, LaunchRecord>();
  for (const record of records) {
    const stream = `${record.context} ${record.stream}`;
    // A stream that was destroyed with work in it may have passed its handle on.
    if (record.progress === "finished") heads.delete(stream);
    else if (record.progress !== "failed" && !heads.has(stream)) heads.set(stream, record);
  }
  return [...heads.values()].sort((a, b) => a.launch - b.launch);
}

export async function kernelName(stop: Stop, { name }: LaunchRecord): Promise<string> {
  if (name === 0n) return "graph";
  return stop.once(`kernel name ${name}`, async () => {
    const mangled = await stop.target.hook.text(stop, name);
    return (await stop.list((gdb) => functionName(gdb, mangled))).replace(/^void /, "") || "unknown kernel";
  });
}
