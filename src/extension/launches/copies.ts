/** The commands that decide which code a kernel runs. */
import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import type { CompileProblem } from "../../protocol/launches";
import { ask, type Connection } from "../connection";
import { offer } from "../prompts";
import { registerCommand } from "../workbench";

function toDiagnostic({ line, column = 1, severity, message }: CompileProblem): vscode.Diagnostic {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const range = new vscode.Range(line - 1, column - 1, line - 1, Number.MAX_SAFE_INTEGER);
  return Object.assign(new vscode.Diagnostic(range, message, severity === "error" ? Error : Warning), {
    source: "Reload Kernel",
  });
}

export function registerCopyCommands(connection: Connection): vscode.Disposable[] {
  const problems = vscode.languages.createDiagnosticCollection("lanewise-reload");
  const requireSession = (): vscode.DebugSession => {
    if (!connection.session) throw editorErrors.notStopped();
    return connection.session;
  };
  return [
    problems,
    vscode.debug.onDidTerminateDebugSession(() => problems.clear()),
    registerCommand<vscode.Uri>("reloadKernel", async (given) => {
      const [session, file] = [requireSession(), given ?? vscode.window.activeTextEditor?.document.uri];
      if (!file) throw editorErrors.noLine();
      // Its headers are compiled too.
      await vscode.workspace.saveAll();
      problems.clear();
      const result = await ask(session, "cuda/reloadKernel", { path: file.fsPath });
      problems.set(result.problems.map((problem) => [vscode.Uri.file(problem.path), [toDiagnostic(problem)]]));
      if (result.problems.length > 0) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
      offer(result.fromLaunch > 0 ? "information" : "warning", result.message);
    }),
    registerCommand("toggleDebugCopies", async () => {
      const session = requireSession();
      const before = await ask(session, "cuda/debugCopies", {});
      const { enabled } = await ask(session, "cuda/debugCopies", { enabled: !before.enabled });
      const outcome = enabled
        ? "an optimised kernel with a breakpoint runs as a -G copy"
        : "optimised kernels run as they were built";
      offer("information", `From the next launch on, ${outcome}.`);
    }),
  ];
}
