/** GPU variables that the debug information puts in the wrong register. host/cubin/trueLocations.ts says why. */
import { isPythonSource } from "../../diagnose/pythonOutline";
import type { Frame } from "../../gdb/frames";
import { binaryAt } from "../../gdb/symbols";
import { evaluateInteger } from "../../gdb/variables";
import { splitName } from "../../host/copies/names";
import type { Cubin } from "../../host/cubin/cubin";
import { INSTRUCTION_BYTES } from "../../host/cubin/instructions";
import type { PythonCompiler } from "../../host/cubin/pythonLocations";
import type { RegisterPart } from "../../host/cubin/registerMap";
import type { Correction } from "../../host/cubin/trueLocations";
import { modulesOf } from "../execution/gpuModules";
import { isGpu } from "../scheduler";
import { sessionFacts } from "./knowledge";
import type { Reader } from "./reader";

/** The debugger names no storage for a variable that moves between registers, and for such a pointer its target's. */
export function mayMove({ onGpu }: Reader, storage: string | undefined): boolean {
  return onGpu && (storage === undefined || storage === "generic");
}

/** A kernel's functions are nearly always in one module, which is then asked for once in a launch. */
async function moduleAt({ gdb, context: { stop, owner } }: Reader, address: bigint): Promise<Cubin | undefined> {
  const [facts, kernel] = [sessionFacts(stop), isGpu(owner) ? owner.kernel : 0];
  const read = async (): Promise<Cubin | undefined> => {
    const file = await binaryAt(gdb, address);
    return file === undefined ? undefined : modulesOf(stop.target).read(file, kernel);
  };
  const first = await facts.once(`module ${kernel}`, read);
  return !first || first.functionAt(address) ? first : facts.once(`module ${kernel} ${address}`, read);
}

export async function pythonCompilerOf(reader: Reader, { path, address }: Frame): Promise<PythonCompiler | undefined> {
  return reader.onGpu && isPythonSource(path)
    ? (await moduleAt(reader, address))?.pythonCompilerAt(address)
    : undefined;
}

/** Nothing where the debugger reads the right register. */
export async function correctionOf(
  reader: Reader,
  frame: Frame,
  name: string,
  size: number,
): Promise<Correction | undefined> {
  const cubin = await moduleAt(reader, frame.address);
  const code = cubin?.functionAt(frame.address);
  if (!code) return undefined;
  const before = frame.address - BigInt(INSTRUCTION_BYTES);
  const isInCall = frame.level > 0 && /call$/i.test(code.flowAt(Number(before - code.address)).kind);
  const ownName = /([\w~]+)\W*(<.*)?$/.exec(frame.function ?? "")?.[1];
  const isInFrame = (symbol: string): boolean => splitName(symbol).name === ownName;
  return cubin?.correctedPlace(name, size, isInCall ? before : frame.address, isInFrame);
}

export async function readParts({ gdb }: Reader, parts: RegisterPart[]): Promise<bigint> {
  const words = await Promise.all(
    parts.map(async ({ register, half }) => {
      const word = await evaluateInteger(gdb, `(unsigned)$R${register}`);
      return half === "high" ? word >> 16n : word;
    }),
  );
  return words.reduceRight((bits, word) => (bits << 32n) | word, 0n);
}
