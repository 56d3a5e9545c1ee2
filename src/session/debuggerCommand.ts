import { debuggingErrors } from "../errors/debugging";
import { shellCommand } from "../gdb/control";
import type { Gdb } from "../gdb/gdb";
import type { Site } from "../host/site";
import { forgetKnowledge } from "./values/knowledge";

/** These read further lines, and would take them from the MI stream. */
const BLOCK_COMMANDS = [
  "commands",
  "define",
  "document",
  "if",
  "while",
  "python",
  "guile",
  "compile",
  "expression",
  "actions",
];
const INTERACTIVE = /^(pi|python-i[\w-]*|gr|guile-r[\w-]*|tui|layout|focus|edit?|explore)$/;

/** Runs a command that the user wrote, CLI or MI, and returns what it printed. */
export async function runDebuggerCommand(gdb: Gdb, site: Site, text: string): Promise<string> {
  const command = text.trim();
  forgetKnowledge(gdb);
  const isMultiLine = /[\r\n]/.test(command);
  if (command.startsWith("-") && !isMultiLine) {
    const { output, fields } = await gdb.send(command);
    return output + (Object.keys(fields).length > 0 ? JSON.stringify(fields) : "");
  }
  const word = /^[\w-]*/.exec(command)?.[0] ?? "";
  if (INTERACTIVE.test(word)) throw debuggingErrors.interactiveCommand(word);
  if (isMultiLine || (word.length > 1 && BLOCK_COMMANDS.some((name) => name.startsWith(word)))) {
    const script = site.scratchPath("commands.gdb");
    await site.write(script, `${command}\n`);
    return run(gdb, `source ${script}`);
  }
  const script = /^(?:she(?:ll?)?\b|!)(.*)$/s.exec(command)?.[1];
  return run(gdb, script === undefined ? command : shellCommand(script));
}

async function run(gdb: Gdb, command: string): Promise<string> {
  const { output, log } = await gdb.send("-interpreter-exec console", command);
  return log + output;
}
