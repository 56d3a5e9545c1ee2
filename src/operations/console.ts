/** The `cuda …` commands of the debug console. */
import { gridErrors } from "../errors/grid";
import { focus } from "./focus";
import { requireState, type Call } from "./operation";
import { perform } from "./perform";
import { OPERATIONS } from "./table";
import { focusLine } from "./tables";

export const COMMANDS = new Map(
  OPERATIONS.flatMap((operation) => {
    const { command } = operation;
    return command ? [[command.form.replace(/ .*/, ""), { operation, command }] as const] : [];
  }),
);

function help(): string {
  return [
    "cuda [kernel K] [block B] [thread T], or cuda [sm S] [warp W] [lane L]: show or change the focus",
    ...[...COMMANDS.values()].map(({ command }) => `cuda ${command.form}: ${command.purpose}`),
    "-exec COMMAND, -mi COMMAND: run a cuda-gdb command",
  ].join("\n");
}

/** `text` is what follows "cuda". */
export async function runCudaCommand(call: Call, text: string): Promise<string> {
  const [, name = "", rest = ""] = /^(\w*)\s*(.*)$/.exec(text.trim().replace(/\s+/g, " ")) ?? [];
  if (name === "help") return help();
  const found = COMMANDS.get(name);
  if (!found) {
    // As in cuda-gdb, names without numbers ask for the focus.
    const onlyAsks = /^(\s*(device|kernel|grid|block|thread|sm|warp|lane))*\s*$/.test(text);
    return focusLine(await perform(focus, call, onlyAsks ? {} : { focus: text, reveal: true }));
  }
  const { operation, command } = found;
  const words = (command.pattern ?? /^$/).exec(rest)?.slice(1);
  if (!words) throw gridErrors.usage(`cuda ${command.form}`);
  requireState(call.session, operation.needs);
  const args = (await command.parse?.(words, call)) ?? {};
  return command.print(await perform(operation, call, args, `cuda ${name}`), call, words);
}
