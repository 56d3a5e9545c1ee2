import { basename, isAbsolute } from "node:path";
import { ignoreRefusal } from "../errors/debugging";
import { tuplesOf } from "../mi/records";
import type { Commands } from "./commands";
import { pathOf } from "./frames";

export interface RecordedSource {
  /** The executable or library whose debug information names it. */
  binary: string;
  /** As the compiler recorded it, and where the debugger looks for it after its source mappings. */
  recorded: string;
  path: string;
}

/** The source files of this name, in whatever folder, that the loaded code was built from. */
export async function findRecordedSources(gdb: Commands, name: string): Promise<RecordedSource[]> {
  // A dot stands in for each character that the pattern could misread, and the names are compared afterwards.
  const pattern = `^${name.replace(/[^\w -]+/g, ".*")}$`;
  const reply = await gdb
    .mi("-file-list-exec-source-files --group-by-objfile --basename --", pattern)
    .catch(ignoreRefusal);
  return tuplesOf(reply?.files).flatMap((objfile) =>
    tuplesOf(objfile.sources).flatMap((source) => {
      const [binary, file, path] = [objfile.filename, source.file, source.fullname].map((each) =>
        pathOf(each, gdb.paths),
      );
      if (!binary || !path || basename(path) !== name) return [];
      return [{ binary, recorded: gdb.paths.toFar(file && isAbsolute(file) ? file : path), path }];
    }),
  );
}
