/**
 * A 64-bit variable takes two of a GPU's registers. In a caller's frame cuda-gdb 13 reads both from the innermost
 * frame, and where only one is still live it shows that half as the value. The registers themselves it unwinds truly.
 */
import { DebuggerRefusal, ignoreRefusal, keepRefusal } from "../../errors/debugging";
import { AbsentValue, valueErrors } from "../../errors/values";
import type { Commands } from "../../gdb/commands";
import { evaluate, evaluateInteger, listRegisters } from "../../gdb/variables";
import type { Memory } from "./memory";

const HALF = 32n;
const lowHalf = (bits: bigint): bigint => BigInt.asUintN(32, bits);

/** The low half's first. Only the refusal to take its address names them. */
export async function registersOf(gdb: Commands, variable: string): Promise<string[]> {
  const said = await evaluate(gdb, `&${variable}`).catch(keepRefusal);
  return (
    (said instanceof DebuggerRefusal && /in register (\$\w+(?:\/\$\w+)?)/.exec(said.message)?.[1]?.split("/")) || []
  );
}

/** `shown` is what the debugger takes the variable to be. */
export async function loadWide(gdb: Commands, variable: string, shown: bigint, inCaller: boolean): Promise<bigint> {
  if (!inCaller && shown >> HALF !== 0n) return shown;
  const [low, high] = await registersOf(gdb, variable);
  if (low && !high && (inCaller || shown >> HALF === 0n)) throw new AbsentValue("optimized out");
  if (!low || !inCaller) return shown;
  const [lowBits, highBits] = await Promise.all([low, high].map((name) => evaluateInteger(gdb, `(unsigned)${name}`)));
  return ((highBits ?? 0n) << HALF) | (lowBits ?? 0n);
}

/**
 * For a caller's frame. Nothing names a reference's registers, so every pair that could have given `shown` is tried,
 * and the answer stands only if just one of them leads to memory.
 */
export async function loadWideReference(
  gdb: Commands,
  memory: Memory,
  variable: string,
  shown: bigint,
): Promise<bigint> {
  const general = async (level?: number): Promise<Map<string, bigint>> =>
    new Map(
      (await listRegisters(gdb, level)).flatMap(({ name, text }) =>
        /^R\d+$/.test(name) && text.startsWith("0x") ? [[name, BigInt(text)]] : [],
      ),
    );
  const [innermost, own] = await Promise.all([general(0), general()]);
  const unwound = (half: bigint): Set<bigint> =>
    new Set([...own].flatMap(([name, value]) => (value === half || innermost.get(name) === half ? value : [])));
  const [lows, highs] = [unwound(lowHalf(shown)), unwound(shown >> HALF)];
  const candidates = [...lows].flatMap((low) => [...highs].map((high) => (high << HALF) | low));
  if (candidates.length < 2) return candidates[0] ?? shown;
  const bytes = await Promise.all(
    candidates.map((address) => memory.read({ space: "generic", address }, 1).catch(ignoreRefusal)),
  );
  const [only, other] = candidates.filter((_, index) => bytes[index]);
  if (only === undefined || other !== undefined) throw valueErrors.lostReference(variable);
  return only;
}
