import * as vscode from "vscode";
import { DOCTOR_COMMANDS } from "../../manifest/doctor";
import { DEBUG_TYPE } from "../../manifest/ids";
import { UNHIT_EVENT, type Finding, type UnhitEvent } from "../../protocol/findings";
import { trackSessions } from "../workbench";

function markerFor(line: number, { id, message, fix, topic }: Finding): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER);
  const text = `Breakpoint not hit. ${message}\n${fix}`;
  const marker = new vscode.Diagnostic(range, text, vscode.DiagnosticSeverity.Information);
  const query = JSON.stringify([topic]);
  marker.source = "Lanewise";
  marker.code = {
    value: id,
    target: vscode.Uri.from({ scheme: "command", path: DOCTOR_COMMANDS.troubleshooting, query }),
  };
  return marker;
}

/** VS Code drops a breakpoint's message when the session ends, which is just when the user looks for it. */
export function registerUnhitMarkers(): vscode.Disposable[] {
  const markers = vscode.languages.createDiagnosticCollection("lanewise.unhit");
  return [
    markers,
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      if (event !== UNHIT_EVENT || session.type !== DEBUG_TYPE) return;
      const entries = (body as UnhitEvent).breakpoints.flatMap(
        ({ path, line, findings }): [vscode.Uri, vscode.Diagnostic[]][] =>
          path && line ? [[vscode.Uri.file(path), findings.map((finding) => markerFor(line, finding))]] : [],
      );
      markers.set(entries);
    }),

    trackSessions(() => ({ onWillStartSession: () => markers.clear() })),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0 && markers.has(document.uri)) markers.delete(document.uri);
    }),
    vscode.debug.onDidChangeBreakpoints(({ removed }) => {
      for (const breakpoint of removed) {
        if (!(breakpoint instanceof vscode.SourceBreakpoint)) continue;
        const { uri, range } = breakpoint.location;
        markers.set(
          uri,
          markers.get(uri)?.filter((marker) => marker.range.start.line !== range.start.line),
        );
      }
    }),
  ];
}
