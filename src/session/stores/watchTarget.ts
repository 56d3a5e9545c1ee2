/** What a data breakpoint is set on, and where its memory is in another run. */
import { ignoreRefusal } from "../../errors/debugging";
import { storeErrors } from "../../errors/stores";
import { ignoreUserError } from "../../errors/userError";
import { stackDepth } from "../../gdb/frames";
import { formatAddress } from "../../protocol/hex";
import { MAX_WATCHED_BYTES } from "../../protocol/stores";
import type { DeviceTarget } from "../breakpoints/list";
import { recentLaunches } from "../hook/records";
import { isGpu } from "../scheduler";
import { frameOf } from "../stack";
import { readIn, type Context, type Stop } from "../stop";
import { inspect } from "../values/inspector";
import type { HostWatchable } from "../values/language";
import { Memory } from "../values/memory";

export function readDevice(stop: Stop, address: bigint, size: number): Promise<Buffer> {
  return stop.read((gdb) => new Memory(gdb, { stop, owner: 1 }).read({ space: "global", address }, size));
}

export async function watchTargetOf(context: Context, expression: string): Promise<HostWatchable | DeviceTarget> {
  const watchable = await inspect(context, (language) => language.watchable(expression));
  if (!("onDevice" in watchable)) return watchable;
  const [{ stop, owner, frame }, { onDevice: address, type }] = [context, watchable];
  const [{ hook }, { size }] = [stop.target, type];
  if (hook.whyAbsent) throw storeErrors.noHook(hook.whyAbsent);
  if (size === 0) throw storeErrors.noSize(expression);
  if (size > MAX_WATCHED_BYTES) throw storeErrors.tooLarge(size);
  const holder = await hook.allocationHolding(stop, address);
  const ends = await Promise.all(
    [0, size - 1].map((at) => readDevice(stop, address + BigInt(at), 1).catch(ignoreRefusal)),
  );
  if (ends.includes(undefined)) throw storeErrors.unreadable(expression);
  const records = await recentLaunches(stop);
  const since = records.find(({ progress }) => progress === "unfinished")?.launch ?? (records.at(-1)?.launch ?? 0) + 1;
  const target: DeviceTarget = {
    kind: "device",
    access: "write",
    expression,
    address,
    size,
    type: () => type,
    run: hook.run,
    since,
  };
  if (holder?.serial)
    target.allocation = { serial: holder.serial, size: holder.end - holder.start, offset: address - holder.start };
  if (isGpu(owner)) return target;
  const callers = (await readIn(context, (gdb) => stackDepth(gdb))) - 1 - frame;
  return { ...target, setIn: { thread: owner, callers, function: (await frameOf(context)).function } };
}

/** For one that the user has given as an address and a count of bytes. */
export function asRange(target: DeviceTarget): DeviceTarget {
  const { address, size } = target;
  const expression = `The range ${formatAddress(address)} + ${size}`;
  return { ...target, expression, type: () => ({ kind: "opaque", name: "", size }) };
}

/** In this process. What lies in no allocation is a `__device__` variable, and is found by its name. */
export async function addressOf(stop: Stop, target: DeviceTarget): Promise<bigint> {
  const { allocation, expression, since, size } = target;
  const { hook } = stop.target;
  if (target.run === hook.run) return target.address;
  if (allocation) {
    const same = (await hook.allocations(stop)).find(({ serial }) => serial === allocation.serial);
    if (same && same.end - same.start === allocation.size) return same.start + allocation.offset;
  } else if (!/\b0x[\da-f]{9}/i.test(expression)) {
    const again = await watchTargetOf({ stop, owner: 1, frame: 0 }, expression).catch(ignoreUserError);
    if (again && "size" in again && again.size === size) return again.address;
  }
  throw storeErrors.notAllocatedAgain(expression, since);
}
