/** The condition of a data breakpoint on device memory, whose names may be those of two frames. */
import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { ignoreUserError } from "../../errors/userError";
import { isUnknownName } from "../../errors/values";
import type { DeviceTarget } from "../breakpoints/list";
import { withLaunchNumbers } from "../hook/launchNumbers";
import { position } from "../execution/motions";
import { frameOf } from "../stack";
import type { Context, Stop } from "../stop";
import { inspect } from "../values/inspector";
import { literalOf } from "../values/reader";
import { tokenize } from "../values/syntax/tokens";
import type { ScalarType } from "../values/types/type";
import type { Change } from "./changes";

function typedLiteral(type: ScalarType, bits: bigint): string {
  const sign =
    type.kind === "pointer" || (type.kind !== "float" && !type.isSigned && type.size >= 4) ? "unsigned " : "";
  const name =
    type.kind === "float" ? (type.size === 8 ? "double" : "float") : sign + (type.size === 8 ? "long long" : "int");
  return `((${name})${literalOf(type, bits)})`;
}

/** `$old` and `$new` become numbers, and so does the changed part's own name, which the writer need not know. */
export function withValues(condition: string, { name, type, before, after }: Change): string {
  const [tokens, own] = [tokenize(condition), tokenize(name)];
  let [text, done] = ["", 0];
  for (const [at, token] of tokens.entries()) {
    const isWhole =
      !/^(\.|->|::)$/.test(tokens[at - 1]?.text ?? "") &&
      !/^(\.|->|::|\[|\()$/.test(tokens[at + own.length]?.text ?? "");
    const isOwn = isWhole && own.every((each, index) => each.text === tokens[at + index]?.text);
    const last = isOwn ? tokens[at + own.length - 1] : /^\$(old|new)$/.test(token.text) ? token : undefined;
    if (!last || token.start < done) continue;
    text += condition.slice(done, token.start) + typedLiteral(type, token.text === "$old" ? before : after);
    done = last.start + last.text.length;
  }
  return text + condition.slice(done);
}

async function frameSetIn(stop: Stop, { setIn }: DeviceTarget): Promise<Context | undefined> {
  const depth = setIn && (await position(stop, setIn.thread).catch(ignoreUserError))?.depth;
  if (!setIn || !depth || depth <= setIn.callers) return undefined;
  const context = { stop, owner: setIn.thread, frame: depth - 1 - setIn.callers };
  return (await frameOf(context)).function === setIn.function ? context : undefined;
}

/** In the writer's frame, or where that lacks a name, in the one that the breakpoint was set in. */
export async function holdsAfter(
  change: Change,
  condition: string,
  target: DeviceTarget,
  writer: Context,
): Promise<boolean | DebuggerRefusal> {
  const text = await withLaunchNumbers(withValues(condition, change), writer.stop, writer.owner).catch(keepRefusal);
  if (text instanceof DebuggerRefusal) return text;
  const test = (context: Context): Promise<boolean | DebuggerRefusal> =>
    inspect(context, (language) => language.holds(text)).catch(keepRefusal);
  const outcome = await test(writer);
  const setter = isUnknownName(outcome) ? await frameSetIn(writer.stop, target) : undefined;
  return setter ? test(setter) : outcome;
}
