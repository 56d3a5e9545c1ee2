import { focusErrors } from "../../errors/focus";
import { formatDim, formatThread, type Dim3 } from "../../protocol/coordinates";
import type { Connection } from "../connection";

/** A kernel, a block of it, or one thread. */
export interface FocusTarget {
  kernel: number;
  block?: Dim3;
  thread?: Dim3;
}

/** Focuses the thread; for a kernel or a block, its first thread that still runs. `view` has asked for it. */
export async function focusOn(connection: Connection, target: FocusTarget, view?: string): Promise<void> {
  const [{ kernel }, stop] = [target, connection.requireGpuStop()];
  const block = target.block ?? (await stop.ask("cuda/blocks", { kernel })).blocks[0];
  if (!block) throw focusErrors.finished(`Kernel ${kernel}`);
  const thread = target.thread ?? (await stop.ask("cuda/warps", { kernel, block })).warps[0]?.thread;
  if (!thread) throw focusErrors.finished(`Block ${formatDim(block)}`);
  await connection.moveFocus({ focus: `kernel ${kernel} ${formatThread({ block, thread })}` }, view);
}
