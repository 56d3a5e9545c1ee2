const MEMORY_FAILURE =
  /Error: (read|write)_(\w+?)_memory\([^)]*\): (.*), error=CUDBG_ERROR_(\w+), error message=[^>]*/g;

/** The debugger's complaint about our own cast, `(@shared unsigned char*)0x400`. */
const SPACE_UNPARSED = /^A syntax error in expression, near `unsigned char\*\)0x/;
export const SPACE_NAME_TAKEN =
  "cuda-gdb cannot read this memory, because the program has a type or namespace with the name of its address space, such as shared. Rename that, or use cuda-gdb 13.2 or later.";

/** Puts cuda-gdb's memory errors, which read like internal faults, in plain words. */
export function reword(text: string): string {
  if (SPACE_UNPARSED.test(text)) return SPACE_NAME_TAKEN;
  if (!text.includes("CUDBG_ERROR")) return text;
  return text.replace(MEMORY_FAILURE, (_, access: string, space: string, detail: string, code: string) => {
    const address = /0x[\da-f]+/.exec(detail)?.[0];
    const place = `The ${space} memory${address ? ` at ${address}` : ""}`;
    if (code === "MISSING_DATA") return `${place} is not in this dump`;
    return `${place} cannot be ${access === "read" ? "read" : "written"} (${code.toLowerCase().replaceAll("_", " ")})`;
  });
}
