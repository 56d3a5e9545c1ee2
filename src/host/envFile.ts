import { launchErrors } from "../errors/launch";
import { readTextFile } from "./textFiles";

/** Variables to set; `null` removes one. */
export type EnvironmentChanges = Record<string, string | null>;

/** One line, or several where a quoted value goes on and its closing quote ends a line. */
const STATEMENT = /[^\n=#]*=[^\S\n]*(?:"(?:[^"\\]|\\[^])*"|'[^']*')[^\S\n]*(?:#.*)?$|.+/gm;

function unquote(value: string): string {
  const quoted = /^(?:"((?:[^"\\]|\\[^])*)"|'([^']*)')\s*(?:#.*)?$/.exec(value);
  return quoted ? (quoted[2] ?? (quoted[1] ?? "").replace(/\\"/g, '"')) : value.replace(/\s+#.*/, "");
}

export function readEnvFile(path: string): EnvironmentChanges {
  const changes: EnvironmentChanges = {};
  const text = readTextFile(path).replace(/\r\n?/g, "\n");
  for (const { 0: written, index } of text.matchAll(STATEMENT)) {
    const statement = written.trim();
    if (statement === "" || statement.startsWith("#")) continue;
    const [, removed] = /^unset\s+([^=]+)$/.exec(statement) ?? [];
    const [, name, value = ""] = /^(?:export\s+)?([^\s=]+)\s*=\s*([^]*)$/.exec(statement) ?? [];
    const line = (): number => text.slice(0, index).split("\n").length;
    if (removed) for (const each of removed.split(/\s+/)) changes[each] = null;
    else if (!name) throw launchErrors.badEnvLine(path, line());
    else if (unquote(value).includes("\ufffd")) throw launchErrors.envNotText(path, line());
    else changes[name] = unquote(value);
  }
  return changes;
}
