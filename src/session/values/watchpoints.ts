import { debuggingErrors, ignoreRefusal } from "../../errors/debugging";
import { storeErrors } from "../../errors/stores";
import { valueErrors } from "../../errors/values";
import type { DataTarget } from "../../gdb/breakpoints";
import type { Commands } from "../../gdb/commands";
import { selectFrame } from "../../gdb/control";
import { listFrames, type Frame } from "../../gdb/frames";
import { listLocals, typeOf } from "../../gdb/variables";
import { formatAddress } from "../../protocol/hex";
import { isGpu } from "../scheduler";
import { hasSource } from "../stack";
import { mayReachDevice } from "./deviceMemory";
import type { Watchable } from "./language";
import type { Reader } from "./reader";
import { pointerTo } from "./types/type";
import type { Value } from "./value";

/** The outermost frame that has a variable, since it lives longest. */
async function longestLivedFrame(gdb: Commands, thread: number): Promise<DataTarget["tiedTo"]> {
  for (const [callers, frame] of (await listFrames(gdb)).toReversed().entries()) {
    if (!hasSource(frame)) continue;
    await selectFrame(gdb, frame.level);
    const variable = (await listLocals(gdb)).at(-1)?.name;
    if (variable) return { thread, callers, variable };
  }
  throw debuggingErrors.nothingToTieTo();
}

/** A value's memory. cuda-gdb accepts device watchpoints, which then misfire on the host. */
export async function watchableOf(reader: Reader, frame: Frame, value: Value): Promise<Watchable> {
  const { owner, stop } = reader.context;
  const found = await reader.addressIn(value);
  if (!found)
    throw isGpu(owner) ? storeErrors.notInGlobalMemory(value.type.kind === "pointer") : valueErrors.noAddress();
  const { space, address } = await reader.memory.locate(found);
  // Constant memory also has a global address, by which the host writes it.
  if (space === "global" || space === "constant") return { onDevice: address, type: value.type };
  if (isGpu(owner)) throw storeErrors.notInGlobalMemory(value.type.kind === "pointer", space);
  const { name } = pointerTo(value.type, 0);
  const parsesBack = (await typeOf(reader.gdb, `(${name})0`).catch(ignoreRefusal)) !== undefined;
  return {
    pointerType: parsesBack ? name : `char (*)[${value.type.size}]`,
    address: formatAddress(found.address),
    tiedTo: mayReachDevice(stop, frame) ? await longestLivedFrame(reader.gdb, owner) : undefined,
  };
}
