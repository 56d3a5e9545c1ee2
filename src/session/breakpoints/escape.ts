import { ignoreRefusal } from "../../errors/debugging";
import type { Commands } from "../../gdb/commands";
import { evaluate } from "../../gdb/variables";
import type { Site } from "../../host/site";

const COUNTER = "$lanewise_tested";
/** Looking starts a shell, so it is done in one of this many threads. */
const LOOK_EVERY = 2048;
/** A short round of tests is left to finish. */
const OPEN_AFTER_MS = 300;

/**
 * cuda-gdb tests a GPU condition in every resident thread, which can take a minute, and meanwhile heeds no command or
 * signal. So the condition gets one more term, which turns true when a file appears.
 */
export class Escape {
  private made: Promise<string | undefined> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly site: Site) {}

  /** Nothing for a debugger that has no `$_shell`. */
  term(gdb: Commands): Promise<string | undefined> {
    return (this.made ??= evaluate(gdb, `${COUNTER} = $_isvoid($_shell)`, "c").then((lacksShell) => {
      const isOpen = `$_shell("test -e ${this.path}") == 0`;
      return lacksShell === "0" ? `++${COUNTER} % ${LOOK_EVERY} == 0 && ${isOpen}` : undefined;
    }, ignoreRefusal));
  }

  open(): void {
    if (this.made) this.timer ??= setTimeout(() => void this.site.write(this.path, ""), OPEN_AFTER_MS);
  }

  close(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    void this.site.remove(this.path);
  }

  private get path(): string {
    return this.site.scratchPath("pause");
  }
}
