import { resolve } from "node:path";
import { DebugSession } from "./debugSession";
import type { EditedDump } from "./editedDump";
import { compile, PROGRAMS } from "./programs";

/** A session that stands in a dump as if it were live, and whose resumes lead to `stops`. See dumpAsLive.mjs. */
export function stopOnScriptedGpu(t, dump: EditedDump, stops: { command?: string; records: string[] }[]) {
  const config = {
    program: compile("host.cpp"),
    debuggerPath: resolve("test/support/dumpAsLive.mjs"),
    sourceFileMap: { "/src": PROGRAMS },
  };
  const env = { DUMP_AS_LIVE: dump.save(t), DUMP_AS_LIVE_STOPS: JSON.stringify(stops) };
  return DebugSession.launchAndStop(t, config, {}, { env });
}
