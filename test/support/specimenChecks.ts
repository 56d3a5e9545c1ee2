/** What must hold for lane 3 of specimens.h at @captured. The same checks run on the host, a dump and a live GPU. */
import assert from "node:assert/strict";
import { decodeElements } from "../../src/protocol/elements";
import { assertIncludes, valuesOf } from "./debugSession";

/** A regular expression stands for an error or a text with an address in it. */
export async function assertValues(session, expected, frame?) {
  const read = async ([expression, wanted]) => {
    const text = await session.value(expression, frame).catch((error) => error.message);
    return [expression, wanted instanceof RegExp && wanted.test(text) ? wanted : text];
  };
  assert.deepEqual(Object.fromEntries(await Promise.all(Object.entries(expected).map(read))), expected);
}

export async function assertEvaluateNames(session, frame, variables, depth) {
  for (const child of Object.values<any>(variables)) {
    if (child.evaluateName)
      assert.equal(await session.value(child.evaluateName, frame), child.value, child.evaluateName);
    if (child.variablesReference && depth > 0)
      await assertEvaluateNames(session, frame, await session.children(child, { count: 8 }), depth - 1);
  }
}

export async function arrayOf(session, frame, expression, more = {}) {
  const { shape, elementType, data } = await session.request("cuda/array", { expression, frameId: frame.id, ...more });
  const bytes = new Uint8Array(Buffer.from(data, "base64"));
  return { shape, elementType, values: [...decodeElements(bytes, elementType)] };
}

export async function checkSpecimens(t, session, onGpu) {
  if (onGpu) await session.focus("thread 3");
  const frames = await session.frames();
  const [lambda, , functor, repeat, containers, specimens, examine] = frames;
  const check = (name, frame, expected) => t.test(name, () => assertValues(session, expected, frame));

  await t.test("a lambda's captures are its locals, and the compiler's own variables are not", async () => {
    const locals = valuesOf(await session.locals(lambda));
    assertIncludes(locals, { step: "2", result: "93.5", byReference: "43", byValue: "1.5", list: "{1, 2, 3}" });
    assert.deepEqual(Object.keys(locals).sort(), ["byReference", "byValue", "list", "result", "step", "this"]);
    const names = Object.keys(await session.locals(functor)).sort();
    assert.deepEqual(names, ["byReference", "byValue", "item", "lane", "list", "sum", "this", "x"]);
  });

  await check("captures and members by name", lambda, {
    ...{ "byReference * step": "86", "list[step]": "3", a: "3", weight: "0.125", "this->a": "3" },
    ...{ "counts[2]": "14", "this->counts[step]": "14", "(*this).weight": "0.125" },
  });

  await check("template parameters, and a reference in a caller's frame", repeat, {
    ...{
      N: "4",
      Doubled: "true",
      Shade: "Colour::Blue",
      "sizeof(T) * N": "16",
      "(T)1 / N": "0.25",
      "T(lane) / 2": "1.5",
    },
    ...{ "Shade == Colour::Blue": "true", "functor.a": "3", "functor.counts[1]": "7" },
  });

  await check("64-bit variables in callers' frames", containers, { "numbers[5]": "5", "shared[5]": "35" });

  await check("cuda::std", containers, {
    ...{ four: "{3, 200, 30, 40}", "four[1]": "200", "four.size()": "4", "four[4]": /out of range: the length is 4/ },
    ...{ run: "cuda::std::span of length 5 {2, 3, 4, 5, 6}", "run.back() + run.front()": "8", "run.data()[1]": "3" },
    ...{ fixed: "cuda::std::span of length 3 {0, 7, 14}", two: "{first = 3, second = 2.5}", "two.second": "2.5" },
    ...{ three: "{3, 0.25, 120 'x'}", "cuda::std::get<1>(three)": "0.25", wave: "{real = 1.5, imag = -2}" },
    ...{
      some: "cuda::std::optional {10}",
      "*some + some.value()": "20",
      none: "cuda::std::nullopt",
      "*none": /is empty/,
    },
    ...{ "some && !none": "true", "none.has_value()": "false", "wave.imag()": "-2" },
    ...{ rows: "cuda::std::mdspan 3×4 {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}", "rows(2, 1)": "9", "rows[2, 1]": "9" },
    ...{ "rows.extent(1)": "4", "columns(1, 3)": "7", "sparse(1, 2)": "20", "sparse(2, 0)": /out of range/ },
  });

  await t.test("a container opens as an array, an mdspan through its layout, and each keeps a raw child", async () => {
    assertIncludes(await arrayOf(session, containers, "run"), { shape: [5], values: [2, 3, 4, 5, 6] });
    assertIncludes(await arrayOf(session, containers, "columns"), {
      shape: [2, 5],
      values: [0, 2, 4, 6, 8, 1, 3, 5, 7, 9],
    });
    assertIncludes(await arrayOf(session, containers, "sparse"), { shape: [2, 3], values: [0, 2, 4, 16, 18, 20] });
    const { run, sparse } = await session.locals(containers);
    assertIncludes(run, { indexedVariables: 5, namedVariables: 1 });
    const { "[raw]": raw } = await session.children(run, { filter: "named" });
    assert.equal((await session.children(raw)).__size_.value, "5");
    assertIncludes((await session.children(sparse))["(1,2)"], { value: "20", evaluateName: "sparse(1,2)" });
  });

  await check("enumerations", specimens, {
    ...{
      colour: "Colour::Green",
      plain: "Two",
      mode: "app::Mode::Exact",
      "colour,d": "5",
      "(Colour)6": "Colour::Blue",
    },
    settings: "{mode = app::Mode::Fast, level = app::Settings::High}",
    ...{ "colour == Colour::Green": "true", "settings.mode == app::Mode::Fast": "true", "plain + One": "3" },
    ...{ "settings.level == app::Settings::High": "true", "static_cast<int>(settings.mode)": "-1", "(Colour)9": "9" },
    "static_cast<app::Mode>(2)": "app::Mode::Exact",
  });

  await check("bit-fields, also through pointers", specimens, {
    ...{
      bits: "{ready = 1, delta = -3, wide = 78187493530, on = true}",
      "toBits->delta": "-3",
      "toBits->ready - 2": "-1",
    },
    ...{ "toBits->wide,x": "0x123456789a", "memory.flags[5].delta": "-11", "(memory.flags + 9)->wide": "512" },
    "((Flags*)memory.flags)[3].on": "true",
  });

  await check("bases, references and generic pointers", specimens, {
    derived: "{inherited = 4, Base::hidden = 1, weight = 0.5, hidden = 2, whole = 9, part = 9 '\\t'}",
    ...{
      "derived.inherited": "4",
      "derived.Base::hidden": "1",
      "toBase->weight": "0.5",
      "toBase == &derived.weight": "true",
    },
    ...{
      "static_cast<Derived*>(toBase)->whole": "9",
      "((Weighted*)&derived)->weight": "0.5",
      "(Weighted)derived": "{weight = 0.5}",
    },
    ...{
      "reinterpret_cast<Weighted*>(&derived) == toBase": "false",
      holder: "{target = 13, scale = 1.5}",
      "holder.target": "13",
    },
    ...{ adder: "{counter = 13, scale = 1.5}", "head.next->value": "2", "head.next->next == nullptr": "true" },
    ...{ "(*toRow)[1]": "8", "*toShared": "21", "toShared - memory.shared": "3", word: '"warp"', "lengthy.late": "3" },
    "last.next && last.next->value": "false",
    "last.next->value": /Cannot access|cannot be read|not in this dump/,
  });

  await check("narrow floats", specimens, {
    ...{ h: "2.5", b: "0.75", q: "2.5", wideQ: "-6", h2: "{x = 1, y = -2}", "q + 100": "102.5", "q * wideQ": "-15" },
    ...{
      "h + 2048": "2050.5",
      "b + 256": "256.75",
      "h * b": "1.875",
      "h + (__half)2048": "2050",
      "__half2float(h)": "2.5",
    },
  });

  await check("casts, functions and formats", specimens, {
    ...{ "static_cast<float>(counter) / 2": "6.5", "*reinterpret_cast<unsigned*>(&scale),x": "0x3fc00000" },
    ...{ "reinterpret_cast<int&>(scale),x": "0x3fc00000", "float(counter) / 4": "3.25", "(uint8_t)-1 + 1": "256" },
    ...{ "min(counter, 4)": "4", "std::max(scale, 1.f)": "1.5", "abs(bits.delta)": "3", "fabsf(wideQ)": "6" },
    ...{
      "isnan(ratio)": "false",
      "isnan(0.f / 0)": "true",
      "isinf(1 / 0.)": "true",
      "counter,b": "0b1101",
      "word[0],d": "119",
    },
    ...{ "bits.delta,x": "0xfffffffd", "counter / 0": /Division by zero/, "sizeof(Long)": "1204" },
  });

  await check("pointers to narrow floats and vectors", examine, {
    ...{ "bp[3]": "1.5", "*bp": "0", "bp,4": "{0, 0.5, 1, 1.5}", "hp[3]": "103", "*hp@2": "{100, 101}", Width: "32" },
    ...{ "quads[3]": "{x = 3, y = 6, z = 9, w = -3}", "quads->w": "0", "(hp + 2)[1] + bp[1]": "103.5" },
  });

  await t.test("and those expand, and open as arrays", async () => {
    const { bp, quads } = await session.locals(examine);
    assert.deepEqual(valuesOf(await session.children(bp)), { "*bp": "0" });
    assert.deepEqual(valuesOf(await session.children(quads)), { x: "0", y: "0", z: "0", w: "0" });
    assert.deepEqual(await arrayOf(session, examine, "hp,3"), {
      shape: [3],
      elementType: "half",
      values: [100, 101, 102],
    });
    assertIncludes(await arrayOf(session, examine, "bp", { shape: [2] }), { elementType: "bf16", values: [0, 0.5] });
    assertIncludes(await arrayOf(session, examine, "quads,2"), { shape: [2, 4], values: [0, 0, 0, 0, 1, 2, 3, -1] });
  });

  await t.test("every evaluateName gives its value", async () => {
    for (const frame of frames.slice(0, 7)) await assertEvaluateNames(session, frame, await session.locals(frame), 2);
  });

  if (!onGpu) return frames;

  await check("shared, global and constant variables", examine, {
    ...{ "toSharedFlags->delta": "11", "deviceFlags.delta": "-7", "constantDerived[1].weight": "2.5" },
    ...{
      "&shared[2]": /^0x\w+ \(shared\)$/,
      "&sharedFlags == toSharedFlags": "true",
      "memory.shared == shared": "true",
    },
  });

  await check("an enumerator without its outer scopes", specimens, {
    "mode == Mode::Exact": "true",
    High: "app::Settings::High",
  });

  const across = (expression, { id }) => session.request("cuda/across", { expression, frameId: id });
  const found = async (predicate, { id }) =>
    (await session.request("cuda/find", { predicate, frameId: id })).matches.map(({ thread }) => thread[0]);

  await t.test("across threads, values mean what they do in a watch", async () => {
    const summaries: [string, object, string][] = [
      ["bp[threadIdx.x]", examine, "min 0, max 15.5"],
      ["byReference", lambda, "40..71"],
      ["lengthy", specimens, "32 different values"],
      ["lengthy.same", specimens, /^uniform \{0, 0, /],
      ["*toShared", specimens, "min 0, max 217"],
      ["memory.flags[lane].delta", specimens, "-16..15"],
      ["four[0],x", containers, "0x0..0x1f"],
      ["functor.counts[lane]", repeat, "min 0, max 217"],
    ];
    for (const [expression, frame, wanted] of summaries) {
      const { summary } = await across(expression, frame);
      assert[wanted instanceof RegExp ? "match" : "equal"](summary, wanted);
    }
    assert.deepEqual(await found("isnan(ratio)", specimens), [5]);
    assert.deepEqual(await found("some.value() > 36 && four[1] > 100", containers), [30, 31]);
  });

  await t.test("the debugger's radix changes how integers are shown, and no result", async () => {
    await session.type("-exec set radix 16");
    assert.deepEqual(await found("counter == 27", specimens), [17]);
    await assertValues(session, { counter: "0xd", "counter,d": "13", "memory.numbers[10]": "10" }, specimens);
    await session.type("-exec set radix 0xa");
  });
  return frames;
}
