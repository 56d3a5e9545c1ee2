/** Seeded structs and expressions, in a program that prints what each expression is. Lanewise must say the same. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { emit } from "../../src/session/values/syntax/emit";
import { parse } from "../../src/session/values/syntax/parser";
import { DebugSession } from "./debugSession";
import { temporaryFolder } from "./programs";
import { fc, runs } from "./seeded";

const INTEGERS = [
  "bool",
  "char",
  "signed char",
  "unsigned char",
  "short",
  "unsigned short",
  "int",
  "unsigned",
  "long",
  "unsigned long long",
];
const FLOATS = ["float", "double"];
const BITS = { unsigned: 32, int: 32, "long long": 64, "unsigned long long": 64, "unsigned char": 8, short: 16 };

/** `kind` is `integer`, `float` or `narrow`. `isPlain`: the debugger is trusted with it in a condition. */
const term = (text, kind, isPlain = true) => ({ text, kind, isPlain });

class Generator {
  private readonly numbers = fc.sample(fc.nat(), { ...runs(1), numRuns: 1 << 17, unbiased: true }).values();
  readonly declarations = [
    "enum Plain { Low = -2, High = 9 };",
    "enum class Scoped : unsigned short { Only = 40000 };",
  ];
  private members = 0;

  below(limit) {
    return this.numbers.next().value % limit;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  integer() {
    const small = () => String(this.below(41) - 20);
    const large = () =>
      `${this.pick(["", "-"])}0x${this.below(2 ** 31).toString(16)}${this.below(2 ** 31).toString(16)}ll`;
    return this.pick([
      small,
      small,
      large,
      () => this.pick(["127", "128", "255", "32768", "2147483647", "0x80000000"]),
    ])();
  }

  float() {
    return ((this.below(20001) - 10000) / this.pick([8, 100, 777])).toFixed(4);
  }

  valueFor({ type, kind }) {
    if (kind === "narrow") return `${type}(${this.float()}f)`;
    return type === "Plain"
      ? this.pick(["Low", "High"])
      : `(${type})${kind === "float" ? this.float() : this.integer()}`;
  }

  /** Declares a struct, and gives the paths to its numbers. */
  struct(name, earlier) {
    const bases = earlier.filter((each) => !each.hasBases && this.below(3) === 0).slice(0, 2);
    const leaves = bases.flatMap((base) => base.leaves.map((leaf) => ({ ...leaf, isPlain: false })));
    const lines = Array.from({ length: 3 + this.below(5) }, () => {
      const [member, roll] = [`m${this.members++}`, this.below(12)];
      const add = (path, type, kind, more = {}) =>
        leaves.push({
          path,
          type,
          kind,
          isPlain: kind !== "narrow",
          cast: kind === "narrow" ? "(float)" : "",
          ...more,
        });
      if (roll < 4) {
        const [type, bits] = this.pick(Object.entries(BITS));
        const width = 1 + this.below(bits);
        // Against the standard, gcc does some arithmetic on a 64-bit field in the field's own width.
        add(member, type, "integer", { isField: true, isPlain: false, cast: bits === 64 ? `(${type})` : "" });
        return `${type} ${member} : ${width};${this.below(5) === 0 ? ` ${type} : ${this.below(4)};` : ""}`;
      }
      if (roll < 6 && earlier.length > 0) {
        const inner = this.pick(earlier);
        const index = this.pick(["", "[1]"]);
        leaves.push(...inner.leaves.slice(-4).map((leaf) => ({ ...leaf, path: `${member}${index}.${leaf.path}` })));
        return `${inner.name} ${member}${index && "[2]"};`;
      }
      const kind = this.pick(["integer", "integer", "float", "narrow"]);
      const type = this.pick(
        { integer: [...INTEGERS, "Plain"], float: FLOATS, narrow: ["__half", "__nv_bfloat16", "__nv_fp8_e4m3"] }[kind],
      );
      const [extents, index] = this.pick([
        ["", ""],
        ["", ""],
        ["[3]", "[2]"],
        ["[2][3]", "[1][1]"],
      ]);
      add(member + index, type, kind);
      const declaration = `${type} ${member}${extents};`;
      return roll === 6 && kind !== "narrow"
        ? `union { char m${this.members++}; ${declaration} };`
        : roll === 7
          ? `alignas(16) ${declaration}`
          : declaration;
    });
    const list = bases.map((base) => base.name).join(", ");
    this.declarations.push(`struct ${name}${list && ` : ${list}`} {\n  ${lines.join("\n  ")}\n};`);
    return { name, leaves, hasBases: bases.length > 0 };
  }

  /** Nothing in it is undefined, given that signed integers wrap. */
  expression(leaves, depth, kind = this.pick(["integer", "integer", "float"])) {
    if (depth === 0) {
      if (this.below(5) > 0) {
        const leaf = this.pick(leaves.filter((each) => (each.kind === "integer") === (kind === "integer")));
        return term((leaf.cast ?? "") + leaf.text, kind, leaf.isPlain);
      }
      const literals =
        kind === "float"
          ? ["0.1f", "2.5", "1e3f", "0x1.8p1"]
          : ["7", "3u", "'a'", "017", "0xffffffff", "5000000000", "1ull", "true"];
      return term(this.pick(literals), kind);
    }
    const parts = [];
    const below = (wanted?) => {
      parts.push(this.expression(leaves, this.below(depth), wanted));
      return parts.at(-1).text;
    };
    const [same, any] = [() => below(kind), () => below()];
    const common = [
      () => `(${same()} ${this.pick(["+", "-", "*"])} ${kind === "float" ? any() : same()})`,
      () => `(${any()} ? ${same()} : ${kind === "float" ? any() : same()})`,
      () => `(- ${same()})`,
    ];
    const forms =
      kind === "float"
        ? [() => `(${any()} / ${same()})`, () => `static_cast<${this.pick(FLOATS)}>(${any()})`]
        : [
            () => `(${same()} ${this.pick(["&", "|", "^"])} ${same()})`,
            () => `(${same()} ${this.pick(["/", "%"])} ((${same()} & 15) + 2))`,
            () => `(${same()} ${this.pick(["<<", ">>"])} (${same()} & 7))`,
            () => `(${any()} ${this.pick(["<", "<=", "==", "!=", ">", "&&", "||"])} ${any()})`,
            () => `(${same()} + ${same()} * ${same()} ${this.pick(["<", ">=", "&", "|", "-"])} ${same()})`,
            () => `((${this.pick(INTEGERS)})${same()})`,
            () => `(${this.pick(["~", "!", "+"])}${same()})`,
          ];
    const text = this.pick([...common, ...forms])();
    return term(
      text,
      kind,
      parts.every(({ isPlain }) => isPlain),
    );
  }
}

const PRELUDE = String.raw`#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cstdio>
#include <type_traits>
template <typename T> __host__ __device__ __noinline__ void show(T value) {
  if constexpr (std::is_floating_point_v<T>) printf("%d %.17g\n", int(sizeof value), double(value));
  else if constexpr (T(-1) < T(0)) printf("%d %lld\n", int(sizeof value), (long long)value);
  else printf("%d %llu\n", int(sizeof value), (unsigned long long)value);
}
__host__ __device__ __noinline__ int pause(long long a, double b) {
  long long clobbered = a * 3 + (long long)b;
  return clobbered + a + b > 0;  // stop
}`;

/** The last struct is held in a local variable, and reached through a pointer and a reference into other spaces. */
function generate(count, onGpu) {
  const generator = new Generator();
  const structs = [];
  for (let index = 0; index < 7; index++) structs.push(generator.struct(`S${index}`, structs));
  const scalars = [...INTEGERS, ...FLOATS].map((type, index) => ({
    type,
    path: `v${index}`,
    kind: FLOATS.includes(type) ? "float" : "integer",
  }));
  const holders = [
    ["own.", structs[6]],
    ["far->", structs[5]],
    ["near.", structs[4]],
    ["far[1].", structs[5]],
    ["small.", structs[3]],
  ];
  const members = holders.flatMap(([holder, { leaves }]) =>
    leaves.map((leaf) => ({ ...leaf, holder, text: holder + leaf.path, isPlain: leaf.isPlain && holder !== "near." })),
  );
  // A signed product that overflows is undefined, and the debugger does not wrap it.
  const leaves = [...members, ...scalars.map((scalar) => ({ ...scalar, text: scalar.path, isPlain: true }))].map(
    (leaf) => {
      const value = generator.valueFor(leaf);
      return { ...leaf, value, isPlain: leaf.isPlain && !/^\((int|long)\)-?(0x|2147)/.test(value) };
    },
  );
  const cases = [
    ...leaves.map((leaf) => term(`+${leaf.cast ?? ""}${leaf.text}`, leaf.kind, false)),
    ...members
      .filter(({ isField }) => !isField)
      .map(({ text, holder }) =>
        term(`(char*)&${text} - (char*)&${holder === "far->" ? "*far" : holder.slice(0, -1)}`, "integer", false),
      ),
    ...structs.map(({ name }, index) => term(index > 2 ? `sizeof(${name})` : "sizeof own", "integer", false)),
    ...Array.from({ length: count }, () => generator.expression(leaves, 3)),
  ];
  const body = [
    ...["S6 own;", "S3 small;"],
    ...leaves.map(({ holder, type, text, value }) => `${holder ? "" : `${type} `}${text} = ${value};`),
    "pause(v8 + 1, v11 / 3);",
    ...cases.map(({ text }) => `show(${text});`),
  ];
  const main = onGpu
    ? `__device__ S5 table[2];
__global__ void kernel() { __shared__ alignas(16) char bytes[sizeof(S4)]; compute(table, *(S4*)bytes); }
int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }`
    : "int main() { static S5 table[2]; S4 near; compute(table, near); }";
  const compute = `__host__ __device__ __noinline__ void compute(S5* far, S4& near) {\n  ${body.join("\n  ")}\n}`;
  return { source: [PRELUDE, ...generator.declarations, compute, main, ""].join("\n"), cases };
}

export function buildDifferential(folder, count, onGpu, flags = []) {
  const { source, cases } = generate(count, onGpu);
  const [path, program] = [join(folder, onGpu ? "generated.cu" : "generated.cpp"), join(folder, "generated")];
  writeFileSync(path, source);
  // A fused multiply-add rounds once, where the expression as written rounds twice.
  const side = onGpu
    ? ["-G", "-arch=native", "-fmad=false"]
    : ["-Xcompiler=-fwrapv,-ffp-contract=off", "-D__noinline__="];
  execFileSync("nvcc", ["-g", "-std=c++17", "-w", ...side, ...flags, path, "-o", program]);
  return { path, program, cases, line: source.split("\n").findIndex((line) => line.endsWith("// stop")) + 1 };
}

/** As the program's `show` prints it. */
function normal(size, text, kind) {
  if (kind === "integer") return `${size} ${text}`;
  const value = /nan/.test(text) ? NaN : Number(text.replace("inf", "Infinity"));
  return `${size} ${Object.is(value, -0) ? "-0" : size === "4" ? Math.fround(value) : value}`;
}

export async function checkDifferential(t, onGpu) {
  const { path, program, cases, line } = buildDifferential(temporaryFolder(t), runs(400).numRuns, onGpu);
  const session = await DebugSession.launchAndStop(t, { program }, { [path]: [{ line }] });
  // In a caller's frame, where registers have to be unwound.
  const [, frame] = await session.frames();
  const read = (expression) => session.value(expression, frame).catch((error) => error.message);
  const [shown, asConditions] = [[], new Map()];
  for (const { text, kind } of cases) shown.push(normal(await read(`sizeof(${text})`), await read(`${text},d`), kind));
  await session.request("stepOut", { threadId: session.stop.threadId });
  await session.stopped();
  for (const [index, { text, isPlain }] of cases.entries()) {
    const condition = isPlain && emit(parse(text).tree);
    // Where the debugger refuses, it stops, and Lanewise decides.
    const { body } = condition
      ? await session.send("evaluate", { expression: `-exec output (int)!!${condition}` })
      : ({} as any);
    if (body?.result) asConditions.set(index, body.result);
  }
  assert.equal(await session.finish(), 0);
  const printed = session.output().trim().split(/\r?\n/);
  assert.equal(printed.length, cases.length);
  const computed = printed.map((each, index) => normal(...(each.split(" ") as [string, string]), cases[index].kind));
  const differences = cases.flatMap(({ text }, index) =>
    shown[index] === computed[index] ? [] : `${text}: ${shown[index]}, not ${computed[index]}`,
  );
  assert.deepEqual(differences, []);
  assert.ok(asConditions.size > 40);
  const misjudged = [...asConditions].filter(
    ([index, truth]) => truth !== String(Number(!/ -?0$/.test(computed[index]))),
  );
  assert.deepEqual(
    misjudged.map(([index, truth]) => `${cases[index].text}: ${truth}`),
    [],
  );
}
