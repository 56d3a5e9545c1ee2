/** `lanewise triage` for the dumps of a whole job. */
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { DumpGroups, type DumpGroup } from "../diagnose/dumpGroups";
import { IdleDump } from "../errors/launch";
import { messageOf } from "../errors/userError";
import { triage } from "../operations/triage";
import type { Triage } from "../session/faults/triage";
import type { DumpReader } from "./dumpSession";

/** Each has a debugger, and an unpacked copy if it is compressed. */
const MOST_AT_ONCE = 4;
const MOST_NAMED = 8;

export interface JobTriage {
  groups: DumpGroup<Triage>[];
  unreadable: { path: string; error: string }[];
}

export async function triageJob(
  paths: string[],
  reader: DumpReader,
  onRead: (count: number) => void,
): Promise<JobTriage> {
  const [groups, errors, waiting] = [new DumpGroups<Triage>(), new Map<string, string>(), [...paths]];
  let count = 0;
  const add = (path: string, writtenAt: number | undefined, report?: Triage): void =>
    groups.add({ path, time: writtenAt ?? statSync(path).mtimeMs, report });
  const work = async (): Promise<void> => {
    for (let path; (path = waiting.shift()) !== undefined; onRead(++count)) {
      try {
        const { result, writtenAt } = await reader.read(path);
        add(path, writtenAt, result as Triage);
      } catch (error) {
        if (error instanceof IdleDump) add(path, error.writtenAt);
        else errors.set(path, messageOf(error));
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(MOST_AT_ONCE, availableParallelism()) }, work));
  const unreadable = paths.flatMap((path) => (errors.has(path) ? { path, error: errors.get(path) ?? "" } : []));
  return { groups: groups.inOrder(), unreadable };
}

const counted = (count: number): string => `${count} ${count === 1 ? "dump" : "dumps"}`;

export function describeJob({ groups, unreadable }: JobTriage): string {
  const listed = groups.map(({ title, dumps, time }) => {
    const more = dumps.length > MOST_NAMED ? [`and ${dumps.length - MOST_NAMED} more`] : [];
    return [`${counted(dumps.length)}, from ${time}: ${title}`, ...dumps.slice(0, MOST_NAMED), ...more].join("\n  ");
  });
  const failed = unreadable.map(({ error }) => error.split("\n")[0]);
  const { dumps: [first] = [], report } = groups.find((group) => group.report) ?? {};
  return [
    ...listed,
    failed.length > 0 && [`${counted(failed.length)} could not be read:`, ...failed].join("\n  "),
    report && `In ${first}:\n\n${triage.forDumps?.print(report)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
