/** Tells a Python program's own code from that of its packages. */
import { existsSync } from "node:fs";
import { binaryAt } from "../../gdb/symbols";
import type { Frame } from "../../gdb/frames";
import type { Stop } from "../stop";

const INSTALLED = /\/(site-packages|dist-packages|lib(64)?\/python3\.\d+|torchinductor_\w+)\//;
/** What torch.compile writes is named by a hash, in whichever folder the user has chosen. */
const GENERATED = /\/([a-z2-7]{2})\/c\1[a-z2-7]{49}\.\w+$/;

export function isOfPackage(path: string): boolean {
  return INSTALLED.test(path) || GENERATED.test(path);
}

/** A wheel such as CuPy's has debug information, which names its builder's files. The user's own package has its sources here. */
export async function isCompiledIntoPackage(stop: Stop, { address, path = "" }: Frame): Promise<boolean> {
  if (existsSync(path)) return false;
  const binary = await stop.once(`binary at ${address}`, () => stop.list((gdb) => binaryAt(gdb, address)));
  return binary !== undefined && isOfPackage(binary);
}
