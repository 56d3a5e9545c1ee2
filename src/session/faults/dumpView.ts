import type { SessionClient } from "../client";
import type { Execution } from "../execution/execution";
import { moduleFileOf, modulesOf } from "../execution/gpuModules";
import type { Dump } from "../launch/loadDump";
import { Stop, type Target } from "../stop";
import { absentMemory, falseGridWarning } from "./dumps";
import { findMissingSources, warnOfOtherVersions } from "./dumpSources";
import type { FaultJudge } from "./judge";

/** Shows an open dump as a stop. */
export class DumpView {
  /** The kinds of memory that it leaves out, known once it is shown. */
  absent: string[] = [];
  warning: string | undefined;

  constructor(
    private readonly dump: Dump,
    private readonly execution: Execution,
    private readonly judge: FaultJudge,
  ) {}

  async open(target: Target, sourceRoot: string, client: SessionClient): Promise<void> {
    const { halt, lacks } = this.dump;
    // A stop of its own, so that nothing read before the sources are found is remembered.
    const survey = new Stop(target);
    if (halt.focus) {
      await findMissingSources(survey, halt.focus, sourceRoot, client);
      await warnOfOtherVersions(survey, halt.focus, client);
      this.absent = await absentMemory(survey, halt.focus, lacks);
      this.warning = await falseGridWarning(survey);
      if (this.warning) client.print("important", `${this.warning}\n`);
      modulesOf(target).readAhead(await moduleFileOf(survey, halt.focus), halt.frame?.address);
    }
    survey.end();
    if (this.absent.length > 0) {
      client.print(
        "console",
        `This is a lightweight dump. It has no ${this.absent.join(", ")} memory, so values there cannot be shown.\n`,
      );
    }
    await this.show();
  }

  /** After its sources have been mapped anew. */
  async showAgain({ target }: Stop, client: SessionClient): Promise<void> {
    const [survey, { focus }] = [new Stop(target), this.dump.halt];
    if (focus) await warnOfOtherVersions(survey, focus, client);
    survey.end();
    await this.show();
  }

  private show(): Promise<void> {
    return this.execution.showAtRest(this.dump.halt, (stop) => this.judge.dump(stop, this.dump.halt));
  }
}
