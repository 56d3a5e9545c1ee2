import { numberOf, textOf, tupleOf, type MiTuple } from "../mi/records";
import type { PathMap } from "../protocol/pathMap";
import { parseCudaFocus, type CudaFocus } from "./cuda";
import { addressOf, parseFrame, type Frame } from "./frames";

/** Our own reason, for a halt at a breakpoint that a step has set. */
export const STEP_MARK = "step-mark";

/** Any stop of the program, whether or not the user gets to see it. */
export interface Halt {
  /** MI's own word, such as `breakpoint-hit`; empty where it gives none. */
  reason: string;
  /** A device halt names a host thread too, so `focus` is what tells them apart. */
  hostThread?: number;
  focus?: CudaFocus;
  frame?: Frame;
  breakpoint?: number;
  signal?: { name: string; meaning: string };
  /** A GPU exception, which may come with any signal. It has no `focus` of its own once its warp has exited. */
  exception?: { name?: string; address?: bigint };
  watched?: { before?: string; after?: string };
  /** The debugger is about to delete a watchpoint whose frame it cannot find. */
  endsWatchpoint?: boolean;
  exitCode?: number;
}

export function parseHalt(fields: MiTuple, paths: PathMap): Halt {
  const frame = tupleOf(fields.frame);
  const watchpoint = tupleOf(fields.wpt ?? fields["hw-rwpt"] ?? fields["hw-awpt"]);
  const watched = tupleOf(fields.value);
  const signal = textOf(fields["signal-name"]);
  const exitCode = textOf(fields["exit-code"]);
  const exception = { name: textOf(fields.exception_name), address: addressOf(fields.pc) };
  return {
    // From 13.3 on, a kernel's entry is "breakpoint-hit/cuda-application".
    reason: textOf(fields.reason)?.split("/")[0] ?? "",
    hostThread: numberOf(fields["thread-id"]),
    focus: parseCudaFocus(fields),
    frame: frame && parseFrame(frame, paths),
    breakpoint: numberOf(fields.bkptno ?? watchpoint?.number),
    signal: signal ? { name: signal, meaning: textOf(fields["signal-meaning"]) ?? signal } : undefined,
    exception: (exception.name ?? exception.address) ? exception : undefined,
    watched: watched && { before: textOf(watched.old), after: textOf(watched.new ?? watched.value) },
    endsWatchpoint: fields.wpnum !== undefined,
    exitCode: exitCode ? parseInt(exitCode, 8) : undefined,
  };
}
