/** Asks about a session's sources that are missing, ambiguous or of another version. */
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import { mapSourcePath } from "../../host/sourceMap";
import { findBySuffix } from "../../host/sourceSearch";
import { DEBUG_TYPE } from "../../manifest/ids";
import {
  AMBIGUOUS_SOURCE_EVENT,
  MISSING_SOURCE,
  SOURCE_EVENT,
  type AmbiguousSourceEvent,
  type SourceEvent,
} from "../../protocol/events";
import { ask, type Connection } from "../connection";
import { offer, pickUnlessOne } from "../prompts";
import { nextEvent, registerCommand, reportingFailure } from "../workbench";
import { forgetSource, keepLocatedSourcesIn, locatedSources, locateSource } from "./locatedSources";
import { returnKeyboardToQuestions } from "./questionKeyboard";

const [FRAME_PATIENCE_MS, EDITOR_OPENS_MS] = [3000, 300];
const FORGET = "Forget What I Have Located";

class SessionSources {
  /** The recorded paths that have come up, and the file that is shown for each. */
  readonly shown = new Map<string, string | undefined>();
  readonly ended = new vscode.CancellationTokenSource();
  isAsking = false;
  /** One picker would close another, so the questions wait their turn. */
  private questions = Promise.resolve();

  constructor(private readonly session: vscode.DebugSession) {}

  async locate(recorded: string, given?: string[]): Promise<void> {
    const root = this.session.workspaceFolder?.uri.fsPath;
    const candidates = given ?? (root ? await findBySuffix(root, recorded) : []);
    const local = await locateSource(recorded, candidates, this.ended.token);
    if (!local || this.ended.token.isCancellationRequested) return;
    this.shown.set(recorded, local);
    await ask(this.session, "cuda/mapSource", { recorded, local });
  }

  /** The editor that opens for the stop would take the keyboard from a picker that came before it. */
  onAmbiguous({ recorded, candidates }: AmbiguousSourceEvent): void {
    this.shown.set(recorded, undefined);
    const selected = nextEvent(
      vscode.debug.onDidChangeActiveStackItem,
      (item) => item instanceof vscode.DebugStackFrame,
      FRAME_PATIENCE_MS,
    );
    this.questions = this.questions.then(async () => {
      await selected.then(() => sleep(EDITOR_OPENS_MS));
      if (this.ended.token.isCancellationRequested) return;
      this.isAsking = true;
      await reportingFailure(() => this.locate(recorded, candidates));
      this.isAsking = false;
    });
  }

  onGuess({ recorded, local, warning }: SourceEvent): void {
    this.shown.set(recorded, local);
    if (warning) offer("warning", warning, { "Locate Source…": () => this.locate(recorded) });
  }

  onMissing(path: string): void {
    // The debugger applies one rule, so a new one must start from the path that was recorded.
    const rules = Object.entries((this.session.configuration.sourceFileMap ?? {}) as Record<string, string>);
    const recorded = mapSourcePath(path, Object.fromEntries(rules.map(([from, to]) => [to, from])));
    if (this.shown.has(recorded)) return;
    this.shown.set(recorded, undefined);
    offer("warning", `${recorded} is not on this machine.`, { "Locate Source…": () => this.locate(recorded) });
  }
}

async function chooseAndLocate(sources: SessionSources | undefined): Promise<void> {
  const remembered = Object.entries(locatedSources());
  const items = [...new Map([...remembered, ...(sources?.shown ?? [])])].map(([label, local]) => ({
    label,
    description: local ?? "not found",
  }));
  if (items.length === 0) throw editorErrors.nothingToLocate();
  const chosen = await pickUnlessOne(
    [...items, ...(remembered.length > 0 ? [{ label: FORGET }] : [])],
    "Locate Source",
  );
  if (chosen?.label === FORGET) for (const [recorded] of remembered) await forgetSource(recorded);
  else if (chosen) await (sources?.locate(chosen.label) ?? locateSource(chosen.label, []));
}

export function registerSessionSources(connection: Connection, context: vscode.ExtensionContext): vscode.Disposable[] {
  keepLocatedSourcesIn(context.workspaceState);
  const all = new WeakMap<vscode.DebugSession, SessionSources>();
  const sourcesOf = (session: vscode.DebugSession): SessionSources => {
    const sources = all.get(session) ?? new SessionSources(session);
    all.set(session, sources);
    return sources;
  };
  return [
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      if (session.type !== DEBUG_TYPE) return;
      if (event === AMBIGUOUS_SOURCE_EVENT) sourcesOf(session).onAmbiguous(body as AmbiguousSourceEvent);
      if (event === SOURCE_EVENT) sourcesOf(session).onGuess(body as SourceEvent);
    }),
    connection.onDidChangeFrame(() => {
      const { session, frame: { source } = {} } = connection;
      if (session && source?.path && source.origin === MISSING_SOURCE) sourcesOf(session).onMissing(source.path);
    }),
    returnKeyboardToQuestions((session) => sourcesOf(session).isAsking),
    vscode.debug.onDidTerminateDebugSession((session) => all.get(session)?.ended.cancel()),
    registerCommand("locateSource", () => chooseAndLocate(connection.stop && sourcesOf(connection.stop.session))),
  ];
}
