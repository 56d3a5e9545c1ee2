import { existsSync, readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { NATIVE_WINDOWS_PATHS, SAME_PATHS } from "../protocol/pathMap";
import { type DebuggerProcess } from "./debuggerProcess";
import { descendsFrom, signalProcess } from "./processTree";
import type { Scratch } from "./scratch";

/** The machine that the debugger runs on, for what MI cannot do there. */
export interface Site {
  readonly isLocal: boolean;
  /** A path without spaces, in a private folder. */
  scratchPath(name: string): string;
  write(path: string, text: string): Promise<void>;
  read(path: string): Promise<Buffer>;
  remove(path: string): Promise<void>;
  /** A negative id names a process group. */
  signal(process: number | "debugger", signal: NodeJS.Signals): void;
  /** Sends SIGSTOP, unless the debugger holds the process. There it would wait, and stop the process after a detach. */
  stopUnlessHeld(pid: number): void;
  /**
   * Names the program, or with `undefined` says that it has ended. An id from a dump, a container or another machine is
   * somebody else's here, so `disown` is called unless the process descends from the debugger: locally at once.
   */
  noteProgram(pid: number | undefined, disown: () => void): void;
}

export const LOCAL_PATHS = process.platform === "win32" ? NATIVE_WINDOWS_PATHS : SAME_PATHS;

export function localSite(scratch: Scratch, { pid }: DebuggerProcess): Site {
  return {
    isLocal: true,
    scratchPath: (name) => LOCAL_PATHS.toFar(scratch.path(name)),
    write: (path, text) => writeFile(path, text),
    // These files are small, and the debugger stands idle until they are read. The thread pool would take longer.
    read: (path) => new Promise((resolve) => resolve(readFileSync(path))),
    remove: (path) => new Promise((resolve) => resolve(rmSync(path, { force: true }))),
    noteProgram(program, disown) {
      if (program !== undefined && !(pid && descendsFrom(program, pid))) disown();
    },
    stopUnlessHeld(pid) {
      if (existsSync(`/proc/${pid}`) && !/^State:\s*t/im.test(readFileSync(`/proc/${pid}/status`, "utf8")))
        signalProcess(pid, "SIGSTOP");
    },
    signal(target, signal) {
      const id = target === "debugger" ? pid : target;
      // On Windows any signal kills. None is needed there, as a program ends with its debugger.
      if (id && process.platform !== "win32") signalProcess(id, signal);
    },
  };
}
