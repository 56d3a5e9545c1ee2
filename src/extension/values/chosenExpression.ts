import * as vscode from "vscode";
import { askForText } from "../prompts";

/** What a command gets: text from a key binding, a variable from the Variables view, or the editor's file. */
export type ExpressionSource = string | { variable?: { name: string; evaluateName?: string } };

const MEMBER_PATH = /[A-Za-z_]\w*(?:(?:\.|->|::)[A-Za-z_]\w*)*/;

function expressionAtCursor(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  if (!selection.isEmpty) return document.getText(selection).replace(/\s*\n\s*/g, " ");
  const path = document.getWordRangeAtPosition(selection.active, MEMBER_PATH);
  const word = document.getWordRangeAtPosition(selection.active);
  if (!path || !word) return undefined;
  // The "x" of "items[i].x" is no variable of its own.
  const isMember = /(\.|->)$/.test(document.lineAt(path.start).text.slice(0, path.start.character));
  return isMember ? undefined : document.getText(path.with({ end: word.end }));
}

/** The expression that the user pointed at. From the command palette, or with none under the cursor, it asks. */
export async function chosenExpression(title: string, source?: ExpressionSource): Promise<string | undefined> {
  if (typeof source === "string") return source;
  if (source?.variable) return source.variable.evaluateName ?? source.variable.name;
  const value = expressionAtCursor();
  if (source && value) return value.trim();
  return (await askForText({ title, prompt: "An expression.", value }))?.trim();
}
