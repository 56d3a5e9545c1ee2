// Reads a tape as what it means: the program's moves, and what the debugger says of each thread between them.

/** Commands without which the program would have run otherwise. */
export const EFFECT =
  /^-break-(insert|delete|condition|watch)|^-data-write-memory|"set cuda (break_on|api_)|-expression "[^$].* = /;

/** The debugger's hidden selection. `thread` is a host thread's id, or a GPU thread's "kernel block thread". */
export class Selection {
  thread = "1";
  frame = 0;

  static gpuThreadIn(line) {
    return /CudaFocus=\{[^}]*?kernel="(\d+)"[^}]*?blockIdx="(.*?)"[^}]*?threadIdx="(.*?)"/
      .exec(line)
      ?.slice(1)
      .join(" ");
  }

  get key() {
    return `${this.thread} frame ${this.frame}`;
  }

  enter(thread) {
    if (thread) [this.thread, this.frame] = [thread, 0];
  }

  onStopped(record) {
    this.enter(Selection.gpuThreadIn(record) ?? /thread-id="(\d+)"/.exec(record)?.[1]);
  }

  onAnswered(command, reply) {
    if (!reply.startsWith("^done")) return;
    if (command.startsWith("-cuda-focus-switch")) this.enter(Selection.gpuThreadIn(reply));
    this.enter(/^-thread-select (\d+)/.exec(command)?.[1]);
    this.frame = Number(/^-stack-select-frame (\d+)/.exec(command)?.[1] ?? this.frame);
  }
}

/**
 * `moves`: each resume, with the effects that came before it and the output and news that followed.
 * `exchanges`: every other command with its answer, and the selection and era in which it was asked. An era lasts from
 * a resume to a halt, or from a halt to a resume.
 * `foci`: the answer to a focus switch, by era and thread.
 */
export function readTape(entries) {
  const tape = { moves: [], exchanges: [], foci: new Map(), modules: entries.filter(({ module }) => module) };
  const [selection, unanswered, effects] = [new Selection(), [], []];
  let [era, isRunning] = [0, false];
  const news = () => tape.moves.at(-1)?.news ?? [];

  function onMove(command, lines) {
    tape.moves.push({ command, lines, thread: selection.thread, effects: [...effects], printed: "", news: [] });
    [era, isRunning] = [era + 1, true];
  }

  function noteFocus(line, withFrame) {
    const key = `${era} ${Selection.gpuThreadIn(line)}`;
    const answer = withFrame ? line : `^done,${/CudaFocus=\{.*?\}/.exec(line)?.[0]}`;
    if (line.includes("CudaFocus") && answer.length > (tape.foci.get(key)?.length ?? 0)) tape.foci.set(key, answer);
  }

  function onReply(token, reply) {
    const at = unanswered.findIndex((each) => each.token === token);
    // An error can follow the answer that a program runs.
    if (at < 0) return void news().push(reply);
    const [{ command, lines, dumped }] = unanswered.splice(at, 1);
    if (reply.startsWith("^running")) return onMove(command, lines);
    tape.exchanges.push({ era, selection: selection.key, command, lines, reply, dumped });
    if (EFFECT.test(command)) effects.push(command);
    if (command.startsWith("-cuda-focus")) noteFocus(reply, command.includes("switch"));
    selection.onAnswered(command, reply);
  }

  function onRecord(line) {
    const [asking] = unanswered;
    const isAnswer = isRunning ? /^[~&]/.test(line) && asking?.command.includes("-interpreter") : !line.startsWith("*");
    if (asking && isAnswer) return void asking.lines.push(line);
    news().push(line);
    if (!line.startsWith("*stopped")) return;
    [era, isRunning] = [era + 1, false];
    selection.onStopped(line);
    noteFocus(line, false);
  }

  for (const { sent, got, dumped, printed } of entries) {
    const [, token, rest] = /^(\d*)(.*)$/s.exec(sent ?? got ?? "");
    // What the debugger says as it leaves is no news of the last move.
    if (rest === "^exit") break;
    if (dumped) unanswered[0].dumped = dumped;
    else if (printed) tape.moves.at(-1).printed += printed;
    else if (sent && token) unanswered.push({ token, command: rest, lines: [] });
    else if (sent) onMove(sent, undefined);
    else if (token && rest.startsWith("^")) onReply(token, rest);
    else if (got) onRecord(got);
  }
  return tape;
}
