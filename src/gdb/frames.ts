import { ignoreRefusal } from "../errors/debugging";
import { numberOf, textOf, tupleOf, tuplesOf, type MiTuple, type MiValue } from "../mi/records";
import { GATE_SUFFIX, withoutGateSuffix } from "../protocol/launches";
import type { PathMap } from "../protocol/pathMap";
import type { Commands } from "./commands";
import { fromRecorded } from "./devicePaths";

export interface Frame {
  level: number;
  address: bigint;
  function?: string;
  path?: string;
  line?: number;
  library?: string;
  /** In a line that has a gate, where the debugger sees several lines. */
  isGated?: true;
}

export interface HostThread {
  id: number;
  name?: string;
  running: boolean;
  frame?: Frame;
}

export function addressOf(value: MiValue | undefined): bigint | undefined {
  const digits = /^0x[\da-f]+/.exec(textOf(value) ?? "");
  return digits ? BigInt(digits[0]) : undefined;
}

export function pathOf(value: MiValue | undefined, paths: PathMap): string | undefined {
  const path = textOf(value);
  return !path || path === "n/a" ? undefined : paths.toNear(fromRecorded(withoutGateSuffix(path)));
}

/** A function's name without the parameters or arguments that follow it. */
export function withoutArguments(signature: string): string {
  let templateDepth = 0;
  for (const { 0: token, index } of signature.matchAll(/\(anonymous namespace\)|[<>(]/g)) {
    if (token === "<") templateDepth++;
    else if (token === ">") templateDepth--;
    else if (token === "(" && templateDepth <= 0) return signature.slice(0, index);
  }
  return signature;
}

export function parseFrame(fields: MiTuple, paths: PathMap): Frame {
  return {
    level: numberOf(fields.level) ?? 0,
    address: addressOf(fields.addr) ?? 0n,
    function: fields.func === "??" ? undefined : textOf(fields.func),
    path: pathOf(fields.fullname ?? fields.file, paths),
    line: numberOf(fields.line),
    library: textOf(fields.from),
    ...(textOf(fields.file)?.endsWith(GATE_SUFFIX) && { isGated: true }),
  };
}

/** The frames of a recursion share an address too, but also their name. */
export function isInlinedIn(frame: Frame, caller: Frame | undefined): boolean {
  // Recursion repeats a frame's address too, but then also its line. An inlined overload repeats only the name.
  return caller?.address === frame.address && (caller.function !== frame.function || caller.line !== frame.line);
}

/** Up to `count` frames of the selected thread. */
export async function listFrames(gdb: Commands, first = 0, count?: number): Promise<Frame[]> {
  const reply = await gdb.mi(`-stack-list-frames ${first} ${count === undefined ? -1 : first + count - 1}`);
  return tuplesOf(reply.stack).map((frame) => parseFrame(frame, gdb.paths));
}

export async function stackDepth(gdb: Commands, atMost?: number): Promise<number> {
  return numberOf((await gdb.mi(`-stack-info-depth ${atMost ?? ""}`)).depth) ?? 0;
}

export async function selectedFrame(gdb: Commands): Promise<Frame> {
  return parseFrame(tupleOf((await gdb.mi("-stack-info-frame")).frame) ?? {}, gdb.paths);
}

/** The debugger's copy of the GPU module that the selected frame is in, as a path on the debugger's machine. */
export async function moduleFileOfFrame(gdb: Commands): Promise<string | undefined> {
  const said = await gdb.cli("info symbol $pc").catch(ignoreRefusal);
  return / in section \.text\.\S+ of (.+)$/m.exec(said ?? "")?.[1];
}

export async function listHostThreads(gdb: Commands): Promise<{ threads: HostThread[]; current?: number }> {
  const reply = await gdb.mi("-thread-info");
  const threads = tuplesOf(reply.threads).map((thread) => {
    const frame = tupleOf(thread.frame);
    return {
      id: numberOf(thread.id) ?? 0,
      name: textOf(thread.name),
      running: thread.state === "running",
      frame: frame && parseFrame(frame, gdb.paths),
    };
  });
  return { threads, current: numberOf(reply["current-thread-id"]) };
}
