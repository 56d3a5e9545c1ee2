import assert from "node:assert/strict";
import { test } from "node:test";
import { bytesOfWords } from "../../src/session/hook/layout";
import { isNegated, readImpl } from "../../src/session/values/providers/torchImpl";
import { assertIncludes } from "../support/debugSession";

// The memory of torch.arange(100, dtype=torch.float32, device="cuda") in PyTorch 2.11, and of its storage.
const MEMORY = new Map([
  [
    0x78f3f30n,
    [
      0x7ffff03e0f80n,
      0x8000000100000002n,
      0x7b3da10n,
      0x0n,
      0x0n,
      0x8f0f620n,
      0x5a498a0n,
      0x7fff137d0a00n,
      0x1n,
      0x64n,
      0x0n,
      0x0n,
      0x0n,
      0x0n,
      0x1n,
      0x0n,
      0x0n,
      0x0n,
      0x0n,
      0x0n,
      0x64n,
      0x1410100010006n,
      0x1002800010002n,
    ],
  ],
  [0x7b3da10n, [0x7ffff03e0e78n, 0x100000001n, 0x7ffcf7e00000n, 0x7ffff073d320n, 0x7ffcf7e00000n, 0x7e70001n, 0x190n]],
]);

test("a plain tensor on the GPU needs no debug information to be read", async () => {
  const reader: any = { memory: { read: async ({ address }) => bytesOfWords(MEMORY.get(address)) } };
  const impl = await readImpl(reader, 0x78f3f30n);
  assertIncludes(impl, { shape: [100], strides: [1], dtype: 6, device: { type: 1, index: 0 } });
  assert.equal(await isNegated(reader, impl), false);
});
