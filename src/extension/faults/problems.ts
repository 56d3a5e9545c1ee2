import * as vscode from "vscode";
import { describeFinding, relatedPlaces } from "../../diagnose/sanitizer/describe";
import type { SourcePlace } from "../../diagnose/sanitizer/frames";
import { placeOf, placeOfAccess, runToOf, type Finding, type Report } from "../../diagnose/sanitizer/report";
import { commandId } from "../../manifest/commands";
import { HAS_FINDINGS } from "../../manifest/faults";
import type { LaunchConfig } from "../../protocol/launch";
import type { Launch } from "../run/configurations";
import { setContext } from "../workbench";

/** A thread that a finding names, and how to reach it. */
export interface Suspect {
  runTo: NonNullable<LaunchConfig["runTo"]>;
  title: string;
  /** Absent for a saved report. */
  launch?: Launch;
}

export function suspectsOf({ accesses, title }: Finding, launch?: Launch): Suspect[] {
  return accesses.flatMap((access) => {
    const runTo = runToOf(access);
    return runTo ? [{ runTo, title, launch }] : [];
  });
}

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  information: vscode.DiagnosticSeverity.Information,
};
/** VS Code cuts a range at the end of its line. */
const LINE_END = 1000;

function locationOf({ path, line }: Pick<SourcePlace, "path" | "line">): vscode.Location {
  return new vscode.Location(vscode.Uri.file(path), new vscode.Range(line - 1, 0, line - 1, LINE_END));
}

/** A race has two, and either line may be the one to mend. */
function endsOf(finding: Finding, fallbackPath: string): Pick<SourcePlace, "path" | "line">[] {
  const places = [
    placeOf(finding) ?? { path: fallbackPath, line: 1 },
    ...finding.accesses.flatMap((access) => placeOfAccess(access) ?? []),
  ];
  return [...new Map(places.map((place) => [`${place.path}:${place.line}`, place])).values()];
}

function keyOf(uri: vscode.Uri, { range, message }: vscode.Diagnostic): string {
  return `${uri.fsPath}:${range.start.line}:${message}`;
}

/** The latest report, in the Problems view, with a quick fix for each thread that it names. */
export class Problems implements vscode.Disposable {
  suspects: Suspect[] = [];
  private readonly collection = vscode.languages.createDiagnosticCollection("compute-sanitizer");
  private quickFixes: vscode.Disposable | undefined;

  /** Findings without a source line are listed under `fallbackPath`. */
  show({ findings }: Report, source: string, fallbackPath: string, launch?: Launch): void {
    this.clear();
    const fixes = new Map<string, Suspect[]>();
    const entryOf = (
      finding: Finding,
      place: Pick<SourcePlace, "path" | "line">,
    ): [vscode.Uri, vscode.Diagnostic[]] => {
      const { uri, range } = locationOf(place);
      const severity = SEVERITIES[finding.isAftermath ? "information" : finding.severity];
      const diagnostic = new vscode.Diagnostic(range, describeFinding(finding), severity);
      diagnostic.source = source;
      diagnostic.relatedInformation = relatedPlaces(finding).map(
        (place) => new vscode.DiagnosticRelatedInformation(locationOf(place), place.label),
      );
      fixes.set(keyOf(uri, diagnostic), suspectsOf(finding, launch));
      return [uri, [diagnostic]];
    };
    this.collection.set(
      findings.flatMap((finding) => endsOf(finding, fallbackPath).map((place) => entryOf(finding, place))),
    );
    this.suspects = findings.flatMap((finding) => suspectsOf(finding, launch));
    this.quickFixes = vscode.languages.registerCodeActionsProvider(
      { pattern: "**" },
      {
        provideCodeActions: ({ uri }, _range, { diagnostics }) =>
          diagnostics.flatMap((diagnostic) =>
            (fixes.get(keyOf(uri, diagnostic)) ?? []).map((suspect) => quickFix(suspect, diagnostic)),
          ),
      },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    );
    setContext(HAS_FINDINGS, findings.length > 0);
  }

  clear(): void {
    this.collection.clear();
    this.quickFixes?.dispose();
    this.suspects = [];
    setContext(HAS_FINDINGS, false);
  }

  dispose(): void {
    this.quickFixes?.dispose();
    this.collection.dispose();
  }
}

function quickFix(suspect: Suspect, diagnostic: vscode.Diagnostic): vscode.CodeAction {
  const title = `Debug this thread: ${suspect.runTo.focus}`;
  const command = { title, command: commandId("debugThread"), arguments: [suspect] };
  return { title, kind: vscode.CodeActionKind.QuickFix, diagnostics: [diagnostic], command };
}

export async function reveal(place: Pick<SourcePlace, "path" | "line">): Promise<void> {
  const { uri, range } = locationOf(place);
  await vscode.window.showTextDocument(uri, { selection: new vscode.Range(range.start, range.start) });
}
