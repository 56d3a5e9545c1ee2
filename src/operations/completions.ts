import { completeCommand, listLocals } from "../gdb/variables";
import { readIn, type Context } from "../session/stop";
import { COMMANDS } from "./console";

const FOCUS_WORDS = ["block", "thread", "kernel", "device", "sm", "warp", "lane"];
const DEBUGGER_PREFIX = /^\s*(-exec\s+|`)/;

/** Words that can replace the one being typed at the end of `text`. */
export async function complete(context: Context, text: string): Promise<{ typed: string; words: string[] }> {
  const typed = /[\w$]*$/.exec(text)?.[0] ?? "";
  const matching = (words: string[]): { typed: string; words: string[] } => ({
    typed,
    words: [...new Set(words)].filter((word) => word.startsWith(typed)),
  });
  if (/^\s*cuda\s+\w*$/.test(text)) return matching([...FOCUS_WORDS, ...COMMANDS.keys(), "help"]);
  const isCommand = DEBUGGER_PREFIX.test(text);
  const line = isCommand
    ? text.replace(DEBUGGER_PREFIX, "")
    : `print ${text.replace(/^\s*cuda\s+\w+\s+(block\s+)?/, "")}`;
  const startsName = !isCommand && !/(\.|->|::)[\w$]*$/.test(text);
  return readIn(context, async (gdb) => {
    const locals = startsName ? (await listLocals(gdb)).map(({ name }) => name) : [];
    // With nothing typed, the debugger would go through every symbol of every library.
    const lines = startsName && typed === "" ? [] : await completeCommand(gdb, line);
    const symbols = lines.map((whole) => /^[\w$:-]*/.exec(whole.slice(line.length - typed.length))?.[0] ?? "");
    return matching([...locals, ...symbols, ...(text.trim() === typed ? ["cuda"] : [])].filter(Boolean));
  });
}
