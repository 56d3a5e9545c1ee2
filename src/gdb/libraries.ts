import type { Commands, Controls } from "./commands";

/** MI's reason for a halt at which libraries have loaded. */
export const LIBRARIES_LOADED = "solib-event";

/** The debugger then reads no library's symbols by itself, and halts after each load. Gives the catchpoint's number. */
export async function haltAtLoads(gdb: Controls): Promise<number> {
  const [said] = await Promise.all([gdb.cli("catch load"), gdb.cli("set auto-solib-add off")]);
  return Number(/Catchpoint (\d+)/.exec(said)?.[1]);
}

export async function readSymbolsOf(gdb: Commands, libraries: string[]): Promise<void> {
  // The debugger takes patterns, in which a character beyond ASCII may count as several.
  const patterns = libraries.map((path) => `${path.replace(/[^\w/-]/gu, (odd) => (odd > "~" ? ".*" : "."))}$`);
  await Promise.all(patterns.map((pattern) => gdb.cli(`sharedlibrary ${pattern}`)));
}

/** Undoes `haltAtLoads`. */
export async function readAllSymbols(gdb: Commands, catchpoint: number): Promise<void> {
  await Promise.all([
    gdb.mi(`-break-delete ${catchpoint}`),
    gdb.cli("set auto-solib-add on"),
    gdb.cli("sharedlibrary"),
  ]);
}
