/** Names and paths as CUDA's compilers write them. */
import { realpathSync } from "node:fs";
import { resolve } from "node:path";

const PRIVATE_SCOPE = /(\d+)(_GLOBAL__N__|_INTERNAL_)[\da-f]{8}_(\d+)_/;

/** A mangled name without the hashes in its private scopes, which differ between two runs of nvcc. */
export function stableName(mangled: string): string {
  const match = PRIVATE_SCOPE.exec(mangled);
  const [all = "", digits = "", , fileLength = ""] = match ?? [];
  // The name before it may end in a digit.
  const least = all.length - digits.length + Number(fileLength);
  const length = [1, 2, 3].map((count) => digits.slice(-count)).find((ending) => Number(ending) >= least);
  if (!match || !length) return mangled;
  const start = match.index + digits.length;
  return `${mangled.slice(0, start - length.length)}1$${stableName(mangled.slice(start + Number(length)))}`;
}

/** A function's own name, without scopes and template arguments, and the mangled text that follows it. */
export function splitName(mangled: string): { name: string; rest: string } {
  let [name, rest] = [mangled, /^_Z(?:NK?)?L?(\d.*)$/.exec(mangled)?.[1] ?? ""];
  const isNested = mangled.startsWith("_ZN");
  for (let digits; (digits = /^\d+/.exec(rest)?.[0]);) {
    name = rest.slice(digits.length, digits.length + Number(digits));
    rest = rest.slice(digits.length + Number(digits));
    if (!isNested) break;
  }
  return { name, rest };
}

export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** The file that a `#line` or `.file` names. `quoted` is Latin-1, with C's escapes. */
export function fileNamed(quoted: string, directory: string): string {
  const bytes = quoted.replace(/\\([0-7]{3}|.)/g, (_, escaped: string) =>
    escaped.length === 3 ? String.fromCharCode(parseInt(escaped, 8)) : escaped,
  );
  return realPath(resolve(directory, Buffer.from(bytes, "latin1").toString()));
}
