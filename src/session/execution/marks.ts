import { ignoreUserError } from "../../errors/userError";
import { deleteBreakpoint, insertBreakpoint } from "../../gdb/breakpoints";
import type { Gdb } from "../../gdb/gdb";
import { readIn, type Context, type Target } from "../stop";

/** The breakpoints that a step sets for itself. The user never sees them. */
export class Marks {
  private readonly numbers = new Map<bigint, number>();

  owns(breakpoint: number): boolean {
    return [...this.numbers.values()].includes(breakpoint);
  }

  /** The selected thread tells the debugger that the addresses are the GPU's. */
  async moveTo(context: Context, wanted: Set<bigint>): Promise<void> {
    const added = [...wanted].filter((address) => !this.numbers.has(address));
    const dropped = [...this.numbers.keys()].filter((address) => !wanted.has(address));
    if (added.length + dropped.length === 0) return;
    await readIn(context, async (gdb) => {
      await this.drop(gdb, dropped);
      for (const address of added) {
        const { breakpoint } = await insertBreakpoint(gdb, { kind: "instruction", address });
        this.numbers.set(address, breakpoint.number);
      }
    });
  }

  clear({ scheduler }: Target): void {
    if (this.numbers.size > 0) scheduler.run((gdb) => this.drop(gdb, [...this.numbers.keys()])).catch(ignoreUserError);
  }

  private async drop(gdb: Gdb, addresses: bigint[]): Promise<void> {
    const numbers = addresses.flatMap((address) => this.numbers.get(address) ?? []);
    for (const address of addresses) this.numbers.delete(address);
    await Promise.all(numbers.map((number) => deleteBreakpoint(gdb, number)));
  }
}
