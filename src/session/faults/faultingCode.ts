/**
 * Where a faulting instruction is. Of inlined code cuda-gdb gives the outermost function, with the line of one of the
 * calls in between or with none, so the rest is read from the module.
 */
import { basename } from "node:path";
import { pathOf, type Frame } from "../../gdb/frames";
import { functionName } from "../../gdb/functionNames";
import type { Gdb } from "../../gdb/gdb";
import { findRecordedSources } from "../../gdb/recordedSources";
import { binaryAt, frameAt } from "../../gdb/symbols";
import type { CodePlace } from "../../protocol/diagnosis";
import { modulesOf } from "../execution/gpuModules";
import { shortName } from "../frameNames";
import type { Stop } from "../stop";

export interface FaultingCode extends Frame {
  inlinedAt?: CodePlace[];
}

/** The module has a path as it was built, and only the debugger knows where that is now. */
async function mappedPath(gdb: Gdb, built: string | undefined, known: string | undefined): Promise<string | undefined> {
  if (built === undefined || basename(built) === basename(known ?? "")) return known;
  const sources = await findRecordedSources(gdb, basename(built));
  return sources.find(({ recorded }) => recorded === gdb.paths.toFar(built))?.path ?? built;
}

export async function faultingCodeAt(stop: Stop, address: bigint): Promise<FaultingCode> {
  const [frame, file] = await stop.read((gdb) => Promise.all([frameAt(gdb, address), binaryAt(gdb, address)]));
  const lines = (file === undefined ? undefined : await modulesOf(stop.target).read(file))?.linesAt(address) ?? [];
  if (lines.length === 0 || (lines.length === 1 && frame.line)) return frame;
  return stop.read(async (gdb) => {
    const [place, ...calls] = await Promise.all(
      lines.map(async ({ symbol, path, line }, index): Promise<CodePlace> => {
        const inlined = symbol && shortName(await functionName(gdb, symbol));
        return { function: index < lines.length - 1 ? inlined : frame.function, path: pathOf(path, gdb.paths), line };
      }),
    );
    const path = await mappedPath(gdb, place?.path, frame.path);
    return { ...frame, ...place, path, inlinedAt: calls.length > 0 ? calls : undefined };
  });
}
