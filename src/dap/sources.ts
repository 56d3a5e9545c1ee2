import { basename } from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { sourceErrors } from "../errors/sources";
import { MISSING_SOURCE } from "../protocol/events";
import { cupyCacheOf, isCupySource, KeptSources } from "../host/keptSources";
import { programEnvironment, runsHere, type LaunchPlan } from "../host/launchPlan";
import { environmentOf } from "../host/processTree";

/** An attached process has an environment of its own. */
function programVariable(plan: LaunchPlan | undefined, name: string): string | undefined {
  const pid = plan?.config.attach?.pid;
  if (!plan || pid === undefined || !runsHere(plan)) return plan && programEnvironment(plan)[name];
  try {
    return environmentOf(pid)(name);
  } catch {
    return undefined;
  }
}

/** Names source files to the client. One that has been deleted gets a reference, by which the client asks for its text. */
export class Sources {
  private readonly kept = new KeptSources();
  /** A reference is an index from 1. Clients read each once, so another text at the same path gets another. */
  private readonly served: { path: string; text?: string }[] = [];

  constructor(private readonly plan: () => LaunchPlan | undefined) {}

  describe(path: string, isUserCode = true): DebugProtocol.Source {
    const source = { name: basename(path), path };
    // Editors skip over de-emphasised frames when they choose which one to show, so missing user code is not one.
    if (!isUserCode) return { ...source, presentationHint: "deemphasize" };
    if (this.kept.keep(path)) return source;
    const text = this.textOf(path);
    if (text === undefined) return { ...source, origin: MISSING_SOURCE };
    return { ...source, sourceReference: this.referenceOf(path, text), origin: "a copy of a deleted file" };
  }

  /** With a reference, an editor shows why a file is missing, and does not offer to create it. */
  ofFrame(path: string, isUserCode: boolean): DebugProtocol.Source {
    const source = this.describe(path, isUserCode);
    return source.origin === MISSING_SOURCE ? { ...source, sourceReference: this.referenceOf(path) } : source;
  }

  private referenceOf(path: string, text?: string): number {
    const known = this.served.findIndex((each) => each.path === path && each.text === text);
    return known + 1 || this.served.push({ path, text });
  }

  /** Clients also ask by path alone, when they cannot open a file. Only what a frame or breakpoint named is served. */
  content(reference: number | undefined, path = ""): string {
    const served = this.served[(reference ?? 0) - 1];
    // An editor remembers the references of earlier sessions.
    const text = (served && (!path || served.path === path) ? served.text : undefined) ?? this.textOf(path);
    if (text !== undefined) return text;
    const why = isCupySource(path) ? sourceErrors.cupySourceNotSaved() : sourceErrors.notHere(path);
    // After a refusal VS Code would select no frame of this file, and so show no variables.
    if (served && served.text === undefined) return `// ${why.message.replaceAll(". ", ".\n// ")}\n`;
    throw why;
  }

  private textOf(path: string): string | undefined {
    const plan = this.plan();
    return this.kept.textOf(path, () => cupyCacheOf(plan?.cwd ?? ".", (name) => programVariable(plan, name)));
  }
}
