import { spawn, type ChildProcessByStdio } from "node:child_process";
import type { Writable } from "node:stream";
import { quote } from "shlex";
import { removeDebuggerFiles } from "./debuggerFiles";

/** What is left to tidy. The processes each lead a group. */
export interface Chores {
  debugger?: number;
  /** How long the debugger may take to leave by itself, which it tries at the end of its input. */
  graceMs?: number;
  /** Where the debugger keeps its temporary files. */
  debuggerTemp?: string;
  program?: number;
  /** A process that is to run on. */
  attached?: number;
  scratch?: string;
}

const TIDY_AT_END_OF_INPUT = `
debugger= graceMs=0 debuggerTemp= program= attached= scratch= allEnded=
outlives() {
  left=$1
  while kill -s 0 -- "$debugger"; do [ "$left" -gt 0 ] || return 0; sleep 0.1; left=$((left - 100)); done
  false
}
end_all() {
  # SIGTERM also reaches a debugger that is running a command, and lets it take its breakpoints out.
  outlives "$graceMs" && kill -s TERM -- "-$debugger" && outlives 1000
  for group in $debugger $program; do kill -s KILL -- "-$group"; done
}
tidy() {
  [ -n "$allEnded" ] || end_all
  # A pause that the debugger did not live to catch has stopped it.
  [ -n "$attached" ] && grep -Eq '^(State:.[Tt]|ShdPnd:.*[4-7c-f]....$)' "/proc/$attached/status" && kill -s CONT "$attached"
  ${removeDebuggerFiles('"$debuggerTemp"', "$debugger")}
  rm -rf -- "$scratch"
}
trap tidy EXIT`;

/** No code of ours runs after SIGKILL, so a shell waits for the end of our pipe, and then tidies in our place. */
export class Janitor {
  private shell: ChildProcessByStdio<Writable, null, null> | undefined;
  private finished: Promise<unknown> | undefined;

  /** Changes the chores that are named; `undefined` drops one. */
  note(chores: Chores): void {
    if (process.platform === "win32") return;
    const assignments = Object.entries(chores).map(([name, value]) => `${name}=${quote(String(value ?? ""))}`);
    (this.shell ??= this.start()).stdin.write(`${assignments.join(" ")}\n`);
  }

  /** For when the processes have ended, and only their files are left. */
  async finish(): Promise<void> {
    this.shell?.ref();
    this.shell?.stdin.end("allEnded=yes\n");
    this.shell = undefined;
    await this.finished;
  }

  private start(): ChildProcessByStdio<Writable, null, null> {
    // In a group of its own, since a client may kill all of ours.
    const shell = spawn("/bin/sh", { cwd: "/", detached: true, stdio: ["pipe", "ignore", "ignore"] });
    this.finished = new Promise((resolve) => shell.on("error", resolve).on("exit", resolve).unref());
    shell.stdin.on("error", () => undefined).write(`PATH=$PATH:/usr/bin:/bin${TIDY_AT_END_OF_INPUT}\n`);
    return shell;
  }
}
