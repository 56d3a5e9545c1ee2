/** Which of the places that Numba and Triton list for a variable really hold it. */
import type { Correction, Entry, TrueLocations } from "./trueLocations";

export type PythonCompiler = "Numba" | "Triton";

export function compilerNamedBy(producer: string): PythonCompiler | undefined {
  return /numba/i.test(producer) ? "Numba" : /triton/i.test(producer) ? "Triton" : undefined;
}

/** Triton lists each step of a statement under the name of its result, which is therefore only in the last place. */
export function tritonPlace(entries: Entry[], offset: number): Correction | undefined {
  const last = entries.at(-1);
  return last && last.start <= offset && offset < last.end ? undefined : "lost";
}

/**
 * Numba fills a variable with zero at the start and after its last use. A value is often listed only from its first use
 * on, so the filling stands for it until then. An argument's own register has it all along.
 */
export function numbaPlace(
  locations: TrueLocations,
  { entries, size, isArgument }: { entries: Entry[]; size: number; isArgument: boolean },
  offset: number,
): Correction {
  const { registers } = locations;
  const [first, second] = entries.map(({ register }) => register);
  const { real: listed } = locations.holderAt(entries, offset);
  const real = isArgument && listed === first && second && registers.isParameter(second) ? second : listed;
  const parts = real && locations.partsOf(real, size, offset);
  return parts ? { parts, doubtsZero: registers.mayBeLiteralZero(real) } : "lost";
}
