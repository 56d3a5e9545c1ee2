import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { problemMatchers } from "../../src/manifest/problemMatchers";
import { nvccProject } from "../support/nvccProject";

/** What the task's matchers make of the lines, as "file:line:column severity code message". */
function problemsIn(lines) {
  return lines.flatMap((text) => {
    const found = problemMatchers.slice(0, 2).flatMap(({ pattern }: any) => {
      const match = new RegExp(pattern.regexp).exec(text);
      if (!match) return [];
      const part = (name) => match[pattern[name]];
      const place = [basename(part("file")), part("line"), part("column")].filter(Boolean).join(":");
      return [place, part("severity") ?? "error", part("code"), part("message")].filter(Boolean).join(" ");
    });
    assert.ok(found.length <= 1, `Both matchers take ${text}`);
    return found;
  });
}

const CASES = {
  "nvcc's front end and the preprocessor": {
    files: {
      "k.cu": '#include "h (1).cuh"\n__device__ void f() { int idle; }\n__global__ void k(int* p) { *p = nope; }',
      "h (1).cuh": "#warning careful",
    },
    problems: [/^h \(1\)\.cuh:1:2 warning #warning careful/, /^k\.cu:3 error identifier "nope" is undefined$/],
    maybe: /^k\.cu:2 warning 177 /,
  },
  "a numbered warning, and ptxas on a whole kernel": {
    files: {
      "k.cu": "__global__ void k(int* p) {\nint idle;\n__shared__ int s[99999]; s[p[0]] = 1; p[1] = s[p[2]]; }",
    },
    problems: [/^k\.cu:2 warning 177 variable "idle" was/, /^k\.cu error ptxas error +: Entry .* too much shared data/],
  },
  "an error in a template, which is also put on the line that uses it": {
    files: {
      "k.cu": '#include "t.cuh"\nstruct P {};\n__global__ void k(P* p) { outer(*p); }',
      "t.cuh":
        "template <class T> __device__ void inner(T v) { v.x; }\ntemplate <class T> __device__ void outer(T v) { inner(v); }",
    },
    problems: [
      /^t\.cuh:1 error class "P" has no member "x"$/,
      /^k\.cu:3 error class "P" has no member "x", in a template .*t\.cuh:1\)$/,
    ],
  },
  "ptxas on inline assembly": {
    files: { "k.cu": '__global__ void k(int* p) { asm("bogus.u32 %0;" : "=r"(*p)); }' },
    problems: [/^k\.cu error ptxas .*line \d+; error +: Not a name of any known instruction/],
  },
  "ptxas on a PTX source": {
    files: { "k.ptx": ".version 8.0\n.target sm_75\n.address_size 64\n.entry k() {\nbogus;\n}" },
    task: { outputKind: "cubin" },
    problems: [/^k\.ptx:5 error Not a name of any known instruction/],
  },
  "a device function of another file": {
    files: { "k.cu": "__device__ int g();\n__global__ void k(int* p) { *p = g(); }" },
    problems: [/^k\.cu error ptxas fatal +: Unresolved extern function/],
    hint: /"relocatableDeviceCode": true/,
  },
  "g++ and the linker": {
    files: { "k.cpp": "int h();\nint main() { int idle; return h(); }" },
    task: { hostDebug: true, warningLevel: 3 },
    problems: [/^k\.cpp:2:18 warning unused variable/, /^k\.cpp:2 error undefined reference to `h\(\)'/, /collect2/],
  },
  "a missing header": {
    files: { "k.cu": '#include "none.h"' },
    problems: [/^k\.cu:1:10 error none\.h: No such file/],
  },
  "nvcc itself": {
    files: { "k.cu": "" },
    task: { architectures: ["sm_999"] },
    problems: [/^k\.cu error nvcc fatal +: Unsupported gpu architecture/],
    hint: /Select CUDA Toolkit/,
  },
};

for (const [name, { files, task, problems, maybe, hint }] of Object.entries<any>(CASES)) {
  test(`problems are matched: ${name}`, async (t) => {
    const { succeeded, lines, text } = await nvccProject(t, files).attempt({ sources: ["k.*"], ...task });
    const found = [...new Set<string>(problemsIn(lines))].filter((problem) => !maybe?.test(problem));
    assert.deepEqual([succeeded, found.length], [false, problems.length], `${found.join("\n")}\n\n${text}`);
    problems.forEach((pattern, index) => assert.match(found[index], pattern));
    if (hint) assert.match(text, hint);
  });
}

test("problems are matched in MSVC's documented form, and notes are not problems", () => {
  const lines = [
    String.raw`C:\Program Files (x86)\k.cpp(12,5): error C2065: 'x': undeclared identifier`,
    "k.cpp(3) : fatal error C1083: Cannot open include file",
    "k.cpp:3:1: note: declared here",
    "In file included from k.cu:1:",
  ];
  assert.deepEqual(problemsIn(lines), [
    String.raw`C:\Program Files (x86)\k.cpp:12:5 error C2065 'x': undeclared identifier`,
    "k.cpp:3 error C1083 Cannot open include file",
  ]);
});
