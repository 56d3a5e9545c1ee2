import { DebuggerRefusal, keepRefusal } from "../../errors/debugging";
import { gridErrors } from "../../errors/grid";
import { MAX_VALUE_BYTES } from "../../gdb/memory";
import { MAX_ARRAY_BYTES, type AddressSpace } from "../../protocol/messages";
import type { Owner } from "../scheduler";
import type { Stop } from "../stop";
import { Memory } from "../values/memory";
import type { Address } from "../values/value";
import type { MemoryPlace } from "../values/variable";

/** Memory, and a thread to reach it through when the place names none. */
export interface MemoryAccess extends MemoryPlace {
  stop: Stop;
  through: Owner;
}

function withMemory<Result>(
  access: MemoryAccess,
  job: (memory: Memory, place: Address) => Promise<Result>,
): Promise<Result> {
  const { stop, address, owner = access.through } = access;
  // A bare address may be the GPU's, wherever it came from.
  const space = access.space === "host" ? "generic" : access.space;
  return stop.read((gdb) => job(new Memory(gdb, { stop, owner }), { space, address }), { owner, frame: 0 });
}

/** Reads as many of the bytes as can be read from the start on, and says why that is not all of them. */
export async function readMemory(access: MemoryAccess, count: number): Promise<{ bytes: Buffer; refusal?: string }> {
  if (count > MAX_ARRAY_BYTES) throw gridErrors.tooLarge(count, MAX_ARRAY_BYTES);
  const bytes = Buffer.alloc(count);
  let done = 0;
  let refusal: string | undefined;
  // A read fails as a whole, so the end of readable memory is found by halving.
  for (let size = MAX_VALUE_BYTES; done < count && size > 0;) {
    const length = Math.min(size, count - done);
    const address = access.address + BigInt(done);
    const part = await withMemory({ ...access, address }, (memory, place) => memory.read(place, length)).catch(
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
  access.stop.changes++;
  return withMemory(access, (memory, place) => memory.write(place, bytes));
}

/** The space that the memory is really in. */
export function spaceOf(access: MemoryAccess): Promise<AddressSpace> {
  return withMemory(access, async (memory, place) => (await memory.locate(place)).space);
}
