/** Names that are not the frame's own. The debugger looks for them in every library, and takes the first. */
import { basename } from "node:path";
import { ignoreRefusal } from "../../../errors/debugging";
import { ForeignName, isUnknownName, valueErrors } from "../../../errors/values";
import type { Frame } from "../../../gdb/frames";
import type { Commands } from "../../../gdb/commands";
import { binariesBuiltFrom, binaryAt, findGlobals, staticAddressOf } from "../../../gdb/symbols";
import { parseTypeName, storageOf } from "../../../gdb/typeNames";
import { typeOf } from "../../../gdb/variables";
import { findDeviceVariable, mayReachDevice } from "../deviceMemory";
import type { Facts } from "../knowledge";
import type { Reader } from "../reader";
import type { Type } from "../types/type";
import type { Value } from "../value";

const GPU_BUILT_IN = /^((thread|block|cluster)Idx|(block|grid|cluster)Dim|warpSize)$/;

interface Global {
  type: Type;
  storage?: string;
  /** It has a place in the host's memory, which for a GPU variable is only a placeholder. */
  isHostData: boolean;
}

/** The binary that holds the symbol, if the frame's code cannot mean it. */
async function foreignOwner(
  gdb: Commands,
  frame: Frame,
  onGpu: boolean,
  name: string,
  address: bigint,
): Promise<string | undefined> {
  const [owner, own] = await Promise.all([binaryAt(gdb, address), binaryAt(gdb, frame.address)]);
  if (owner === undefined || owner === own) return undefined;
  if (onGpu) {
    // A kernel can use the constants of its own source.
    const related = frame.path ? await binariesBuiltFrom(gdb, frame.path) : [];
    return related.includes(owner) ? undefined : owner;
  }
  // Paused inside a library, people still mean their program's variables.
  if (!/\.so\b/.test(basename(owner))) return undefined;
  const declarations = await findGlobals(gdb, name);
  return declarations.length > 0 && declarations.every(({ isStatic }) => isStatic) ? owner : undefined;
}

async function describe({ gdb, types, onGpu }: Reader, frame: Frame, name: string): Promise<Global> {
  const printed = await typeOf(gdb, name);
  const typeName = parseTypeName(printed);
  const storage = storageOf(typeName);
  const isOwn = onGpu && (storage !== undefined || GPU_BUILT_IN.test(name));
  const address = isOwn ? undefined : await staticAddressOf(gdb, name);
  const isType = address === undefined && !isOwn && (await typeOf(gdb, `(${name} *)0`).catch(ignoreRefusal));
  if (isType) throw valueErrors.notAValue(name);
  const owner =
    address !== undefined && !name.startsWith("::") && (await foreignOwner(gdb, frame, onGpu, name, address));
  if (owner) throw valueErrors.foreignName(name, basename(owner));
  const type: Type = printed.startsWith("<")
    ? { kind: "opaque", name: printed, size: 0 }
    : await types.read(typeName, name);
  return { type, storage, isHostData: address !== undefined && type.kind !== "function" };
}

export async function findGlobal(reader: Reader, here: Facts, frame: Frame, name: string): Promise<Value | undefined> {
  const global = await here
    .once(`global ${name}`, () => describe(reader, frame, name))
    .catch((error: unknown) => {
      if (isUnknownName(error) && !(error instanceof ForeignName)) return undefined;
      throw error;
    });
  if (!global) return undefined;
  const [{ type, storage, isHostData }, { stop }] = [global, reader.context];
  const address =
    isHostData && mayReachDevice(stop, frame) && !reader.onGpu
      ? await findDeviceVariable(reader.gdb, stop, name)
      : undefined;
  if (address !== undefined) return { type, witness: name, place: { kind: "memory", space: "global", address } };
  return reader.referent(
    await reader.settled({ type, witness: name, place: { kind: "debugger", expression: name, storage } }),
  );
}
