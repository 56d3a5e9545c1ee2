import assert from "node:assert/strict";
import { test } from "node:test";
import { toArrayRequest } from "../../src/extension/values/arrayQuery";
import { elementStatistics } from "../../src/protocol/elements";
import { fitNumber, Plane } from "../../src/webview/array/plane";
import { NAN_COLOR, PALETTE, shadeOf } from "../../src/webview/shared/colors";

function planeOf(shape: number[], values: Float32Array) {
  const [bytes, statistics] = [new Uint8Array(values.buffer), elementStatistics(values, "float")];
  return new Plane({ shape, elementType: "float", space: "global", address: "0x0", bytes, statistics });
}

const counting = (length: number) => Float32Array.from({ length }, (_, index) => index);

test("a shape splits at its outer commas only", () => {
  const shapeOf = (shape: string) =>
    toArrayRequest({ expression: "a", shape, pitch: "", slicePitch: "", elementType: "" }).shape;
  assert.deepEqual(shapeOf("rows, max(a, b[1])"), ["rows", "max(a, b[1])"]);
  assert.deepEqual(shapeOf("4 x 16×2"), ["4", "16", "2"]);
  assert.deepEqual(shapeOf("0x10"), ["0x10"]);
  assert.equal(shapeOf(" "), undefined);
});

test("slices and wrapped rows name the element that they show", () => {
  const cube = planeOf([2, 3, 4], counting(24));
  cube.slice = 1;
  assert.deepEqual([cube.subscript(3, 2), cube.text(3, 2), cube.text(4, 0)], ["[1][2][3]", "23", undefined]);
  const line = planeOf([20], counting(20));
  assert.deepEqual([line.subscript(3, 1), line.text(3, 1), line.text(4, 1)], ["[19]", "19", undefined]);
});

test("one NaN stays visible when many elements share a pixel", () => {
  const values = counting(64 * 64);
  values[37 * 64 + 5] = NaN;
  assert.equal(PALETTE[planeOf([64, 64], values).shade(0, 32, 32)!], NAN_COLOR);
});

test("shades span any finite range", () => {
  const { MAX_VALUE } = Number;
  assert.deepEqual(
    [-MAX_VALUE, 0, MAX_VALUE].map((value) => shadeOf(value, -MAX_VALUE, MAX_VALUE)),
    [0, 128, 255],
  );
});

test("a number that does not fit is marked as rounded, never cut", () => {
  assert.deepEqual(
    [
      fitNumber("1056", 4),
      fitNumber("3.1415927", 5),
      fitNumber("123456789", 6),
      fitNumber("-123456", 3),
      fitNumber("-Infinity", 4),
    ],
    ["1056", "≈3.14", "≈1.2e8", "", "-Inf"],
  );
});

test("a shape may be written as C++, NumPy or PyTorch show it", () => {
  const read = (shape) => toArrayRequest({ expression: "p", shape, pitch: "", slicePitch: "" } as any).shape.join("|");
  for (const shape of ["(32, 8)", "[32,8]", "{32, 8}", "torch.Size([32, 8])", " 32 × 8", "(32x8)", "32, 8,"])
    assert.equal(read(shape), "32|8", shape);
  assert.deepEqual(["(5,)", "(a + 1) * (b)", "(a), (b, c)"].map(read), ["5", "(a + 1) * (b)", "(a)|(b, c)"]);
});
