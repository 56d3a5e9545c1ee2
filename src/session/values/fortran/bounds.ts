import { ignoreRefusal } from "../../../errors/debugging";
import type { Commands } from "../../../gdb/commands";
import { evaluate } from "../../../gdb/variables";

export interface Bounds {
  lower: number;
  /** Absent for the last dimension of an assumed-size array. */
  upper?: number;
}

/** No object is this large. The debugger takes a negative stride for a huge positive one. */
const MAX_STRIDE = 1n << 56n;

/** Nothing for an array that has no data. */
export async function boundsOf(gdb: Commands, array: string, dimensions: string[]): Promise<Bounds[] | undefined> {
  if (dimensions.includes(":")) return undefined;
  return Promise.all(
    dimensions.map(async (dimension) => {
      const [last = "", first = "1"] = dimension.split(":").reverse();
      const lower = Number(first);
      if (last !== "*") return { lower, upper: Number(last) };
      // Some versions also print a star for an empty dimension, and others make up an assumed size's ubound.
      const isEmpty = /^[() ]+$/.test((await evaluate(gdb, array).catch(ignoreRefusal)) ?? "");
      return { lower, upper: isEmpty ? lower - 1 : undefined };
    }),
  );
}

export function extentOf({ lower, upper = Infinity }: Bounds): number {
  return Math.max(upper - lower + 1, 0);
}

export function formatBounds(bounds: Bounds[]): string {
  return `(${bounds.map(({ lower, upper }) => `${lower}:${upper ?? "*"}`).join(", ")})`;
}

export async function addressOfVariable(gdb: Commands, variable: string): Promise<bigint | undefined> {
  const text = await evaluate(gdb, `loc(${variable})`).catch(ignoreRefusal);
  return text !== undefined && /^(0x[\da-f]+|-?\d+)$/.test(text) ? BigInt.asUintN(64, BigInt(text)) : undefined;
}

/** Whether some dimension has a negative stride, as a pointer to `a(n:1:-1)` has. */
export async function isReversed(gdb: Commands, array: string, bounds: Bounds[]): Promise<boolean> {
  const addressAfterStep = (stepped: number): Promise<bigint | undefined> =>
    addressOfVariable(gdb, `${array}(${bounds.map(({ lower }, index) => lower + Number(index === stepped)).join()})`);
  const steps = bounds.flatMap((dimension, index) => (extentOf(dimension) > 1 ? [index] : []));
  const [first, ...next] = await Promise.all([-1, ...steps].map(addressAfterStep));
  return next.some(
    (address) => first !== undefined && address !== undefined && BigInt.asUintN(64, address - first) > MAX_STRIDE,
  );
}
