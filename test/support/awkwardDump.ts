/** Dumps whose names no compiler would write. Every edit keeps its length, so that all offsets still hold. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

const unpacked = new Map();

/** A dump of test/fixtures/dumps, as Latin-1. */
export function dumpText(name) {
  const unpack = () => execFileSync("xz", ["-dc", `test/fixtures/dumps/${name}.nvcudmp.xz`], { maxBuffer: 1 << 26 });
  if (!unpacked.has(name)) unpacked.set(name, unpack().toString("latin1"));
  return unpacked.get(name);
}

function edited(dump, pattern, replace) {
  assert.ok(dump.search(pattern) >= 0, `The dump has no ${pattern}.`);
  const changed = dump.replace(pattern, replace);
  assert.equal(changed.length, dump.length, `What replaces ${pattern} is too long.`);
  return changed;
}

/**
 * `parameter`, of up to 24 characters, takes the place of both parameters of `tiles`; `kernel`, of up to 13, is its
 * symbol; and `folder`, of up to 54, is where the line table has the sources.
 */
export function awkwardDump(name, { parameter = "", kernel = "", folder = "" }) {
  let dump = dumpText(name);
  // oxlint-disable-next-line no-control-regex -- the bytes before and after are DWARF's
  if (parameter) dump = edited(dump, /(?<=\x07)out\0.{18}in(?=\0)/gs, (old) => parameter.padEnd(old.length));
  if (kernel) dump = edited(dump, /_Z5tilesPfPKf/g, (old) => kernel.padEnd(old.length, "_"));
  // The next folder of the table gives up the room.
  if (folder) dump = edited(dump, /\/src\0\/usr\/local\/cuda[^\0]*/g, (old) => `${folder}\0/`.padEnd(old.length, "x"));
  return Buffer.from(dump, "latin1");
}
