import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { gridErrors } from "../../errors/grid";
import type { Gdb } from "../../gdb/gdb";
import { MAX_VALUE_BYTES, readBytes, writeBytes } from "../../gdb/memory";
import { MAX_ARRAY_BYTES, type AddressSpace } from "../../protocol/messages";
import { isGpu, type Job, type Owner } from "../scheduler";
import type { Stop } from "../stop";
import { isDeviceAddress, narrowGeneric } from "../values/deviceMemory";
import type { MemoryPlace } from "../values/value";

/** Memory, and a thread to reach it through when the place names none. */
export interface MemoryAccess extends MemoryPlace {
  stop: Stop;
  through: Owner;
}

/** A bare address may be the GPU's, wherever it came from. */
function withSpace<Result>(
  access: MemoryAccess,
  job: (gdb: Gdb, space: AddressSpace) => Promise<Result>,
): Promise<Result> {
  const { stop, address, space, owner = access.through } = access;
  const resolve: Job<Result> = async (gdb) => {
    const onDevice = space === "host" && (isGpu(owner) || (await isDeviceAddress(gdb, stop, address)));
    return job(gdb, onDevice ? "global" : space === "generic" ? await narrowGeneric(gdb, stop, address) : space);
  };
  return stop.read(resolve, { owner, frame: 0 });
}

/** Reads as many of the bytes as can be read from the start on, and says why that is not all of them. */
export async function readMemory(access: MemoryAccess, count: number): Promise<{ bytes: Buffer; refusal?: string }> {
  if (count > MAX_ARRAY_BYTES) throw gridErrors.tooLarge(count, MAX_ARRAY_BYTES);
  const { site } = access.stop.target;
  const bytes = Buffer.alloc(count);
  let done = 0;
  let refusal: string | undefined;
  // A read fails as a whole, so the end of readable memory is found by halving.
  for (let size = MAX_VALUE_BYTES; done < count && size > 0;) {
    const length = Math.min(size, count - done);
    const address = access.address + BigInt(done);
    const part = await withSpace(access, (gdb, space) => readBytes(gdb, space, address, length, site)).catch(
      keepRefusal,
    );
    if (part instanceof DebuggerRefusal) {
      refusal = part.message;
      size = length >> 1;
    } else {
      done += part.copy(bytes, done);
    }
  }
  return done < count ? { bytes: bytes.subarray(0, done), refusal } : { bytes };
}

export function writeMemory(access: MemoryAccess, bytes: Buffer): Promise<void> {
  // cuda-gdb refuses to write constant memory, which also has a global address.
  return withSpace(access, (gdb, space) =>
    writeBytes(gdb, space === "constant" ? "global" : space, access.address, bytes),
  );
}

/** The space that the memory is really in. */
export function spaceOf(access: MemoryAccess): Promise<AddressSpace> {
  return withSpace(access, (_, space) => Promise.resolve(space));
}
