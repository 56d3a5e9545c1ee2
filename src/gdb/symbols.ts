import { basename } from "node:path";
import { ignoreRefusal } from "../errors/debugging";
import { numberOf, textOf, tupleOf, tuplesOf } from "../mi/records";
import { formatAddress } from "../protocol/hex";
import { pathOf, withoutArguments, type Frame } from "./frames";
import type { Commands } from "./commands";
import { findRecordedSources } from "./recordedSources";

export type Side = "host" | "device";

/** Whose code an address is; nothing for an address in no function. Each GPU function has a section of its own. */
export async function homeOfCode(gdb: Commands, address: bigint): Promise<{ side?: Side; binary?: string }> {
  const said = await gdb.cli(`info symbol ${formatAddress(address)}`).catch(ignoreRefusal);
  const [, section, binary] = / in section (\S+)(?: of (.*))?/.exec(said ?? "") ?? [];
  return section === undefined ? {} : { side: section.startsWith(".text.") ? "device" : "host", binary };
}

/** The function and line of a code address. */
export async function frameAt(gdb: Commands, address: bigint): Promise<Frame> {
  const [symbol, place] = await Promise.all([
    gdb.cli(`info symbol ${formatAddress(address)}`),
    gdb.cli(`with filename-display absolute -- info line *${formatAddress(address)}`),
  ]);
  const [, line, path] = /^Line (\d+) of "(.*)"/m.exec(place) ?? [];
  const name = /^(.*?)( \+ \d+)? in section/.exec(symbol)?.[1];
  return {
    level: 0,
    address,
    function: name && withoutArguments(name),
    path: pathOf(path, gdb.paths),
    line: numberOf(line),
  };
}

/** Nothing for a name that has no fixed address, such as a constant or a thread-local variable. */
export async function staticAddressOf(gdb: Commands, name: string): Promise<bigint | undefined> {
  const said = (await gdb.cli(`info address ${name}`).catch(ignoreRefusal)) ?? "";
  const digits = /(?:(?:static storage|a function) at address|is at) (0x[\da-f]+)/.exec(said)?.[1];
  return digits === undefined ? undefined : BigInt(digits);
}

/** The program, library or GPU module that holds an address. Nothing while there is only one. */
export async function binaryAt(gdb: Commands, address: bigint): Promise<string | undefined> {
  return (await homeOfCode(gdb, address)).binary;
}

/** `maint info symtabs` would be quicker, but crashes cuda-gdb 13.0 on a module of Triton's. */
export async function binariesBuiltFrom(gdb: Commands, file: string): Promise<string[]> {
  const sources = await findRecordedSources(gdb, basename(file));
  return [...new Set(sources.map(({ binary }) => gdb.paths.toFar(binary)))];
}

/** The C++ name of a mangled type. */
export async function demangle(gdb: Commands, mangled: string): Promise<string | undefined> {
  if (!/^\w+$/.test(mangled)) return undefined;
  const said = await gdb.cli(`demangle -l c++ _ZTS${mangled}`).catch(ignoreRefusal);
  return /^typeinfo name for (.*)/.exec(said ?? "")?.[1];
}

export interface Declaration {
  /** As the compiler recorded it, and as found on this machine. */
  file: string;
  path?: string;
  line?: number;
  type: string;
  /** Only its own source file can name it. */
  isStatic: boolean;
}

/** Every global variable of this name. A `__device__` one may be listed twice, for the host and for the GPU. */
export async function findGlobals(gdb: Commands, name: string): Promise<Declaration[]> {
  const reply = await gdb.mi("-symbol-info-variables --name", `^${name}$`).catch(ignoreRefusal);
  return tuplesOf(tupleOf(reply?.symbols)?.debug).flatMap((file) =>
    tuplesOf(file.symbols).map((symbol) => ({
      file: textOf(file.filename) ?? "",
      path: pathOf(file.fullname, gdb.paths),
      line: numberOf(symbol.line),
      type: textOf(symbol.type) ?? "",
      isStatic: textOf(symbol.description)?.startsWith("static ") ?? false,
    })),
  );
}

/**
 * In a host frame no expression reaches a GPU variable, so its address comes from the symbol tables of the loaded
 * modules that were built from `file`. `maint print symbols` would be more direct, but crashes cuda-gdb.
 */
export async function deviceAddressesOf(gdb: Commands, name: string, file: string): Promise<bigint[]> {
  const addresses = new Set<bigint>();
  for (const module of (await binariesBuiltFrom(gdb, file)).filter((binary) => binary.includes("cuda-dbg"))) {
    const symbols = await gdb.cli(`maint print msymbols -objfile ${JSON.stringify(module)}`);
    const variables = symbols.matchAll(/ (0x[\da-f]+) (\S+) section \.nv\.(?:global|constant)\S* *(\S*)/g);
    for (const [, address = "", linkageName, demangled = ""] of variables) {
      if (linkageName === name || demangled.replace(/^_INTERNAL_\w+::/, "") === name) addresses.add(BigInt(address));
    }
  }
  return [...addresses];
}

export interface Mapping {
  start: bigint;
  end: bigint;
  permissions: string;
  file: string;
}

/** The host process's address space; empty where the debugger cannot tell. */
export async function listMappings(gdb: Commands): Promise<Mapping[]> {
  const listing = (await gdb.cli("info proc mappings").catch(ignoreRefusal)) ?? "";
  const rows = listing.matchAll(/^ *(0x[\da-f]+) +(0x[\da-f]+) +\S+ +\S+ +([-r][-w][-x][ps]) *(.*)$/gm);
  return Array.from(rows, ([, start = "", end = "", permissions = "", file = ""]) => ({
    start: BigInt(start),
    end: BigInt(end),
    permissions,
    file,
  }));
}
