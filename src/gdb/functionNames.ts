import { ignoreRefusal } from "../errors/debugging";
import { withoutArguments } from "./frames";
import type { Commands } from "./commands";

/** The parts of a mangled name up to its first template argument, for those that the debugger gives up on. */
function leadingParts(mangled: string): string | undefined {
  const parts: string[] = [];
  let rest = mangled.replace(/^_Z(N[VK]*|L)?/, "");
  for (let digits; (digits = /^\d+/.exec(rest)?.[0]);) {
    const end = digits.length + Number(digits);
    parts.push(rest.slice(digits.length, end));
    rest = rest.slice(end);
  }
  return parts.length > 0 ? parts.join("::") + (rest.startsWith("I") ? "<…>" : "") : undefined;
}

/** A function's name as in the source, from its symbol. */
export async function functionName(gdb: Commands, symbol: string): Promise<string> {
  if (!/^_Z\w+$/.test(symbol)) return symbol;
  const said = await gdb.cli(`demangle -l c++ ${symbol}`).catch(ignoreRefusal);
  return said ? withoutArguments(said.trim()) : (leadingParts(symbol) ?? symbol);
}
