import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { compile, lineOf, temporaryFolder } from "../support/programs";
import { assertEvaluateNames, assertValues } from "../support/specimenChecks";

const program = compile("containers.cpp", ["-std=c++20"]);

test("libstdc++ without Python", async (t) => {
  const logFile = join(temporaryFolder(t), "trace");
  const session = await DebugSession.launchAndStop(
    t,
    { program, logFile },
    { "containers.cpp": ["containers", "large"] },
  );
  const copy = async (expression) => (await session.watch(expression, undefined, { context: "clipboard" })).result;

  await t.test("each type reads as what it holds", async () => {
    assertIncludes(valuesOf(await session.locals()), {
      ...{ vector: "std::vector of length 3 {10, 20, 30}", empty: "std::vector of length 0" },
      ...{ bits: "std::vector of length 3 {true, false, true}", points: "{{x = 1, y = 2}, {x = 3, y = 4}}" },
      nested: "std::vector of length 2 {std::vector of length 1 {1}, std::vector of length 2 {2, 3}}",
      ...{
        list: "std::list of length 2 {{value = 7}, {value = 8}}",
        forward: "std::forward_list of length 2 {97 'a', 98 'b'}",
      },
      ...{
        ages: 'std::map of length 3 {["al"] = 9, ["bo"] = 7, ["cy"] = 11}',
        set: "std::set of length 5 {1, 2, 3, 4, 5}",
      },
      ...{
        places: "std::unordered_map of length 1 {[4] = {x = 5, y = 6}}",
        hashed: "std::unordered_set of length 1 {77}",
      },
      ...{ stack: "std::stack of length 3 {1, 2, 3}", span: "std::span of length 2 {20, 30}", view: '"gr"' },
      ...{
        text: '"größer\\n"',
        zeros: '"a\\000b"',
        wide: '"größer"',
        unique: "std::unique_ptr {x = 8, y = 9}",
        none: "nullptr",
      },
      ...{
        shared: "std::shared_ptr (use count 2) {5}",
        weak: "std::weak_ptr (use count 2) {5}",
        expired: "std::weak_ptr, expired",
      },
      ...{ some: "std::optional {x = 1, y = 2}", nothing: "std::nullopt", tuple: '{1, "two", 3.5}', atomic: "6" },
      ...{ pair: "{first = 1, second = 2.5}", wave: "{real = 1.5, imag = -2}", precise: "1.25" },
      diamond: "{top = 1, left = 2, right = 3, bottom = 4}",
    });
    await assertEvaluateNames(session, await session.top(), await session.locals(), 2);
  });

  await t.test("subscripts and methods, with no call into the program", async () => {
    await assertValues(session, {
      ...{ "vector[1] + vector.size()": "23", "vector[3]": /out of range: the length is 3/, "empty.empty()": "true" },
      ...{ "nested[1].back()": "3", "words[1].length()": "45", "words.at(0)[1]": "110 'n'", "deque[0]": "298" },
      ...{ "deque[299]": "299", "deque[149] + deque.size()": "300", 'ages["cy"]': "11", 'ages["di"]': /no such key/ },
      ...{ "multi.count(1)": "2", "set.contains(4)": "true", "places[4].y": "6", "stack.top() + queue.front()": "4" },
      ...{
        "unique->y": "9",
        "*shared + shared.use_count()": "7",
        "none == nullptr": "true",
        "some->x": "1",
        "*iterator": "20",
      },
      ...{
        'std::get<1>(tuple) == "two"': "true",
        "words[0] != text": "true",
        "atomic.load()": "6",
        "ring->next->next->value": "0",
      },
      ...{ "first,d": "{10, 20}", "first,2,x": "{0xa, 0x14}", "vector,x": "std::vector of length 3 {0xa, 0x14, 0x1e}" },
    });
    assert.doesNotMatch(readFileSync(logFile, "utf8"), /mi > .*\$lanewise\d/);
  });

  await t.test("what only the debugger can do is handed to it", () =>
    assertValues(session, {
      ...{ "precise * 2": "2.5", "diamond.made": "6", "top->id()": "4", "counting.twice(points[1])": "8" },
      ...{
        "dynamic_cast<Diamond*>(top)->bottom": /^4$|gets that dynamic_cast wrong/,
        "((Right*)&diamond)->top": "1",
        "{int}first": "10",
      },
      ...{
        "$_isvoid($nothing)": "1",
        greeting: /^0x\w+ "hello"$/,
        fp: /^0x\w+ <bump<int>\(int\)>$/,
        "1 +": /syntax error/,
      },
    }),
  );

  await t.test("a side that C++ skips is not evaluated, and a hover calls nothing", async () => {
    await assertValues(session, {
      ...{
        "0 && bump<int>(1)": "false",
        "d || calls++": "true",
        "null && *null": "false",
        "d ? 1 : bump<int>(1)": "1",
      },
      ...{ "null && first[calls++]": "false", "sizeof(bump<int>(1))": "4", "sizeof(calls++)": "4" },
    });
    for (const expression of [
      "bump<int>(1)",
      "(*fp)(1)",
      "fp(1)",
      "counting[1]",
      "counting + 1",
      "calls++",
      "{int}first + fp(1)",
    ])
      assert.match(await session.refusal("evaluate", { expression, context: "hover" }), /would change/, expression);
    assert.equal((await session.watch("vector.size()", undefined, { context: "hover" })).result, "3");
    assert.equal(await session.value("calls"), "0");
    for (const expression of ["bump<int>(1)", "(*fp)(2)", "counting[4]", "counting + 8", "first[(calls += 16) * 0]"])
      await session.type(expression);
    assert.deepEqual([await session.type("calls--"), await session.type("calls = 0")], ["31", "0"]);
  });

  await t.test("elements can be set", async () => {
    const { ages, bits } = await session.locals();
    await session.request("setVariable", { variablesReference: ages.variablesReference, name: '["bo"]', value: "8" });
    await session.request("setVariable", { variablesReference: bits.variablesReference, name: "[0]", value: "false" });
    await session.type("$kept = vector[2] + 1");
    await assertValues(session, {
      'ages["bo"]': "8",
      bits: "std::vector of length 3 {false, false, true}",
      "$kept * 2": "62",
    });
  });

  await t.test("a copy is the value as shown, with all its elements", async () => {
    assert.equal(
      await copy("words"),
      'std::vector of length 2 {"one", "a string that is too long to be stored inline"}',
    );
    assert.match(await copy("deque"), /^std::deque of length 300 \{298, (\d+, ){298}299\}$/);
    assert.match(await copy("ring"), /cut at the limit/);
  });

  await t.test("large values cost what is shown of them", async () => {
    await session.go("continue");
    const before = readFileSync(logFile).length;
    const locals = await session.locals();
    assert.deepEqual([locals.buffer.value, await session.value("mostlyZero")], ['"local"', '"start"']);
    assert.match(locals.huge.value, /^"x{200}"…$/);
    assert.doesNotMatch(readFileSync(logFile, "utf8").slice(before), /all-values|dump binary/);
    const page = await session.children(locals.squares, { filter: "indexed", start: 1998, count: 5 });
    assert.deepEqual(valuesOf(page), { "[1998]": "3992004", "[1999]": "3996001" });
    assert.equal(await copy("buffer"), `"local${"\\000".repeat(995)}\\001"`);
    assert.ok((await copy("huge")).startsWith(`"${"x".repeat(1 << 20)}"… (cut at the limit of`));
    assert.equal((await copy("many")).split("0.5").length - 1, 100_000);
  });
});

test("a variable-length array has the length of this call", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program }, { "containers.cpp": ["varying"] });
  await assertValues(session, { grid: "{{0, 1, 2}, {3, 4, 5}}", "*second": "{3, 4, 5}", access: "(Read | Run)" });
  await session.go("continue");
  await assertValues(session, { "sizeof grid": "48", "grid[2][1]": "9", "second[1][1]": "9" });
});

test("a library's own variable does not stand in for a name that the frame lacks", async (t) => {
  const folder = temporaryFolder(t);
  const [source, library] = [join(folder, "other.cpp"), join(folder, "libother.so")];
  writeFileSync(source, "static int pid = -1;\nint exported = 7;\nint* use() { return &pid; }\n");
  execFileSync("g++", ["-g", "-shared", "-fPIC", source, "-o", library]);
  const session = await DebugSession.launchAndStop(
    t,
    { program, env: { LD_PRELOAD: library } },
    { "containers.cpp": ["varying"] },
  );
  await assertValues(session, { pid: /No symbol "pid".*libother.so.*write ::pid/, "::pid": "-1", exported: "7" });
});

test("a frame of another language is left to the debugger", async (t) => {
  const folder = temporaryFolder(t);
  const [source, other] = [join(folder, "main.rs"), join(folder, "other")];
  writeFileSync(source, "int main() {\n  struct { int x, y; } point = {1, 2};\n  return point.x - 1;\n}\n");
  execFileSync("g++", ["-g", "-x", "c++", source, "-o", other]);
  const session = await DebugSession.launchAndStop(t, { program: other }, { [source]: [{ line: 3 }] });
  await session.type("-exec set language rust");
  assert.deepEqual(valuesOf(await session.children((await session.locals()).point)), { x: "1", y: "2" });
  assert.equal(await session.value("point.y as f32 / 4.0"), "0.5");
});

test("strings and lists of the old ABI", async (t) => {
  const old = compile("containers.cpp", ["-std=c++20", "-D_GLIBCXX_USE_CXX11_ABI=0"]);
  const session = await DebugSession.launchAndStop(t, { program: old }, { "containers.cpp": ["containers"] });
  await assertValues(session, {
    zeros: '"a\\000b"',
    'ages["bo"]': "7",
    list: "std::list of length 2 {{value = 7}, {value = 8}}",
  });
});

test("containers that are not constructed yet cost one value each", async (t) => {
  const session = await DebugSession.launchAndStop(t, { program, stopAtEntry: true });
  const locals = await session.locals();
  assert.ok(Object.keys(locals).length > 40);
  assert.ok(Object.values<any>(locals).every(({ value }) => value.length < 2000));
});

/** The value of `i` at each stop, and the session at the end. */
async function stopsOf(t, condition, more = {}) {
  const breakpoints = { "containers.cpp": [{ tag: "round", condition }, "rounds-end"] };
  const session = await DebugSession.launchAndStop(t, { program, ...more }, breakpoints);
  const seen = [];
  for (
    let frame = await session.top();
    frame.line === lineOf("containers.cpp", "round");
    frame = await session.go("continue")
  )
    seen.push(Number(await session.value("i")));
  assert.ok(
    session.events("breakpoint").every(({ breakpoint }) => breakpoint.reason !== "failed"),
    condition,
  );
  assert.equal(session.output("console"), "", condition);
  return { seen, session };
}

test("a condition means what a watch does, and is never called wrong", async (t) => {
  const cases = {
    ...{ "isnan(ratio)": [4], "isinf(ratio)": [0], "v[1] > 100": [3, 4, 5], "i > 1 && v[1] < 130 && i != 2": [3] },
    ...{
      'name == "aaa"': [2],
      "name.size() % 5 == 0": [4],
      "static_cast<size_t>(max(i, 4)) > 4": [5],
      "&i != nullptr && i < 1": [0],
    },
  };
  for (const [condition, expected] of Object.entries(cases))
    assert.deepEqual((await stopsOf(t, condition)).seen, expected, condition);
});

test("a condition's side effects happen once at each hit that reaches them", async (t) => {
  const { seen, session } = await stopsOf(t, "i > 0 && bump<int>(1) && i == 3");
  assert.deepEqual([seen, await session.value("calls")], [[3], "5"]);
});

test("a function without debug information is called through a cast, in a watch and in a condition", async (t) => {
  const condition = '(int)strcmp("a", "a") == 0 && i == (int)atoi("3")';
  const session = await DebugSession.launchAndStop(t, { program }, { "containers.cpp": [{ tag: "round", condition }] });
  await assertValues(session, {
    i: "3",
    '(size_t)strlen("abc")': "3",
    '(double)atof("1.5") + 1': "2.5",
    '(float)strtof("2.5", 0)': "2.5",
    'int(atoi("12"))': "12",
    "(char)toupper(97)": "65 'A'",
    '((char*)strchr("abc", 98))[1]': "99 'c'",
  });
});

test("after its first hit, a plain condition is left to the debugger, whatever is done to its twin", async (t) => {
  const logFile = join(temporaryFolder(t), "trace");
  assert.deepEqual((await stopsOf(t, "i == 5", { logFile })).seen, [5]);
  assert.equal(readFileSync(logFile, "utf8").match(/mi < \*stopped/g).length, 3);

  const session = await DebugSession.launchAndStop(
    t,
    { program },
    { "containers.cpp": [{ tag: "round", condition: "i % 2 == 1" }] },
  );
  await session.type("-exec delete $bpnum");
  await session.go("continue");
  assert.equal(await session.value("i"), "3");
  assert.deepEqual(
    session.events("breakpoint").filter(({ reason }) => reason !== "changed"),
    [],
  );
});
