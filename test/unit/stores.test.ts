import assert from "node:assert/strict";
import { test } from "node:test";
import { parseKernelFilter } from "../../src/input/kernelFilter";
import { subscripted } from "../../src/protocol/stores";
import { withValues } from "../../src/session/stores/watchCondition";

test("a kernel filter takes names, wildcards and exclusions, however they are spaced", () => {
  const passing = (text) =>
    ["softmax", "attention_fwd", "attention_mask"].filter((name) => parseKernelFilter(text)(name));
  assert.deepEqual(passing(" "), ["softmax", "attention_fwd", "attention_mask"]);
  assert.deepEqual(passing("! *_mask"), ["softmax", "attention_fwd"]);
  assert.deepEqual(passing("attention_*,!attention_mask;\n"), ["attention_fwd"]);
  assert.deepEqual(passing("ops::softmax attention"), ["softmax"]);
  assert.throws(() => parseKernelFilter("softmax, a.b"), /"a\.b"/);
});

test("a data breakpoint's condition gets the two values, and other names that look like its own stay", () => {
  const type = { kind: "integer", name: "int", size: 4, isSigned: true } as const;
  const filled = (condition) =>
    withValues(condition, { name: "a[1]", type, before: 2n, after: 3n }).replace(/\(\(int\)\(0x(\d)\)\)/g, "$1");
  assert.equal(filled("a [ 1 ] > $old && $new != a[10]"), "3 > 2 && 3 != a[10]");
  assert.equal(
    filled('p->a[1] + a[1].x + a[1][2] + $older + f("$old")'),
    'p->a[1] + a[1].x + a[1][2] + $older + f("$old")',
  );
});

test("an element is named without its array's count", () => {
  assert.deepEqual(
    ["p,256", "s->p , s->n,x", "(int*)p + 20,(n + 1)", "f(a,b)", "T<1,2>::v"].map((each) => subscripted(each, [1])),
    ["p[1]", "s->p[1]", "((int*)p + 20)[1]", "(f(a,b))[1]", "(T<1,2>::v)[1]"],
  );
});
