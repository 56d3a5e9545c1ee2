/**
 * An exchange with the hook takes several halts: each order is carried out while the program runs. Other halts may come
 * between, and the breakpoints may change, so every answer is worked out anew from what is known by then.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { ignoreUserError } from "../../errors/userError";
import { SharedFile } from "../../host/sharedFile";
import type { Order } from "../hook/layout";
import type { Stop } from "../stop";

export interface Answer {
  order: Order;
  text?: string;
  /** Takes the order's result, at the hook's next halt. */
  onDone?(stop: Stop, result: bigint): Promise<void> | void;
  /** For a program that ends before that. */
  onAbandoned?(): void;
}

/** Leaves the hook without an answer, so that it asks again when the program goes on. */
export class Postponed extends Error {}

const PATIENCE_MS = 25;

/** The work goes on if the wait is given up. */
export async function unlessWanted<Result>(work: Promise<Result>, isWanted: () => boolean): Promise<Result> {
  let isSettled = false;
  const settled = work.then(
    () => (isSettled = true),
    () => (isSettled = true),
  );
  while (!(await Promise.race([settled, sleep(PATIENCE_MS, isSettled)]))) if (isWanted()) throw new Postponed();
  return work;
}

/** `onShared` gets nothing where the memory cannot be had. Gives nothing if that is known at once. */
export function share(
  size: number,
  onShared: (shared?: { file: SharedFile; address: bigint }) => void,
): Answer | undefined {
  let file: SharedFile;
  try {
    file = new SharedFile(size);
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) ignoreUserError(error);
    return void onShared();
  }
  const onDone = (_stop: Stop, address: bigint): void => {
    if (address === 0n) file.close();
    else file.forgetName();
    onShared(address === 0n ? undefined : { file, address });
  };
  return { order: "share", text: file.path, onDone, onAbandoned: () => file.close() };
}
