import { ElfFile } from "./elf";

/** Below this much code, the debugger reads a library's symbols in a few hundredths of a second. */
const BULKY_CODE_BYTES = 2 << 20;
const MOST_LINE_BYTES = 16 << 20;
const LINE_SECTIONS = [".debug_line", ".debug_line_str"];
/** cuda-gdb talks to the driver through its symbols, and reads threads through the C library's. */
const NEEDED_BY_DEBUGGER = /\/lib(cuda|cudadebugger|c|pthread)[.-][^/]*$/;

/**
 * For a library whose symbols are slow to read: bytes that hold the name of every source file that it has lines of.
 * Nothing for any other, or where those cannot be told.
 */
export async function sourcesOfBulkyLibrary(path: string): Promise<Buffer | undefined> {
  if (NEEDED_BY_DEBUGGER.test(path)) return undefined;
  return ElfFile.use(path, async (elf) => {
    const lines = LINE_SECTIONS.flatMap((name) => elf.sections.get(name) ?? []);
    const areLinesElsewhere = [".gnu_debuglink", ".gnu_debugaltlink", ".zdebug_line"].some((name) =>
      elf.sections.has(name),
    );
    if ((elf.sections.get(".text")?.size ?? 0) < BULKY_CODE_BYTES || areLinesElsewhere) return undefined;
    if (lines.some(({ size, isCompressed }) => isCompressed || size > MOST_LINE_BYTES)) return undefined;
    return Buffer.concat(await Promise.all(lines.map((section) => elf.read(section))));
  }).catch(() => undefined);
}
