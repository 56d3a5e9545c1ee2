import assert from "node:assert/strict";
import { test } from "node:test";
import { parseTypeName, spellType, storageOf } from "../../src/gdb/typeNames";
import { decodeSmallFloat } from "../../src/protocol/elements";
import { templateArguments } from "../../src/session/values/names/templateParameters";
import { layoutOf } from "../../src/session/values/providers/cuteLayout";
import { encode, formatNumber, parsePrinted } from "../../src/session/values/scalars";
import { spell } from "../../src/session/values/syntax/emit";
import { parse } from "../../src/session/values/syntax/parser";
import { assigns } from "../../src/session/values/syntax/tree";
import { FLOATS } from "../../src/session/values/types/builtins";
import { awkwardText, fc } from "../support/seeded";

test("a type's name loses its spaces, and says where the value is", () => {
  const cases = {
    "const @generic float * @parameter": ["const float *", "parameter"],
    "@shared float [16][8]": ["float [16][8]", "shared"],
    "@local Box<int *, 4>": ["Box<int *, 4>", "local"],
    "int *[3]": ["int *[3]", undefined],
    "@shared int (* @register)[3]": ["int (*)[3]", "register"],
    "int (*[2])(int)": ["int (*[2])(int)", undefined],
  };
  for (const [printed, expected] of Object.entries(cases))
    assert.deepEqual([spellType(parseTypeName(printed)), storageOf(parseTypeName(printed))], expected, printed);
});

test("text is parsed as C++ parses it", () => {
  const cases = {
    "a + b * c << 1 < d == e & f": "((((a + (b * c)) << 1) < d) == e) & f",
    "a < b && c > (d)": "(a < b) && (c > d)",
    "f<int, 2>(x) + Box<Box<int>>::size": "f<int, 2>(x) + Box<Box<int>>::size",
    "(unsigned char)-x": "(unsigned char)(-x)",
    "(a) - x": "a - x",
    "((@global float*)p)[1]": "((@global float *)(p))[1]",
    "*p@n + 1": "(*p)@(n + 1)",
    "a ? b : c ? d : e": "a ? b : (c ? d : e)",
    "not a and\tb": "(!a) && b",
  };
  for (const [text, expected] of Object.entries(cases)) assert.equal(spell(parse(text).tree), expected);
  assert.equal(spell(parse("(a) - x", new Set(["a"])).tree), "(a)(-x)");
  const texts = ["a == 1", "a <= b", 's == "="', "a >>= 1", "p[i++]", "{int}p = 1"];
  assert.deepEqual(
    texts.map((text) => assigns(parse(text).tree)),
    [false, false, false, true, true, true],
  );
});

test("any text parses to a tree that is spelled as the same tree", () => {
  const token = fc.constantFrom(..."a b 1 2.5 'c' int ( ) [ ] . -> * & + - < > , ? : = ! sizeof @ :: ++".split(" "));
  fc.assert(
    fc.property(
      fc.oneof(
        awkwardText,
        fc.array(token, { maxLength: 7 }).map((tokens) => tokens.join(" ")),
      ),
      (text) => {
        const { tree } = parse(text);
        if (tree.kind !== "foreign") assert.equal(spell(parse(spell(tree)).tree), spell(tree));
      },
    ),
    { numRuns: 5000 },
  );
});

test("every narrow float is encoded as its own bits, and a tie goes to the even neighbour", () => {
  for (const format of ["half", "bf16", "fp8_e4m3", "fp8_e5m2"] as const) {
    for (let bits = 0; bits < 256 ** FLOATS[format].size / 2 - 1; bits++) {
      const [value, next] = [bits, bits + 1].map((each) => decodeSmallFloat(each, format));
      if (!Number.isFinite(next)) break;
      assert.deepEqual(
        [encode(FLOATS[format], value), encode(FLOATS[format], (value + next) / 2)],
        [BigInt(bits), BigInt(bits + (bits % 2))],
      );
    }
  }
});

test("a float's text is read back as the same bits", () => {
  fc.assert(
    fc.property(fc.constantFrom(FLOATS.float, FLOATS.double), fc.bigInt(0n, 2n ** 64n - 1n), (type, any) => {
      const bits = BigInt.asUintN(type.size * 8, any);
      assert.equal(parsePrinted(type, formatNumber(type, bits)), bits);
    }),
  );
});

test("template parameters get their names from the source, unless that could mislead", () => {
  const textsOf = (name, code) =>
    Object.fromEntries([...templateArguments(name, code)].map(([key, { text }]) => [key, text]));
  const inClass = "template <class T, int N = 4> struct Tile {\n template <bool Fast>\n __device__ void load(int i) {";
  assert.deepEqual(textsOf("Tile<Box<int, 2>, 8>::load<true>", inClass), { T: "Box<int, 2>", N: "8", Fast: "true" });
  const outside = "template <int N>\ntemplate <int M> void Tile<N>::load() {";
  assert.deepEqual(textsOf("Tile<1>::load<2>", outside), { N: "1", M: "2" });
  assert.deepEqual(textsOf("Tile<float, 8>::load", "template <int N> struct Tile<float, N> { void load() {"), {});
  assert.deepEqual(textsOf("sum<1, 2, 3>", "template <int First, int... Rest> int sum() {"), { First: "1" });
});

test("a CuTe layout says what was not recorded, and then maps nothing", () => {
  assert.deepEqual(layoutOf("Layout<tuple<_2, _3>, type>", []), { text: "(_2,_3):?" });
  const basis =
    "cute::Layout<cute::tuple<int, cute::C<4> >, cute::tuple<cute::ScaledBasis<cute::C<1>, 0>, cute::C<-1> > >";
  assert.deepEqual(layoutOf(basis, [7n]), { text: "(7,_4):(_1@0,_-1)" });
});
