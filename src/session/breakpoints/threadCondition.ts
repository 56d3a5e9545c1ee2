import { gridErrors } from "../../errors/grid";
import { completeDim, type Dim3 } from "../../protocol/coordinates";
import { parseFocus } from "../../input/focus";

/** The thread that focus text names, and a condition that holds only there. An axis that is left out is 0. */
export function threadCondition(text: string): { block?: Dim3; thread?: Dim3; condition: string } {
  const typed = parseFocus(text);
  const [block, thread] = [typed.block, typed.thread].map((index) => index && completeDim(index, [0, 0, 0]));
  const terms = Object.entries({ blockIdx: block, threadIdx: thread }).flatMap(([name, index]) =>
    (index ?? []).map((value, axis) => `${name}.${"xyz"[axis]} == ${value}`),
  );
  if (terms.length === 0) throw gridErrors.runToNeedsIndices();
  return { block, thread, condition: terms.join(" && ") };
}
