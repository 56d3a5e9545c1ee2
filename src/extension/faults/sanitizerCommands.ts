import { existsSync } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";
import { describeFinding } from "../../diagnose/sanitizer/describe";
import { MAX_FINDINGS, placeOf, readReport, type Finding, type Report } from "../../diagnose/sanitizer/report";
import { runSanitizer } from "../../diagnose/sanitizer/run";
import { SANITIZER_TOOLS, type SanitizerTool } from "../../diagnose/sanitizer/tools";
import { sanitizerErrors } from "../../errors/sanitizer";
import { SANITIZER_ARGUMENTS_SETTING } from "../../manifest/faults";
import type { Place } from "../../protocol/messages";
import { withoutLinks } from "../../protocol/plainText";
import { abortedBy, askForFile, offer, pickUnlessOne } from "../prompts";
import { chooseLaunch, startLiterally, without, type Launch } from "../run/configurations";
import { runInTerminal } from "../run/runTerminal";
import { counted, formatCount, formatPlace } from "../wording";
import { locateSource } from "./locatedSources";
import { Problems, reveal, suspectsOf, type Suspect } from "./problems";
import { findReportSources } from "./reportSources";

function summarize(subject: string, { findings, leftOut, isWhole }: Report, caveats: string[]): string {
  const problems = findings.filter(({ isAftermath }) => !isAftermath).length;
  return [
    `${subject}: ${problems > 0 ? counted(problems, "finding") : "no findings"}.`,
    ...caveats,
    ...(isWhole ? [] : ["The report is cut short or damaged; only its first part was read."]),
    ...(leftOut > 0 ? [`Problems holds the first ${formatCount(MAX_FINDINGS)} places, and leaves the rest out.`] : []),
  ].join(" ");
}

export class SanitizerCommands {
  readonly problems = new Problems();

  async chooseAndRun(toolName?: string, configuration?: string): Promise<void> {
    const tools = Object.entries(SANITIZER_TOOLS).map(([label, description]) => ({ label, description }));
    const tool = tools.find(({ label }) => label === toolName) ?? (await pickUnlessOne(tools, "Run compute-sanitizer"));
    const launch = tool && (await chooseLaunch(`Run ${tool.label} on`, configuration));
    if (!tool || !launch) return;
    const run = await this.run(tool.label as SanitizerTool, launch);
    if (run) await this.announce(run.subject, run.report, run.caveats);
  }

  /** Runs memcheck on a program that has just faulted at `fault`, and goes to the thread that it names. */
  async findExactThread(launch: Launch, fault?: Place): Promise<void> {
    const run = await this.run("memcheck", launch);
    if (!run) return;
    const named = run.report.findings.filter(({ accesses }) => accesses.some(({ thread }) => thread));
    const isAtFault = (finding: Finding): boolean =>
      finding.accesses.some(({ stack }) => stack.some((frame) => formatPlace(frame) === formatPlace(fault ?? {})));
    const finding = named.find(isAtFault) ?? named[0];
    if (!finding) {
      const caveat = "It names no thread; the fault may depend on timing or on where memory lies.";
      return this.announce(run.subject, run.report, [...run.caveats, caveat]);
    }
    const place = placeOf(finding);
    if (place && existsSync(place.path)) await reveal(place);
    const [suspect] = suspectsOf(finding, launch);
    const isElsewhere = fault?.line !== undefined && !isAtFault(finding);
    const aside = isElsewhere ? ` This is not where the debugger saw the fault, ${formatPlace(fault)}.` : "";
    const text = `${place ? `${formatPlace(place)}: ` : ""}${describeFinding(finding)}${aside}`;
    offer("information", text, suspect && { "Debug This Thread": () => this.debugThread(suspect) });
  }

  async openReport(given?: vscode.Uri): Promise<void> {
    const uri = given ?? (await askForFile("Open compute-sanitizer Report", { "XML Reports": ["xml"] }));
    if (!uri) return;
    const name = basename(uri.fsPath);
    const report = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: withoutLinks(`Reading ${name}`), cancellable: true },
      async (_progress, token) => {
        const read = await readReport(uri.fsPath, abortedBy(token).signal);
        return token.isCancellationRequested ? undefined : read;
      },
    );
    if (!report) return;
    const [missing] = await findReportSources(report, uri);
    this.problems.show(report, "compute-sanitizer", uri.fsPath);
    await this.announce(name, report, []);
    if (!missing) return;
    offer("warning", `${missing} is not on this machine.`, {
      "Locate Source…": async () => (await locateSource(missing, [])) && this.openReport(uri),
    });
  }

  async debugThread(given?: Suspect): Promise<void> {
    const suspect = given?.runTo ? given : await this.chooseSuspect();
    const launch = suspect && (suspect.launch ?? (await chooseLaunch("Debug the thread with")));
    if (!suspect || !launch) return;
    const justRun = suspect.launch ? [] : ["preLaunchTask"];
    const { folder, config } = without(launch, "stopAtEntry", "breakOnLaunch", "noDebug", ...justRun);
    await startLiterally({ folder, config: { ...config, runTo: suspect.runTo } });
  }

  /** The threads on the cursor's line, or else all. */
  private async chooseSuspect(): Promise<Suspect | undefined> {
    const { suspects } = this.problems;
    if (suspects.length === 0) throw sanitizerErrors.noThreadFinding();
    const editor = vscode.window.activeTextEditor;
    const here = suspects.filter(
      ({ runTo }) => runTo.path === editor?.document.uri.fsPath && runTo.line === editor.selection.active.line + 1,
    );
    const items = (here.length > 0 ? here : suspects).map((suspect) => ({
      label: suspect.runTo.focus,
      description: formatPlace(suspect.runTo),
      detail: suspect.title,
      suspect,
    }));
    return (await pickUnlessOne(items, "Debug This Thread"))?.suspect;
  }

  private async run(
    tool: SanitizerTool,
    launch: Launch,
  ): Promise<{ subject: string; report: Report; caveats: string[] } | undefined> {
    const subject = `${tool} on ${launch.config.name}`;
    const options = vscode.workspace.getConfiguration(undefined, launch.folder).get(SANITIZER_ARGUMENTS_SETTING);
    return runInTerminal(launch, subject, async (plan, controls, tell) => {
      this.problems.clear();
      let told = 0;
      const onProgress = (errors: number): void => {
        if (errors > told) tell(`${counted((told = errors), "error")} so far`);
      };
      const extra = Array.isArray(options) ? options.map(String) : [];
      const run = await runSanitizer(plan, tool, extra, { ...controls, onProgress });
      this.problems.show(run.report, tool, plan.program ?? plan.cwd, launch);
      return { subject, ...run };
    });
  }

  /** Findings speak for themselves in Problems, so a notification is for none, or for a caveat. */
  private async announce(subject: string, report: Report, caveats: string[]): Promise<void> {
    const hasCaveat = caveats.length > 0 || !report.isWhole || report.leftOut > 0;
    if (report.findings.length > 0) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
    if (report.findings.length === 0 || hasCaveat) {
      offer(hasCaveat ? "warning" : "information", summarize(subject, report, caveats));
    }
  }
}
