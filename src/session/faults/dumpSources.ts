/** Finding a dump's sources on this machine, and telling whether they are the ones that were compiled. */
import { existsSync } from "node:fs";
import { sourceErrors } from "../../errors/sources";
import { ignoreUserError } from "../../errors/userError";
import { mapSourceFolder } from "../../gdb/control";
import { mappingBetween, sharedSuffixLength } from "../../host/sourceMap";
import { findBySuffix } from "../../host/sourceSearch";
import { readSourceText } from "../../host/textFiles";
import type { GpuThread } from "../../protocol/coordinates";
import {
  AMBIGUOUS_SOURCE_EVENT,
  SOURCE_EVENT,
  type AmbiguousSourceEvent,
  type SourceEvent,
} from "../../protocol/events";
import type { SessionClient } from "../client";
import { modulesOf } from "../execution/gpuModules";
import { isUserCode, readStack } from "../stack";
import type { Stop } from "../stop";
import { faultingFrame } from "./fault";

async function sourcesOf(stop: Stop, owner: GpuThread): Promise<string[]> {
  const frames = [await faultingFrame(stop, owner), ...(await readStack(stop, owner)).frames];
  return [...new Set(frames.flatMap((frame) => (frame?.path && isUserCode(stop, owner, frame) ? [frame.path] : [])))];
}

export function mapSource(stop: Stop, recorded: string, local: string): Promise<void> {
  const { paths } = stop.target;
  const { from, to } = mappingBetween(paths.toFar(recorded), paths.toFar(local));
  return stop.read((gdb) => mapSourceFolder(gdb, from, to));
}

/** Looks under `root` for the sources of a thread's frames that are not where they were built. */
export async function findMissingSources(
  stop: Stop,
  owner: GpuThread,
  root: string,
  client: SessionClient,
): Promise<void> {
  const searched = new Set<string>();
  for (;;) {
    // One mapping may find the other files too, so the frames are read again each time.
    const recorded = (await sourcesOf(stop, owner)).find((path) => !searched.has(path) && !existsSync(path));
    if (recorded === undefined) return;
    searched.add(recorded);
    const candidates = await findBySuffix(root, recorded);
    const [only] = candidates;
    if (only && candidates.length === 1) {
      await mapSource(stop, recorded, only);
      client.print("console", `Showing ${only} for ${recorded}.\n`);
      client.notify(SOURCE_EVENT, { recorded, local: only } satisfies SourceEvent);
    } else {
      const found = only ? `could be any of ${candidates.join(", ")}` : `is not under ${root}`;
      client.print("console", `The source ${recorded} ${found}. "sourceFileMap" can say where it is.\n`);
      if (only) client.notify(AMBIGUOUS_SOURCE_EVENT, { recorded, candidates } satisfies AmbiguousSourceEvent);
    }
  }
}

/** A checkout may have other line endings than the build had. Nothing for a file that is not UTF-8. */
function possibleSizes(path: string): number[] {
  const text = readSourceText(path);
  if (text === undefined || text.includes("\uFFFD")) return [];
  return [text, text.replace(/\r?\n/g, "\n"), text.replace(/\r?\n/g, "\r\n")].map((each) => Buffer.byteLength(each));
}

/** nvcc records each source's size, and nothing else that a copy keeps. */
export async function warnOfOtherVersions(stop: Stop, owner: GpuThread, client: SessionClient): Promise<void> {
  const built = [...((await modulesOf(stop.target).sourceSizes(stop, owner).catch(ignoreUserError)) ?? [])];
  for (const local of await sourcesOf(stop, owner)) {
    const longest = Math.max(1, ...built.map(([path]) => sharedSuffixLength(path, local)));
    const namesakes = built.filter(([path]) => sharedSuffixLength(path, local) === longest);
    const [sizes, [recorded, size] = []] = [possibleSizes(local), namesakes[0]];
    if (!recorded || !size || !sizes[0] || namesakes.some(([, each]) => sizes.includes(each))) continue;
    const warning = sourceErrors.otherVersion(local, sizes[0], size);
    client.print("console", `${warning}\n`);
    client.notify(SOURCE_EVENT, { recorded, local, warning } satisfies SourceEvent);
  }
}
