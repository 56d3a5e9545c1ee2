import assert from "node:assert/strict";
import { test } from "node:test";
import { parseMemoryReference, toMemoryReference } from "../../src/dap/convert";
import { UserError } from "../../src/errors/userError";
import { toCsv } from "../../src/extension/values/csv";
import { focusText, fromLinear, isWithin, toLinear, volume } from "../../src/protocol/coordinates";
import { parseFocus } from "../../src/input/focus";
import { withoutLinks } from "../../src/protocol/plainText";
import { awkwardText, fc } from "../support/seeded";

const index = fc.nat(2 ** 31 - 1);
const dim3 = fc.tuple(index, index, index);
const thread = fc.record({ device: index, kernel: index, block: dim3, thread: dim3 }, { noNullPrototype: true });
const partial = fc.array(index, { minLength: 1, maxLength: 3 });
const some = (parts) => fc.record(parts, { requiredKeys: [], noNullPrototype: true });
const focus = fc
  .oneof(
    some({ device: index, kernel: index, grid: index, block: partial, thread: partial }),
    some({ device: index, block: partial, lane: index }),
    some({ device: index, sm: index, warp: index, lane: index }),
  )
  .filter((spec) => Object.keys(spec).length > 0);

test("a focus reads the same in any order, case, spacing and brackets", () => {
  fc.assert(
    fc.property(focus, fc.gen(), (spec, generate) => {
      const any = (...choices) => generate(fc.constantFrom, ...choices);
      const entries = Object.entries(spec);
      const parts = generate(fc.shuffledSubarray, entries, { minLength: entries.length }).map(([name, value]) => {
        const [open, close] = any(["(", ")"], ["[", "]"], ["( ", " )"], ["", ""]);
        const numbers = [value].flat().join(any(",", ", ", " , "));
        return any(name, name.toUpperCase()) + any("", " ", "\t ") + open + numbers + close;
      });
      assert.deepEqual(parseFocus(any("", " ") + parts.join(any(" ", ", ", "\n")) + any("", " ")), spec);
    }),
  );
});

test("any other text is refused, or gives nothing but the whole numbers in it", () => {
  const word = fc.constantFrom("block", "thread", "lane", "sm", "(", ")", ",", " ", "1", "23", "-", ".", "e", "0x");
  fc.assert(
    fc.property(fc.string({ unit: fc.oneof({ weight: 9, arbitrary: word }, awkwardText), maxLength: 8 }), (text) => {
      let spec;
      try {
        spec = parseFocus(text);
      } catch (error) {
        return assert.ok(error instanceof UserError);
      }
      const { name = "", ...parts } = spec;
      assert.deepEqual(Object.values(parts).flat(), text.replace(name, "").match(/\d+/g).map(Number));
      assert.doesNotMatch(text, /[-.]/);
    }),
    { examples: [["block -1"], ["block 1.5"], ["block 1e3"], ["block 0x10"], ["constructor 1"], ["block (1,)"]] },
  );
});

test("a thread's focus text and its memory references name exactly it", () => {
  const space = fc.constantFrom("global", "shared", "local", "constant", "parameter", "generic");
  fc.assert(
    fc.property(thread, fc.bigInt(0n, 2n ** 64n - 1n), space, (owner, address, space) => {
      assert.deepEqual({ device: owner.device, ...parseFocus(focusText(owner)) }, owner);
      assert.deepEqual(parseMemoryReference(toMemoryReference({ address, space, owner })), { address, space, owner });
    }),
  );
});

test("linear indices reach each place of the largest grids once", () => {
  const size = fc.tuple(
    fc.integer({ min: 1, max: 2 ** 31 - 1 }),
    fc.integer({ min: 1, max: 2048 }),
    fc.integer({ min: 1, max: 2048 }),
  );
  fc.assert(
    fc.property(size, fc.maxSafeNat(), (size, any) => {
      const linear = any % volume(size);
      assert.ok(isWithin(fromLinear(linear, size), size));
      assert.equal(toLinear(fromLinear(linear, size), size), linear);
    }),
  );
});

/** The rows of RFC 4180 text. A semicolon or a tab separates too, as some spreadsheets have it. */
function readCsv(text) {
  const rows = [[]];
  for (const [, quoted, bare, separator] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,;\t\r\n]*))([,;\t\r\n])/gy)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (/[\r\n]/.test(separator)) rows.push([]);
  }
  return rows.slice(0, -1);
}

test("any text is one CSV cell, and never a formula", () => {
  fc.assert(
    fc.property(awkwardText, awkwardText, (expression, value) => {
      const result: any = { block: [0, 0, 0], values: [{ thread: [0, 0, 0], state: "active", value }] };
      const rows = readCsv(toCsv([{ expression, result }]));
      assert.deepEqual(
        rows.map(({ length }) => length),
        [8, 8],
      );
      for (const [at, text] of [expression, value].entries()) {
        const cell = rows[at][7];
        assert.ok(cell === text || cell === `'${text}`);
        assert.ok(!/^\s*[-=+@]/.test(cell) || Number.isFinite(Number(cell)), cell);
      }
    }),
  );
});

test("no text is left with a link, and all of it still shows", () => {
  const piece = fc.constantFrom("[a]", "](", "(", "command:x", "COMMAND:x", "https://a", "file:/a", ")", "\u200b");
  fc.assert(
    fc.property(fc.string({ unit: fc.oneof({ weight: 5, arbitrary: piece }, awkwardText) }), (text) => {
      assert.doesNotMatch(withoutLinks(text), /\]\((command|https?|file):/i);
      assert.equal(withoutLinks(text).replaceAll("\u200b", ""), text.replaceAll("\u200b", ""));
    }),
  );
  assert.equal(withoutLinks("table[0](x)"), "table[0](x)");
});
